"""Arguments and options that several commands take."""

from typing import Annotated, Literal

from typer import Argument, Option

_SOURCE = "A photo, a folder, a ZIP or a CSV manifest; a path or URL."
Source = Annotated[str, Argument(metavar="SOURCE", help=_SOURCE)]
Sources = Annotated[list[str], Argument(metavar="SOURCE...", help=_SOURCE)]
Model = Annotated[str, Argument(metavar="MODEL", help="A folder that `train` wrote.")]
Task = Annotated[
    Literal["camera", "device", "splice"], Option(case_sensitive=False, help="What to learn.")
]
Folder = Annotated[str, Option("--out", metavar="DIR", help="The folder to write to.")]
Features = Annotated[str, Option(metavar="NAMES", help="Feature sets, separated by commas.")]
_VARIANTS = Option(metavar="NAMES", help="Such as jpeg70,resize0.8+crop512,alterations.")
Variants = Annotated[str, _VARIANTS]
OptionalVariants = Annotated[str | None, _VARIANTS]
LabelFrom = Annotated[
    Literal["source", "exif"],
    Option(case_sensitive=False, help="The sub-folders or manifest, or EXIF make and model."),
]
Forged = Annotated[str | None, Option(metavar="LABEL", help="The label of the forged photos.")]
_STORE = Option(metavar="PATH|URL", help="The feature store.")
Store = Annotated[str, _STORE]
OptionalStore = Annotated[str | None, _STORE]
Workers = Annotated[
    int | None, Option(min=1, metavar="N", help="Local workers; by default, as many as fit.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler, in place of a local cluster.")
]
Port = Annotated[int, Option(min=0, max=65535, help="The Prefect UI's port, on loopback.")]
Trust = Annotated[
    bool, Option("--trust", help="Allow a model that runs an outside classifier's code.")
]
Case = Annotated[str | None, Option(metavar="NAME", help="The case, for the head of the page.")]
Examiner = Annotated[str | None, Option(metavar="NAME", help="Who examined it, for the page.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object on stdout.")]
