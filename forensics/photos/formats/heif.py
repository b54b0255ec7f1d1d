"""The items of a HEIC or AVIF (ISO/IEC 23008-12): the primary picture and its tiles."""

from collections.abc import Iterator

# Decoder settings, size and crop. Colour profiles and turns are metadata.
_PICTURE_PROPERTIES = (b"hvcC", b"av1C", b"ispe", b"clap")


class _Fields:
    """Big-endian numbers, read one after another from a box that starts with a version."""

    def __init__(self, body: memoryview, *, versioned: bool = True) -> None:
        self.rest = body
        self.version, self.flags = (self.take(1), self.take(3)) if versioned else (0, 0)

    def take(self, size: int) -> int:
        if size > len(self.rest):
            raise ValueError("a box ends early")
        field, self.rest = self.rest[:size], self.rest[size:]
        return int.from_bytes(field)


def boxes_in(view: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while len(view) >= 8:
        size, start = int.from_bytes(view[:4]) or len(view), 8
        if size == 1:
            size, start = int.from_bytes(view[8:16]), 16
        if size < start:
            return
        yield bytes(view[4:8]), view[start:size]
        view = view[size:]


def _sources(references: memoryview) -> dict[int, list[int]]:
    """The items that each derived picture, such as a grid, is made from."""
    outer = _Fields(references)
    size, found = 4 if outer.version else 2, {}
    for kind, body in boxes_in(outer.rest):
        if kind == b"dimg":
            fields = _Fields(body, versioned=False)
            item = fields.take(size)
            found[item] = [fields.take(size) for _ in range(fields.take(2))]
    return found


def _extents(meta: dict[bytes, memoryview], file: memoryview) -> dict[int, list[memoryview]]:
    fields = _Fields(meta[b"iloc"])
    (offsets, lengths), (bases, indexes) = (divmod(fields.take(1), 16) for _ in range(2))
    if not lengths:
        raise ValueError("items have no length")
    size, found = 4 if fields.version == 2 else 2, {}
    for _ in range(fields.take(size)):
        item = fields.take(size)
        method = fields.take(2) & 15 if fields.version else 0
        fields.take(2)
        home = {0: file, 1: meta.get(b"idat", file[:0])}[method][fields.take(bases) :]
        extents = []
        for _ in range(fields.take(2)):
            fields.take(indexes if fields.version else 0)
            extents.append(home[fields.take(offsets) :][: fields.take(lengths) or None])
        found[item] = extents
    return found


def _properties(container: memoryview) -> dict[int, list[memoryview]]:
    boxes = dict(boxes_in(container))
    listed = [(b"", container[:0]), *boxes_in(boxes[b"ipco"])]
    fields, found = _Fields(boxes[b"ipma"]), {}
    size, bits = (2, 0x7FFF) if fields.flags & 1 else (1, 0x7F)
    for _ in range(fields.take(4)):
        item = fields.take(4 if fields.version else 2)
        own = [listed[fields.take(size) & bits] for _ in range(fields.take(1))]
        found[item] = [body for kind, body in own if kind in _PICTURE_PROPERTIES]
    return found


def picture_parts(data: bytes) -> Iterator[bytes | memoryview]:
    file = memoryview(data)
    top = dict(reversed(list(boxes_in(file))))  # The first counts: a video may follow.
    meta = dict(boxes_in(top[b"meta"][4:]))
    extents, properties = _extents(meta, file), _properties(meta[b"iprp"])
    sources = _sources(meta[b"iref"]) if b"iref" in meta else {}
    items = [int.from_bytes(meta[b"pitm"][4:])]
    for item in items:
        items += sources.pop(item, [])
        yield from properties.pop(item, [])
        yield from extents.pop(item)
