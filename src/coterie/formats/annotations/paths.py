"""Finding the images that annotations speak of."""

from pathlib import Path

from coterie.images import SUFFIXES


def image_path(folder: Path, name: str) -> Path:
    """A name from an annotation file in `folder`, which may have been written on Windows."""
    return folder / name.replace("\\", "/")


def files_under(folder: Path, suffixes: tuple[str, ...] = SUFFIXES) -> list[Path]:
    """Those with these endings, at any depth and in order. Hidden ones are left out."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )
