"""The detector's report: one HTML page that holds all its pictures."""

import base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from coterie._base.images import read_image
from coterie.parts import Dataset, Detections, Evaluation, PartDetector
from coterie.parts.counting import Confusion
from coterie.parts.dataset import Entry, Label
from coterie.parts.detector import ensemble_of
from coterie.parts.model import Gallery
from coterie.report import drawing
from coterie.report.cases import Case, Cases
from coterie.report.colours import Colour, class_colours
from coterie.report.plots import plot_counts, plot_curve

_SHOWN, _SHOWN_WHOLE = 8, 4


def report_page(
    title: str,
    detector: PartDetector,
    dataset: Dataset,
    detections: Sequence[Detections],
    evaluation: Evaluation,
) -> bytes:
    colours = class_colours(detector.class_names)
    cases, sections = Cases(dataset, detections, evaluation.threshold), []
    for name in detector.class_names:
        section: dict[str, Any] = {"name": name, "colour": colours[name]}
        section["components"] = _components(detector, name)
        if curve := evaluation.classes.get(name):
            threshold, counts = evaluation.threshold, evaluation.counts[name]
            section |= {
                "curve": curve,
                "counts": counts,
                "threshold": threshold,
                "curve_plot": _inline(plot_curve(curve, threshold), "png"),
                "count_plot": _inline(plot_counts(counts), "png"),
                "hits": _close_ups(cases.hits(name), colours, parts=True),
                # Dots would hide what went wrong.
                "misses": _close_ups(cases.misses(name), colours, parts=False),
                "alarms": _close_ups(cases.alarms(name), colours, parts=False),
            }
        sections.append(section)
    loader = jinja2.PackageLoader("coterie.report")
    template = jinja2.Environment(loader=loader, autoescape=True).get_template("detector.html")
    page = template.render(
        title=title,
        images=len(dataset),
        evaluation=evaluation,
        totals=_totals(evaluation.confusion),
        matrix=evaluation.confusion.matrix.tolist(),
        miscounted=list(_miscounted(dataset, detections, evaluation, cases, colours)),
        classes=sections,
    )
    return page.encode(errors="backslashreplace")


def _totals(confusion: Confusion) -> dict[str, Any]:
    matrix = confusion.matrix
    mistaken = matrix[:-1, :-1] - np.diag(matrix.diagonal()[:-1])
    true, found = np.unravel_index(mistaken.argmax(), mistaken.shape)
    return {
        "objects": matrix[:-1].sum(),
        "right": matrix.trace(),
        "mistaken": mistaken.sum(),
        "missed": matrix[:, -1].sum(),
        "false": matrix[-1].sum(),
        "commonest": (confusion.classes[true], confusion.classes[found], mistaken.max()),
    }


def _miscounted(
    dataset: Dataset,
    detections: Sequence[Detections],
    evaluation: Evaluation,
    cases: Cases,
    colours: Mapping[Label, Colour],
) -> Iterator[dict[str, str]]:
    """The whole photos whose counts are furthest off."""
    errors = np.sum([abs(one.found - one.true) for one in evaluation.counts.values()], axis=0)
    for k in np.argsort(-errors, kind="stable")[: min(_SHOWN_WHOLE, np.count_nonzero(errors))]:
        entry, found = dataset.entries[k], detections[k].above(evaluation.threshold)
        wrong = [
            f"{name} {counts.found[k]} (true: {counts.true[k]})"
            for name, counts in evaluation.counts.items()
            if counts.found[k] != counts.true[k]
        ]
        picture = drawing.draw_overview(read_image(entry.image), found, cases.missed_in(k), colours)
        yield _figure(picture, entry, ", ".join(wrong))


def _components(detector: PartDetector, name: Label) -> list[dict[str, Any]]:
    models = [model for model in ensemble_of(detector).models if model.name == name]
    return [_component(model.gallery) for model in models if model.gallery.parts.size]


def _component(gallery: Gallery) -> dict[str, Any]:
    return {
        "trees": [_inline(drawing.encoded(tree)) for tree in drawing.draw_trees(gallery)],
        "patches": _inline(drawing.encoded(drawing.draw_patches(gallery))),
    }


def _close_ups(
    cases: Iterable[Case], colours: Mapping[Label, Colour], *, parts: bool
) -> dict[str, Any]:
    ranked, figures = sorted(cases, key=lambda case: -case.rank), []
    for _, entry, found, truth, subject, remark in ranked[:_SHOWN]:
        pixels = read_image(entry.image)
        picture = drawing.draw_close_up(pixels, found, truth, subject, colours, parts=parts)
        figures.append(_figure(picture, entry, remark))
    return {"count": len(ranked), "figures": figures}


def _figure(picture: Image.Image, entry: Entry, remark: str) -> dict[str, str]:
    source = _inline(drawing.encoded(picture))
    return {"source": source, "name": Path(entry.place).name, "remark": remark}


def _inline(content: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
