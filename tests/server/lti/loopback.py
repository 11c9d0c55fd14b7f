"""A small web server on loopback, for the platforms that the tests play."""

import json
import threading
import traceback
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Call(NamedTuple):
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))

    @property
    def json(self):
        return json.loads(self.body)


def answer(status=200, body="", **headers):
    if not isinstance(body, str):
        return status, json.dumps(body), {"Content-Type": "application/json", **headers}
    return status, body, {"Content-Type": "text/html; charset=utf-8", **headers}


def posting(url, fields):
    """A page that posts a form as it loads."""
    inputs = "".join(f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in fields.items())
    return answer(
        body=f'<form method="post" action="{escape(url)}">{inputs}</form><script>document.forms[0].submit()</script>'
    )


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class Site:
    """`/NAME/...` is answered by the method `on_NAME`. A failed assertion there is a 500, and is kept in `faults`."""

    def __init__(self):
        self.faults = []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                call = Call(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
                try:
                    status, text, headers = getattr(site, f"on_{url.path.split('/')[1]}", lambda _: answer(404))(call)
                except Exception:
                    site.faults.append(traceback.format_exc())
                    status, text, headers = answer(500)
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(text.encode())}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(text.encode())

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = _Server(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"http://localhost:{self.port}"  # to a browser, another site than Parlour's 127.0.0.1
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()
        assert not self.faults, self.faults[0]
