"""The model file: a NumPy .npz archive of plain arrays. docs/detector-formats.md describes it."""

from coterie.parts.storage.archive import Stored, pack, unpack

__all__ = ["Stored", "pack", "unpack"]
