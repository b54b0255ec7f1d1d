"""Prefect flows, one for each batch command, and the command line."""

import os

from forensics.lazy import lazy_exports

# Prefect and Arrow read these when they are imported.
for _name, _value in {
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # Its own keeps what a large listing has freed.
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300",
}.items():
    os.environ.setdefault(_name, _value)

__all__ = [
    "augment", "compare", "demo", "evaluate", "examine", "extract", "group", "locate", "predict",
    "rebuild", "screen", "train",
]  # fmt: skip
__getattr__ = lazy_exports({name: f"flows.batch.{name}" for name in __all__})
