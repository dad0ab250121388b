"""The plots of the detector's report, as PNG files."""

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from coterie.parts import Curve
from coterie.parts.counting import Counts

_SIZE, _LINE = (4.6, 3.8), "#145aff"


def plot_curve(curve: Curve, threshold: float) -> bytes:
    """Precision against recall, with a dot at the threshold."""
    figure = Figure(figsize=_SIZE, layout="constrained")
    axes = figure.subplots()
    axes.plot(curve.recall, curve.precision, color=_LINE, label=f"AP {curve.ap50:.3f}")
    precision, recall = curve.at(threshold)
    axes.plot(recall, precision, "o", color="#d9480f", label=f"threshold {threshold:.3g}")
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    return _png(figure)


def plot_counts(counts: Counts) -> bytes:
    """Each image's count against its true count. A dot grows with the images that share it."""
    figure = Figure(figsize=_SIZE, layout="constrained")
    axes = figure.subplots()
    pairs, images = np.unique([counts.true, counts.found], axis=1, return_counts=True)
    limits = np.array([-0.06, 1.06]) * pairs.max()
    axes.plot(limits, limits, color="#8c959f", linewidth=1, label="right count")
    axes.scatter(pairs[0], pairs[1], 25 * np.sqrt(images), color=_LINE, alpha=0.7, label="images")
    axes.set(xlabel="Objects in the image", ylabel="Counted", xlim=limits, ylim=limits)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(6, integer=True))
    axes.grid(alpha=0.3)
    axes.legend()
    return _png(figure)


def _png(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=150)
    return content.getvalue()
