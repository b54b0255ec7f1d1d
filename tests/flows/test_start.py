"""What it takes to start a run: any number of photos, a source, and a home for Prefect."""

import os
import subprocess
import sys

import cloudpickle
import pandas as pd
import pytest

from tests.building import command, write_noise

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["locate", "predict"])
def test_a_flow_takes_more_paths_than_prefect_would_store(run, model, tmp_path, name):
    # Few and long, so that the test is quick: 600 kB in all.
    folder = tmp_path.joinpath(*["d" * 200] * 4)
    paths = [write_noise(folder / "real.png"), *(folder / f"{n}.png" for n in range(750))]
    if name == "locate":
        summary = run.locate(paths, "maps")
    else:
        summary = run.predict.with_options(name="mine")(model, paths, "verdicts.csv")
    assert sorted(pd.read_csv(summary["results"]).path) == sorted(map(str, paths))


def test_a_flow_can_be_pickled_as_its_serve_method_does(run):
    assert cloudpickle.loads(cloudpickle.dumps(run.extract)).name == "extract"


@pytest.mark.parametrize("name", ["extract", "locate"])
def test_a_missing_source_is_refused_before_a_cluster_is_sought(server, tmp_path, name):
    out = ["--out", "maps"] if name == "locate" else []
    done = command(name, "nowhere", *out, "--scheduler", "nonsense://", status=1, cwd=tmp_path)
    assert done.stderr == f"Error: {tmp_path}/nowhere does not exist.\n"


@pytest.fixture
def disk(tmp_path):
    """Mounts a small file system with the given options."""
    (folder := tmp_path / "disk").mkdir()

    def mount(options):
        if subprocess.call(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder]):
            pytest.skip("only root can mount a file system")
        return folder

    yield mount
    if folder.is_mount():
        subprocess.check_call(["umount", "--lazy", folder])


def refusal(home, tmp_path):
    photo = write_noise(tmp_path / "photos/a.png")
    env = os.environ | {"PREFECT_HOME": str(home)}
    done = command("extract", photo, "--workers", 1, status=1, cwd=tmp_path, env=env)
    (line,) = (line for line in done.stderr.splitlines() if "Compiling kernels" not in line)
    assert str(home) in line and "Set PREFECT_HOME" in line
    return line


@pytest.mark.parametrize(("options", "cause"), [("ro", "read-only"), ("size=64k", "is full")])
def test_an_unusable_prefect_home_gets_one_line(disk, tmp_path, options, cause):
    assert cause in refusal(disk(options) / "prefect", tmp_path)


def test_a_flow_called_from_python_names_an_unusable_home(tmp_path):
    (tmp_path / "file").touch()
    env = os.environ | {"PREFECT_HOME": str(tmp_path / "file")}
    program = [sys.executable, "-c", "import flows; flows.extract('.')"]
    done = subprocess.run(program, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert "ForensicsError: Prefect cannot keep" in done.stderr and "not a folder" in done.stderr


def test_a_damaged_prefect_database_gets_one_line(tmp_path):
    (tmp_path / "prefect.db").write_text("not a database" * 100)
    assert "not a database" in refusal(tmp_path, tmp_path)
