"""Errors whose message is written for the user: the file, the cause and what to do."""


class ForensicsError(Exception):
    """The job cannot be done as asked."""


class UsageError(ForensicsError, ValueError):
    """A name or setting is not one that the program knows."""


class PhotoError(ForensicsError):
    """One photo cannot be analysed; the others can."""


class DamagedStoreError(ForensicsError):
    """Stored data is missing or fails its checksum."""

    def __init__(self, path: str, cause: object) -> None:
        super().__init__(path, str(cause))

    def __str__(self) -> str:
        path, cause = self.args
        return (
            f"{path} is damaged or missing ({cause}). Run `forensics store verify`, then the "
            "command that built the store."
        )
