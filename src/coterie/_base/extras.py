"""The optional installs, and the one line that says when one is missing."""

import sys
from importlib.util import find_spec

from coterie._base.errors import CoterieError

_LIBRARIES = {
    "vision": {
        "cv2": "opencv-python-headless",
        "PIL": "pillow",
        "threadpoolctl": "threadpoolctl",
        "matplotlib": "matplotlib",
        "jinja2": "jinja2",
        "cloudpickle": "cloudpickle",
        "yaml": "pyyaml",
    },
    "ply": {"trimesh": "trimesh"},
    "pcd": {"pypcd4": "pypcd4"},
    "cluster": {"distributed": "distributed"},
    "deep": {"torch": "torch", "transformers": "transformers"},
}
"""Each extra's modules, and what pip calls them."""


class MissingExtraError(CoterieError, ImportError):
    """A feature needs libraries that the base install leaves out."""


def missing(extra: str) -> list[str]:
    """The libraries of `extra` that are not installed. None is imported."""
    return [name for module, name in _LIBRARIES[extra].items() if not find_spec(module)]


def require(extra: str, feature: str) -> None:
    """Refuse `feature` unless the libraries of `extra` are installed."""
    # The command names the libraries: this user may have no clone, and "coterie" on PyPI is not us.
    if lacking := missing(extra):
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise MissingExtraError(
            f"{feature} needs more libraries: run {python} -m pip install {' '.join(lacking)} "
            f'(or, in a clone, pip install ".[{extra}]")'
        )
