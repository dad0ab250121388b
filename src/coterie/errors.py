"""The errors that Coterie raises on purpose."""


class CoterieError(Exception):
    """The base of every error below."""


class InputError(CoterieError, ValueError):
    """An argument or a file is not what was expected. The message names the place."""


class InfeasibleError(CoterieError):
    """The rules cannot all hold."""


class NoSolutionError(CoterieError):
    """The search ended with neither an answer nor a proof that there is none."""
