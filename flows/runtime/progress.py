"""The terminal's progress bar."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_LOG_SECONDS = 30


class ProgressBar:
    """A bar with rate and time left or, where stderr is not a terminal, an occasional line."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._started = self._logged = 0.0

    def __call__(self, title: str, finished: int, total: int) -> None:
        now = time.monotonic()
        if not finished:
            self._started = self._logged = now
        rate = finished / max(now - self._started, 1e-3)
        left = f", {_clock((total - finished) / rate)} left" if 0 < finished < total else ""
        text = f"{finished}/{total}, {rate:.1f}/s{left}"
        if total == 1:
            return  # There is no part of it to show.
        if sys.stderr.isatty():
            bar = self._bar or self._start(title, total)
            bar.update(bar.task_ids[0], completed=finished, text=text)
        elif finished == total or now - self._logged > _LOG_SECONDS:
            self._logged = now
            print(f"{title}: {text}", file=sys.stderr, flush=True)
        if finished == total:
            self.close()

    def _start(self, title: str, total: int) -> "Progress":
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            "{task.description:<20}",
            progress.BarColumn(),
            "{task.fields[text]}",
            console=Console(stderr=True),
            redirect_stdout=False,
        )
        self._bar.add_task(title, total=total, text="")
        self._bar.start()
        return self._bar

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
