"""Precision against recall."""

import io

from matplotlib.figure import Figure

from coterie.parts.evaluation import Curve
from coterie.parts.model import THRESHOLD


def draw_curve(curve: Curve) -> bytes:
    """As a PNG file, with a dot at the default threshold."""
    figure = Figure(figsize=(4.6, 3.8), layout="constrained")
    axes = figure.subplots()
    axes.plot(curve.recall, curve.precision, color="#145aff", label=f"AP {curve.ap50:.3f}")
    precision, recall = curve.at(THRESHOLD)
    axes.plot(recall, precision, "o", color="#d9480f", label=f"threshold {THRESHOLD}")
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=150)
    return content.getvalue()
