"""Render the HTML pages. Everything that a user wrote is escaped."""

import base64
import json
from typing import Any

import jinja2
import pandas as pd

from forensics import __version__, files
from forensics.outputs import PAGE_OPENING
from forensics.records import RATES, Summary

REPORT, FIGURES = "report.html", "report.json"


def data_url(image: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def figure(value: float | None) -> str:
    return "–" if pd.isna(value) else f"{value:.3f}"


_pages = jinja2.Environment(
    loader=jinja2.PackageLoader("forensics.reports"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_pages.filters |= {"data_url": data_url, "figure": figure, "name": files.name_of}
_pages.globals |= {"rates": RATES, "version": __version__}


def render(template: str, **values: Any) -> bytes:
    return (PAGE_OPENING + _pages.get_template(f"{template}.html").render(**values)).encode()


def write_report(folder: str, template: str, record: Summary, **values: Any) -> str:
    """Write a page, and the same figures as JSON. Returns the page's path."""
    files.write(f"{folder}/{FIGURES}", json.dumps(record, indent=1).encode())
    files.write(f"{folder}/{REPORT}", render(template, record=record, **values))
    return f"{folder}/{REPORT}"
