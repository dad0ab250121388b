"""The detector's report: one HTML page that holds all its pictures."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
from matplotlib.figure import Figure

from coterie._base.arrays import Floats
from coterie._base.images import read_image
from coterie.parts import Curve, Dataset, Detections, Evaluation, PartDetector, boxes
from coterie.parts.dataset import Entry, Label
from coterie.parts.detector import ensemble_of
from coterie.parts.evaluation import FALSE, assign
from coterie.parts.model import THRESHOLD, Gallery
from coterie.report import drawing

_SHOWN = 8


class _Case(NamedTuple):
    """A hit, a miss or a false alarm. The page shows those of highest rank."""

    rank: float
    entry: Entry
    found: Detections
    truth: Floats
    subject: Floats
    """The boxes to close in on."""
    remark: str


def report_page(
    title: str,
    detector: PartDetector,
    dataset: Dataset,
    detections: Sequence[Detections],
    evaluation: Evaluation,
) -> bytes:
    classes = []
    models = ensemble_of(detector).models
    for name in dict.fromkeys(model.name for model in models):
        galleries = [m.gallery for m in models if m.name == name and len(m.gallery.thumbnails)]
        section: dict[str, Any] = {"name": name, "components": list(map(_component, galleries))}
        if curve := evaluation.classes.get(name):
            section |= {"curve": curve, "plot": _inline(_plot(curve), "png")}
            for kind, cases in _cases(name, dataset, detections).items():
                worst = sorted(cases, key=lambda case: -case.rank)[:_SHOWN]
                # Dots would hide what went wrong.
                figures = [_figure(case, parts=kind == "hits") for case in worst]
                section[kind] = {"count": len(cases), "figures": figures}
        classes.append(section)
    loader = jinja2.PackageLoader("coterie.report")
    template = jinja2.Environment(loader=loader, autoescape=True).get_template("detector.html")
    page = template.render(title=title, images=len(dataset), classes=classes, threshold=THRESHOLD)
    return page.encode(errors="backslashreplace")


def _cases(
    label: Label, dataset: Dataset, detections: Sequence[Detections]
) -> dict[str, list[_Case]]:
    hits, misses, alarms = [], [], []
    for entry, every in zip(dataset.entries, detections, strict=True):
        found, (claims, *_) = assign(every, entry, label)
        truth, shown = entry.objects(label), found.scores >= THRESHOLD
        overlaps = boxes.iou(found.boxes, truth)
        if (good := shown & (claims >= 0)).any():
            best = found[good][0]
            hits.append(_Case(best.scores[0], entry, best, truth[:0], best.boxes, ""))
        for k in np.flatnonzero(shown & (claims == FALSE)):
            remark = f"best IoU {overlaps[k].max():.2f}" if overlaps[k].any() else "no object here"
            alarms.append(_Case(found.scores[k], entry, found[k], truth, found.boxes[[k]], remark))
        for missed in sorted(set(range(len(truth))) - set(claims[shown])):
            weak, near = np.flatnonzero(claims == missed), np.flatnonzero(overlaps[:, missed] > 0.2)
            if len(weak):
                rank, which, remark = -found.scores[weak[0]], weak, "found, but below the threshold"
            elif len(near):
                rank, which, overlap = 0, near[:1], overlaps[near[0], missed]
                remark = f"IoU only {overlap:.2f}" if overlap < 0.5 else "taken for its neighbour"
            else:
                rank, which, remark = 1, near, "nothing found here"
            subject = np.vstack([truth[missed], found.boxes[which]])
            misses.append(_Case(rank, entry, found[which], truth[[missed]], subject, remark))
    return {"hits": hits, "misses": misses, "alarms": alarms}


def _plot(curve: Curve) -> bytes:
    """Precision against recall as a PNG file, with a dot at the default threshold."""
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


def _component(gallery: Gallery) -> dict[str, Any]:
    return {
        "trees": [_inline(drawing.encoded(tree)) for tree in drawing.draw_trees(gallery)],
        "patches": _inline(drawing.encoded(drawing.draw_patches(gallery))),
    }


def _figure(case: _Case, *, parts: bool) -> dict[str, str]:
    pixels = read_image(case.entry.image)
    picture = drawing.draw_close_up(pixels, case.found, case.truth, case.subject, parts=parts)
    name = Path(case.entry.place).name
    return {"source": _inline(drawing.encoded(picture)), "name": name, "remark": case.remark}


def _inline(content: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
