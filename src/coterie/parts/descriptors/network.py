"""Running a DINOv2 network. This needs the ``deep`` extra, and no other module knows of PyTorch."""

import json
import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from coterie._base.arrays import Singles
from coterie._base.errors import Argument, InputError
from coterie._base.images import Pixels
from coterie.parts.descriptors.checkpoints import CONFIG, Checkpoint, refusal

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
        cause = str(error).splitlines()[0][:100]
        raise InputError(
            Argument("device"), f': PyTorch cannot use "{name}" here: {cause}'
        ) from error


def _model(folder: Path, name: str) -> Any:
    from transformers import AutoConfig, AutoModel
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        stated = json.loads((folder / CONFIG).read_bytes())
        if (kind := stated.get("model_type")) not in _KINDS:
            raise ValueError(f"it is a {kind}")
        config = AutoConfig.for_model(kind, **{k: stated[k] for k in _ARCHITECTURE if k in stated})
        model, report = AutoModel.from_pretrained(
            folder, config=config, use_safetensors=True, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ValueError("its weights are incomplete")
    except Exception as error:  # Each library beneath has errors of its own.
        cause = str(error).partition("\n")[0]
        raise refusal(f'"{name}" is not a usable DINOv2 model: {cause}') from error
    return model.float()
