"""Content credentials (C2PA), read and validated without the network."""

import io
import json
import re
from dataclasses import dataclass
from typing import Any

from forensics import files
from forensics.errors import UsageError

_UNTRUSTED = "signingCredential.untrusted"
_CERTIFICATE = r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----"
_LONGEST_NAME = 120


@dataclass(frozen=True)
class Credentials:
    """Valid says that the signature fits the file; trusted, that the signer is on the user's list.

    Anyone can make valid credentials, under any name.
    """

    is_valid: bool = False
    is_trusted: bool = False
    signer: str = ""
    program: str = ""
    faults: tuple[str, ...] = ()  # C2PA's codes
    actions: tuple[str, ...] = ()
    source_types: tuple[str, ...] = ()  # IPTC's, from the file's whole chain of manifests


def offline_settings(signers: str = "") -> dict[str, Any]:
    settings: dict[str, Any] = {
        "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
        # Identity assertions can name a host to ask for keys.
        "core": {"allowed_network_hosts": [], "decode_identity_assertions": False},
    }
    return settings | ({"trust": {"trust_anchors": signers}} if signers else {})


def read_credentials(data: bytes, signers: str = "") -> Credentials | None:
    """None if the file holds none. `signers` is PEM text: the certificates to trust."""
    if b"c2pa" not in data:  # Every manifest is labelled so, and the library is slow to load.
        return None
    import c2pa

    with c2pa.Context.from_dict(offline_settings(signers)) as context:
        try:
            with c2pa.Reader(None, io.BytesIO(data), None, context) as reader:
                text = reader.json()
        except c2pa.C2paError:
            # Four letters also turn up by chance in coded pixels.
            return Credentials(faults=("unreadable",)) if b"jumdc2pa" in data else None
    store = json.loads(text)
    active = store.get("manifests", {}).get(store.get("active_manifest"), {})
    programs = [each.get("name") for each in active.get("claim_generator_info") or ()]
    codes = (status["code"] for status in store.get("validation_status") or ())
    return Credentials(
        is_valid=store.get("validation_state") in ("Valid", "Trusted"),
        is_trusted=store.get("validation_state") == "Trusted",
        signer=str((active.get("signature_info") or {}).get("issuer") or "")[:_LONGEST_NAME],
        program=str(programs[0] if programs else active.get("claim_generator", ""))[:_LONGEST_NAME],
        faults=tuple(dict.fromkeys(code for code in codes if code != _UNTRUSTED)),
        actions=tuple(dict.fromkeys(re.findall(r'"action":\s*"c2pa\.([\w.]{1,40})"', text))),
        source_types=tuple(dict.fromkeys(re.findall(r"digitalsourcetype/(\w{1,60})", text))),
    )


def read_signers(place: files.Place) -> str:
    """The PEM text of the certificates to trust."""
    from cryptography import x509

    try:
        pem = files.read(files.absolute(place))
        x509.load_pem_x509_certificates(pem)
    except FileNotFoundError:
        raise UsageError(f"{place} does not exist.") from None
    except ValueError:
        raise UsageError(f"{place} holds no certificates in PEM form.") from None
    return "\n".join(re.findall(_CERTIFICATE, pem.decode(errors="replace"))) + "\n"
