"""A dataclass as JSON settings and named arrays, and back. No code or class name is stored."""

import dataclasses
import functools
import io
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import ConfigDict, JsonValue, TypeAdapter

type Arrays = dict[str, np.ndarray]
_ARRAY = "$array"


def taken_apart(value: Any, arrays: Arrays, name: str = "") -> JsonValue:
    """The settings of `value`. Its arrays go into `arrays`, named by their place in it."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    match value:
        case np.ndarray():
            arrays[name] = value
            return {_ARRAY: name}
        case dict():
            places = {key: f"{name}.{key}".lstrip(".") for key in value}
            return {key: taken_apart(value[key], arrays, place) for key, place in places.items()}
        case list() | tuple():
            return [taken_apart(item, arrays, f"{name}.{at}") for at, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def assembled[T](kind: type[T], settings: Any, arrays: Mapping[str, np.ndarray]) -> T:
    """The dataclass that was taken apart. Raises ValueError or KeyError if these are not one."""

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            is_array = _ARRAY in value
            return arrays[value[_ARRAY]] if is_array else {k: filled(v) for k, v in value.items()}
        return list(map(filled, value)) if isinstance(value, list) else value

    return _validator(kind).validate_python([filled(settings)])[0]  # type: ignore[arg-type]


@functools.cache
def _validator(kind: Any) -> TypeAdapter[Any]:
    # In a tuple, because pydantic takes no settings for a bare dataclass.
    return TypeAdapter(tuple[kind], config=ConfigDict(arbitrary_types_allowed=True))


def packed(arrays: Arrays, *, compress: bool = False) -> bytes:
    """A NumPy `.npz` file. NumPy's own writer has only a slow level of compression."""
    file = io.BytesIO()
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return file.getvalue()


def unpacked(data: bytes) -> Arrays:
    return dict(np.load(io.BytesIO(data), allow_pickle=False))
