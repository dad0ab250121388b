"""A part-based object detector, learned from boxed photos. It needs the ``vision`` extra."""

from coterie._base.extras import require

require("vision", "The detector")

from coterie.parts.dataset import Dataset  # noqa: E402
from coterie.parts.detections import Detections  # noqa: E402
from coterie.parts.detector import PartDetector  # noqa: E402
from coterie.parts.evaluation import Curve, Evaluation, evaluate  # noqa: E402

__all__ = ["Curve", "Dataset", "Detections", "Evaluation", "PartDetector", "evaluate"]
