"""What Prefect says of a run that is killed or stopped, and what a run does without Prefect."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import TaskRunFilter
from prefect.states import Cancelling, Running, Scheduled

from flows.runtime.ledger import settle_dead_runs
from tests.building import COMMAND, command, write_noise
from tests.processes import background, scheduler, wait_for, worker

pytestmark = pytest.mark.slow

WAITING = Path(__file__).with_name("waiting.py")


@pytest.fixture
def api(server):
    with get_client(sync_client=True) as prefect:
        yield prefect


def runs_in(api, folder):
    """The runs whose parameters name the folder, each before its subflows."""
    latest = api.read_flow_runs(sort="EXPECTED_START_TIME_DESC", limit=10)
    return [run for run in reversed(latest) if str(folder) in str(run.parameters)]


def stages_of(api, run):
    return api.read_task_runs(task_run_filter=TaskRunFilter(flow_run_id={"any_": [run.id]}))


def states(api, folder):
    runs = runs_in(api, folder)
    stages = [stage for run in runs for stage in stages_of(api, run)]
    return [record.state_name for record in (*runs, *stages)]


@pytest.fixture
def waiting(server, api, client, tmp_path):
    """Starts the waiting flow in a process of its own, and returns once its stage runs."""

    @contextmanager
    def start(
        how="call",
    ):
        env = os.environ | {"PREFECT_API_URL": server.api}
        options = {"env": env, "stdout": subprocess.PIPE, "text": True}
        arguments = WAITING, how, tmp_path, client.scheduler.address
        # A shell starts a background job, such as these tests may be, with Ctrl-C ignored.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        with background(sys.executable, *arguments, **options) as process:
            signal.signal(signal.SIGINT, before)
            if how == "serve":
                served = wait_for(
                    lambda: [d for d in api.read_deployments() if d.name == tmp_path.name]
                )
                api.create_flow_run_from_deployment(served[0].id)
            wait_for((tmp_path / "started").exists, 120)
            wait_for(lambda: states(api, tmp_path) == ["Running"] * (4 if how == "nest" else 2))
            yield process
        if how == "serve":
            api.delete_deployment(served[0].id)

    return start


def test_a_killed_command_reads_crashed_once_the_ui_is_asked_for(api, tmp_path):
    photo = write_noise(tmp_path / "photos/a.png")
    with scheduler() as (address, _), worker(address, "--no-nanny") as busy:
        arguments = "extract", photo.parent, "--scheduler", address
        with background(COMMAND, *arguments, cwd=tmp_path):
            wait_for(lambda: runs_in(api, tmp_path))
            busy.suspend()
            wait_for(lambda: states(api, tmp_path).count("Running") == 2)
    command("ui")
    assert states(api, tmp_path)[0] == "Crashed" and "Running" not in states(api, tmp_path)


@pytest.mark.parametrize("how", ["nest", "serve"])
def test_the_next_flow_marks_a_killed_run_and_no_live_one(api, waiting, run, tmp_path, how):
    photo = write_noise(tmp_path.parent / "next.png")
    elsewhere = api.create_flow_run(run.extract, state=Running())
    with waiting(how):
        run.locate(photo, "maps")
        assert set(states(api, tmp_path)) == {"Running"}
    wait_for(lambda: run.locate(photo, "maps") and set(states(api, tmp_path)) == {"Crashed"}, 60)
    assert api.read_flow_run(elsewhere.id).state.is_running()


def test_a_killed_run_that_was_retried_elsewhere_is_left_alone(api, waiting, tmp_path):
    with waiting():
        (killed,) = runs_in(api, tmp_path)
    for state in (Scheduled(), Running()):
        api.set_flow_run_state(killed.id, state, force=True)
    settle_dead_runs()
    assert api.read_flow_run(killed.id).state.is_running()


@pytest.mark.parametrize(
    ("how", "stop", "status"),
    [
        ("call", signal.SIGINT, -signal.SIGINT),
        ("nest", signal.SIGTERM, -signal.SIGTERM),
        ("nest", None, 1),
        ("serve", None, None),
    ],
)
def test_a_stopped_run_and_its_stage_read_cancelled(api, waiting, tmp_path, how, stop, status):
    with waiting(how) as process:
        if stop:
            process.send_signal(stop)
        else:
            api.set_flow_run_state(runs_in(api, tmp_path)[0].id, Cancelling())
        assert status is None or process.wait(240) == status
        wait_for(lambda: set(states(api, tmp_path)) == {"Cancelled"}, 60)


def test_a_run_that_is_interrupted_as_it_starts_reads_cancelled(api, run, tmp_path):
    def press_ctrl_c(flow, flow_run, state):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.extract.with_options(on_running=[press_ctrl_c])(tmp_path)
    assert states(api, tmp_path) == ["Cancelled"]


@pytest.fixture
def gateway(server):
    """A way to the server. Requests that start with `broken` fail; `dropped` ones get no answer."""

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path.startswith(proxy.dropped):
                proxy.lost_updates += self.path.startswith(("/api/artifacts", "/api/flow_runs"))
                return
            answer = httpx.Response(500)
            if not self.path.startswith(proxy.broken) and "Upgrade" not in self.headers:
                url, headers = server.ui + self.path, dict(self.headers)
                answer = httpx.request(self.command, url, content=body, headers=headers, timeout=60)
            self.send_response(answer.status_code)
            self.end_headers()
            self.wfile.write(answer.content)

        do_GET = do_POST = do_PATCH = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.broken, proxy.dropped, proxy.lost_updates = (), (), 0
        proxy.api = f"http://127.0.0.1:{proxy.server_port}/api"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy
        proxy.shutdown()


def test_a_command_finishes_when_no_artifact_can_be_written(api, client, gateway, tmp_path):
    gateway.broken = ("/api/artifacts",)
    photo = write_noise(tmp_path / "photos/a.png")
    arguments = photo, "--features", "rlrn", "--json", "--scheduler", client.scheduler.address
    env = os.environ | {"PREFECT_API_URL": gateway.api}
    done = command("extract", *arguments, cwd=tmp_path, env=env)
    assert done.json["computed"] == 1 and "did not record the summary" in done.stderr
    assert runs_in(api, tmp_path)[0].state.is_completed()


@pytest.mark.parametrize("comes_back", [True, False])
def test_a_run_outlasts_its_server(api, server, client, gateway, tmp_path, comes_back):
    env = os.environ | {"PREFECT_API_URL": gateway.api, "PREFECT_CLIENT_MAX_RETRIES": "0"}
    arguments = WAITING, "call", tmp_path, client.scheduler.address
    with background(sys.executable, *arguments, env=env, stdout=subprocess.PIPE) as process:
        wait_for((tmp_path / "started").exists)
        gateway.dropped = ("/",)
        wait_for(lambda: gateway.lost_updates)
        if comes_back:
            gateway.dropped = ()
        (tmp_path / "go").touch()
        assert process.stdout.readline() == b"done\n"
    settle_dead_runs()
    assert runs_in(api, tmp_path)[0].state.is_completed()
