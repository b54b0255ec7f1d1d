"""A scheduled model's folder: the published model, every earlier one, and the last good source."""

import io
import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from forensics import files, outputs
from forensics.errors import ForensicsError
from forensics.models.folder import CARD, load_model
from forensics.models.model import Model


@dataclass(frozen=True)
class Published:
    folder: str

    @classmethod
    def claim(cls, place: files.Place) -> "Published":
        return cls(outputs.claim_folder(place, ("versions", "rebuild")))

    @property
    def lock(self) -> str:
        return f"{self.folder}/rebuild/lock"

    @property
    def _accepted(self) -> str:
        return f"{self.folder}/rebuild/accepted.parquet"

    @property
    def _trained(self) -> str:
        return f"{self.folder}/rebuild/trained.json"

    def model(self, trust: bool, advice: str | None) -> Model | None:
        """The published model, if any. One that cannot be loaded is an error, given `advice`."""
        try:
            exists = files.exists(f"{self.folder}/{CARD}")
            return load_model(self.folder, trust=trust) if exists else None
        except ForensicsError as error:
            if not advice:
                return None
            raise ForensicsError(
                f"{error} No new model can be compared with it, so it was left as it is. It would "
                f"be copied to versions/ and replaced. {advice}"
            ) from None

    def new_version(self) -> str:
        return f"{self.folder}/versions/{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"

    def accepted(self) -> pd.DataFrame | None:
        """The sound photos of the last run that finished."""
        if not files.exists(self._accepted):
            return None
        return pd.read_parquet(io.BytesIO(files.read(self._accepted)))

    def was_trained_on(self, fingerprint: str) -> bool:
        return files.exists(self._trained) and json.loads(files.read(self._trained)) == fingerprint

    def back_up(self, names: tuple[str, ...]) -> None:
        """Copy the model as it is, whether it loads or not, unless a version already holds it."""
        if not files.exists(card := f"{self.folder}/{CARD}"):
            return
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
            version = json.loads(files.read(card))["record"]["version"]
            if files.exists(f"{self.folder}/versions/{version}/{CARD}"):
                return
        copy = self.new_version()
        for place in filter(files.exists, (f"{self.folder}/{name}" for name in names)):
            for file in files.tree(place) if files.entry(place).is_folder else [files.entry(place)]:
                files.write(copy + file.path.removeprefix(self.folder), files.read(file.path))

    def accept(self, photos: pd.DataFrame, fingerprint: str) -> None:
        sound = photos.loc[photos.error == "", ["path", "sha256", "label"]]
        files.write(self._accepted, sound.to_parquet(index=False, compression="zstd"))
        files.write(self._trained, json.dumps(fingerprint).encode())
