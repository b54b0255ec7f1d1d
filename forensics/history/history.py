"""From a file's bytes and the traces in its pixels, to a verdict and the reason for it."""

import io
from dataclasses import dataclass

import numpy as np

from forensics import files
from forensics.history.checks import Check, Outcome
from forensics.history.claims import Claims, read_claims
from forensics.history.consistency import consistency
from forensics.history.credentials import Credentials, read_credentials
from forensics.history.declarations import declarations
from forensics.history.encoders import Encoders, shipped
from forensics.history.pixel_checks import pixel_checks
from forensics.history.provenance import provenance
from forensics.history.signature import Signature, read_signature
from forensics.history.traces import Traces, read_traces
from forensics.photos.decode import decode, photo_bytes
from forensics.photos.header import open_image
from forensics.verdicts import CAMERA_LIKE, GENERATED, INCONCLUSIVE, PROCESSED

_VERDICTS = {Outcome.DECLARED: GENERATED, Outcome.SIGN: PROCESSED, Outcome.DOUBT: INCONCLUSIVE}


@dataclass(frozen=True)
class History:
    """What a file says of itself, and every check of that, the gravest first."""

    claims: Claims
    credentials: Credentials | None
    checks: tuple[Check, ...]

    @property
    def verdict(self) -> str:
        """`camera_like`, `processed`, `generated` or `inconclusive`."""
        return _VERDICTS.get(self.checks[0].outcome, CAMERA_LIKE)

    @property
    def reason(self) -> str:
        """One sentence; empty for `camera_like`."""
        return "" if self.verdict == CAMERA_LIKE else self.checks[0].sentence


def described(data: bytes) -> tuple[Claims, Signature | None]:
    with open_image(io.BytesIO(data), "") as image:
        return read_claims(image, data), read_signature(image, data)


def traces_of(data: bytes, pixels: np.ndarray) -> Traces:
    claims, signature = described(data)
    return read_traces(pixels, signature.steps if signature else (), claims.thumbnail)


def history_of(data: bytes, traces: Traces | None, known: Encoders, signers: str = "") -> History:
    """Without `traces`, the pixels are not consulted. `signers` is PEM text."""
    claims, signature = described(data)
    credentials = read_credentials(data, signers)
    checks = [
        *declarations(claims, credentials),
        *consistency(claims, known.editors),
        *(pixel_checks(traces, claims) if traces else ()),
        *provenance(claims, signature, known),
    ]
    checks.sort(key=lambda check: list(Outcome).index(check.outcome))
    return History(claims, credentials, tuple(checks))


def read_history(path: files.Place) -> History:
    """Read one file's history, in this process, against the table of encoders that is shipped.

    Args:
        path: A photo's path or URL.
    """
    data = photo_bytes(name := files.absolute(path))
    return history_of(data, traces_of(data, decode(data, name)), shipped())
