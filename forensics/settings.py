"""Frozen settings, and TOML files that hold them."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from forensics.errors import UsageError


def split_names(value: Any) -> Any:
    """Names may come as a list or as one comma-separated string."""
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip()]
    return value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(split_names)]
AnyCase = BeforeValidator(_lower)


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, str_strip_whitespace=True
    )


def _plain_keys(table: dict[str, Any]) -> dict[str, Any]:
    plain = {
        key.lower().replace("-", "_"): _plain_keys(value) if isinstance(value, dict) else value
        for key, value in table.items()
    }
    if len(plain) < len(table):
        raise ValueError("two keys differ only in case")
    return plain


def read_toml[S: Settings](kind: type[S], path: Path, **defaults: Any) -> S:
    try:
        table = _plain_keys(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        return kind.model_validate(defaults | table)
    except FileNotFoundError:
        raise UsageError(f"{path} does not exist.") from None
    except ValidationError as error:
        raise UsageError(f"{path}: {'; '.join(map(_explain, error.errors()))}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except ValueError as error:
        raise UsageError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes, and a path with "
            "backslashes needs single ones."
        ) from None


def _explain(fault: Any) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"unknown key '{key}'"
    if fault["type"] == "missing":
        return f"the key '{key}' is missing"
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{key}: {message}" if key else message
