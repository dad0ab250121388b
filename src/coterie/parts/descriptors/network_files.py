"""The files of a pretrained network, and what is wrong with them."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, BinaryIO

from coterie._base.errors import InputError
from coterie.parts.descriptors.failures import first_line, refusal

CONFIG, WEIGHTS, PREPROCESSOR = "config.json", "model.safetensors", "preprocessor_config.json"
_PICKLED = (".bin", ".pt", ".pth", ".ckpt")
_LONGEST_HEADER = 100_000_000
"""The limit of the safetensors format."""


def weights_digest(folder: Path) -> str:
    """SHA-256 of the folder's weights, once they are known to be a whole safetensors file."""
    try:
        with (folder / WEIGHTS).open("rb") as weights:
            if fault := _fault(weights):
                raise damage(folder / WEIGHTS, fault)
            weights.seek(0)
            return hashlib.file_digest(weights, "sha256").hexdigest()
    except OSError as error:
        raise _unreadable(folder / WEIGHTS, error) from error


def configuration(folder: Path) -> dict[str, Any]:
    try:
        stated = json.loads((folder / CONFIG).read_bytes())
    except OSError as error:
        raise _unreadable(folder / CONFIG, error) from error
    except (ValueError, RecursionError) as error:
        raise damage(folder / CONFIG, f"is not JSON ({first_line(error)})") from error
    if not isinstance(stated, dict):
        raise damage(folder / CONFIG, "is not a JSON object")
    return stated


def damage(path: Path, fault: str) -> InputError:
    """The error for a damaged file. Hugging Face's cache never fetches again what it holds."""
    # The cache's layout is models--OWNER--NAME/snapshots/REVISION/FILE.
    cached = [folder for folder in path.parents[2:3] if folder.name.startswith("models--")]
    remedy = f"Delete {cached[0]} to download it again" if cached else "Copy or download it again"
    return refusal(f"{path} {fault}. {remedy}")


def _fault(weights: BinaryIO) -> str | None:
    """A safetensors file is the length of a JSON header, that header, and the bytes it lists."""
    size, start = os.fstat(weights.fileno()).st_size, weights.read(64)
    length = int.from_bytes(start[:8], "little")
    if not size:
        return "is empty"
    if start.startswith(b"version https://git-lfs"):
        return "is only a Git LFS pointer, which git lfs pull replaces with the weights"
    if start[8:9] != b"{" or length > _LONGEST_HEADER:
        return "is not a safetensors file"
    if size < 8 + length:
        return f"is cut short, at {size:,} bytes"
    weights.seek(8)
    try:
        tensors = json.loads(weights.read(length))
        ends = [one["data_offsets"][1] for key, one in tensors.items() if key != "__metadata__"]
        expected = 8 + length + max(ends, default=0)
    except (ValueError, TypeError, LookupError, RecursionError):
        return "is damaged: its list of tensors cannot be read"
    if size != expected:
        fault = "cut short" if size < expected else "damaged"
        return f"is {fault}: expected {expected:,} bytes, found {size:,}"
    return None


def _unreadable(path: Path, error: OSError) -> InputError:
    if not isinstance(error, FileNotFoundError):
        return refusal(f"cannot read {path}: {error.strerror}")
    if path.is_symlink():
        return damage(path, f"is a link to {path.readlink()}, which is gone")
    folder = path.parent
    expected = f"expected {CONFIG} and {WEIGHTS} in {folder}, found no {path.name}"
    if path.name == WEIGHTS:
        for below in (*folder.glob(f"*/{WEIGHTS}"), *folder.glob(f"snapshots/*/{WEIGHTS}")):
            return refusal(f"{expected}. Name {below.parent}, which has one")
        if (folder / f"{WEIGHTS}.index.json").exists():
            return refusal(f"{expected}. Save its weights as one file, not in shards")
        for other in sorted(folder.glob("*")):
            if other.suffix in _PICKLED:
                return refusal(
                    f"{expected}. {other.name} is not read, since such files can run code; "
                    "convert it to safetensors"
                )
    return refusal(f"{expected}. Copy it there, or name another folder")
