import os

import pandas as pd
import pytest

from forensics.errors import ForensicsError
from forensics.photos.source import list_source
from forensics.spreadsheet import csv_bytes
from tests.building import write_noise

CLEAN = "path,label,group\nin/a.jpg,007,NA\nin/b é.jpg,NA,1\n"


def listed(folder, text):
    (folder / "m.csv").write_bytes(text.encode())
    return list_source(folder / "m.csv").photos[["path", "label", "group"]].values.tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("path,label,group", " Path , LABEL ,Group,,"),
        CLEAN.replace("\n", "\n\n,,\n"),
        "Photos, by camera\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("in/", ".\\in\\"),
    ],
)
def test_a_manifest_as_people_save_it_gives_the_clean_result(tmp_path, text):
    assert listed(tmp_path, text) == [
        [str(tmp_path / "in/a.jpg"), "007", "NA"],
        [str(tmp_path / "in/b é.jpg"), "NA", "1"],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\na.jpg,x\n", "no 'path' column"),
        ("path,label\na,b.jpg,x\n", "line 2: more cells"),
        ("path,label\n,x\n", "line 2: the path is empty"),
        ("path,label,Label\na.jpg,x,y\n", "two 'label' columns"),
        ('path,label\n"a.jpg,x\nb.jpg,y\n', "unclosed quote"),
        ("path,label\n", "No photos"),
        ("", "no 'path' column"),
    ],
)
def test_an_ambiguous_manifest_names_the_cause(tmp_path, text, cause):
    with pytest.raises(ForensicsError, match=cause):
        listed(tmp_path, text)


def test_labels_that_look_the_same_are_the_same(tmp_path):
    rows = listed(tmp_path, "path,label\na,Café X\nb,Cafe\u0301\u00a0X\nc,Café  X\u200b\n")
    assert {label for _, label, _ in rows} == {"Café X"}


def test_formulas_stay_text_and_read_back_unchanged(tmp_path):
    labels = ["=1+1", "'=x", "+a", "-b", "@c", "it's"]
    text = csv_bytes(pd.DataFrame({"path": list("abcdef"), "label": labels})).decode()
    assert not any(line[2] in "=+-@" for line in text.splitlines()[1:])
    assert [label for _, label, _ in listed(tmp_path, text)] == labels


def test_a_folder_gives_labels_and_counts_what_it_skips(tmp_path):
    photos = ["top.JPG", "a/=x, [1] é写.Jpeg", "a/deep/y.png", "b/no-extension"]
    for name in photos:
        write_noise(tmp_path / name, format="JPEG")
    for name in [".DS_Store", "a/._x.jpg", "a/Thumbs.db", "a/x.xmp", "a/x.jpg.json", "b/notes.txt"]:
        (tmp_path / name).write_text("not a photo")
    (tmp_path / "a/deep/loop").symlink_to(tmp_path)
    (tmp_path / "a/deep/back").symlink_to(tmp_path / "a")
    os.mkfifo(tmp_path / "b/pipe")
    listing = list_source(tmp_path)
    assert dict(zip(listing.photos.path, listing.photos.label, strict=True)) == {
        str(tmp_path / name): label for name, label in zip(photos, ["", *"aab"], strict=True)
    }
    assert listing.skipped == 2


def test_a_missing_or_empty_source_says_so(tmp_path):
    with pytest.raises(ForensicsError, match="does not exist"):
        list_source(tmp_path / "nowhere")
    with pytest.raises(ForensicsError, match="No photos"):
        list_source(tmp_path)


def test_text_after_a_code_fence_is_named(tmp_path):
    with pytest.raises(ForensicsError, match="line 6: text follows the code fence"):
        listed(tmp_path, f"```csv\n{CLEAN}```\nAnything else?\n")
