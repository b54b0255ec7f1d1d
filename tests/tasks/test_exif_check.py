import pandas as pd
import pytest

from forensics.tasks import task_named

SEEN = {
    "Apple_iPhone-11": [],
    "desk": ["Canon EOS 350D"],
    "work phone": ["SAMSUNG GT-I9300"],
}


def check(verdict, camera, lead=0.98):
    best = verdict if verdict in SEEN else "desk"
    chances = {f"p_{label}": lead if label == best else (1 - lead) / 2 for label in SEEN}
    return columns({"verdict": verdict} | chances, camera).exif_check


def columns(answer, camera):
    photos = pd.DataFrame({"camera": [camera]})
    return task_named("camera").columns(pd.DataFrame([answer]), photos, SEEN).iloc[0]


@pytest.mark.parametrize(
    ("verdict", "camera"),
    [
        ("Apple_iPhone-11", "Apple iPhone 11"),
        ("work phone", "SAMSUNG GT-I9300"),
        ("work phone", "samsung GT-I9300"),
        ("desk", "Canon EOS 350D DIGITAL"),
    ],
)
def test_any_spelling_of_the_named_camera_agrees(verdict, camera):
    assert check(verdict, camera) == "agrees"


@pytest.mark.parametrize("camera", ["samsung GT-I9300", "Apple iPhone 11"])
def test_a_known_camera_that_the_pixels_rule_out_disagrees(camera):
    assert check("desk", camera) == "disagrees"


@pytest.mark.parametrize(
    ("verdict", "camera", "lead"),
    [
        ("unknown", "Apple iPhone 11", 0.98),
        ("inconclusive", "Apple iPhone 11", 0.98),
        ("desk", "Apple iPhone 11", 0.65),
        ("Apple_iPhone-11", "Apple iPhone 11 Pro", 0.98),
        ("desk", "", 0.98),
    ],
)
def test_a_claim_that_the_pixels_leave_open_is_not_accused(verdict, camera, lead):
    assert check(verdict, camera, lead) == ""


@pytest.mark.parametrize(
    ("camera", "expected"),
    [("samsung GT-I9300", "disagrees"), ("Canon EOS 350D", ""), ("Apple iPhone 11", "")],
)
def test_a_claim_is_accused_without_a_name_only_if_the_judge_rules_it_out(camera, expected):
    answer = {"verdict": "inconclusive", "candidates": "desk", "maker": "Canon"}
    assert columns(answer | {"ruled_out": frozenset({"work phone"})}, camera).exif_check == expected


@pytest.mark.parametrize(
    ("verdict", "candidates", "maker"),
    [("desk", "desk", "Canon"), ("inconclusive", "desk|work phone", ""), ("unknown", "", "")],
)
def test_a_judge_without_a_shortlist_gets_one_from_its_probabilities(verdict, candidates, maker):
    chances = {"p_Apple_iPhone-11": 0.01, "p_desk": 0.69, "p_work phone": 0.3}
    row = columns({"verdict": verdict} | chances, "")
    assert (row.candidates, row.maker) == (candidates, maker)
