"""Send the parts that a script registered to every worker, and to those that join later."""

from dataclasses import dataclass
from typing import Any

from distributed import Worker, WorkerPlugin

from forensics.registry import REGISTERED


@dataclass(frozen=True)
class RegisteredParts(WorkerPlugin):
    parts: dict[tuple[str, str], Any]
    name = "forensics-parts"

    def setup(self, worker: Worker) -> None:
        REGISTERED.update(self.parts)
