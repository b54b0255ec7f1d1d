"""A run's results, as Prefect artifacts."""

from collections.abc import Mapping

from prefect.artifacts import Artifact

from flows.runtime.outcome import announce
from flows.runtime.reporting import dispensable
from flows.runtime.shown import artifacts_of
from forensics.records import Summary


def publish(command: str, summary: Summary, plots: Mapping[str, bytes] | None = None) -> Summary:
    with dispensable("the summary"):
        for fields in artifacts_of(command, summary, plots or {}):
            Artifact.model_validate(fields).create()
        announce(command, summary)
    return summary
