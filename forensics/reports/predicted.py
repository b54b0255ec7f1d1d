"""The page of one model's verdicts."""

from functools import partial

import pandas as pd

from forensics.extraction.views import Views
from forensics.models.model import Model
from forensics.reports import pages, questions
from forensics.reports.case_page import Contents
from forensics.reports.sheets import plain_sheet


def predicted_contents(model: Model, path: str, source: str, rows: pd.DataFrame) -> Contents:
    """`path` is the model's."""
    noun = pages.wording(f"tasks/{model.task}").noun
    record = model.record | {"task": model.task}
    asked = [questions.prediction(record, path, rows, "Verdict", is_alone_on_page=True)]
    return Contents(f"{noun} verdicts", source, rows, asked, partial(plain_sheet, Views()))
