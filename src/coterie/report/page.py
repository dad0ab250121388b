"""The detector's report: one HTML page that holds all its pictures."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from coterie.images import read_image
from coterie.parts import Dataset, Detections, Evaluation, PartDetector, boxes
from coterie.parts.dataset import Entry, Label
from coterie.parts.evaluation import FALSE, judge
from coterie.parts.model import THRESHOLD
from coterie.problem.arrays import Floats
from coterie.report import drawing
from coterie.report.curves import draw_curve

_SHOWN, _SIDE = 8, 420


class _Case(NamedTuple):
    """Something to show. Those of highest rank are."""

    rank: float
    entry: Entry
    found: Detections
    truth: Floats
    remark: str


def report_page(
    title: str,
    detector: PartDetector,
    dataset: Dataset,
    detections: Sequence[Detections],
    evaluation: Evaluation,
) -> bytes:
    classes = []
    for model in detector._finder.models:
        section: dict[str, Any] = {"name": model.name}
        if trees := drawing.draw_trees(model.gallery):
            section["trees"] = [_inline(drawing.encoded(tree)) for tree in trees]
            section["patches"] = _inline(drawing.encoded(drawing.draw_patches(model.gallery)))
        if curve := evaluation.classes.get(model.name):
            section |= {"curve": curve, "plot": _inline(draw_curve(curve), "png")}
            for kind, cases in _cases(model.name, dataset, detections).items():
                worst = sorted(cases, key=lambda case: -case.rank)[:_SHOWN]
                section[kind] = {"count": len(cases), "figures": list(map(_figure, worst))}
        classes.append(section)
    loader = jinja2.PackageLoader("coterie.report")
    template = jinja2.Environment(loader=loader, autoescape=True).get_template("detector.html")
    page = template.render(title=title, images=len(dataset), classes=classes, threshold=THRESHOLD)
    return page.encode(errors="backslashreplace")


def _cases(
    label: Label, dataset: Dataset, detections: Sequence[Detections]
) -> dict[str, list[_Case]]:
    hits, misses, alarms = [], [], []
    for entry, every in zip(dataset._entries, detections, strict=True):
        found, (claims, *_) = judge(every, entry, label)
        truth, shown = entry.objects(label), found.scores >= THRESHOLD
        overlaps = boxes.iou(found.boxes, truth)
        if (good := shown & (claims >= 0)).any():
            hits.append(_Case(found.scores[good][0], entry, found[good], truth[:0], ""))
        for k in np.flatnonzero(shown & (claims == FALSE)):
            remark = f"best IoU {overlaps[k].max():.2f}" if overlaps[k].any() else "no object here"
            alarms.append(_Case(found.scores[k], entry, found[k], truth, remark))
        for missed in sorted(set(range(len(truth))) - set(claims[shown])):
            weak, near = np.flatnonzero(claims == missed), np.flatnonzero(overlaps[:, missed] > 0.2)
            if len(weak):
                rank, which, remark = -found.scores[weak[0]], weak, "found, but below the threshold"
            elif len(near):
                rank, which, remark = 0, near[:1], f"IoU only {overlaps[near[0], missed]:.2f}"
            else:
                rank, which, remark = 1, near, "nothing found here"
            misses.append(_Case(rank, entry, found[which], truth[[missed]], remark))
    return {"hits": hits, "misses": misses, "alarms": alarms}


def _figure(case: _Case) -> dict[str, str]:
    picture = drawing.draw_detections(read_image(case.entry.image), case.found, case.truth, _SIDE)
    name = Path(case.entry.place).name
    return {"source": _inline(drawing.encoded(picture)), "name": name, "remark": case.remark}


def _inline(content: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
