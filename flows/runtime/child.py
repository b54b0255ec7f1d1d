"""A helper process that answers in lines, and ends when its input does."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from forensics.errors import ForensicsError

READY = "ready"
_STOP_SECONDS = 20


class Child:
    def __init__(self, module: str, *arguments: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-W", "ignore", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # It must outlive Ctrl-C, to record the interruption.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def tell(self, line: str) -> None:
        assert self.process.stdin
        with suppress(OSError):  # It has ended, and its answer says why.
            self.process.stdin.write(f"{line}\n".encode())
            self.process.stdin.flush()

    def answer(self) -> str:
        assert self.process.stdout
        if answer := self.process.stdout.readline().decode(errors="replace").strip():
            return answer
        raise ForensicsError("Prefect's process ended early; its messages are above.")

    def close(self) -> None:
        try:
            self.process.communicate(timeout=_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()


@contextmanager
def cause_told() -> Iterator[None]:
    """In a child: answer the parent with why it failed, and end."""
    try:
        yield
    except Exception as error:
        cause = getattr(error, "orig", None) or getattr(error, "strerror", None) or error
        with suppress(OSError):
            print(str(cause).partition("\n")[0][:200] or type(error).__name__, flush=True)
        os._exit(1)
