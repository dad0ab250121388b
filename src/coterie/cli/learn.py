"""``coterie learn``."""

import time
from functools import partial
from typing import Annotated

from typer import Argument, Option

from coterie import files
from coterie.cli.flags import arguments_as_flags, flag
from coterie.cli.photos import named, showing_progress, sound
from coterie.cli.terminal import output
from coterie.formats import read_dataset

DATA_HELP = "Boxes: a COCO .json file, an .idl file, or a folder with .groundtruth files."
SKIP_BAD = Option("--skip-bad", help="Leave out unreadable images and those with bad boxes.")


def learn(
    data: Annotated[str, Argument(metavar="DATA", help=DATA_HELP)],
    model: Annotated[str, flag("MODEL", "The file to write.", "-o", "--output")],
    classes: Annotated[
        list[str] | None, flag("NAME", "Learn this class, not all. Repeatable.", "--class")
    ] = None,
    preset: Annotated[str, flag("P", "default, or paper for the paper's system.")] = "default",
    descriptor: Annotated[str | None, flag("D", "hog or feature-context.")] = None,
    parts: Annotated[int | None, flag("N", "Learn at most N parts.")] = None,
    part_distance: Annotated[
        float | None, flag("PIXELS", "Keep parts this far apart in a scaled box.")
    ] = None,
    box_height: Annotated[
        float | None, flag("PIXELS", "Scale boxes to this height, not to an area of 30,000.")
    ] = None,
    no_mirror: Annotated[
        bool, Option("--no-mirror", help="A mirror image is not the object, as with text.")
    ] = False,
    no_thumbnails: Annotated[
        bool, Option("--no-thumbnails", help="Keep pictures of the objects out of the model.")
    ] = False,
    skip_bad: Annotated[bool, SKIP_BAD] = False,
    seed: Annotated[int, flag("N", "The random seed; 0 by default.")] = 0,
    threads: Annotated[int | None, flag("N", "Use at most N threads.")] = None,
) -> None:
    """Learn a detector from boxed photos."""
    from coterie.parts import PartDetector

    began = time.perf_counter()
    settings = ("preset", "descriptor", "parts", "part_distance", "box_height", "seed", "threads")
    with arguments_as_flags(settings):
        detector = PartDetector(
            preset,
            descriptor=descriptor,
            parts=parts,
            part_distance=part_distance,
            box_height=box_height,
            mirror=not no_mirror,
            seed=seed,
            threads=threads,
        )
    dataset = read_dataset(data)
    files.check_writable(model, [data, *map(str, dataset.images)])
    if classes:
        dataset = dataset.with_classes([named(name, dataset.class_names) for name in classes])
    with showing_progress() as progress:
        dataset = sound(dataset, partial(detector.fit, progress=progress), skip=skip_bad)
    detector.save(model, thumbnails=not no_thumbnails)
    output(
        *(
            f"{one.name}: {len(one.star.filters)} parts, from "
            f"{sum(map(len, dataset.boxes(one.name)))} boxes in {len(dataset)} images"
            for one in detector._finder.models
        ),
        f"Wrote {model} after {time.perf_counter() - began:.1f} s",
    )
