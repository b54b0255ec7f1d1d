"""A page's pictures, in packs: inside the page while it can be mailed, and else beside it."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from urllib.parse import quote

from forensics import files, outputs
from forensics.names import native
from forensics.reports.sheets import Sheet

MOST_INLINE_BYTES = 24_000_000
THUMBNAILS, SHEETS = 250, 25  # to a pack
_INNER = "pictures"


def script_json(value: object) -> str:
    """JSON that no text in it can end a script element with."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return text.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")


def _packed(sheets: Iterable[Sheet | None], most_sheets: int) -> Iterator[tuple[str, str]]:
    """Each pack's name and JSON. A photo's slot is its place among `sheets`."""
    sizes = {"thumbnails": THUMBNAILS, "sheets": SHEETS}
    filling: dict[str, list[object]] = {kind: [] for kind in sizes}
    made = dict.fromkeys(sizes, 0)

    def closed(kind: str) -> tuple[str, str]:
        name, text = f"{kind}-{made[kind]}", script_json(filling[kind])
        filling[kind], made[kind] = [], made[kind] + 1
        return name, text

    for slot, sheet in enumerate(sheets):
        filling["thumbnails"].append(sheet and sheet.thumbnail)
        if slot < most_sheets:
            filling["sheets"].append(sheet and asdict(sheet) | {"thumbnail": None})
        yield from (closed(kind) for kind in sizes if len(filling[kind]) == sizes[kind])
    yield from (closed(kind) for kind in sizes if filling[kind])


class Packs:
    """No more than one mailable page of them is ever in memory."""

    def __init__(self, page: str) -> None:
        self.folder = f"{page.removesuffix('.html')}-files"
        self.inline: dict[str, str] = {}  # JSON, by name
        self.beside: dict[str, str] = {}  # a file's address from the page, by name

    def fill(self, sheets: Iterable[Sheet | None], most_sheets: int, other_bytes: int) -> None:
        size = other_bytes
        for name, text in _packed(sheets, most_sheets):
            self.inline[name] = text
            size += len(text)
            if size > MOST_INLINE_BYTES:
                self._move_out()

    def _move_out(self) -> None:
        if not self.beside:
            outputs.claim_folder(self.folder, [_INNER])
        while self.inline:
            name, text = self.inline.popitem()
            # A script, because a page on a disk may not fetch. Named by its contents, so that the
            # page that is there stays whole until the new one replaces it.
            script = f'addPack("{name}",{text});'.encode()
            file = f"{_INNER}/{hashlib.sha256(script).hexdigest()[:20]}.js"
            files.write(f"{self.folder}/{file}", script)
            folder = native(files.name_of(self.folder))
            self.beside[name] = f"{quote(folder, errors='surrogateescape')}/{file}"

    def remove_older(self) -> None:
        is_folder = files.exists(self.folder) and files.entry(self.folder).is_folder
        if not is_folder or _INNER not in outputs.check_folder(self.folder, ()):
            return
        used = set(map(files.name_of, self.beside.values()))
        for file in list(files.entries(f"{self.folder}/{_INNER}")):
            if file.path.endswith(".js") and files.name_of(file.path) not in used:
                files.remove(file.path)
