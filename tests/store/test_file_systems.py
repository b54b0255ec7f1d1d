import errno
import fcntl
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from forensics import files
from forensics.errors import ForensicsError
from forensics.store.manifest import Segment
from forensics.store.store import Store
from tests.building import build, contents, counts


def refusing(code):
    def call(*_):
        raise OSError(code, os.strerror(code))

    return call


@pytest.fixture
def no_links(monkeypatch):
    """What exFAT answers. Mounting one would need root."""
    monkeypatch.setattr(os, "link", refusing(errno.EPERM))


def test_a_store_needs_no_hard_links(no_links, new_cameras, tmp_path):
    assert counts(build(new_cameras, tmp_path / "store")) == (12, 12, 0, 0)
    assert len(contents(tmp_path / "store")) == 12


def test_racing_writers_lose_nothing_without_hard_links(no_links, tmp_path):
    store = Store.create(tmp_path / "store")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(store.add, [[Segment(str(number), "f", 1, 1)] for number in range(60)]))
    assert len(store.manifest().segments) == 60


def test_a_disk_with_neither_links_nor_locks_is_refused(no_links, monkeypatch, tmp_path):
    monkeypatch.setattr(fcntl, "flock", refusing(errno.ENOLCK))
    with pytest.raises(ForensicsError, match=r"store/manifests cannot hold a store: .* nor locks"):
        Store.create(tmp_path / "store")


def test_a_file_system_that_only_looks_before_it_writes_is_refused(tmp_path):
    with pytest.raises(ForensicsError, match="cannot hold a store"):
        Store.create(f"local://{tmp_path}/store")
    assert not any(tmp_path.iterdir())


def test_a_key_is_neither_a_pattern_nor_a_chain_of_urls(tmp_path):
    root = f"memory://{tmp_path.name}"
    for name in ("a[1]/x", "a1/x", "b::c/x"):
        files.write(f"{root}/{name}", name.encode())
    assert files.read(f"{root}/b::c/x") == b"b::c/x"
    files.remove(f"{root}/a[1]")
    files.remove(f"{root}/b::c/x")
    assert [file.path for file in files.tree(root)] == [f"{root}/a1/x"]
