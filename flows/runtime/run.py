"""What a flow's stages are given. This plain form needs neither Prefect nor a cluster."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from forensics.extraction.fanout import Runner
from forensics.photos.source import Listing

if TYPE_CHECKING:
    from forensics.store.store import Store


@dataclass(frozen=True)
class Run:
    runner: Runner
    is_remote: bool = False  # whether the workers are the user's own, and need checking
    plots: dict[str, bytes] = field(default_factory=dict)  # PNGs by title, for Prefect to show

    def stage[T](self, name: str, work: Callable[..., T], *arguments: Any) -> T:
        return work(*arguments)

    def check_workers(self, listing: Listing, store: "Store | None") -> None:
        if self.is_remote:
            from forensics.extraction.preflight import check_workers

            present = listing.photos.path[listing.photos.stamp != ""]
            examples = present[:: max(len(present) // 3, 1)].tolist()
            self.stage("Check workers", check_workers, self.runner.client, examples, store)
