"""The deployment recipes, as far as they go without Docker or Kubernetes."""

import json
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
import yaml

from tests.building import counts, write_noise
from tests.processes import DASK, background, free_port, wait_for

ROOT = Path(__file__).parents[2]
KUBERNETES_PYTHON = os.environ.get("FORENSICS_TEST_KUBERNETES_PYTHON")


def test_compose_builds_its_image_once_and_never_pulls_it():
    services = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"].values()
    ours = [service for service in services if service["image"] == "forensics"]
    assert sum("build" in service for service in ours) == 1
    assert {service["pull_policy"] for service in ours} == {"build", "never"}


def on_loopback(container, *arguments, **env):
    """The container's command and environment. A later option overrides the same earlier one."""
    program, *options = container["args"]
    env |= {variable["name"]: variable["value"] for variable in container["env"]}
    command = Path(DASK).with_name(program), *options, "--host", "127.0.0.1", *arguments
    return background(*command, env=os.environ | env)


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url).is_success


@pytest.mark.skipif(not KUBERNETES_PYTHON, reason="needs a Python with dask-kubernetes")
@pytest.mark.slow
def test_the_kubernetes_spec_starts_a_cluster_that_extracts(run, tmp_path):
    page = (ROOT / "docs/deploy.md").read_text()
    (code,) = re.findall(r"```python\n([^`]*make_cluster_spec[^`]*)```", page)
    program = f"{code}\nimport json; print(json.dumps(spec['spec']))"
    spec = json.loads(subprocess.check_output([KUBERNETES_PYTHON, "-c", program]))
    scheduler, worker = (spec[role]["spec"]["containers"][0] for role in ("scheduler", "worker"))
    secret = worker["envFrom"][0]["secretRef"]["name"]
    assert re.search(rf"create secret generic {secret} [^`]*AWS_SECRET_ACCESS_KEY", page)

    port, dashboard = free_port(), f"127.0.0.1:{free_port()}"
    address = f"tcp://127.0.0.1:{port}"  # The operator gives it to workers as a variable.
    with (
        on_loopback(scheduler, "--port", port, "--dashboard-address", dashboard),
        on_loopback(worker, "--dashboard-address", "127.0.0.1:0", DASK_SCHEDULER_ADDRESS=address),
    ):
        probe = scheduler["readinessProbe"]["httpGet"]["path"]
        wait_for(lambda: answers(f"http://{dashboard}{probe}"))
        photo = write_noise(tmp_path / "photos/a.png")
        assert counts(run.extract(photo, "rlrn", scheduler=address)) == (1, 1, 0, 0)
