"""The scheduled flow for new arrivals."""

from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.outcome import log_outcome
from flows.runtime.tracking import tracked_run
from flows.schedule_file import Screening
from flows.schedules.overlap import only_run
from flows.stages.screening import LOCK, claim, run_screen
from forensics.records import Summary


@flow
def screen(settings: Screening) -> Summary:
    """Run examine, locate or predict on the photos that are new, and add to the results."""
    folder = claim(settings)
    with only_run(f"{folder}/{LOCK}"), tracked_run(settings.workers, settings.scheduler) as run:
        return publish("screen", run_screen(run, settings, folder))


screen.on_completion(log_outcome)
screen.on_failure(log_outcome)
