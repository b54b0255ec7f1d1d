"""Draw the README's picture from a simulated case: python -m benchmarks.readme_picture"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from flows.cli.launch import run_here
from flows.stages.encoders import run_encoders
from flows.stages.examination import Inquiry, run_examine
from forensics.sample.case import write_case

PICTURE = Path(__file__).parents[1] / "docs" / "report.webp"
_WIDTH, _HEIGHT, _GAP = 940, 660, 16


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        case, table = write_case(Path(folder, "case"), (600, 900)), f"{folder}/ours.json"
        run_here(run_encoders, [f"{case}/originals"], table)
        inquiry = Inquiry(case="simulated photos", encoders=table)
        report = run_here(run_examine, [str(case)], f"{folder}/out", None, inquiry)["report"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": _WIDTH, "height": _HEIGHT})
        page.goto(Path(report).as_uri())
        shots = [page.screenshot()]
        page.click("text=IMG_0006.jpg")
        page.wait_for_selector("#opened svg")
        # In place of the temporary folder.
        page.evaluate("document.querySelector('#opened td').textContent = 'sent/IMG_0006.jpg'")
        shots.append(page.screenshot())
    picture = Image.new("RGB", (2 * _WIDTH + _GAP, _HEIGHT), "#dde3e8")
    for at, shot in enumerate(shots):
        picture.paste(Image.open(io.BytesIO(shot)), (at * (_WIDTH + _GAP), 0))
    picture.save(PICTURE, quality=85)


if __name__ == "__main__":
    main()
