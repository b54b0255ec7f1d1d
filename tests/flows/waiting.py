"""A flow that works until a file appears. Run as a program, it calls or serves that flow."""

import sys
import time
from pathlib import Path

from prefect import serve

from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run


def _work(progress, folder):
    progress("Wait", 0, 2)
    Path(folder, "started").touch()
    while not Path(folder, "go").exists():
        progress("Wait", 1, 2)
        time.sleep(0.05)
    progress("Wait", 2, 2)


@flow
def waiting(folder: str, scheduler: str, nested: bool = False):
    if nested:
        return waiting(folder, scheduler)
    with tracked_run(None, scheduler) as run:
        run.stage("Wait", _work, run.runner.progress, folder)
        run.stage("After", int)
    return publish("waiting", {"notes": ["done"]})


if __name__ == "__main__":
    how, folder, scheduler = sys.argv[1:]
    if how == "serve":
        parameters = {"folder": folder, "scheduler": scheduler}
        serve(waiting.to_deployment(Path(folder).name, parameters=parameters), query_seconds=1)
    else:
        print(waiting(folder, scheduler, nested=how == "nest")["notes"][0])
