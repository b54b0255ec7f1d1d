import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pytest
from prefect.client.orchestration import get_client
from prefect.utilities.callables import parameter_schema

import flows
from flows.schedule_file import Screening, read_schedule
from forensics.errors import ForensicsError, UsageError
from tests.building import command, write_noise
from tests.processes import wait_for

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def screened(run, settings):
    """The run's summary, and the outcome in its name."""
    state = run.screen(settings, return_state=True)
    with get_client(sync_client=True) as prefect:
        name = prefect.read_flow_run(state.state_details.flow_run_id).name
    return state.result(), name.partition(" · ")[2]


@pytest.mark.parametrize("name", ["examine", "locate", "predict"])
def test_only_new_arrivals_are_screened_and_results_accumulate(run, model, name):
    models = {"model": model} if name != "locate" else {}
    settings = Screening(run=name, source="in", out="out", **models)
    first = write_noise(Path("in/a.png"))
    Path("in/broken.jpg").write_bytes(b"\xff\xd8\xff")
    summary, outcome = screened(run, settings)
    assert re.fullmatch(r"2 photos, \d flagged, 1 failed", outcome)
    assert "broken.jpg" in Path(summary["report"]).read_text()
    os.utime(first)
    write_noise(Path("in/b.png"), 1)
    write_noise(Path("in/broken.jpg"), 2)  # It was still being copied.
    assert run.screen(settings)["photos"] == 2
    rows = pd.read_parquet("out/results")
    assert rows.path.map(os.path.basename).tolist() == [
        "a.png",
        "broken.jpg",
        "b.png",
        "broken.jpg",
    ]
    assert rows.status.tolist() == ["ok", "failed", "ok", "ok"] and rows.run.nunique() == 2


def test_a_night_with_nothing_new_succeeds_and_a_lost_source_does_not(run):
    settings = Screening(run="locate", source="in", out="out")
    with pytest.raises(ForensicsError, match="does not exist"):
        run.screen(settings)
    Path("in").mkdir()
    assert screened(run, settings)[1] == "nothing new"
    write_noise(Path("in/a.png"))
    run.screen(settings)
    Path("s.toml").write_text('run = "Locate"\nsource = "in"\nout = "out"\ncron = "0 2 * * *"')
    assert run.screen(read_schedule("s.toml").settings)["photos"] == 0
    next(Path("out/results").iterdir()).unlink()
    assert run.screen(settings)["photos"] == 1
    with pytest.raises(UsageError, match="results of `locate`"):
        run.screen(Screening(run="examine", source="in", out="out"))


def test_the_documented_automation_calls_its_webhook(server, tmp_path, monkeypatch):
    alerts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            alerts.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(204)
            self.end_headers()

    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/schedules.md").read_text(), re.DOTALL
    )
    (tmp_path / "in").mkdir()
    (tmp_path / "in/broken.jpg").write_bytes(b"\xff\xd8\xff")
    keys = 'run = "locate"\nsource = "in"\nout = "out"\ninterval = 60\nworkers = 1'
    (tmp_path / "s.toml").write_text(keys)
    with HTTPServer(("127.0.0.1", 0), Handler) as hook:
        threading.Thread(target=hook.serve_forever, daemon=True).start()
        monkeypatch.setenv("ALERT_URL", f"http://127.0.0.1:{hook.server_port}")
        exec(code, names := {})
        try:
            command("schedule", tmp_path / "s.toml", "--once", status=3)
            assert "1 photo, 0 flagged, 1 failed" in wait_for(lambda: alerts, 90)[0]
        finally:
            names["automation"].delete()
            hook.shutdown()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('run = "predict"', "predict needs one model"),
        ('run = "locate"\nlocations = true', "only for examine"),
        ('run = "examine"\ntask = "camera"', "unknown key 'task'"),
        ('run = "train"', "'rebuild', 'examine', 'locate' or 'predict'"),
    ],
)
def test_a_bad_screening_names_the_cause(tmp_path, keys, cause):
    (tmp_path / "s.toml").write_text(f'source = "in"\nout = "out"\ninterval = 60\n{keys}')
    with pytest.raises(UsageError, match=cause):
        read_schedule(tmp_path / "s.toml")


@pytest.mark.parametrize("name", flows.__all__)
def test_every_field_of_a_form_has_help_text(name):
    form = parameter_schema(getattr(flows, name))  # as a deployment makes it
    groups = [form.properties, *(each.get("properties", {}) for each in form.definitions.values())]
    assert [key for fields in groups for key in fields if not fields[key].get("description")] == []
