"""Finding a DINOv2 network's files, in a folder or on Hugging Face."""

import json
import logging
import os
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coterie._base.errors import InputError
from coterie._base.extras import require
from coterie.parts.descriptors.failures import download_failure, http_status, importing, refusal
from coterie.parts.descriptors.network_files import (
    CONFIG,
    PREPROCESSOR,
    WEIGHTS,
    damage,
    weights_digest,
)

DEFAULT = "facebook/dinov2-small"
IMAGENET: tuple[float, ...] = (123.675, 116.28, 103.53, 58.395, 57.12, 57.375)
"""The normalisation of the default network, and of any that does not state its own."""


class Checkpoint(NamedTuple):
    name: str
    """On Hugging Face, or a folder. A model file has "" in place of a folder."""
    revision: str | None = None
    """The commit on Hugging Face."""
    digest: str | None = None
    """SHA-256 of the weights, by which a copy elsewhere is known to be the same."""
    normalisation: tuple[float, ...] | None = None
    """What is subtracted from 8-bit red, green and blue, and then what each is divided by."""
    copy: str | None = None
    """Another name or folder to load the same weights from. It is never stored."""

    @property
    def is_located(self) -> bool:
        """Whether it looks as `located` leaves it. A revision becomes part of paths and URLs."""
        revision_fits = self.revision is None or re.fullmatch("[0-9a-f]{40}", self.revision)
        digest_fits = re.fullmatch("[0-9a-f]{64}", self.digest or "")
        return bool(isinstance(self.name, str) and revision_fits and digest_fits)

    def located(self) -> tuple["Checkpoint", Path]:
        """A checkpoint with every field filled in, and the folder that holds its files."""
        require("deep", "The dinov2 descriptor")
        name, revision = (self.copy, None) if self.copy else (self.name, self.revision)
        if not name:
            raise refusal("name the folder that holds the network that this model learned with")
        # Unlike those of `Path`, these take any text, however long or odd.
        folder = Path(os.path.expanduser(name))  # noqa: PTH111
        if os.path.isdir(folder):  # noqa: PTH112
            name = str(folder := folder.resolve())
        elif folder.is_absolute() or name.startswith((".", "~")) or os.path.lexists(folder):
            moved = "; name the folder that now holds this model's network" * bool(self.digest)
            remedy = "; name the folder that holds it" if os.path.isfile(folder) else moved  # noqa: PTH113
            raise refusal(f'"{name}" is not a folder{remedy}')
        else:
            folder = _downloaded(name, revision, not self.normalisation and name != DEFAULT)
            revision = folder.name
        digest = weights_digest(folder)
        if self.digest not in (None, digest):
            if self.revision and not self.copy:
                raise damage(folder / WEIGHTS, "has changed since this model learned with it")
            raise refusal(
                f'"{name}" has other weights than this model learned with. '
                "Name the network that it learned with, or learn again"
            )
        normalisation = self.normalisation or _normalisation(folder / PREPROCESSOR)
        return Checkpoint(name, revision, digest, normalisation), folder


def _normalisation(path: Path) -> tuple[float, ...]:
    """From a Transformers image processor's settings, whose resizing and cropping do not apply."""
    try:
        stated = json.loads(path.read_bytes()) if path.exists() else {}
        unit = 1 / stated.get("rescale_factor", 1 / 255) if stated.get("do_rescale", True) else 1
        mean, spread = np.reshape(IMAGENET, (2, 3)) / 255
        both = stated.get("image_mean", mean), stated.get("image_std", spread)
        both = both if stated.get("do_normalize", True) else (0, 1)
        values = np.concatenate([np.full(3, some, float) * unit for some in both]).round(6)
        if not (abs(values) <= 1e9).all() or values[3:].min() <= 0:
            raise ValueError("expected a finite image_mean and a positive image_std")
    except (OSError, ValueError, TypeError, AttributeError, ZeroDivisionError) as error:
        raise refusal(f"cannot use {path}: {error}") from error
    return tuple(values.tolist())


def _downloaded(name: str, revision: str | None, with_preprocessor: bool) -> Path:
    with importing("huggingface_hub"):
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def fetched(file: str, revision: str | None) -> Path:
        try:
            return Path(hf_hub_download(name, file, revision=revision))
        except Exception as error:  # Its errors share no base with those of its HTTP client.
            raise download_failure(name, file, error) from error

    # Its notices of retries and tokens would bury ours.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    commit = fetched(CONFIG, revision).parent.name
    try:
        if with_preprocessor:
            fetched(PREPROCESSOR, commit)
    except InputError as error:
        # The model may have none. Offline, only the cache's record of that says so.
        recorded = try_to_load_from_cache(name, PREPROCESSOR, revision=commit)
        if recorded is None and http_status(error) != 404:
            raise
    return fetched(WEIGHTS, commit).parent
