"""Embeddings as ``.npy``, or as ``.npz`` with their scores, groups and names."""

from coterie._base.errors import InputError
from coterie._base.messages import located
from coterie.formats import numpy_files
from coterie.problem import Problem

_ARRAYS = ("features", "scores", "groups", "names")


def parse(content: bytes, place: str, scale: float) -> Problem:
    if not content.startswith(numpy_files.MAGIC):
        raise InputError(f"{place}: expected embeddings as a .npy or .npz file")
    arrays = numpy_files.arrays(content, place)
    if len(arrays) == 1:
        arrays = {"features": arrays.popitem()[1]}
    if "features" not in arrays or not arrays.keys() <= set(_ARRAYS):
        raise InputError(
            f'{place}: expected the array "features", and perhaps "scores", "groups" and "names", '
            f"found {', '.join(arrays) or 'none'}"
        )
    for name, array in arrays.items():
        labels = name in ("groups", "names")
        if array.dtype.kind not in "biuf" + "U" * labels or (labels and array.ndim != 1):
            expected = "a number or a text per item" if labels else "real numbers"
            raise InputError(
                f"{place}: {name}: expected {expected}, found {array.dtype} of shape {array.shape}"
            )
    with located(place):
        return Problem.from_features(scale=scale, **arrays)
