"""Settle each photo's label, and leave out the photos whose label cannot be trusted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forensics.errors import ForensicsError
from forensics.verdicts import AUTHENTIC, INCONCLUSIVE, SPLICED, UNKNOWN

# One photo to hold out, and three to fit and calibrate on.
FEWEST_PHOTOS = 4
_USUAL_MAKER = 0.8  # the share of a label's photos that must agree
_SPLICE_WORDS = {
    AUTHENTIC: re.compile(
        r"au|auth|authentic|real|originals?|orig|pristine|genuine|untouched|clean|unaltered"
        r"|unedited|unmodified|untampered|negative"
    ),
    SPLICED: re.compile(
        r"sp|tp|splc|splices?|spliced|splicing|tamper(ed)?|forged|forgery|forgeries|fakes?"
        r"|manipulated|edited|modified|altered|doctored|copymove|positive"
    ),
}


@dataclass(frozen=True)
class Labelled:
    """Surveyed photos with settled labels. A photo that contradicts its copy has an error."""

    photos: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def usable(self) -> np.ndarray:
        """A mask of the sound, labelled photos, with one copy of each, whatever its metadata."""
        sound = (self.photos.error == "") & (self.photos.label != "")
        return (sound & ~self.photos.content.where(sound).duplicated()).to_numpy()


def bare(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def quoted(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(f"'{name}'" for name in names[:most]) + (", …" if len(names) > most else "")


def _splice_label(name: str, forged: str | None) -> str | None:
    if forged and name.casefold() == forged.casefold():
        return SPLICED
    words = re.findall(r"[a-z]+", name.lower())
    if {"not", "non", "no", "un"} & set(words):
        return None
    meanings = [label for label, usual in _SPLICE_WORDS.items() if any(map(usual.fullmatch, words))]
    return meanings[0] if len(meanings) == 1 else None


def host_labels(labels: pd.Series) -> pd.Series:
    """For photos about to be edited: `authentic`, unless the source calls them forged."""
    return labels.map(lambda name: _splice_label(name, None) or AUTHENTIC)


def splice_labels(labels: pd.Series, forged: str | None) -> pd.Series:
    """Map a source's names to `authentic` and `spliced`."""
    names = sorted(set(labels.unique()) - {""})
    meanings = {name: _splice_label(name, forged) for name in names}
    if forged:
        if forged.casefold() not in map(str.casefold, names):
            raise ForensicsError(f"--forged names '{forged}', but the labels are {quoted(names)}.")
        others = [name for name in names if name.casefold() != forged.casefold()]
        if len({name.casefold() for name in others}) == 1:
            meanings |= dict.fromkeys(others, AUTHENTIC)
    if None in meanings.values():
        raise ForensicsError(
            f"Cannot tell which of {quoted(names)} is forged. Pass --forged LABEL, or use the "
            f"labels '{AUTHENTIC}' and '{SPLICED}'."
        )
    return labels.map(meanings | {"": ""}).astype("str")


def case_clashes(labels: pd.Series) -> list[str]:
    names = pd.Series(sorted(labels.unique()), dtype="str")
    return names[names.str.casefold().duplicated(keep=False)].tolist()


def check_names(labels: pd.Series, fewest: int = 2) -> None:
    """Refuse labels that could not be trained, before any photo is read."""
    names = sorted(set(labels.unique()) - {""})
    if clashes := case_clashes(labels):
        raise ForensicsError(f"The labels {quoted(clashes)} differ only in case. Use one spelling.")
    if reserved := [name for name in names if name.lower() in (UNKNOWN, INCONCLUSIVE)]:
        raise ForensicsError(f"'{reserved[0]}' is a verdict and cannot be a label. Rename it.")
    if len(names) < fewest:
        found = f"only one label, '{names[0]}'" if names else "no labels"
        raise ForensicsError(
            f"The source has {found}; training needs {('one', 'two')[fewest - 1]} or more. Use a "
            "sub-folder for each, a 'label' column, or --label-from exif."
        )


def maker_of(camera: str) -> str:
    """EXIF's camera begins with its make."""
    return camera.partition(" ")[0]


def makers_by_label(photos: pd.DataFrame) -> pd.Series:
    """The source's maker of each label or, failing that, EXIF's. Empty where they are mixed."""
    given = (photos.maker != "").groupby(photos.label).transform("any")
    cameras = {camera: maker_of(camera) for camera in photos.camera.unique()}
    names = photos.maker.where(given, photos.camera.map(cameras)).astype("str")
    names = names.groupby(names.str.casefold()).transform("max")[names != ""]
    shares = names.groupby(photos.label).value_counts(normalize=True)
    usual = dict(shares.index[shares > _USUAL_MAKER])
    return pd.Series({label: usual.get(label, "") for label in photos.label.unique()}, dtype="str")


def from_exif(photos: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Label by EXIF make and model. In a plain pile, a stray camera is left out, not an error."""
    cameras = photos.camera.groupby(photos.camera.str.casefold()).transform("min")
    counts = photos.content[photos.error == ""].groupby(cameras).nunique().drop("", errors="ignore")
    if (counts >= FEWEST_PHOTOS).sum() < 2:
        raise ForensicsError(
            f"Fewer than two cameras are named in the EXIF of {FEWEST_PHOTOS} or more photos."
        )
    rare = counts.index[counts < FEWEST_PHOTOS].tolist()
    notes = [f"Cameras with under {FEWEST_PHOTOS} photos were left out: {quoted(rare)}."]
    return photos.assign(label=cameras.where(~cameras.isin(rare), "")), notes if rare else []


def settle(photos: pd.DataFrame, notes: Sequence[str] = ()) -> Labelled:
    notes = list(notes)
    sound = photos.error == ""
    if unlabelled := int((sound & (photos.label == "")).sum()):
        notes.append(f"{unlabelled} photos have no label and were left out.")
    copies = photos[sound & (photos.label != "")]
    copies = copies[copies.content.duplicated(keep=False)]
    contradicted = copies[copies.groupby("content").label.transform("nunique") > 1]
    errors = photos.error.copy()
    for _, same in contradicted.groupby("content"):
        named = "; ".join(f"{row.path} is '{row.label}'" for row in same[:4].itertuples())
        errors[same.index] = f"copies of one photo have different labels: {named}"
    if len(contradicted):
        notes.append(f"{len(contradicted)} copies have different labels; none was used.")
    if spare := int(copies.drop(contradicted.index).content.duplicated().sum()):
        notes.append(f"{spare} files are copies of another; each photo counts once.")
    return Labelled(photos.assign(error=errors), tuple(notes))
