"""The page in headless Chromium, opened from a disk as its reader would."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from flows.cli.launch import run_here
from flows.stages.examination import Inquiry, run_examine
from flows.stages.prediction import run_predict
from forensics import read_photo
from forensics.extraction.fanout import Runner
from forensics.photos.orientation import box_shown_upright, shown_upright
from forensics.photos.view import view_of
from forensics.reports import packs, questions
from forensics.reports.case_page import Case, Contents, write_case_page
from forensics.reports.confusion import worst_confusion
from forensics.reports.pages import data_url
from forensics.reports.sheets import Sheet
from forensics.sample.case import write_case
from tests.history.files import original

HOSTILE = "<img src=x onerror=alert(1)></script><!--"
ROWS = "#photos tbody tr"
ALL_SHOWN = "[...document.querySelectorAll('#photos img')].every(image => image.naturalWidth)"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page has a fault, or asks for anything but files."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or faults.append(sent))

    def opened(path, width=1200):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(Path(path).as_uri())
        return page

    yield opened
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def mailed(tmp_path_factory):
    """A report, alone in another folder, whose photos are gone."""
    folder = tmp_path_factory.mktemp("work")
    case = write_case(folder / "case", (600, 900))
    (case / f"{HOSTILE.replace('/', '')}.jpg").write_bytes(original(f"X {HOSTILE}", Orientation=6))
    (case / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    (case / "claim.pdf").write_bytes(b"%PDF")
    inquiry = Inquiry(case=HOSTILE, examiner="R. Okafor")
    summary = run_here(run_examine, [str(case)], str(folder / "out"), None, inquiry)
    moved = shutil.move(summary["report"], tmp_path_factory.mktemp("inbox") / "for you.html")
    shutil.rmtree(folder)
    return moved


def names(page):
    return page.locator(f"{ROWS} a").all_inner_texts()


def test_a_moved_report_opens_on_what_needs_a_second_look(visit, mailed):
    page = visit(mailed)
    assert names(page) == ["balloons.png", "IMG_0006.jpg", "message.jpg"]
    assert page.locator(f"{ROWS} img").count() == 3
    page.wait_for_function(f"() => {ALL_SHOWN}")
    text = page.inner_text("body")
    assert page.inner_text("h1").endswith(HOSTILE) and "Examined by R. Okafor" in text
    assert all(name in text for name in ("broken.jpg", "claim.pdf", "Measured error rates"))
    page.click("text=10 in all")
    words = set(page.locator(f"{ROWS} .word").all_inner_texts()) - {"device-01"}
    assert words <= set(page.locator("#methods dt").all_inner_texts())


def test_counts_filter_and_search_finds_any_photo(visit, mailed):
    page = visit(mailed)
    page.click("#facets >> text=2 processed")
    page.click("#facets >> text=1 spliced")
    assert names(page) == ["IMG_0006.jpg"]
    page.reload()
    page.fill("#search", "img_0003")
    assert names(page) == ["IMG_0003.jpg"]
    page.fill("#search", page.text_content(f"{ROWS} code")[:12])
    assert names(page) == ["IMG_0003.jpg"]
    page.fill("#search", "birch originals")
    for _ in range(2):
        page.click("#photos th >> text=File")
    assert names(page) == [f"IMG_000{number}.jpg" for number in range(5, 0, -1)]


def test_a_copy_has_both_ends_marked_and_zooms_to_its_pixels(visit, mailed):
    page = visit(mailed)
    page.click("text=IMG_0006.jpg")
    expect(page.locator("#opened .marks rect")).to_have_count(2)
    picture = page.locator("#opened svg")
    tinted = picture.screenshot()
    page.select_option("#opened select", "Map: Copy move")
    page.select_option("#opened select", "No map")
    assert picture.screenshot() != tinted
    page.click("text=Zoom to copy: other end")
    assert float(picture.get_attribute("viewBox").split()[2]) < 900
    assert int(page.inner_text("#opened .scale").rstrip("%")) >= 100
    assert all(words in page.inner_text("#opened") for words in ("SHA-256", "not_applied"))
    page.keyboard.press("Escape")
    expect(page.locator("#list")).to_be_visible()


def test_a_turned_photo_is_upright_and_its_metadata_stays_text(visit, mailed):
    page = visit(mailed)
    page.fill("#search", "onerror")
    page.click(f"{ROWS} a")
    expect(page.locator("#opened svg")).to_have_attribute("viewBox", "0 0 256 384")
    assert HOSTILE in page.inner_text("#opened")


def test_it_prints_with_its_pictures(visit, mailed):
    pdf = visit(mailed).pdf()
    # Three thumbnails, three photos and two close-ups, each at its own width.
    assert pdf.count(b"/Width 112") == 3 and pdf.count(b"/Subtype /Image") >= 8


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= 390


def test_it_reads_on_a_narrow_screen(visit, mailed):
    page = visit(mailed, 390)
    page.click("text=10 in all")
    assert fits(page)
    page.click("text=IMG_0006.jpg")
    assert page.locator("#opened svg").bounding_box()["width"] > 340 and fits(page)


def test_a_models_pages_fit_a_phone_and_give_the_worst_confusion(visit, model, cameras, tmp_path):
    page = visit(model / "report.html", 390)
    assert fits(page) and (
        "worst confusion" in (text := page.inner_text("body")) or "wrong verdict." in text
    )
    report = str(tmp_path / "verdicts.html")
    summary = run_here(run_predict, str(model), [str(cameras)], None, report, False, None, False)
    page = visit(report, 390)
    assert fits(page) and len(names(page)) == 36
    assert page.get_attribute("time", "datetime") == summary["made"]


def test_the_worst_confusion_is_the_largest_share_of_wrong_verdicts():
    counts = {
        "a": {"a": 90, "b": 10},
        "b": {"a": 2, "unknown": 6},
        "authentic": {"nothing_found": 9},
    }
    assert "2 of the 8 'b' pictures (25%) got the verdict 'a'" in worst_confusion(counts)


def test_a_large_case_is_a_folder_that_loads_as_needed(visit, tmp_path, monkeypatch):
    scores = pd.Series(np.linspace(0, 1, 5000))
    paths = [f"/case/{number}.jpg" for number in range(5000)]
    photos = pd.DataFrame({"path": paths, "sha256": paths, "status": "ok", "error": ""})
    verdicts = (scores > 0.9).map({True: "spliced", False: "nothing_found"})
    picture = data_url(view_of(original()).thumbnail.tobytes(), "webp")
    asked = [questions.edits(verdicts, scores, photos.error)]
    contents = Contents(
        "Many", "/case", photos, asked, lambda **_: Sheet(picture, picture, (3, 2), [])
    )
    monkeypatch.setattr(packs, "MOST_INLINE_BYTES", 2_000_000)
    written = write_case_page(Runner(), f"{tmp_path}/a/my #1.html", contents, Case(), {})
    assert Path(written["report"]).stat().st_size < 1_000_000
    moved = (tmp_path / "a").rename(tmp_path / "b")
    page = visit(moved / "my #1.html")
    assert "my #1-files" in page.inner_text("#folder") and names(page)[0] == "4999.jpg"
    expect(page.locator(f"{ROWS} img")).to_have_count(50)
    assert page.locator("script[src]").count() == 1
    page.fill("#search", "1234")
    page.click(f"{ROWS} a")
    expect(page.locator("#opened svg")).to_be_visible()
    expect(visit(shutil.copy(moved / "my #1.html", tmp_path)).locator("#lost")).to_be_visible()
    monkeypatch.setattr(packs, "MOST_INLINE_BYTES", 10**9)
    write_case_page(Runner(), f"{moved}/my #1.html", contents, Case(), {})
    assert list(moved.rglob("*.js")) == []


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_close_up_is_the_photos_own_pixels_where_its_box_says(tmp_path, orientation):
    (path := tmp_path / "a.jpg").write_bytes(original(Orientation=orientation))
    pixels, suspect = read_photo(path), (0.8, 0.1, 0.9, 0.2)
    view = view_of(path.read_bytes(), pixels, [suspect])
    (detail,) = view.details
    left, top, right, bottom = np.rint(np.array(detail.box) * (view.size * 2)).astype(int)
    expected = shown_upright(pixels, orientation)[top:bottom, left:right]
    assert np.abs(np.asarray(Image.open(io.BytesIO(detail.picture)), int) - expected).mean() < 6
    inner = box_shown_upright(suspect, orientation)
    assert np.all(np.subtract(inner, detail.box) * (1, 1, -1, -1) >= 0)
