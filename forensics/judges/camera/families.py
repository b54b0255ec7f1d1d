"""Which labels may have taken a picture in a codec that training never saw them use."""

import numpy as np

from forensics.judges.camera.comparison import HEVC, JPEG, Comparison
from forensics.judges.camera.resemblance import BLOCKS

# Two labels whose JPEG blocks are this alike, in cosines, have one encoder.
_ONE_ENCODER = 0.85


def same_maker(makers: tuple[str, ...]) -> np.ndarray:
    """Label × label. One whose maker is not known may be anybody's."""
    names = np.array(makers)
    return (names[:, None] == names) | (names[:, None] == "") | (names == "")


def relatives(comparison: Comparison, makers: tuple[str, ...]) -> np.ndarray:
    """Label × label: those that the first might pass for, in the codec that it was not seen in.

    Phones that write HEIC also write JPEG, but their HEICs do not show what their JPEGs look like.
    So a label seen only as HEIC may pass for any of its maker's that write both, or that share the
    JPEG encoder of one that does. A label seen only as JPEG passes for those with its encoder.
    """
    references, kin = comparison.references, same_maker(makers)
    has_jpeg, has_hevc = (
        np.isin(np.arange(len(makers)), references.labels[references.codecs == codec])
        for codec in (JPEG, HEVC)
    )
    jpegs, alike = references.codecs == JPEG, np.zeros_like(kin)
    likeness = comparison.of_jpeg.between_classes()[jpegs][:, jpegs, BLOCKS].mean(axis=2)
    alike[np.ix_(has_jpeg, has_jpeg)] = likeness >= _ONE_ENCODER
    bridges = kin & has_jpeg & has_hevc
    found = np.where(has_jpeg[:, None], bridges & alike, kin & (bridges @ alike))
    # Until one of a maker's labels is seen in both codecs, nothing shows which are too old to be.
    return np.where(bridges.any(axis=1, keepdims=True), found, kin)
