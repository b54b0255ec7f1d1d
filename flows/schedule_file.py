"""A schedule file."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from flows import defaults
from flows.parameters import LabelFrom, Source, Task, Workers
from forensics import files
from forensics.features import feature_set
from forensics.photos.variants import expand
from forensics.settings import AnyCase, Names, Settings, read_toml
from forensics.tasks import task_named
from forensics.tasks.labelling import Labelling


class Rebuild(Settings):
    """What a scheduled rebuild builds, and where."""

    source: Source
    task: Annotated[Task, AnyCase]
    out: Annotated[str, Field(description="The folder of the published model")]
    store: str = defaults.STORE
    recipe: str | None = None
    label_from: Annotated[LabelFrom, AnyCase] = "source"
    forged: str | None = None
    features: Annotated[Names, Field(description="Feature sets besides the recipe's")] = ()
    variants: Annotated[Names, Field(description="Variants besides the recipe's")] = ()
    workers: Workers = None
    scheduler: str | None = None

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        self.labelling()
        expand(self.variants)
        for spec in self.features:
            feature_set(spec)
        if files.is_remote(self.out):
            raise ValueError("out must be a folder on a disk, because a lock there parts the runs")
        return self

    def labelling(self) -> Labelling:
        return Labelling(task_named(self.task), self.label_from, self.forged)


class Schedule(Rebuild):
    name: Annotated[str, Field(pattern=r"^[^/%&><]+$")]
    cron: str | None = None
    interval: timedelta | None = None
    timezone: str = "UTC"

    @field_validator("interval", mode="before")
    @classmethod
    def _any_duration(cls, value: Any) -> Any:
        import pandas as pd

        if not isinstance(value, str):
            return value
        return int(value) if value.isdigit() else pd.Timedelta(value).to_pytimedelta()

    @model_validator(mode="after")
    def _has_one_timing(self) -> Self:
        from prefect.client.schemas.schedules import construct_schedule

        if (self.cron is None) == (self.interval is None):
            raise ValueError("give either cron or interval")
        try:
            construct_schedule(cron=self.cron, interval=self.interval, timezone=self.timezone)
        except ValueError as error:
            causes = [fault["msg"] for fault in getattr(error, "errors", list)()]
            raise ValueError(causes[0] if causes else str(error)) from None
        return self

    @property
    def rebuild(self) -> Rebuild:
        return Rebuild(**self.model_dump(include=set(Rebuild.model_fields)))


def read_schedule(place: files.Place) -> Schedule:
    """Paths in the file are relative to the file."""
    path = Path(files.absolute(place))
    schedule = read_toml(Schedule, path, name=path.stem)
    keys = ["source", "out", "store"]
    if (schedule.recipe or "").lower().endswith(".toml"):
        keys.append("recipe")
    places = {key: getattr(schedule, key).replace("\\", "/") for key in keys}
    schedule = schedule.model_copy(
        update={
            key: files.absolute(
                text if files.is_remote(text) else path.parent / Path(text).expanduser()
            )
            for key, text in places.items()
        }
    )
    task_named(schedule.task).recipe(schedule.recipe)
    return schedule
