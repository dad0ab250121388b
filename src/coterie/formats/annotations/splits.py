"""Choosing among the training, validation and test sets that one path holds."""

import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from coterie._base.errors import InputError
from coterie.parts import Dataset

Sets = dict[str, Callable[[], Dataset]]
"""By name, a function that reads each."""

FOR_LEARNING, FOR_SCORING = ("train", "trainval"), ("test", "val")
_ROLE = re.compile(r"(?<![a-z])(trainval|train|val|test)(?:ing|id|idate|idation|s|set)?(?![a-z])")
_LISTED = 12


def role(name: str) -> str:
    """What a name says a set is for, if anything: ``training.xml`` and ``train2017`` to train."""
    return "".join(_ROLE.findall(name.lower())[-1:])


def choose(sets: Sets, split: str | None, usual: Sequence[str], path: Path) -> Dataset:
    """The sets that `split` lists, or else the only one, or the first of the `usual` ones."""
    choices = ", ".join(list(sets)[:_LISTED]) + ", ..." * (len(sets) > _LISTED)
    if split is not None:
        if split not in sets and split.lower() == "all":
            return _joined([read() for read in sets.values()])
        wanted = {}
        for typed in [split] if split in sets else map(str.strip, split.split(",")):
            if (name := typed if typed in sets else role(typed)) not in sets or not name:
                there = f"the sets are {choices}" if choices else "it is not divided into sets"
                raise InputError(f'{path}: no set is called "{typed}"; {there}')
            wanted[name] = sets[name]
        return _joined([read() for read in wanted.values()])
    names = [name for name in usual if name in sets] or list(sets)
    if len(names) > 1 and names[0] not in usual:
        raise InputError(
            f"{path}: holds several sets ({choices}); choose with --split, or --split all"
        )
    if len(sets) > 1:
        message = '%s: reading the set "%s"; --split chooses among %s'
        logging.getLogger("coterie").warning(message, path, names[0], choices)
    elif names[0] in FOR_LEARNING + FOR_SCORING and names[0] not in usual:
        logging.getLogger("coterie").warning('%s: reading its only set, "%s"', path, names[0])
    return sets[names[0]]()


def _joined(datasets: list[Dataset]) -> Dataset:
    """The ids of different files would clash, so the images are numbered afresh."""
    if len(datasets) == 1:
        return datasets[0]
    listed = [entry for dataset in datasets for entry in dataset._entries]
    ids = datasets[0]._class_ids
    agreed = ids if all(dataset._class_ids == ids for dataset in datasets) else None
    return Dataset._assemble((one._replace(id=k) for k, one in enumerate(listed, 1)), agreed)
