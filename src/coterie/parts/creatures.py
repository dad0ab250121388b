"""Made-up photos of a jointed creature on clutter, for the demo and for tests."""

import cv2
import numpy as np

from coterie._base.arrays import Floats
from coterie._base.images import Pixels
from coterie.parts import boxes
from coterie.parts.dataset import Dataset

_WIDTH, _HEIGHT = 320, 240
_NOISE = 5.0


def creatures(count: int, seed: int, directions: tuple[int, ...] = (-1, 1)) -> Dataset:
    """Photos with no, one or two creatures, of any size, colour and pose, facing either way."""
    random = np.random.default_rng(seed)
    images, found = [], []
    for k in range(count):
        pixels, here = _clutter(random), np.zeros((0, 4))
        for _ in range((1, 1, 0, 1, 2)[k % 5]):
            strokes = _creature(random, directions)
            box = _extent(strokes)
            if not boxes.intersections(box[None], here).any():
                _paint(pixels, strokes, random)
                here = np.vstack([here, box])
        noisy = cv2.GaussianBlur(pixels, (3, 3), 0.7) + random.normal(0, _NOISE, pixels.shape)
        images.append(noisy.clip(0, 255).astype(np.uint8))
        found.append(here)
    return Dataset(images, found, "creature")


def _creature(random: np.random.Generator, directions: tuple[int, ...]) -> Floats:
    """Rows of x1, y1, x2, y2 and radius: each limb is a stroke with round ends."""
    strokes = []

    def limb(start: Floats, degrees: float, play: float, length: float, radius: float) -> Floats:
        angle = np.radians(degrees + random.uniform(-play, play))
        end = start + length * np.array([np.cos(angle), -np.sin(angle)])
        strokes.append([*start, *end, radius])
        return np.asarray(end)

    hip = np.zeros(2)
    shoulder = limb(hip, 5, 6, 34, 12)
    head = limb(limb(shoulder, 55, 18, 22, 5), 75, 18, 20, 4.5)
    limb(head, -15, 20, 14, 6)
    limb(head, 125, 10, 13, 1.8)
    limb(limb(hip, 170, 20, 22, 2.2), 120, 35, 13, 2.2)
    for joint in hip, shoulder:
        for degrees in -108, -72:
            limb(limb(limb(joint, degrees, 10, 26, 3.5), -90, 18, 18, 2.5), 0, 0, 4, 2.5)
    body = np.array(strokes) * random.uniform(0.85, 1.6)
    body[:, [0, 2]] *= random.choice(directions)
    box = _extent(body)
    body[:, :4] += np.tile(random.uniform(-box[:2], np.array([_WIDTH, _HEIGHT]) - box[2:]), 2)
    return np.asarray(body)


def _extent(strokes: Floats) -> Floats:
    ends, radius = strokes[:, :4].reshape(-1, 2), strokes[:, 4:].repeat(2, axis=0)
    return np.append((ends - radius).min(axis=0), (ends + radius).max(axis=0))


def _paint(pixels: Pixels, strokes: Floats, random: np.random.Generator) -> None:
    for colour, rim in (random.integers(0, 70, 3), 2), (random.integers(60, 256, 3), 0):
        for *ends, radius in strokes:
            x1, y1, x2, y2 = map(round, ends)
            width = round(2 * radius) + rim
            cv2.line(pixels, (x1, y1), (x2, y2), colour.tolist(), width, cv2.LINE_AA)


def _clutter(random: np.random.Generator) -> Pixels:
    """Soft colours, and stray limbs painted just as the creature's are."""
    wash = random.integers(70, 220, (3, 4, 3), np.uint8)
    pixels = np.asarray(
        cv2.resize(wash, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_CUBIC), np.uint8
    )
    for _ in range(22):
        joints = random.uniform(0, (_WIDTH, _HEIGHT)) + random.normal(0, 22, (3, 2)).cumsum(axis=0)
        radii = random.choice([1.5, 2.5, 4, 9], (2, 1))
        _paint(pixels, np.hstack([joints[:-1], joints[1:], radii]), random)
    return pixels
