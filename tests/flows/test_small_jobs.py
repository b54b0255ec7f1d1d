"""A few photos need neither a cluster nor a server, and their run is recorded all the same."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from signal import SIGKILL, SIGTERM

import pytest
from PIL import Image
from prefect.client.orchestration import get_client

from flows.small_jobs import is_small
from tests.building import COMMAND, build, command, contents, write_noise
from tests.processes import background, wait_for


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("prefect")


@pytest.fixture
def alone(home, tmp_path):
    """The options of a process that has no server to go to."""
    env = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
    return {"env": env | {"PREFECT_HOME": str(home)}, "cwd": tmp_path}


def recorded(home, folder):
    """The run whose parameters name the folder, its stages' states, and its artifacts."""
    with closing(sqlite3.connect(home / "prefect.db")) as database:
        runs = "select id, name, state_name, parameters from flow_run where instr(parameters, ?)"
        for run, name, state, parameters in database.execute(runs, [str(folder)]).fetchall():
            stages, artifacts = (
                dict(database.execute(f"select {columns} where flow_run_id = ?", [run]))
                for columns in ("name, state_name from task_run", "key, data from artifact")
            )
            return name, state, json.loads(parameters), stages, artifacts
    return None


def test_a_small_run_is_recorded_without_importing_prefect_or_dask(cameras, home, alone, tmp_path):
    probe = "print({'prefect', 'distributed'} & set(sys.modules))"
    program = f"import atexit, sys, flows.cli; atexit.register(lambda: {probe}); flows.cli.main()"
    words = "extract", cameras, "--features", "rlrn", "--store", tmp_path / "store"
    printed = subprocess.check_output([sys.executable, "-c", program, *words], text=True, **alone)
    assert printed.endswith("set()\n")
    name, state, parameters, stages, artifacts = recorded(home, tmp_path)
    assert name.endswith(" · 36 photos") and state == "Completed"
    assert parameters["features"] == ["rlrn"] and stages["Extract features"] == "Completed"
    assert "36 computed" in artifacts["extract-summary"]
    build(cameras, tmp_path / "in turn")
    assert contents(tmp_path / "store") == contents(tmp_path / "in turn")


@pytest.mark.slow
def test_a_small_run_that_fails_reads_failed(home, alone, tmp_path):
    write_noise(tmp_path / "photos/a.png")
    write_noise(tmp_path / "taken/b.png")
    command("extract", tmp_path / "photos", "--store", "taken", status=1, **alone)
    assert recorded(home, tmp_path)[1] == "Failed"


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "ending"), [(SIGKILL, "Crashed"), (SIGTERM, "Cancelled")])
def test_a_small_run_that_is_stopped_says_so(cameras, home, alone, tmp_path, stop, ending):
    words = "augment", cameras, "--variants", "resize8,resize9", "--store", tmp_path / "store"
    with background(COMMAND, *words, **alone) as process:
        wait_for(lambda: list(tmp_path.glob("store/segments/*")))
        (recorder,) = process.children()
        process.send_signal(stop)
        assert process.wait(120) == -stop
        recorder.wait(120)
    _, state, _, stages, _ = recorded(home, tmp_path)
    assert state == stages["Extract features"] == ending and stages["List photos"] == "Completed"


@pytest.mark.slow
def test_a_small_run_goes_to_the_server_in_the_users_profile(server, alone, tmp_path):
    (tmp_path / "prefect.toml").write_text(f'api.url = "{server.api}"')
    command("extract", write_noise(tmp_path / "photos/a.png"), **alone)
    with get_client(sync_client=True) as prefect:
        latest = prefect.read_flow_runs(sort="EXPECTED_START_TIME_DESC", limit=10)
    (run,) = (run for run in latest if str(tmp_path) in str(run.parameters))
    assert run.state.is_completed()


def test_a_damaged_database_costs_a_small_run_only_its_record(alone, tmp_path):
    (tmp_path / "prefect.db").write_text("not a database" * 100)
    alone["env"]["PREFECT_HOME"] = str(tmp_path)
    done = command("extract", write_noise(tmp_path / "photos/a.png"), "--json", **alone)
    assert done.json["computed"] == 1 and "did not record the run (file is not a" in done.stderr


def test_a_job_is_small_by_all_its_bytes_and_pixels_in_any_order(tmp_path):
    plain, heavy, huge = (str(write_noise(tmp_path / f"{name}.png")) for name in "abc")
    Image.new("1", (6000, 5000)).save(huge)
    os.truncate(heavy, 45_000_000)
    os.truncate(huge, 1_000_000)
    assert is_small([plain, plain], None, None) and not is_small([plain], 1, None)
    for other in (heavy, huge):
        assert is_small([other], None, None)
        assert not is_small([other, plain], None, None) and not is_small([plain, other], None, None)
