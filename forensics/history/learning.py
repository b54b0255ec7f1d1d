"""Learn how a camera writes files from one of its originals."""

from forensics.errors import PhotoError
from forensics.history.checks import Outcome
from forensics.history.consistency import consistency
from forensics.history.declarations import declarations
from forensics.history.encoders import Encoder, Encoders
from forensics.history.history import described


def camera_encoder(data: bytes, known: Encoders) -> Encoder:
    """Refuses a file that itself says that it is no original: it would vouch for others like it."""
    claims, signature = described(data)
    if not signature:
        raise PhotoError("only JPEGs and HEICs can be learnt from")
    if not claims.camera:
        raise PhotoError("its EXIF names no camera")
    for check in (*declarations(claims, None), *consistency(claims, known.editors)):
        if check.outcome in (Outcome.DECLARED, Outcome.SIGN):
            raise PhotoError(f"it is no original: {check.finding}")
    return Encoder.of_camera(claims, signature)
