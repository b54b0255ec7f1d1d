"""Against the S3 server that `.ci/s3-server` runs, through a relay that can be cut."""

import os
import socket
import socketserver
import threading
import uuid
from contextlib import suppress

import fsspec
import pytest
from distributed import Client

from forensics import files
from forensics.errors import ForensicsError
from forensics.photos.source import list_source
from forensics.store.compaction import compact
from forensics.store.repair import verify
from forensics.store.store import Store
from tests.building import build, contents, counts, write_noise
from tests.processes import scheduler, worker

pytestmark = pytest.mark.slow

PORT = os.environ.get("FORENSICS_TEST_S3_PORT")
pytestmark = pytest.mark.skipif(not PORT, reason="there is no S3 server")


class Relay(socketserver.BaseRequestHandler):
    is_cut = False

    def pump(self, source, sink):
        with suppress(OSError):
            while (data := source.recv(65536)) and not Relay.is_cut:
                sink.sendall(data)
        for end in (source, sink):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def handle(self):
        with socket.create_connection(("127.0.0.1", int(PORT))) as server:
            for end in (server, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.pump, args=(server, self.request), daemon=True).start()
            self.pump(self.request, server)


@pytest.fixture(scope="module")
def s3():
    relay = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
    relay.daemon_threads = True
    threading.Thread(target=relay.serve_forever, daemon=True).start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{relay.server_address[1]}")
        patch.setenv("AWS_ACCESS_KEY_ID", "test")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        patch.setenv("AWS_MAX_ATTEMPTS", "1")
        bucket = f"test-{uuid.uuid4().hex}"
        fsspec.filesystem("s3").mkdir(bucket)
        yield f"s3://{bucket}"
    relay.shutdown()


def upload(folder, url):
    for path in folder.rglob("*.jpg"):
        files.write(f"{url}/{path.relative_to(folder)}", path.read_bytes())


def test_a_file_is_created_only_if_absent(s3):
    files.write(f"{s3}/once", b"first", exclusive=True)
    with pytest.raises(FileExistsError):
        files.write(f"{s3}/once", b"second", exclusive=True)
    assert files.read(f"{s3}/once") == b"first"


def test_source_and_store_on_s3_survive_an_outage(s3, photos, tmp_path):
    source, store = f"{s3}/photos", f"{s3}/store"
    upload(photos, source)

    def cut(title, finished, total):
        Relay.is_cut |= title.startswith("Extracting") and finished > 0

    with (
        scheduler() as (address, _),
        worker(address),
        Client(address, set_as_default=False, timeout=120) as client,
    ):
        with pytest.raises(ForensicsError, match="Cannot reach s3://"):
            build(source, store, client=client, progress=cut)
        Relay.is_cut = False
        assert build(source, store, client=client)["failed"] == 0
    changed = write_noise(next(photos.rglob("*.jpg")))
    files.write(f"{source}/{changed.relative_to(photos)}", changed.read_bytes())
    work = []
    assert counts(build(source, store, progress=lambda *step: work.append(step))) == (36, 1, 35, 0)
    assert {total for *_, total in work} == {1}
    compact(Store.open(store))
    assert verify(store) == []
    build(photos, tmp_path / "calm")
    assert contents(store) == contents(tmp_path / "calm")


def test_a_manifest_on_s3_names_photos_beside_it(s3, new_cameras, tmp_path):
    upload(new_cameras, f"{s3}/set/photos")
    names = [f"../photos/{path.relative_to(new_cameras)}" for path in new_cameras.rglob("*.jpg")]
    files.write(f"{s3}/set/lists/m.csv", "\n".join(["path", *names, "gone.jpg"]).encode())
    assert counts(build(f"{s3}/set/lists/m.csv", tmp_path / "store")) == (13, 12, 0, 1)


def test_only_the_first_bytes_of_other_files_are_fetched(s3, tmp_path):
    files.write(f"{s3}/mixed/photo", write_noise(tmp_path / "a.jpg").read_bytes())
    for name, data in (("tiny", b"x"), ("empty.csv", b""), ("clip.mov", bytes(range(200)))):
        files.write(f"{s3}/mixed/{name}", data)
        assert files.read(f"{s3}/mixed/{name}", 32) == data[:32]
    listing = list_source(f"{s3}/mixed")
    assert (list(listing.photos.path), listing.skipped) == ([f"{s3}/mixed/photo"], 3)


def test_odd_keys_are_surveyed_and_removed_as_they_are(s3, tmp_path):
    source, store = f"{s3}/odd::set", f"{s3}/store [1]::a"
    for seed, name in enumerate(["a::b.jpg", "c[1].jpg", "c1.jpg", "d*?#%20.jpg"]):
        files.write(f"{source}/{name}", write_noise(tmp_path / "a.jpg", seed).read_bytes())
        assert counts(build(source, store)) == (seed + 1, 1, seed, 0)
    compact(Store.open(store))
    assert len(list(files.entries(f"{store}/segments"))) == 1
    files.remove(f"{source}/c[1].jpg")
    assert not files.exists(f"{source}/c[1].jpg") and files.exists(f"{source}/c1.jpg")
