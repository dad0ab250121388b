"""The optional installs, and the one line that says when one is missing."""

from importlib.util import find_spec

from coterie.errors import CoterieError

_MODULES = {
    "vision": ("cv2", "PIL", "threadpoolctl", "matplotlib", "jinja2", "cloudpickle", "yaml"),
    "cluster": ("distributed",),
    "deep": ("torch", "transformers"),
}


class MissingExtraError(CoterieError, ImportError):
    """A feature needs libraries that the base install leaves out."""


def require(extra: str, feature: str) -> None:
    """Refuse `feature` unless the libraries of `extra` are installed. None is imported."""
    if not all(map(find_spec, _MODULES[extra])):
        raise MissingExtraError(
            f'{feature} needs more libraries: run pip install ".[{extra}]" in Coterie\'s folder'
        )
