"""After each fault, a rerun ends with the same values as an undisturbed run."""

import os
import random
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from distributed import Client

from forensics.errors import ForensicsError
from forensics.store.repair import verify
from forensics.store.store import Store
from tests.building import COMMAND, build, command, contents, counts, write_noise
from tests.processes import background, is_alive, scheduler, wait_for, worker

pytestmark = pytest.mark.slow

VARIANTS = ["original", "resize4.0", "resize5.0", "resize6.0"]


@pytest.fixture(scope="module")
def calm(cameras, tmp_path_factory):
    store = tmp_path_factory.mktemp("calm") / "store"
    build(cameras, store, variants=VARIANTS)
    return contents(store)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


def at_a_seeded_moment(seed, action):
    """A progress callback that acts once, part of the way through extraction."""
    pending = [random.Random(seed).randint(1, 8)]

    def watch(title, finished, total):
        if title.startswith("Extracting") and pending and finished >= pending[0]:
            pending.clear()
            action()

    return watch


@pytest.mark.parametrize("seed", [1, 2])
def test_a_killed_worker_fails_no_photo(cameras, store, client, calm, seed):
    client.wait_for_workers(2)
    victim = psutil.Process(random.Random(seed).choice(sorted(client.run(os.getpid).values())))
    progress = at_a_seeded_moment(seed, victim.kill)
    assert counts(build(cameras, store, variants=VARIANTS, client=client, progress=progress)) == (
        36,
        36,
        0,
        0,
    )
    assert not is_alive(victim)
    assert contents(store) == calm


def test_a_killed_scheduler_ends_the_run_and_keeps_finished_work(cameras, store, calm):
    with (
        scheduler() as (address, process),
        worker(address),
        Client(address, set_as_default=False, timeout=120) as client,
    ):
        client.wait_for_workers(1)
        client._timeout = 2  # How long it tries to reconnect.
        progress = at_a_seeded_moment(3, process.kill)
        with pytest.raises(ForensicsError, match="Lost the Dask scheduler"):
            build(cameras, store, variants=VARIANTS, client=client, progress=progress)
    assert 0 < build(cameras, store, variants=VARIANTS)["reused"] < 36
    assert contents(store) == calm


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_command_leaves_no_process_and_resumes(
    cameras, store, calm, tmp_path, server, stop, status
):
    arguments = ["augment", cameras, "--features", "rlrn,wavelet", "--store", store, "--workers", 1]
    # The one that is killed has an embedded server of its own, which must go too.
    home = {"PREFECT_HOME": str(tmp_path / "prefect")} if stop == signal.SIGKILL else {}
    with background(
        COMMAND, *arguments, "--variants", ",".join(VARIANTS),
        env=os.environ | home, stderr=subprocess.PIPE, text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:  # fmt: skip
        wait_for(lambda: list(store.glob("listings/*")) and Store.open(store).manifest().segments)
        family = process.children(recursive=True)
        listening = [
            c for p in (process, *family) for c in p.net_connections() if c.status == "LISTEN"
        ]
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
        (os.kill if stop == signal.SIGKILL else os.killpg)(process.pid, stop)
        assert process.wait(120) == status
        wait_for(lambda: not any(map(is_alive, family)), 60)
        assert "Traceback" not in process.stderr.read()
    assert verify(store) == []
    assert 0 < build(cameras, store, variants=VARIANTS)["reused"] < 36
    assert contents(store) == calm


def test_a_photo_that_crashes_hangs_or_exhausts_memory_fails_alone(tmp_path, store, monkeypatch):
    for seed, name in enumerate(["a", "b", "c", "crash", "d", "hang", "hoard", "e"]):
        write_noise(tmp_path / f"photos/{name}.png", seed)
    build(tmp_path / "photos", tmp_path / "calm")
    monkeypatch.setenv("FORENSICS_PHOTO_TIMEOUT", "6")
    settings = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    preload = Path(__file__).with_name("poison.py")
    with (
        scheduler(env=settings) as (address, _),
        worker(address, "--preload", preload, "--memory-limit", "700MB", "--nworkers", 2),
        Client(address, set_as_default=False, timeout=120) as client,
    ):
        client.wait_for_workers(2)
        summary = build(tmp_path / "photos", store, client=client)
    causes = {Path(failure["path"]).stem: failure["error"] for failure in summary["failures"]}
    assert causes.keys() == {"crash", "hang", "hoard"}
    assert "crashed" in causes["crash"] and "hung" in causes["hang"]
    assert counts(build(tmp_path / "photos", store)) == (8, 3, 5, 0)
    assert contents(store) == contents(tmp_path / "calm")


def test_a_full_disk_ends_the_run_and_damages_nothing(cameras, tmp_path, client, calm):
    def mount(options):
        return subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", tmp_path]).returncode

    if os.geteuid() or mount("size=120k"):
        pytest.skip("a small disk cannot be mounted")
    try:
        with pytest.raises(OSError, match="No space left"):
            build(cameras, tmp_path / "store", variants=VARIANTS, client=client)
        mount("remount,size=20m")
        assert verify(tmp_path / "store") == []
        build(cameras, tmp_path / "store", variants=VARIANTS, client=client)
        assert contents(tmp_path / "store") == calm
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_two_commands_on_one_store_lose_nothing(cameras, store, calm, server):
    def augment(variants):
        return command("augment", cameras, "--features", "rlrn", "--store", store, "--workers", 1,
                       "--variants", ",".join(variants))  # fmt: skip

    with ThreadPoolExecutor() as pool:
        list(pool.map(augment, [VARIANTS[:3], VARIANTS[1:]]))
    assert contents(store) == calm
