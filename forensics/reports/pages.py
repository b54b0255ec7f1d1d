"""Render the HTML pages. Everything that a user wrote is escaped."""

import base64
import json
from typing import Any

import jinja2
import pandas as pd

from forensics import __version__, files
from forensics.outputs import PAGE_OPENING
from forensics.records import RATES, Summary
from forensics.reports.confusion import worst_confusion

REPORT, FIGURES, RESULTS = "report.html", "report.json", "results.csv"
CASE_FILES = (RESULTS, REPORT, FIGURES)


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
_pages.globals |= {"rates": RATES, "version": __version__, "worst_confusion": worst_confusion}


def wording(template: str) -> Any:
    """The names that a template sets."""
    return _pages.get_template(f"{template}.html").module


def render(template: str, **values: Any) -> bytes:
    page = PAGE_OPENING + _pages.get_template(f"{template}.html").render(**values)
    return page.encode(errors="backslashreplace")


def write_figures(folder: str, record: Summary) -> None:
    files.write(f"{folder}/{FIGURES}", json.dumps(record, indent=1).encode())


def write_report(folder: str, template: str, record: Summary, **values: Any) -> str:
    """Write a page, and the same figures as JSON. Returns the page's path."""
    write_figures(folder, record)
    files.write(f"{folder}/{REPORT}", render(template, record=record, **values))
    return f"{folder}/{REPORT}"
