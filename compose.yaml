# One server on PostgreSQL. docs/reference/http.md has the steps.
services:
  thoughtlog:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      # It speaks plain HTTP. Put a TLS proxy in front before other machines use it.
      - "${LISTEN_ON:-127.0.0.1:3000}:3000"
    environment:
      THOUGHTLOG_TOKEN: ${THOUGHTLOG_TOKEN:?set it to a long random text}
      THOUGHTLOG_ALLOWED_HOSTS: ${THOUGHTLOG_ALLOWED_HOSTS:-}
      THOUGHTLOG_DATABASE_URL: postgresql://thoughtlog@database/thoughtlog
      # Apart from the URL, where it would need percent-encoding.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a long random text}
    volumes:
      - files:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: thoughtlog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a long random text}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the temporary server of the first start listens only on a socket.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=thoughtlog"]
      interval: 2s
      retries: 30

volumes:
  database:
  files:
