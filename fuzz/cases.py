"""What the targets share: a sound file to start from, and what must hold for any other."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from coterie import CoterieWarning, InputError

TOKENS = [
    *b"1e308 -1e308 1e-320 nan inf null true [] {} 4294967296 9999999 \\u0000 \\ud800".split(),
    *(b"9" * 18, b"9" * 30, "\N{NO-BREAK SPACE}".encode(), "\N{SUPERSCRIPT TWO}".encode()),
    *(bytes([byte]) for byte in b"\n\r\t ,;:\"'#<>&*-./019ep[{\0\x1c\xff"),
]
"""Pieces that readers tend to trip over."""


class Case(NamedTuple):
    name: str
    """That of the file."""
    sample: bytes
    use: Callable[[Path], object]
    """Reads the file, and runs what it holds."""

    def write(self, folder: Path, content: bytes) -> Path:
        (path := folder / self.name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def check(self, folder: Path, content: bytes) -> None:
        """Any content works, or gets an `InputError` that names a file. No other warning leaks."""
        with warnings.catch_warnings(action="error"):
            warnings.simplefilter("ignore", CoterieWarning)
            try:
                self.use(self.write(folder, content))
            except InputError as error:
                assert str(folder) in str(error), f"no file is named: {error}"
