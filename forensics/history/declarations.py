"""Where a file says outright that it was generated, edited or captured from a screen."""

import re
from collections.abc import Iterator

from forensics.history.checks import Basis, Check, Outcome
from forensics.history.claims import Claims
from forensics.history.credentials import Credentials

# IPTC's digital source types, in lower case. The others are kinds of capture.
_SOURCE_TYPES = {
    "trainedalgorithmicmedia": (Outcome.DECLARED, "made by generative AI"),
    "compositewithtrainedalgorithmicmedia": (Outcome.DECLARED, "made in part by generative AI"),
    "compositesynthetic": (Outcome.DECLARED, "made in part by generative AI"),
    "algorithmicmedia": (Outcome.DECLARED, "made by a program"),
    "screencapture": (Outcome.SIGN, "captured from a screen"),
    "composite": (Outcome.SIGN, "put together from several pictures"),
    "compositecapture": (Outcome.SIGN, "put together from several photos"),
    "humanedits": (Outcome.SIGN, "edited"),
    "minorhumanedits": (Outcome.SIGN, "edited"),
    "algorithmicallyenhanced": (Outcome.SIGN, "enhanced by a program"),
    "digitalcreation": (Outcome.SIGN, "drawn on a computer"),
    "digitalart": (Outcome.SIGN, "drawn on a computer"),
}
_NAMED = (
    r"\b(NovelAI|Midjourney|DALL.?E|Adobe Firefly|Stable Diffusion|ComfyUI|InvokeAI|Fooocus"
    r"|Draw Things|Ideogram|Leonardo\.Ai|Image Playground|Bing Image Creator)\b"
)
# Who writes it, the fields that it may be in, and what it looks like. A caption that only
# mentions a generator is no declaration, so names count only where a program signs its work.
_GENERATORS = (
    ("ComfyUI", "prompt|workflow|Make|Model|ImageDescription|UserComment|comment",
     r'"class_type"\s*:|"last_node_id"\s*:'),
    ("Stable Diffusion", "parameters|UserComment|comment|Comment|XMP",
     r"Steps: \d+, (Sampler|CFG scale|Seed|Schedule type): "),
    ("a diffusion model", "parameters|UserComment|generation_data|Comment",
     r'"(sui_image_params|negative_?[pP]rompt|guidance_scale|cfg_?[sS]cale|num_inference_steps)"'),
    ("InvokeAI", "invokeai_metadata|invokeai_graph|sd-metadata|Dream", "."),
    ("Fooocus", "fooocus_scheme", "."),
    ("Midjourney", "Description|ImageDescription|XMP", r"Job ID: [0-9a-f]{8}-[0-9a-f]{4}-"),
    ("Google's AI", "XMP", r"Credit\W{1,3}(Made|Edited) with Google AI"),
    ("Grok", "ImageDescription|UserComment", r"^Signature: [A-Za-z0-9+/]{64}"),
    ("a service that applies China's AIGC label", "AIGC|XMP|UserComment|comment",
     r'(?s)Label(\\?"|&quot;)\s*:\s*(\\?"|&quot;)?1.{0,200}ContentProducer'),
)  # fmt: skip
_EDITS = re.compile(
    "edited$|cropped|resized|filtered|drawing|placed|removed|deleted|color_adjustments|adjusted"
)


def declarations(claims: Claims, credentials: Credentials | None) -> Iterator[Check]:
    yield _credentials(credentials, claims)
    yield _source_type(claims)
    yield _generator(claims)


def _check(name: str, outcome: Outcome, finding: str) -> Check:
    return Check(name, Basis.METADATA, outcome, finding)


def _source_type(claims: Claims) -> Check:
    name, kind = "Declared source", claims.source_type
    if known := _SOURCE_TYPES.get(kind.lower()):
        return _check(name, known[0], f"its IPTC source type declares that it was {known[1]}")
    if re.search(r"(^|UserComment\W{1,2}|>)Screenshot($|[<\"])", _comments(claims), re.M):
        return _check(name, Outcome.SIGN, "it declares that it is a screenshot")
    if kind:
        return _check(name, Outcome.PASSED, f"its IPTC source type is {kind}")
    return _check(name, Outcome.NOT_APPLIED, "it declares no source type")


def _comments(claims: Claims) -> str:
    in_xmp = re.search(r"(?s)UserComment.{0,200}", claims.texts.get("XMP", ""))
    return "\n".join([claims.texts.get("UserComment", ""), in_xmp[0] if in_xmp else ""])


def _generator(claims: Claims) -> Check:
    name = "Generator's notes"
    for generator, fields, pattern in _GENERATORS:
        for field in fields.split("|"):
            if re.search(pattern, claims.texts.get(field, "")):
                finding = f"its '{field}' text declares that it was generated with {generator}"
                return _check(name, Outcome.DECLARED, finding)
    for program in (*claims.software, claims.texts.get("Source", ""), claims.camera):
        if found := re.search(_NAMED, program, re.IGNORECASE):
            return _check(name, Outcome.DECLARED, f"it declares that {found[0]} made it")
    return _check(name, Outcome.PASSED, "it holds no text that a known generator leaves")


def standing(credentials: Credentials) -> str:
    """Whether they are valid and, apart from that, whether their signer is trusted."""
    if not credentials.is_valid:
        return f"not valid: {', '.join(credentials.faults) or 'no cause is given'}"
    trust = "trusted" if credentials.is_trusted else "not on a list of trusted signers"
    return f"valid; the signer, {credentials.signer or 'unnamed'}, is {trust}"


def _credentials(found: Credentials | None, claims: Claims) -> Check:
    name = "Content credentials"
    if not found:
        if "dcterms:provenance" in claims.texts.get("XMP", ""):
            return _check(name, Outcome.DOUBT, "it points to credentials online, never fetched")
        return _check(name, Outcome.NOT_APPLIED, "it has no content credentials")
    subject = f"its content credentials ({standing(found)})"
    declared = [_SOURCE_TYPES[k] for k in map(str.lower, found.source_types) if k in _SOURCE_TYPES]
    if declared:
        outcome, how = min(declared, key=lambda each: each[0] != Outcome.DECLARED)
        tool = f", and name {found.program}" if found.program else ""
        return _check(name, outcome, f"{subject} declare that it was {how}{tool}")
    if any(re.search(r"(data|bmff|boxes)Hash\.mismatch", fault) for fault in found.faults):
        return _check(name, Outcome.SIGN, f"it was changed after {subject} were signed")
    if edits := [action for action in found.actions if _EDITS.match(action)]:
        return _check(name, Outcome.SIGN, f"{subject} record edits: {', '.join(edits)}")
    outcome = Outcome.PASSED if found.is_valid else Outcome.DOUBT
    return _check(name, outcome, f"{subject} record no edit")
