"""Why a pretrained network could not be imported, downloaded or placed, and what to do about it.

The libraries beneath wrap a cause in errors of their own, so each chain of causes is searched.
"""

import errno
import os
import ssl
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from coterie._base.errors import Argument, InputError
from coterie._base.extras import MissingExtraError

_OPTIONAL = ("torchvision", "torchaudio")
"""Transformers imports these wherever they are installed, and each suits one release of PyTorch."""
_FULL = (errno.ENOSPC, errno.EDQUOT)
_NOT_WRITABLE = (errno.EACCES, errno.EROFS, errno.ENOTDIR)
_A_FOLDER = "name a folder that holds its files"


def refusal(message: str) -> InputError:
    return InputError(Argument("network"), f": {message}")


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(". ") or type(error).__name__


@contextmanager
def importing(library: str) -> Iterator[None]:
    """Blame a failure of the imports within on the package that caused it, not on the network."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # A package may raise anything while it is imported.
        root = _causes(error)[-1]
        importers = [
            frame.f_globals.get("__name__", "").partition(".")[0]
            for frame, _ in traceback.walk_tb(root.__traceback__)
            if frame.f_code.co_name == "<module>"
        ]
        culprit = importers[-1] if importers else library
        if optional := [name for name in importers if name in _OPTIONAL]:
            culprit = optional[0]
            remedy = f"Uninstall {culprit}, which Coterie does not use, or match it to your torch"
        elif isinstance(root, ModuleNotFoundError):
            remedy = f"Complete the installation with pip install --upgrade {culprit}"
        else:
            remedy = f"Reinstall {culprit}; pip check lists packages whose versions disagree"
        what = "it" if culprit == library else culprit
        raise MissingExtraError(
            f"The network needs {library}, but {what} fails to import: {first_line(root)}. {remedy}"
        ) from error


def download_failure(name: str, file: str, error: Exception) -> InputError:
    """The error to raise when huggingface_hub could not fetch `file` of the model `name`."""
    return refusal(f'cannot load "{name}": {_disk_fault(error) or _hub_fault(file, error)}')


def http_status(error: BaseException) -> int | None:
    responses = (getattr(cause, "response", None) for cause in _causes(error))
    return next(filter(None, (getattr(one, "status_code", None) for one in responses)), None)


def device_failure(name: str, error: Exception) -> InputError:
    """The error to raise when PyTorch could not compute on the device `name`."""
    import torch

    kind, _, index = name.partition(":")
    if isinstance(error, torch.OutOfMemoryError):
        cause = "it is out of memory. Stop what else uses it, or use cpu"
    elif "device string" in str(error):
        cause = "that names no device. Use cpu, cuda, cuda:1, mps or the like"
    elif kind == "cuda" and not torch.backends.cuda.is_built():
        cause = (
            f"this build, {torch.__version__}, has no CUDA. Install one from pytorch.org that has, "
            "or use cpu"
        )
    elif kind == "cuda" and not torch.cuda.device_count():
        cause = "it sees no GPU. Check the driver and CUDA_VISIBLE_DEVICES, or use cpu"
    elif kind == "cuda" and index.isdecimal() and int(index) >= torch.cuda.device_count():
        cause = f"its last GPU is cuda:{torch.cuda.device_count() - 1}"
    else:
        cause = f"{first_line(error)}. Use another device, such as cpu"
    return InputError(Argument("device"), f': PyTorch cannot use "{name}" here: {cause}')


def _causes(error: BaseException) -> list[BaseException]:
    """An error and those that led to it, outermost first."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain


def _disk_fault(error: Exception) -> str | None:
    from huggingface_hub.constants import HF_HUB_CACHE

    setting = "HF_HUB_CACHE" if os.environ.get("HF_HUB_CACHE") else "HF_HOME"
    # The downloader that is written in Rust gives only the system's text.
    if getattr(error, "errno", None) in _FULL or "No space left on device" in str(error):
        return (
            f"the disk of Hugging Face's cache, {HF_HUB_CACHE}, is full. Free some space, or set "
            f"{setting} to a folder on another disk"
        )
    if isinstance(error, OSError) and error.errno in _NOT_WRITABLE:
        return (
            f"cannot write to Hugging Face's cache, {HF_HUB_CACHE}: {error.strerror}. Set "
            f"{setting} to a folder that you can write to"
        )
    return None


def _hub_fault(file: str, error: Exception) -> str:
    from huggingface_hub import errors

    causes, status = _causes(error), http_status(error)

    def caused_by(kind: type[BaseException]) -> bool:
        return any(isinstance(cause, kind) for cause in causes)

    if caused_by(errors.OfflineModeIsEnabled):
        return (
            "it is not in the local cache, and offline mode is on. Unset HF_HUB_OFFLINE and "
            f"TRANSFORMERS_OFFLINE for one run, or {_A_FOLDER}"
        )
    if caused_by(errors.HFValidationError):
        return "it is neither a folder nor a name on Hugging Face, which looks like owner/model"
    if caused_by(errors.GatedRepoError):
        return "it is gated. Ask for access on its page at Hugging Face, and set HF_TOKEN"
    if caused_by(errors.RevisionNotFoundError):
        return (
            "Hugging Face no longer has the revision that this model learned with. Learn again, "
            f"or {_A_FOLDER}"
        )
    if caused_by(errors.RepositoryNotFoundError):
        return (
            "there is no such folder, and Hugging Face has no such model. Check the spelling; "
            "a private model needs HF_TOKEN"
        )
    if status == 404:
        return f"Hugging Face has no {file} under that name. Name a model that has one"
    if status in (401, 403):
        return (
            f"access was denied (HTTP {status}). Check the name, HF_TOKEN and any proxy, or "
            f"{_A_FOLDER}"
        )
    if status is not None:
        return f"Hugging Face answered with HTTP {status}. Try again later, or {_A_FOLDER}"
    if caused_by(ssl.SSLCertVerificationError):
        return (
            "Hugging Face's certificate cannot be verified. Behind a proxy, set SSL_CERT_FILE to "
            f"its certificate; or {_A_FOLDER}"
        )
    if caused_by(errors.FileMetadataError):
        return f"the server is not Hugging Face. Check HF_ENDPOINT and any proxy, or {_A_FOLDER}"
    if caused_by(errors.LocalEntryNotFoundError):
        return (
            f"it is not in the local cache, and Hugging Face cannot be reached "
            f"({first_line(causes[-1])}). Go online once, or {_A_FOLDER}"
        )
    return f"the download of {file} failed ({first_line(error)}). Try again, or {_A_FOLDER}"
