import pandas as pd
import pytest

from forensics.datasets.labels import makers_by_label
from forensics.errors import UsageError
from forensics.tasks import task_named


def recipe_with(tmp_path, keys):
    (tmp_path / "mine.toml").write_text(f'judge = "camera"\n{keys}')
    return task_named("camera").recipe(str(tmp_path / "mine.toml"))


def test_a_copy_of_the_first_default_recipe_still_trains(tmp_path):
    recipe = recipe_with(tmp_path, 'features = ["traces", "lbp"]\ntiling = "tiles256max8"')
    assert recipe.features == ("lattice", "grain", "pooled_traces", "lbp")
    assert recipe.tiling == "original"


@pytest.mark.parametrize(
    "keys",
    ['features = ["lbp"]', 'features = ["lattice", "grain", "pooled_traces"]\ntiling = "tiles256"'],
)
def test_rows_that_the_judge_cannot_read_are_refused_at_once(tmp_path, keys):
    with pytest.raises(UsageError, match="pooled_traces"):
        recipe_with(tmp_path, keys)


def test_a_maker_comes_from_the_source_and_otherwise_from_exif():
    rows = [
        ("given", "Google", "LGE Nexus 5"),
        ("given", "", "LGE Nexus 5"),
        ("one", "", "samsung SM-G973U"),
        ("other", "", "SAMSUNG GT-I9300"),
        ("mixed", "", "Canon EOS 600D"),
        ("mixed", "", "NIKON D70"),
        ("bare", "", ""),
    ]
    makers = makers_by_label(pd.DataFrame(rows, columns=["label", "maker", "camera"], dtype="str"))
    expected = {"given": "Google", "one": "samsung", "other": "samsung", "mixed": "", "bare": ""}
    assert makers.to_dict() == expected


def test_candidates_are_scored_by_coverage_and_number():
    verdicts = pd.DataFrame({"label": list("aabb"), "candidates": ["a", "ab|b", "a|b|c", ""]})
    verdicts = verdicts.assign(best_label="a", verdict="inconclusive", group=range(4))
    rates = task_named("camera").rates(verdicts)
    assert (rates["among_candidates"][0], rates["candidates"][0]) == (0.5, 1.5)
