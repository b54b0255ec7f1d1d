import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

# Before Prefect is imported: tests never touch the user's own server or database.
for name in [name for name in os.environ if name.startswith("PREFECT_")]:
    del os.environ[name]
os.environ["PREFECT_HOME"] = tempfile.mkdtemp(prefix="forensics-prefect-")
os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import flows  # noqa: E402
from forensics.sample.folders import write_cameras, write_splices  # noqa: E402

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


def pytest_sessionfinish():
    shutil.rmtree(os.environ["PREFECT_HOME"], ignore_errors=True)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.exists():
        pytest.skip("the real photos are absent")
    return folder


@pytest.fixture(scope="session")
def server():
    """The server that `forensics ui` runs. Commands started by the tests find it by themselves."""
    from flows.runtime.prefect_server import prefect_server

    with prefect_server(ui_port=0) as running, running.in_use():
        yield running


@pytest.fixture(scope="session")
def client():
    from flows.cluster import connect

    with connect(2, None) as connected:
        yield connected


@pytest.fixture
def run(server, client, tmp_path, monkeypatch):
    """The flows, on a real server and cluster, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    return flows


@pytest.fixture(scope="session")
def cameras(tmp_path_factory):
    return write_cameras(tmp_path_factory.mktemp("cameras"), 12, cameras=3, size=(160, 192))


@pytest.fixture(scope="session")
def new_cameras(tmp_path_factory):
    return write_cameras(tmp_path_factory.mktemp("new"), 4, cameras=3, size=(160, 192), seed=1)


@pytest.fixture(scope="session")
def splices(tmp_path_factory):
    return write_splices(tmp_path_factory.mktemp("splices"), 12, size=(128, 192))


@pytest.fixture
def photos(cameras, tmp_path):
    """A copy of the simulated cameras that a test may change."""
    return Path(shutil.copytree(cameras, tmp_path / "photos"))


@pytest.fixture(scope="session")
def model(server, client, cameras, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    flows.train(cameras, "camera", folder / "model", "paper-lbp-logistic", store=folder / "store")
    return folder / "model"
