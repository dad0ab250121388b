"""Finding a DINOv2 network's files, in a folder or on Hugging Face."""

import errno
import hashlib
import logging
import os
import re
from pathlib import Path
from typing import NamedTuple

from coterie._base.errors import Argument, InputError
from coterie._base.extras import require

DEFAULT = "facebook/dinov2-small"
CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_CANNOT_WRITE = (errno.EACCES, errno.EROFS, errno.ENOSPC)


class Checkpoint(NamedTuple):
    name: str
    """On Hugging Face, or an absolute path."""
    revision: str | None = None
    """The commit on Hugging Face."""
    digest: str | None = None
    """SHA-256 of the weights, by which a copy elsewhere is known to be the same."""

    @property
    def is_located(self) -> bool:
        """Whether it looks as `located` leaves it. A revision becomes part of paths and URLs."""
        revision_fits = self.revision is None or re.fullmatch("[0-9a-f]{40}", self.revision)
        digest_fits = re.fullmatch("[0-9a-f]{64}", self.digest or "")
        return bool(isinstance(self.name, str) and revision_fits and digest_fits)

    def located(self) -> tuple["Checkpoint", Path]:
        """With the blanks filled in, and the folder that holds the files."""
        require("deep", "The dinov2 descriptor")
        # Unlike those of `Path`, these take any text, however long or odd.
        folder = Path(os.path.expanduser(self.name))  # noqa: PTH111
        if os.path.isdir(folder):  # noqa: PTH112
            folder = folder.resolve()
            name, revision = str(folder), self.revision
        elif folder.is_absolute() or self.name.startswith((".", "~")) or os.path.lexists(folder):
            moved = "; name the folder that now holds this model's network" * bool(self.digest)
            raise InputError(f'network: "{self.name}" is not a folder{moved}')
        else:
            folder = self._downloaded()
            name, revision = self.name, folder.name
        try:
            with (folder / _WEIGHTS).open("rb") as weights:
                digest = hashlib.file_digest(weights, "sha256").hexdigest()
        except OSError as error:
            raise InputError(
                Argument("network"), f": expected {CONFIG} and {_WEIGHTS} in {folder}"
            ) from error
        if self.digest not in (None, digest):
            raise InputError(f'network: "{name}" has other weights than this model learned with')
        return Checkpoint(name, revision, digest), folder

    def _downloaded(self) -> Path:
        from huggingface_hub import hf_hub_download

        # Its notices of retries and tokens would bury ours.
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            folder = Path(hf_hub_download(self.name, CONFIG, revision=self.revision)).parent
            return Path(hf_hub_download(self.name, _WEIGHTS, revision=folder.name)).parent
        except Exception as error:  # Its errors share no base with those of its HTTP client.
            if isinstance(error, OSError) and error.errno in _CANNOT_WRITE:
                raise InputError(
                    f'network: cannot keep "{self.name}" in Hugging Face\'s cache: '
                    f"{error.strerror}. Set HF_HOME to a folder that you can write to"
                ) from error
            answered = getattr(getattr(error, "response", None), "status_code", None)
            cause = (
                f"Hugging Face has no such model with a {_WEIGHTS} for you"
                if (isinstance(error, ValueError) and not isinstance(error, OSError)) or answered
                else "it is not in the local cache, and Hugging Face cannot be reached"
            )
            raise InputError(
                f'network: cannot load "{self.name}": {cause}. Go online once, or name a folder '
                f"that holds its {CONFIG} and {_WEIGHTS}"
            ) from error
