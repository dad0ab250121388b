"""Packing a whole detector into an archive, and unpacking it."""

import io
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from coterie._base.arguments import check_version
from coterie._base.errors import InputError
from coterie._base.npy import DamageError, read_npz
from coterie.parts.descriptors.base import Descriptor, check_no_device
from coterie.parts.descriptors.checkpoints import IMAGENET, Checkpoint
from coterie.parts.descriptors.dinov2 import KEPT, Dinov2
from coterie.parts.descriptors.failures import refusal
from coterie.parts.descriptors.feature_context import SIFT_LENGTH, WORDS, FeatureContext
from coterie.parts.descriptors.hog import Hog
from coterie.parts.ensemble import Ensemble
from coterie.parts.fused import FusedEnsemble
from coterie.parts.head.inputs import FROM_PIXELS
from coterie.parts.storage.arrays import NOT_A_MODEL, Arrays
from coterie.parts.storage.head import arrays_of_head, read_head
from coterie.parts.storage.stars import arrays_of, read_model

FORMAT = "coterie-detector"
VERSION = 2

MAX_BYTES = 2**30
_DAMAGE = (ValueError, TypeError, KeyError, OverflowError, RecursionError)


class Stored(NamedTuple):
    options: Any
    """The settings that it learned with. They are checked only when it learns again."""
    ensemble: Ensemble | FusedEnsemble
    max_angle: float
    photos: frozenset[int]
    """The `checksums` of the photos that it learned from."""


def pack(stored: Stored, *, thumbnails: bool = False) -> bytes:
    options, ensemble, max_angle, photos = stored
    descriptor = ensemble.descriptor
    header = {
        "format": FORMAT,
        "version": VERSION,
        "options": options,
        "descriptor": descriptor.name,
        "classes": [model.name for model in ensemble.models],
    }
    arrays: dict[str, Any] = {"span": descriptor.span, "max_angle": max_angle}
    if photos:
        arrays["photos"] = np.array(sorted(photos), np.uint32)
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
        arrays |= {f"{k}/{key}": value for key, value in arrays_of(model, thumbnails).items()}
    if isinstance(ensemble, FusedEnsemble):
        header["head"] = True
        head = arrays_of_head(ensemble.head, ensemble.competition)
        arrays |= {f"head/{key}": value for key, value in head.items()}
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
    old = stored.ensemble
    if isinstance(old, FusedEnsemble):
        return stored._replace(
            ensemble=FusedEnsemble(descriptor, old.models, old.head, old.competition)
        )
    return stored._replace(ensemble=Ensemble(descriptor, old.models))


def _unpacked(content: bytes, place: str) -> Stored:
    try:
        arrays = read_npz(content, place, MAX_BYTES)
    except DamageError as error:
        raise InputError(f"{place}: {NOT_A_MODEL}") from error
    try:
        return _contents(arrays)
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    except _DAMAGE as error:
        raise InputError(f"{place}: {NOT_A_MODEL}") from error


def _contents(archive: Mapping[str, Any]) -> Stored:
    header = json.loads(str(archive["header"]))
    if header["format"] != FORMAT:
        raise InputError(NOT_A_MODEL)
    check_version(header["version"], VERSION)
    names = header["classes"]
    if {type(name) for name in names} not in ({str}, {int}):
        raise InputError(NOT_A_MODEL)
    read = Arrays(archive, "")
    descriptor = _descriptor(header, read)
    models = [
        read_model(name, Arrays(archive, f"{k}/"), descriptor) for k, name in enumerate(names)
    ]
    max_angle = read.number("max_angle", 0, 180)
    photos = read.array("photos", np.uint32, (-1,), 0, 2**32).tolist() if "photos" in read else ()
    ensemble: Ensemble | FusedEnsemble
    if header.get("head"):
        inputs = FROM_PIXELS + KEPT * isinstance(descriptor, Dinov2)
        head = read_head(Arrays(archive, "head/"), inputs, len(set(names)))
        ensemble = FusedEnsemble(descriptor, models, *head)
    else:
        ensemble = Ensemble(descriptor, models)
    return Stored(header.get("options"), ensemble, max_angle, frozenset(photos))


def _descriptor(header: Mapping[str, Any], read: Arrays) -> Descriptor:
    name, span = header["descriptor"], int(read.number("span", 3, 63)) | 1
    if name == Dinov2.name:
        values = IMAGENET
        if header["version"] > 1:
            values = tuple(read.array("normalisation", np.float64, (6,)).tolist())
        checkpoint = Checkpoint(**header["network"], normalisation=values, copy=None)
        if not checkpoint.is_located or min(values[3:]) <= 0:
            raise InputError(NOT_A_MODEL)
        mean = read.array("token_mean", np.float32, (-1,))
        basis = read.array("token_basis", np.float32, (len(mean), KEPT))
        return Dinov2(span, checkpoint, "cpu", mean, basis)
    if name == Hog.name:
        return Hog(span)
    if name == FeatureContext.name:
        words = read.array("words", np.float32, (WORDS, SIFT_LENGTH), 0, 1.001)
        return FeatureContext(span, words, read.array("spreads", np.float32, (WORDS,), 1e-3))
    raise InputError(f"the descriptor {name!r} needs a newer Coterie")
