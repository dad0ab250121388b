"""Running a DINOv2 network. This needs the ``deep`` extra."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from coterie._base.arrays import Singles
from coterie._base.images import Pixels
from coterie.parts.descriptors.checkpoints import DEFAULT, Checkpoint
from coterie.parts.descriptors.failures import device_failure, first_line, importing, refusal
from coterie.parts.descriptors.network_files import CONFIG, WEIGHTS, configuration, damage

_KINDS = ("dinov2", "dinov2_with_registers")
_ARCHITECTURE = (
    *("hidden_size", "num_hidden_layers", "num_attention_heads", "mlp_ratio", "hidden_act"),
    *("layer_norm_eps", "image_size", "patch_size", "qkv_bias", "use_swiglu_ffn"),
    *("use_mask_token", "num_register_tokens"),
)
"""All that is read of a network's settings. Others can name code to fetch, or other weights."""
_TOKENS_A_BATCH = {"cpu": 1300}
"""Larger batches only outgrow a CPU's caches."""
_TOKENS_A_BATCH_ELSEWHERE = 20_000

_first_process = cache(os.getpid)


class Network:
    """A loaded DINOv2 network. Get one from `network`, which caches them."""

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        checkpoint, folder = checkpoint.located()
        self._mean, self._spread = np.array(checkpoint.normalisation, np.float32).reshape(2, 3)
        with importing("torch"):
            import torch

        self._device, self._threads = _checked_device(device), torch.get_num_threads()
        with self._running_on(self._threads):
            self._model = _model(folder, checkpoint.name).to(self._device).eval()
        self.patch = int(self._model.config.patch_size)
        """Pixels a token."""
        self.channels = int(self._model.config.hidden_size)

    def tokens(self, images: Sequence[Pixels], threads: int) -> list[Singles]:
        """(rows, columns, channels) for images whose sides are whole numbers of `patch`."""
        import torch

        alike, found = defaultdict(list), dict[int, Singles]()
        for k, image in enumerate(images):
            alike[len(image) // self.patch, image.shape[1] // self.patch].append(k)
        room = _TOKENS_A_BATCH.get(self._device.type, _TOKENS_A_BATCH_ELSEWHERE)
        with self._running_on(threads):
            for (rows, columns), same in alike.items():
                most = max(room // (rows * columns), 1)
                for batch in np.array_split(same, -(-len(same) // most)):
                    pixels = (np.stack([images[k] for k in batch]) - self._mean) / self._spread
                    with torch.inference_mode():
                        inputs = torch.from_numpy(pixels).to(self._device).permute(0, 3, 1, 2)
                        # The class token, and any registers, come first.
                        outputs = self._model(inputs).last_hidden_state[:, -rows * columns :]
                    grids = outputs.cpu().numpy().reshape(len(batch), rows, columns, -1)
                    found.update(zip(batch, grids, strict=True))
        return [found[k] for k in range(len(images))]

    @contextmanager
    def _running_on(self, threads: int) -> Iterator[None]:
        import torch

        # In a forked process, OpenMP would wait for ever for the threads of the parent.
        torch.set_num_threads(threads if os.getpid() == _first_process() else 1)
        try:
            yield
        except torch.OutOfMemoryError as error:
            raise device_failure(str(self._device), error) from error
        finally:
            torch.set_num_threads(self._threads)


_loading, _loaded = threading.Lock(), lru_cache(maxsize=2)(Network)


def network(checkpoint: Checkpoint, device: str) -> Network:
    with _loading:
        return _loaded(checkpoint, device)


def _checked_device(name: str) -> Any:
    import torch

    try:
        return torch.ones(1, device=name).add(1).cpu().to(name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise device_failure(name, error) from error


def _model(folder: Path, name: str) -> Any:
    stated, unusable = configuration(folder), f'"{name}" is not a usable DINOv2 model'
    if (kind := stated.get("model_type")) not in _KINDS:
        other = kind or stated.get("architecture")
        found = f"it is a {other}" if other else f"its {CONFIG} has no model_type"
        raise refusal(f"{unusable}: {found}. Name one such as {DEFAULT}")
    with importing("transformers"):
        from transformers import AutoConfig, AutoModel
        from transformers.utils import logging

        # Transformers would import this later, and report a failure as the network's.
        import_module(f"transformers.models.{kind}.modeling_{kind}")
    logging.disable_progress_bar()
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # Its table of the weights that differ would bury our one line.
    try:
        config = AutoConfig.for_model(kind, **{k: stated[k] for k in _ARCHITECTURE if k in stated})
        model, report = AutoModel.from_pretrained(
            folder,
            config=config,
            use_safetensors=True,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    except Exception as error:  # Each library beneath has errors of its own.
        if isinstance(error, MemoryError) or "allocate memory" in str(error):
            raise refusal(f'"{name}" does not fit in memory. Name a smaller network') from error
        if isinstance(error, ImportError):
            with importing("transformers"):
                raise
        raise refusal(f"{unusable}: {first_line(error)}. Check its {CONFIG}") from error
    finally:
        logging.set_verbosity(verbosity)
    for key, fault in ("missing_keys", "lacks"), ("mismatched_keys", "has other sizes for"):
        if report[key]:
            raise refusal(
                f"{unusable}: {WEIGHTS} {fault} {len(report[key])} of the tensors that {CONFIG} "
                "describes. Take both files from the same model"
            )
    if not all(tensor.isfinite().all() for tensor in model.parameters()):
        raise damage(folder / WEIGHTS, "is damaged: some weights are not finite")
    return model.float()
