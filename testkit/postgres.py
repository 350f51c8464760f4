"""A private PostgreSQL server in a temporary folder, reached through a socket in that folder."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

from testkit.tuning import MEMORY


def find_programs():
    """The folder that holds `initdb`, or None. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(found).resolve().parent if found and os.name == "posix" else None


class Postgres:
    """`durable=False` skips fsync, which only a crash of the whole machine would show."""

    def __init__(self, durable=False):
        self._programs = find_programs()
        # A socket's path must be short, and PostgreSQL refuses to run as root.
        parent = MEMORY if tempfile.gettempdir() == MEMORY else "/tmp"
        self.folder = Path(tempfile.mkdtemp(prefix="pg-", dir=parent))
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self.data = self.folder / "data"
        self._numbers = count(1)
        self._run("initdb", "-U", "thoughtlog", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'\n")
            settings.write(f"fsync = {durable}\nmax_connections = 200\n")
        self.start()

    def url(self, database="postgres", user="thoughtlog"):
        return f"postgresql://{user}@/{database}?host={self.folder}"

    def new_database(self):
        name = f"store{next(self._numbers)}"
        # By default the template is written to the log as well, which takes twice as long.
        how = "STRATEGY FILE_COPY" if int((self.data / "PG_VERSION").read_text()) >= 15 else ""
        execute(self.url(), f"CREATE DATABASE {name} {how}")
        return self.url(name)

    def start(self):
        self._run("pg_ctl", "start", "-l", self.folder / "log")

    def stop(self):
        """As a crash would: nothing is flushed, and the next start recovers."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        try:
            self.stop()
        finally:
            shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "-D", self.data]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, capture_output=True)


def execute(url, statement, values=None):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values)
        return cursor.fetchall() if cursor.description else None
