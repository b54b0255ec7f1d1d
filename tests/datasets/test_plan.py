import numpy as np

from forensics.datasets.plan import plan_variants
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import survey
from forensics.photos.header import read_header
from forensics.photos.source import list_source
from forensics.recipes.recipe import Recipe
from tests.building import write_noise

MATCHED = Recipe(name="m", task="splice", features="rlrn", variants="match", measure_on="match")


def surveyed(folder, authentic, spliced):
    for label, qualities in (("authentic", authentic), ("spliced", spliced)):
        for number, quality in enumerate(qualities):
            write_noise(folder / f"{label}/{number}.jpg", [number, len(label)], quality=quality)
    return survey(Runner(), list_source(folder).photos)


def planned(recipe, photos, training):
    plan = plan_variants(recipe, photos, np.arange(len(photos)), np.array(training))
    return {variant: sorted(part) for variant, part in plan.requests}


def test_matching_takes_its_tables_from_training_forgeries_only(tmp_path):
    photos = surveyed(tmp_path, [95] * 3, [60, 60, 30])
    with (tmp_path / "spliced/0.jpg").open("rb") as file:
        tables = read_header(file, "").tables
    assert planned(MATCHED, photos, [0, 1, 3, 4]) == {"original": [3, 4, 5], tables: [0, 1, 2]}


def test_classes_that_are_saved_alike_are_left_alone(tmp_path):
    photos = surveyed(tmp_path, [60, 90], [90, 60])
    assert planned(MATCHED, photos, range(4)) == {"original": [0, 1, 2, 3]}


def test_a_large_source_gets_all_variants_for_a_sample_of_each_label(tmp_path):
    photos = surveyed(tmp_path, [90] * 3, [90] * 3)
    recipe = Recipe(
        name="s",
        task="splice",
        features="rlrn",
        variants="original,fliph",
        photos_with_all_variants=1,
    )
    assert planned(recipe, photos, range(6)) == {"original": list(range(6)), "fliph": [0, 3]}


def test_matching_re_saves_no_more_photos_than_the_forgeries_that_were(tmp_path):
    for number in range(90):
        write_noise(tmp_path / f"spliced/{number}.png", [number, 0])
    photos = surveyed(tmp_path, [95] * 100, [60] * 10)
    plan = planned(MATCHED, photos, range(200))
    assert 3 <= 200 - len(plan["original"]) <= 20
