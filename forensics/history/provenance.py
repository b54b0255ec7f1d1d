"""Whether a file is written as the camera that it names writes them."""

from collections.abc import Iterator, Sequence

import numpy as np

from forensics.history.checks import Basis, Check, Outcome
from forensics.history.claims import Claims
from forensics.history.encoders import Encoder, Encoders
from forensics.history.signature import Layout, Signature, jpeg_layout
from forensics.jpeg.quality import is_scaled_copy, quality_words

_NO_CAMERA_WRITES = ("PNG", "BMP", "GIF", "WEBP", "PPM", "JPEG2000")
# With this many of its models in the table, a maker's habits count as known for its others too.
_MANY_MODELS = 12
_ENCODER = "Encoder"


def provenance(claims: Claims, signature: Signature | None, known: Encoders) -> Iterator[Check]:
    if not signature:
        if claims.format in _NO_CAMERA_WRITES:
            finding = f"it is a {claims.format} file, which cameras do not write"
            yield _check(_ENCODER, Outcome.SIGN, finding)
        else:
            finding = f"how cameras write {claims.format} files like this is not known"
            yield _check(_ENCODER, Outcome.DOUBT, finding)
        return
    own = known.cameras(claims.maker) if claims.camera else []
    if fitting := [each for each in own if each.layout == signature.layout]:
        yield _fit(claims, signature.layout, own, fitting)
        yield _tables(claims, signature, own)
        yield _extras(claims, signature, fitting)
    else:
        yield _stranger(claims, signature, own, known)


def _check(name: str, outcome: Outcome, finding: str) -> Check:
    return Check(name, Basis.STRUCTURE, outcome, finding)


def _whose(claims: Claims, encoders: Sequence[Encoder]) -> str:
    if any(each.name == claims.camera for each in encoders):
        return f"the {claims.camera}"
    return f"another camera of the same maker, the {encoders[-1].name},"


def _fit(
    claims: Claims, layout: Layout, own: Sequence[Encoder], fitting: Sequence[Encoder]
) -> Check:
    finding = f"its parts are laid out as {_whose(claims, fitting)} lays them out"
    seen = {e.layout for e in own if e.name == claims.camera and e.layout.is_heic == layout.is_heic}
    if seen and layout not in seen:
        return _check(_ENCODER, Outcome.DOUBT, f"{finding}, and not as the {claims.camera} does")
    return _check(_ENCODER, Outcome.PASSED, finding)


def _tables(claims: Claims, signature: Signature, own: Sequence[Encoder]) -> Check:
    name = "JPEG tables"
    if not signature.steps:
        return _check(name, Outcome.NOT_APPLIED, "it is not a JPEG")
    steps = np.array(signature.steps)
    tables = {table for each in own for table in each.tables}
    if bytes(signature.steps).hex() in tables:
        return _check(name, Outcome.PASSED, "its table is one that this maker's cameras use")
    # Many cameras scale one table to suit each scene.
    if any(is_scaled_copy(steps, np.array(list(bytes.fromhex(table)))) for table in tables):
        return _check(name, Outcome.PASSED, "its table is one of this maker's, at another quality")
    finding = f"its table ({quality_words(steps)}) is not known from a {claims.camera}"
    return _check(name, Outcome.DOUBT, finding)


def _extras(claims: Claims, signature: Signature, fitting: Sequence[Encoder]) -> Check:
    name = "Maker note and thumbnail"
    peers = [each for each in fitting if each.name == claims.camera] or fitting
    has = Encoder.of_camera(claims, signature)
    for part, words in (("maker_note", "maker note"), ("thumbnail", "thumbnail")):
        if not getattr(has, part) and all(getattr(each, part) for each in peers):
            finding = f"it lacks the {words} that {_whose(claims, peers)} writes"
            return _check(name, Outcome.DOUBT, finding)
    return _check(name, Outcome.PASSED, "nothing that such a camera always writes is missing")


def _program(signature: Signature, known: Encoders) -> str:
    """The programs that write so, in words; empty if none is known."""
    layout, table = signature.layout, bytes(signature.steps).hex()
    alike = [each for each in known.programs() if each.layout.coding == layout.coding]
    alike = [each for each in alike if _family(each.layout) == _family(layout)]
    names = [each.name for each in alike if each.kind == "library"] or [
        each.name for each in alike if each.layout.opening == layout.opening
    ]
    exact = [each.name for each in alike if each.layout == layout and table in each.tables]
    if not names:
        return "the x265 encoder" if layout.entropy == "x265" else ""
    users = [name for name in dict.fromkeys(exact) if name != names[0]][:2]
    details = [quality_words(np.array(signature.steps))] if signature.steps else []
    details += [f"a setting that {' and '.join(users)} also use{'s' * (len(users) < 2)}"] * bool(
        users
    )
    return names[0] + (f" ({', '.join(details)})" if details else "")


def _family(layout: Layout) -> tuple[bool, bool]:
    return "Adobe" in layout.opening, layout.entropy == "x265"


def _stranger(
    claims: Claims, signature: Signature, own: Sequence[Encoder], known: Encoders
) -> Check:
    """For a layout that the maker is not known to use. Being unfamiliar is no sign by itself."""
    layout, program = signature.layout, _program(signature, known)
    written = f"it has the layout of {program or 'editing software'}"
    if not claims.camera:
        if layout.is_unlike_a_camera:
            return _check(_ENCODER, Outcome.SIGN, f"it names no camera, and {written}")
        return _check(_ENCODER, Outcome.DOUBT, "it names no camera to compare its layout with")
    if _is_rewritten(claims, layout, bool(program), own, known):
        return _check(_ENCODER, Outcome.SIGN, f"it names the {claims.camera}, but {written}")
    if own:
        finding = f"its layout is not one that is known from the maker of the {claims.camera}"
    else:
        finding = f"the {claims.camera} is unfamiliar, so there is nothing to compare it with"
    if program and layout.is_unlike_a_camera:
        finding += f"; {written}, but so do some cameras"
    return _check(_ENCODER, Outcome.DOUBT, finding)


def _is_rewritten(
    claims: Claims, layout: Layout, is_a_programs: bool, own: Sequence[Encoder], known: Encoders
) -> bool:
    def shared_with(cameras: Sequence[Encoder]) -> bool:
        return any(each.layout.coding == layout.coding for each in cameras)

    # A thumbnail that was copied along with the EXIF still shows the camera's own encoder.
    is_comparable = bool(claims.thumbnail) and not layout.is_heic
    has_other_thumbnail = is_comparable and jpeg_layout(claims.thumbnail).coding != layout.coding
    if not layout.is_unlike_a_camera:
        # Phones change encoders from one model to the next, and some use a common library.
        models = {each.name for each in own if each.layout.is_heic == layout.is_heic}
        is_well_known = claims.camera in models or len(models) >= _MANY_MODELS
        is_foreign = is_well_known and not shared_with(own)
        return is_a_programs and (is_foreign or (bool(own) and has_other_thumbnail))
    if is_a_programs and ("Adobe" in layout.opening or not shared_with(known.cameras())):
        return True
    if own:
        has_that_habit = any(each.layout.is_unlike_a_camera for each in own)
        return not has_that_habit and (is_a_programs or "SOF2" in layout.coding)
    return is_a_programs and has_other_thumbnail
