"""A schedule file."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_validator

from flows import defaults
from flows.help import add_help
from flows.parameters import LabelFrom, Location, Locations, Source, Task, Workers
from forensics import files
from forensics.features import feature_set
from forensics.photos.variants import expand
from forensics.settings import AnyCase, Names, Settings, read_toml
from forensics.tasks import task_named
from forensics.tasks.labelling import Labelling


def _on_a_disk(place: str) -> str:
    if files.is_remote(place):
        raise ValueError("it must be a folder on a disk, because a lock there parts the runs")
    return place


_ON_A_DISK = AfterValidator(_on_a_disk)


class Rebuild(Settings):
    """What a scheduled rebuild builds, and where."""

    model_config = ConfigDict(json_schema_extra=add_help)

    source: Source
    task: Annotated[Task, AnyCase]
    out: Annotated[str, _ON_A_DISK, Field(description="The folder of the published model")]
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
        return self

    def labelling(self) -> Labelling:
        return Labelling(task_named(self.task), self.label_from, self.forged)


class Screening(Settings):
    """What is asked of each photo that arrives, and where the answers gather."""

    model_config = ConfigDict(json_schema_extra=add_help)

    run: Annotated[Literal["examine", "locate", "predict"], AnyCase]
    source: Source
    out: Annotated[Location, _ON_A_DISK, Field(description="The folder that the results gather in")]
    models: Locations = Field(default_factory=list)
    case: str | None = None
    examiner: str | None = None
    locations: bool = False
    encoders: Location | None = None
    signers: Location | None = None
    trust: bool = False
    workers: Workers = None
    scheduler: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _one_model_or_several(cls, keys: Any) -> Any:
        if isinstance(keys, dict) and "model" in keys and "models" not in keys:
            return {"models" if key == "model" else key: value for key, value in keys.items()}
        return keys

    @model_validator(mode="after")
    def _keys_suit_the_command(self) -> Self:
        if self.run == "predict" and len(self.models) != 1:
            raise ValueError("predict needs one model")
        if self.run == "locate" and self.models:
            raise ValueError("locate takes no model")
        if self.run != "examine" and (self.locations or self.encoders or self.signers):
            raise ValueError("locations, encoders and signers are only for examine")
        return self


class Timing(Settings):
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


class Schedule(Timing, Rebuild):
    run: Annotated[Literal["rebuild"], AnyCase] = "rebuild"
    flow: ClassVar[str] = "rebuild"

    @property
    def settings(self) -> Rebuild:
        return Rebuild(**self.model_dump(include=set(Rebuild.model_fields)))

    rebuild = settings


class ScreeningSchedule(Timing, Screening):
    flow: ClassVar[str] = "screen"

    @property
    def settings(self) -> Screening:
        return Screening(**self.model_dump(include=set(Screening.model_fields)))


class _Kind(Settings):
    model_config = ConfigDict(extra="ignore")
    run: Annotated[Literal["rebuild", "examine", "locate", "predict"], AnyCase] = "rebuild"


def read_schedule(place: files.Place) -> Schedule | ScreeningSchedule:
    """Paths in the file are relative to the file."""
    path = Path(files.absolute(place))

    def resolved(text: str) -> str:
        text = text.replace("\\", "/")
        return files.absolute(
            text if files.is_remote(text) else path.parent / Path(text).expanduser()
        )

    def anchored[S: Settings](schedule: S, *keys: str) -> S:
        places = {key: resolved(text) for key in keys if (text := getattr(schedule, key))}
        return schedule.model_copy(update=places)

    if read_toml(_Kind, path).run != "rebuild":
        screening = read_toml(ScreeningSchedule, path, name=path.stem)
        screening = screening.model_copy(update={"models": list(map(resolved, screening.models))})
        return anchored(screening, "source", "out", "encoders", "signers")
    schedule = anchored(read_toml(Schedule, path, name=path.stem), "source", "out", "store")
    if (schedule.recipe or "").lower().endswith(".toml"):
        schedule = anchored(schedule, "recipe")
    task_named(schedule.task).recipe(schedule.recipe)
    return schedule
