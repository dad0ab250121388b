"""The ``coterie`` command, and the exit code for each way of failing."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer

import coterie
from coterie._base.warnings import collected
from coterie.cli.compile import compile
from coterie.cli.detector.demo import demo
from coterie.cli.detector.detect import detect
from coterie.cli.detector.evaluate import evaluate
from coterie.cli.detector.learn import learn
from coterie.cli.match.command import match
from coterie.cli.solve.command import solve
from coterie.cli.spelling import use_flags, worded
from coterie.cli.split.command import split
from coterie.cli.terminal import Notes, note, output

_FAILED, _BAD_INPUT, _NO_ANSWER, _INTERRUPTED = 1, 2, 3, 130

# Typer exports no name for the class of all usage errors, and has moved it between versions.
_UsageError: Any = typer.BadParameter.__base__

# Without markup, Typer never imports Rich, and takes nothing that a user typed for a style.
app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (solve, split, match, learn, detect, evaluate, demo, compile):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        output(f"coterie {coterie.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Pick the best-connected set of items under hard rules."""
    group: Any = context.command
    parameters = group.commands[context.invoked_subcommand].params
    use_flags(name for parameter in parameters for name in parameter.opts)


def run(arguments: Sequence[str]) -> NoReturn:
    """Run a command and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show must not cost the user the answer.
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, notes = logging.getLogger("coterie"), Notes()
    logger.addHandler(notes)
    try:
        with collected(), warnings.catch_warnings():
            # A warning may quote a name, and its source line means nothing to the user.
            warnings.showwarning = lambda message, *_, **__: note(worded(message))
            warnings.simplefilter("default", coterie.CoterieWarning, append=True)
            sys.exit(_exit_code(list(arguments) or ["--help"]))
    finally:
        logger.removeHandler(notes)


def _exit_code(arguments: list[str]) -> int:
    try:
        code = app(arguments, prog_name="coterie", standalone_mode=False) or 0
    except _UsageError as error:
        return _fail(f"{error.format_message()} (see --help)", _BAD_INPUT)
    except (coterie.InfeasibleError, coterie.NoSolutionError) as error:
        return _fail(worded(error), _NO_ANSWER)
    except (coterie.CoterieError, coterie.CoterieWarning) as error:
        return _fail(worded(error), _BAD_INPUT)
    except MemoryError:
        return _fail("not enough memory for this problem", _BAD_INPUT)
    except OSError as error:
        # Python flushes standard output again at exit, and would report the same failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _fail(str(error), _FAILED)
    return _fail("interrupted before there was an answer", code) if code == _INTERRUPTED else code


def _fail(message: str, code: int) -> int:
    note(message)
    return code
