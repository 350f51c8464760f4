"""A chat endpoint on loopback that plays back what a test gives it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
STALL = object()


def stream(*deltas, usage=True, done=True):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas] + [USAGE] * usage
    events = [json.dumps(chunk, ensure_ascii=False) for chunk in chunks] + ["[DONE]"] * done
    return 200, ": waiting\r\n\r\n" + "".join(f"data: {event}\r\n\r\n" for event in events)


def says(text, **options):
    return stream({"content": text[:3]}, {"content": text[3:]}, **options)


def calls(*wanted):
    """The arguments arrive in two parts, interleaved between the calls."""
    heads, tails = [], []
    for index, (name, given) in enumerate(wanted):
        text = given if isinstance(given, str) else json.dumps(given)
        function = {"name": name, "arguments": text[:4]}
        heads.append({"tool_calls": [{"index": index, "id": f"c{index}", "function": function}]})
        tails.append({"tool_calls": [{"index": index, "function": {"arguments": text[4:]}}]})
    return stream({"reasoning_content": "Hm."}, *heads, *tails)


def scores(**marks):
    given = [{"criterion": name, "score": n, "justification": "So."} for name, n in marks.items()]
    return says(f"Here it is:\n```json\n{json.dumps({'scores': given})}\n```")


class Endpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = {"actor": [], "judge": []}
        self.asked = {"actor": [], "judge": []}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path == "/v1/chat/completions"
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked[body["model"]].append(body | {"key": self.headers["Authorization"]})
        if (reply := self.server.script[body["model"]].pop(0)) is STALL:
            self.rfile.read(1)  # until the client hangs up
            return
        self.send_response(reply[0])
        is_json = reply[1].startswith("{")
        self.send_header("Content-Type", "application/json" if is_json else "text/event-stream")
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(reply[1].encode())

    def log_message(self, *arguments):
        pass
