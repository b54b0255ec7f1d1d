import os
import shutil
import subprocess
from pathlib import Path

import pytest
from distributed import Client

import forensics
from forensics.errors import ForensicsError
from forensics.extraction.preflight import check_workers
from forensics.store.store import Store
from tests.building import command, counts
from tests.processes import scheduler, worker

pytestmark = pytest.mark.slow


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_training_runs_over_tls_on_workers_that_cannot_import_prefect(cameras, tmp_path, server):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost".split()
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = {"REQUIRE_ENCRYPTION": True, "TLS__CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        tls |= {f"TLS__{role}__KEY": key, f"TLS__{role}__CERT": certificate}
    env = os.environ | {f"DASK_DISTRIBUTED__COMM__{name}": str(v) for name, v in tls.items()}
    (tmp_path / "prefect.py").write_text("raise ImportError")
    walled = env | {"PYTHONPATH": str(tmp_path)}
    with scheduler("tls", env=walled) as (address, _), worker(address, env=walled):
        options = "--task camera --recipe paper-wavelet-logistic --out model --json".split()
        done = command("train", cameras, *options, "--scheduler", address, env=env, cwd=tmp_path)
    assert counts(done.json) == (36, 36, 0, 0)


def test_a_worker_with_other_code_is_named(tmp_path):
    other = shutil.copytree(Path(forensics.__file__).parent, tmp_path / "forensics")
    with (other / "errors.py").open("a") as source:
        source.write("# changed\n")
    with (
        scheduler() as (address, _),
        worker(
            address,
            "--name",
            "stale",
            "--no-nanny",
            env=os.environ | {"PYTHONPATH": str(tmp_path)},
            cwd=tmp_path,
        ),
        Client(address, set_as_default=False, timeout=120) as client,
    ):
        client.wait_for_workers(1)
        with pytest.raises(ForensicsError, match=r"Worker stale at .* has version"):
            check_workers(client, [], None)


def test_workers_that_cannot_see_the_source_or_store_are_named(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_workers(client, [str(tmp_path)], Store.create("store"))
    # Relative paths lead somewhere only from this process's folder.
    with pytest.raises(ForensicsError, match="cannot see the source"):
        check_workers(client, ["store"], None)
    with pytest.raises(ForensicsError, match="cannot see the store"):
        check_workers(client, [], Store("store"))
