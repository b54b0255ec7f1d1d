r"""File names that are not UTF-8, as text that tables and pages can hold.

The byte E9 is written `\udce9`, as Python shows it. Where a name already reads like that, its
backslash is written `\udc5c`, so every name can be had back.
"""

import re

_ESCAPE = r"\\(?=udc(?:5c|[89a-f][0-9a-f]))"
ESCAPED = re.compile(_ESCAPE + "udc(..)")


def printable(text: str) -> str:
    """Text that may be escaped already, such as a path that the user gave."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def escaped(name: str) -> str:
    """A name as the operating system gave it."""
    return printable(re.sub(_ESCAPE, r"\\udc5c", name) if "\\" in name else name)


def native(path: str) -> str:
    """The path as the operating system takes it."""
    if "\\" not in path:
        return path
    return ESCAPED.sub(lambda at: "\\" if at[1] == "5c" else chr(0xDC00 + int(at[1], 16)), path)
