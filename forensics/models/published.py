"""A scheduled model's folder: the published model, every earlier one, and the last good source."""

import io
import json
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from forensics import files, outputs
from forensics.errors import ForensicsError
from forensics.models.folder import load_model, save_model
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

    def model(self) -> Model | None:
        """The published model, if there is one that this version can still run."""
        try:
            return load_model(self.folder)
        except ForensicsError:
            return None

    def new_version(self) -> str:
        return f"{self.folder}/versions/{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"

    def accepted(self) -> pd.DataFrame | None:
        """The sound photos of the last run that finished."""
        if not files.exists(self._accepted):
            return None
        return pd.read_parquet(io.BytesIO(files.read(self._accepted)))

    def is_up_to_date(self, fingerprint: str) -> bool:
        same = files.exists(self._trained) and json.loads(files.read(self._trained)) == fingerprint
        return same and self.model() is not None

    def keep_unversioned(self, model: Model) -> None:
        """A model that `train` left here is about to be replaced, and has no other copy."""
        if "version" not in model.record:
            save_model(model, self.new_version())

    def accept(self, photos: pd.DataFrame, fingerprint: str) -> None:
        sound = photos.loc[photos.error == "", ["path", "sha256", "label"]]
        files.write(self._accepted, sound.to_parquet(index=False, compression="zstd"))
        files.write(self._trained, json.dumps(fingerprint).encode())
