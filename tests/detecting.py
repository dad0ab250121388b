"""Detections that are written down, not found."""

import numpy as np

from coterie.parts import Detections


def detections(boxes, scores, classes, parts=0):
    """Each part, if there are any, is its object's box."""
    boxes = np.reshape(boxes, (-1, 4)).astype(float)
    own, angles = boxes[:, None].repeat(parts, axis=1), np.zeros(len(boxes))
    return Detections(boxes, np.array(scores), np.array(classes), own, angles)
