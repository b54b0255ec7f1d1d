"""The tasks by name. Only a task's own object knows what sets it apart."""

from forensics.errors import UsageError
from forensics.tasks.camera import CameraTask
from forensics.tasks.device import DeviceTask
from forensics.tasks.splice import SpliceTask
from forensics.tasks.task import Task

TASKS: dict[str, Task] = {task.name: task for task in (CameraTask(), DeviceTask(), SpliceTask())}


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise UsageError(f"Unknown task '{name}'. Choose from: {', '.join(TASKS)}.")
    return TASKS[name]
