"""The flows' parameter types. Prefect checks them, and builds its forms from them."""

import os
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from forensics.settings import split_names


def _text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _several(value: Any) -> Any:
    return [_text(item) for item in (value if isinstance(value, list | tuple) else [value])]


Location = Annotated[str, BeforeValidator(_text)]
Source = Annotated[
    Location, Field(description="A photo, folder, ZIP or CSV manifest; a path or URL")
]
Locations = Annotated[list[str], BeforeValidator(_several)]
Sources = Locations
NameList = Annotated[list[str], BeforeValidator(split_names)]
Task = Literal["camera", "device", "splice"]
LabelFrom = Literal["source", "exif"]
Workers = Annotated[int, Field(ge=1)] | None
Trust = Annotated[bool, Field(description="Allow a model that runs an outside classifier's code")]
