"""What ``coterie learn`` says of a new model's quality, and what it advises."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from coterie._base.errors import InputError

if TYPE_CHECKING:
    from coterie.parts import Dataset, Evaluation, PartDetector
    from coterie.parts.dataset import Label

_GOOD, _POOR = 0.75, 0.5
_CLEARLY_BETTER = 0.1
_ROUGH = 20
"""Objects. With fewer, each one moves AP by over 0.05."""


def estimate_lines(names: Sequence["Label"], estimate: "Evaluation | None") -> Iterator[str]:
    for name in names:
        if not estimate or name not in estimate.classes:
            yield f"{name}: too few boxes to estimate AP; that takes 3 in each half of the images"
            continue
        curve = estimate.classes[name]
        rough = ", which is rough" if curve.objects < _ROUGH else ""
        basis = f"from {curve.objects} held-out objects at IoU 0.5{rough}"
        yield f"{name}: estimated AP {curve.ap50:.2f}, {basis}"


def estimate_with_hog(hog: "PartDetector", dataset: "Dataset", **how: Any) -> "Evaluation | None":
    """Its warnings are held back, since they would be taken for the saved model's."""
    logger = logging.getLogger("coterie")
    logger.disabled = True
    try:
        return hog.fit(dataset, estimate=True, **how).estimate
    except InputError:
        return None
    finally:
        logger.disabled = False


def advice(
    estimate: "Evaluation", descriptor: str, with_hog: Callable[[], "Evaluation | None"]
) -> Iterator[str]:
    """HOG is cheap enough to try. DINOv2 is not, and may not be installed."""
    weak = {name: curve.ap50 for name, curve in estimate.classes.items() if curve.ap50 < _GOOD}
    other = with_hog() if weak and descriptor == "dinov2" else None
    for name, ap in weak.items():
        if ap < _POOR:
            yield (
                f'Warning: the model of "{name}" is poor. Check that every such object is boxed, '
                "tightly, and add more photos of them."
            )
        if descriptor != "dinov2":
            yield (
                f'Warning: gradients describe "{name}" badly, as when its pose or look varies. '
                "--descriptor dinov2 is likely to serve better."
            )
        elif other and (theirs := other.classes[name].ap50) >= ap + _CLEARLY_BETTER:
            yield f'Warning: --descriptor hog serves "{name}" better: its estimate is {theirs:.2f}.'
