"""The model file: a NumPy .npz archive of plain arrays. docs/detector-formats.md describes it."""

import io
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from coterie._base.arguments import check_version
from coterie._base.errors import InputError
from coterie._base.npy import DamageError, read_npz
from coterie.parts.box_rule import BoxRule
from coterie.parts.descriptors.base import Descriptor, check_no_device
from coterie.parts.descriptors.checkpoints import IMAGENET, Checkpoint
from coterie.parts.descriptors.dinov2 import KEPT, Dinov2
from coterie.parts.descriptors.failures import refusal
from coterie.parts.descriptors.feature_context import SIFT_LENGTH, WORDS, FeatureContext
from coterie.parts.descriptors.hog import Hog
from coterie.parts.ensemble import Ensemble
from coterie.parts.kernels.springs import Deformation
from coterie.parts.learning.recipe import MAX_PARTS
from coterie.parts.model import Calibration, ClassModel, Gallery, Suppression
from coterie.parts.outline import FEATURES, Outline
from coterie.parts.scales import Scales
from coterie.parts.star import Star

FORMAT = "coterie-detector"
VERSION = 2

MAX_BYTES = 2**30
_LONGEST = 5000
"""The longest side of a box, in cells."""
_FURTHEST_STEP, _MOST_PLACES = 1000, 2**16
"""How far a part may move, and to how many cells. A kernel tries them all without a pause."""
_LARGEST_LOG_SIZE = 100
_NOT_A_MODEL = "not a Coterie model file, or a damaged one"
_DAMAGE = (ValueError, TypeError, KeyError, OverflowError, RecursionError)


class Stored(NamedTuple):
    options: Any
    """The settings that it learned with. They are checked only when it learns again."""
    ensemble: Ensemble
    max_angle: float


def pack(stored: Stored, *, thumbnails: bool = False) -> bytes:
    options, ensemble, max_angle = stored
    descriptor = ensemble.descriptor
    header = {
        "format": FORMAT,
        "version": VERSION,
        "options": options,
        "descriptor": descriptor.name,
        "classes": [model.name for model in ensemble.models],
    }
    arrays: dict[str, Any] = {"span": descriptor.span, "max_angle": max_angle}
    if isinstance(descriptor, Dinov2):
        name, revision, digest, normalisation, _ = descriptor.checkpoint
        name = name if revision else ""  # Without a revision it is a local path.
        header["network"] = {"name": name, "revision": revision, "digest": digest}
        header["options"] = {**options, "network": name} if isinstance(options, dict) else None
        arrays |= {"token_mean": descriptor.mean, "token_basis": descriptor.basis}
        arrays["normalisation"] = normalisation
    if isinstance(descriptor, FeatureContext):
        arrays |= {"words": descriptor.words, "spreads": descriptor.spreads}
    for k, model in enumerate(ensemble.models):
        arrays |= {f"{k}/{key}": value for key, value in _arrays_of(model, thumbnails).items()}
    content = io.BytesIO()
    np.savez_compressed(content, header=json.dumps(header), **arrays)
    return content.getvalue()


def unpack(content: bytes, place: str, device: str = "cpu", network: str | None = None) -> Stored:
    """`device` and `network` say where to run and to find the network, which is not loaded yet."""
    stored = _unpacked(content, place)
    descriptor = stored.ensemble.descriptor
    if not isinstance(descriptor, Dinov2):
        check_no_device(device)
        if network:
            raise refusal(f"{place} has {descriptor.name} descriptors, and needs none")
        return stored
    copy = None if network == descriptor.checkpoint.name else network
    descriptor = replace(
        descriptor, checkpoint=descriptor.checkpoint._replace(copy=copy), device=device
    )
    return stored._replace(ensemble=Ensemble(descriptor, stored.ensemble.models))


def _unpacked(content: bytes, place: str) -> Stored:
    try:
        arrays = read_npz(content, place, MAX_BYTES)
    except DamageError as error:
        raise InputError(f"{place}: {_NOT_A_MODEL}") from error
    try:
        return _contents(arrays)
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    except _DAMAGE as error:
        raise InputError(f"{place}: {_NOT_A_MODEL}") from error


def _contents(archive: Mapping[str, Any]) -> Stored:
    header = json.loads(str(archive["header"]))
    if header["format"] != FORMAT:
        raise InputError(_NOT_A_MODEL)
    check_version(header["version"], VERSION)
    names = header["classes"]
    if {type(name) for name in names} not in ({str}, {int}):
        raise InputError(_NOT_A_MODEL)
    read = _Arrays(archive, "")
    descriptor = _descriptor(header, read)
    models = [_model(name, _Arrays(archive, f"{k}/"), descriptor) for k, name in enumerate(names)]
    max_angle = read.number("max_angle", 0, 180)
    return Stored(header.get("options"), Ensemble(descriptor, models), max_angle)


class _Arrays:
    """Reads arrays, and checks type, shape and range, since the kernels check no index."""

    def __init__(self, archive: Mapping[str, Any], prefix: str) -> None:
        self._archive, self._prefix = archive, prefix

    def __contains__(self, key: str) -> bool:
        return self._prefix + key in self._archive

    def array(
        self,
        key: str,
        dtype: DTypeLike,
        shape: tuple[int, ...],
        low: float = -1e9,
        high: float = 1e9,
    ) -> NDArray[Any]:
        """In `shape`, -1 stands for any positive length, and -2 for any length."""
        array: NDArray[Any] = self._archive[self._prefix + key]
        lengths = zip(array.shape, shape, strict=True)
        fits = all(
            found == wanted or (wanted < 0 and found >= wanted + 2) for found, wanted in lengths
        )
        if fits:
            with np.errstate(invalid="ignore"):
                array = array.astype(dtype, "C", "safe")
        if not fits or not ((array >= low) & (array <= high)).all():
            raise InputError(f'a damaged model file: "{self._prefix + key}" is not as expected')
        return array

    def number(self, key: str, low: float = -1e9, high: float = 1e9) -> float:
        return float(self.array(key, np.float64, (), low, high))


def _descriptor(header: Mapping[str, Any], read: _Arrays) -> Descriptor:
    name, span = header["descriptor"], int(read.number("span", 3, 63)) | 1
    if name == Dinov2.name:
        values = IMAGENET
        if header["version"] > 1:
            values = tuple(read.array("normalisation", np.float64, (6,)).tolist())
        checkpoint = Checkpoint(**header["network"], normalisation=values, copy=None)
        if not checkpoint.is_located or min(values[3:]) <= 0:
            raise InputError(_NOT_A_MODEL)
        mean = read.array("token_mean", np.float32, (-1,))
        basis = read.array("token_basis", np.float32, (len(mean), KEPT))
        return Dinov2(span, checkpoint, "cpu", mean, basis)
    if name == Hog.name:
        return Hog(span)
    if name == FeatureContext.name:
        words = read.array("words", np.float32, (WORDS, SIFT_LENGTH), 0, 1.001)
        return FeatureContext(span, words, read.array("spreads", np.float32, (WORDS,), 1e-3))
    raise InputError(f"the descriptor {name!r} needs a newer Coterie")


def _arrays_of(model: ClassModel, thumbnails: bool) -> dict[str, Any]:
    star, scales, gallery = model.star, model.scales, model.gallery
    shown = {"portraits": gallery.thumbnails, "portrait_parts": gallery.parts}
    outline = asdict(model.outline) if model.outline else {}
    return {
        "filters": star.filters,
        "rests": star.deformation.rests,
        "springs": star.deformation.springs,
        "reach": star.deformation.reach,
        "biases": star.biases,
        "box_slopes": model.box_rule.slopes,
        "box_intercept": model.box_rule.intercept,
        "size": scales.size,
        "finest_step": scales.step,
        "finest_share": scales.share,
        "per_octave": scales.per_octave,
        "size_prior": scales.size_prior,
        "overlap": model.suppression.overlap,
        "cover": model.suppression.cover,
        "voting": model.suppression.voting,
        "score_middle": model.calibration.middle,
        "score_unit": model.calibration.unit,
        **(shown if thumbnails and len(gallery.thumbnails) else {}),
        "tree": gallery.tree,
        **{f"outline_{key}": value for key, value in outline.items()},
    }


def _model(name: str | int, read: _Arrays, descriptor: Descriptor) -> ClassModel:
    filters = read.array("filters", np.float32, (-1, descriptor.length))
    parts = len(filters)
    size = read.array("size", np.float64, (2,), 0.01, _LONGEST)
    farthest = 2 * size.max() + 4 * descriptor.span
    shape = Deformation(
        read.array("rests", np.int64, (parts, 2), -farthest, farthest),
        read.array("springs", np.float32, (parts, 2), 0),
        read.array("reach", np.int64, (parts, 2), 0, min(farthest, _FURTHEST_STEP)),
    )
    biases = read.array("biases", np.float64, (-1,))
    thumbnails, on_them = np.zeros((0, 1, 1, 3), np.uint8), np.zeros((0, parts, 4))
    if "portraits" in read:
        thumbnails = read.array("portraits", np.uint8, (-2, -1, -1, 3))
        on_them = read.array("portrait_parts", np.float64, (len(thumbnails), parts, 4))
    if len(biases) > 2 or parts > MAX_PARTS or (2 * shape.reach + 1).prod(1).max() > _MOST_PLACES:
        raise InputError(_NOT_A_MODEL)
    return ClassModel(
        name,
        Star(filters, shape, biases),
        _box_rule(read, shape),
        Scales(
            size,
            read.number("finest_step", 0),
            read.number("finest_share", 1e-9),
            int(read.number("per_octave", 1, 20)),
            read.number("size_prior"),
        ),
        Suppression(*(read.number(key, 0, 1) for key in ("overlap", "cover", "voting"))),
        Calibration(read.number("score_middle"), read.number("score_unit", 1e-9)),
        Gallery(thumbnails, on_them, read.array("tree", np.int64, (parts - 1, 2), 0, parts - 1)),
        _outline(read) if isinstance(descriptor, Dinov2) else None,
    )


def _box_rule(read: _Arrays, shape: Deformation) -> BoxRule:
    """The stored rule, if it gives a box of finite size wherever the parts may go."""
    slopes = read.array("box_slopes", np.float64, (shape.rests.size, 4))
    intercept = read.array("box_intercept", np.float64, (4,))
    utmost = abs(shape.rests.ravel() @ slopes + intercept) + shape.reach.ravel() @ abs(slopes)
    if utmost[2:].max() > _LARGEST_LOG_SIZE:
        raise InputError(_NOT_A_MODEL)
    return BoxRule(slopes, intercept)


def _outline(read: _Arrays) -> Outline:
    return Outline(
        read.array("outline_mask", np.float32, (KEPT + 1,)),
        read.array("outline_move", np.float32, (FEATURES, 4)),
        read.array("outline_quality", np.float32, (FEATURES,)),
    )
