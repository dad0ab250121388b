"""``coterie compile``."""

import logging
import time

from coterie._base import extras
from coterie.cli.terminal import output


def compile() -> None:
    """Compile every installed engine now, so that no later run has to.

    The machine code is for this processor, and is kept where NUMBA_CACHE_DIR says, if that is set.
    """
    from coterie.matching.points.anchors import load_kernels
    from coterie.search.compiling import LOADERS

    loaders = dict(LOADERS)
    loaders["point matching"] = [load_kernels]
    if not extras.missing("vision"):
        from coterie.parts.compiling import compile_all

        loaders["detector"] = [compile_all]
    # The notice of a first run would promise too little time.
    logging.disable(logging.WARNING)
    try:
        for name, functions in loaders.items():
            began = time.perf_counter()
            for load in functions:
                load()
            output(f"{name}: ready after {time.perf_counter() - began:.1f} s")
    finally:
        logging.disable(logging.NOTSET)
