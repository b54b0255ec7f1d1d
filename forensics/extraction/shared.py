"""Hold one large value on every worker, and on those that join or restart later."""

import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

from distributed import WorkerPlugin, get_worker


def _fetch(name: str) -> Any:
    return get_worker().plugins[name].value  # type: ignore[attr-defined]


class SharedValue(WorkerPlugin):
    def __init__(self, value: Any) -> None:
        self.name, self.value = f"forensics-shared-{uuid.uuid4().hex}", value

    def fetcher(self) -> Callable[[], Any]:
        return partial(_fetch, self.name)
