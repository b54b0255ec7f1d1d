"""Against a small web server on loopback, which answers as it is told to."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import fsspec.config
import pytest

from forensics import files
from forensics.errors import ForensicsError
from forensics.photos.source import list_source
from forensics.store.store import Store

CONFLICT = b"<Error><Code>ConditionalRequestConflict</Code><Message>busy</Message></Error>"
NO_KEYS = b"<ListBucketResult><KeyCount>0</KeyCount></ListBucketResult>"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def do_GET(self):
        if "list-type" in self.path:
            return self.answer(200, NO_KEYS)
        return self.answer(self.server.status)

    do_HEAD = do_GET

    def do_PUT(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.puts += 1
        self.answer(*(409, CONFLICT) if self.server.puts <= self.server.conflicts else (200,))

    def do_DELETE(self):
        self.answer(204)

    def log_message(self, *_):
        pass


@pytest.fixture
def web(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.status, server.puts, server.conflicts = 404, 0, 0
        options = {"endpoint_url": server.url, "key": "test", "secret": "test"}
        monkeypatch.setitem(fsspec.config.conf, "s3", options)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("status", "cause"),
    [(503, "Cannot reach .*503"), (429, "Cannot reach"), (404, "does not exist")],
)
def test_only_a_missing_file_is_called_missing(web, status, cause):
    web.status = status
    with pytest.raises(ForensicsError, match=cause):
        list_source(f"{web.url}/photo.jpg")


def test_a_forbidden_photo_is_not_an_outage(web):
    web.status = 403
    for use in (files.entry, files.read):
        with pytest.raises(PermissionError):
            use(f"{web.url}/photo.jpg")


def test_a_conditional_write_that_meets_a_conflict_is_tried_again(web):
    web.conflicts = 2
    files.write("s3://bucket/key", b"data", exclusive=True)
    assert web.puts == 3


def test_a_server_that_ignores_the_condition_cannot_hold_a_store(web):
    for place in ("s3://bucket/store", f"{web.url}/store"):
        with pytest.raises(ForensicsError, match="cannot hold a store"):
            Store.create(place)
