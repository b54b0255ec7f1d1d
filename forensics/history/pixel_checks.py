"""Which traces in the pixels are strong enough to count."""

from collections.abc import Iterator

from forensics.history.checks import Basis, Check, Outcome
from forensics.history.claims import Claims
from forensics.history.traces import Traces

# Each lies past what camera originals reached in development.
_EARLIER_FIT = 0.5
_GRID_STRENGTH = 8.0
_UNLIKE, _ALIKE = 0.6, 0.8
_RESAMPLING = 2.3  # A tenth of originals pass this.


def pixel_checks(traces: Traces, claims: Claims) -> Iterator[Check]:
    look = "is text or graphics" if traces.is_drawn else "lies within plain bars or a frame"
    yield _check(
        "Screenshot",
        traces.is_framed or traces.is_drawn,
        f"the picture {look}, as in a screenshot",
        "no plain bars, frame or drawn parts were recognised",
        # A camera can photograph a page, or a subject on a plain ground.
        Outcome.NOTED if claims.camera else Outcome.SIGN,
    )
    yield _check(
        "Earlier save",
        traces.earlier_fit > _EARLIER_FIT,
        f"it was saved before, as a JPEG of quality about {traces.earlier_quality}",
        "no earlier, coarser JPEG save shows",
    )
    if claims.format in ("HEIF", "AVIF"):
        why = "this format has blocks of its own, which pass for a JPEG's"
        for name in ("Cropped grid", "Enlargement"):
            yield Check(name, Basis.PIXELS, Outcome.NOT_APPLIED, why)
    else:
        row, column = traces.grid_origin
        yield _check(
            "Cropped grid",
            traces.grid_strength > _GRID_STRENGTH,
            f"an earlier JPEG's blocks start {column} px across and {row} px down, as after a crop",
            "no shifted JPEG grid shows",
        )
        yield _check(
            "Enlargement",
            traces.enlargement != 1,
            f"it was enlarged {traces.enlargement:g} times from a JPEG",
            "no enlargement by 1.5 or 2 shows",
        )
    yield _check(
        "Resampling",
        traces.resampling > _RESAMPLING,
        "it has the ripple of resizing, which a camera's digital zoom also leaves",
        "no ripple of resizing shows",
        Outcome.NOTED,
    )
    yield _check(
        "Tone",
        traces.gamma != 1,
        f"its levels have the gaps of a change of tone (gamma about {traces.gamma:g})",
        "no change of tone shows in its levels",
    )
    yield Check("Thumbnail", Basis.METADATA, *_thumbnail(traces.thumbnail_likeness))


def _thumbnail(likeness: float | None) -> tuple[Outcome, str]:
    if likeness is None:
        return Outcome.NOT_APPLIED, "it has no EXIF thumbnail with detail to compare"
    if likeness < _UNLIKE:
        return Outcome.SIGN, "its EXIF thumbnail shows another picture, or another part of it"
    if likeness < _ALIKE:
        return Outcome.DOUBT, "its EXIF thumbnail matches the picture only loosely"
    return Outcome.PASSED, "its thumbnail shows the same scene"


def _check(
    name: str, is_found: bool, found: str, otherwise: str, outcome: Outcome = Outcome.SIGN
) -> Check:
    if is_found:
        return Check(name, Basis.PIXELS, outcome, found)
    return Check(name, Basis.PIXELS, Outcome.PASSED, otherwise)
