"""Telling the photos that a model learned from, without keeping anything of them."""

import zlib
from pathlib import Path

from coterie._base import files
from coterie.parts.dataset import Dataset

_READ = 2**18


def checksums(dataset: Dataset) -> list[int]:
    """The CRC-32 of the size and start of each image that is a file."""
    paths = [image for image in dataset.images if isinstance(image, Path)]
    return [zlib.crc32(files.read_start(p, _READ), p.stat().st_size % 2**32) for p in paths]
