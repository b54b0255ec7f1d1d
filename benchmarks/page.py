"""How quickly a large case's page answers, in headless Chromium."""

import hashlib
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.inputs import Inputs
from benchmarks.measuring import heading, row, seconds
from forensics.extraction.fanout import Runner
from forensics.extraction.views import Views
from forensics.reports import questions
from forensics.reports.case_page import Case, Contents, write_case_page
from forensics.reports.sheets import plain_sheet

# Until the browser has laid the rows out again, in ms.
_TIMED = """action => {
  const started = performance.now();
  const search = document.getElementById("search");
  if (action === "search") { search.value = "img_1"; search.oninput(); }
  else [...document.querySelectorAll("button")].find(b => b.textContent.includes(action)).click();
  document.body.offsetHeight;
  return performance.now() - started;
}"""


def _contents(count: int, photo: Path) -> Contents:
    """Rows drawn at random, which all show one photo."""
    rng = np.random.default_rng(0)
    paths = [f"/case/claim-{n % 97}/IMG_{n:06}.jpg" for n in rng.permutation(count)]
    hashes = [hashlib.sha256(path.encode()).hexdigest() for path in paths]
    photos = pd.DataFrame({"path": paths, "sha256": hashes, "status": "ok", "error": ""})
    scores, histories = (
        pd.Series(rng.random(count)),
        rng.choice(["camera_like", "processed"], count),
    )
    edits = (scores > 0.95).map({True: "spliced", False: "nothing_found"})
    asked = [
        questions.history(pd.Series(histories), photos.error, photos.error),
        questions.edits(edits, scores, photos.error),
    ]
    data = photo.read_bytes()
    sheet = plain_sheet(Views(), str(photo), hashlib.sha256(data).hexdigest())
    return Contents("A large case", "/case", photos, asked, lambda **_: sheet)


def run(inputs: Inputs, work: Path) -> None:
    heading("Photos", "Page, MB", "Files beside it", "Opening, s", "Filter, ms", "Sort", "Search")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for count in map(inputs.scaled, (5_000, 100_000)):
            path, page = work / str(count) / "report.html", browser.new_page()
            contents = _contents(count, inputs.photo("512 px"))
            write_case_page(Runner(), str(path), contents, Case(), {})
            opening = seconds(page.goto, path.as_uri())
            times = [float(page.evaluate(_TIMED, each)) for each in ("in all", "File", "search")]
            beside = sum(1 for _ in path.parent.rglob("*.js"))
            row(count, path.stat().st_size / 1e6, beside, opening, *times)
