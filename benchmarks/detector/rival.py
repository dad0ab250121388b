"""The rival: a small FCOS-style head (Tian et al., 2019) on frozen ResNet-18 features and colour.

Photos are scaled so that the median object is 48 pixels across. The features of each photo and of
its mirror image are computed once, and the head trains on crops of them.
"""

from functools import cache

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from coterie._base.images import read_image
from coterie.parts import Dataset, Detections, boxes

_NETWORK = "timm/resnet18.a1_in1k"
_OBJECT, _STRIDE = 48, 8
_WIDTH, _STEPS, _BATCH, _CROP = 96, 800, 4, 24


@cache
def _weights() -> dict[str, torch.Tensor]:
    return load_file(hf_hub_download(_NETWORK, "model.safetensors"))


def _normalised_convolution(x: torch.Tensor, conv: str, norm: str, stride: int) -> torch.Tensor:
    weights = _weights()
    kernel = weights[f"{conv}.weight"]
    statistics = (weights[f"{norm}.{k}"] for k in ("running_mean", "running_var", "weight", "bias"))
    x = functional.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
    return functional.batch_norm(x, *statistics)


@torch.no_grad()
def resnet_features(pixels: np.ndarray) -> torch.Tensor:
    """Stages 2 and 3 and the mean colour, a cell for every 8 pixels: (387, rows, columns)."""
    colour = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    colour = torch.from_numpy(colour).float()[None].permute(0, 3, 1, 2)
    x = functional.max_pool2d(_normalised_convolution(colour, "conv1", "bn1", 2).relu(), 3, 2, 1)
    stages = []
    for stage in 1, 2, 3:
        for block in 0, 1:
            at, stride = f"layer{stage}.{block}.", 2 if stage > 1 and not block else 1
            y = _normalised_convolution(x, at + "conv1", at + "bn1", stride).relu()
            if stride == 2:
                x = _normalised_convolution(x, at + "downsample.0", at + "downsample.1", 2)
            x = (x + _normalised_convolution(y, at + "conv2", at + "bn2", 1)).relu()
        stages.append(x)
    coarse = functional.interpolate(stages[2], stages[1].shape[2:], mode="bilinear")
    return torch.cat([stages[1], coarse, functional.avg_pool2d(colour, _STRIDE)], dim=1)[0]


class Rival:
    def __init__(self, train: Dataset, seed: int) -> None:
        torch.manual_seed(seed)
        self.names, random = train.class_names, np.random.default_rng(seed)
        self.zoom = _OBJECT / np.median(np.sqrt(boxes.areas(np.vstack(train.boxes()))))
        maps = [self._example(entry, side) for entry in train.entries for side in (1, -1)]
        layers = [nn.BatchNorm2d(387), nn.Dropout2d(0.1), nn.Conv2d(387, _WIDTH, 1), nn.ReLU()]
        for dilation in 1, 2:
            convolution = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=dilation, dilation=dilation)
            layers += [convolution, nn.BatchNorm2d(_WIDTH), nn.ReLU()]
        self.head = nn.Sequential(*layers, nn.Conv2d(_WIDTH, 5 + len(self.names), 1))
        self.head.to(memory_format=torch.channels_last)[-1].bias.data[5:] = -4
        optimiser = torch.optim.AdamW(self.head.parameters(), weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=_STEPS)
        for _ in range(_STEPS):
            batch = torch.stack([_crop(maps[k], random) for k in random.choice(len(maps), _BATCH)])
            optimiser.zero_grad()
            _loss(self.head(batch[:, :387]), batch[:, 387:]).backward()
            optimiser.step()
            schedule.step()
        self.head.eval()

    @torch.no_grad()
    def detect(self, image: object) -> Detections:
        features, cell = self._features(read_image(image))
        out = self.head(features[None])[0].flatten(1).T
        centres = np.tile(_centres(features).reshape(-1, 2), 2)
        found = (centres + _sides(out[:, :4]).numpy() * [-1, -1, 1, 1]) * cell
        every = (out[:, 5:].sigmoid() * out[:, 4:5].sigmoid()).sqrt().double().numpy()
        cells, labels = np.divmod(np.argsort(-every, axis=None)[:2000], len(self.names))
        found, scores = found[cells], every[cells, labels]
        # As in FCOS, boxes suppress only those of their own class.
        kept = boxes.suppress(found + 1e5 * labels[:, None], scores, 0.45, 1.0, 300)
        names, none = np.array(self.names)[labels[kept]], np.zeros((len(kept), 0, 4))
        return Detections(found[kept], scores[kept], names, none, np.zeros(len(kept)))

    def _features(self, pixels: np.ndarray) -> tuple[torch.Tensor, np.ndarray]:
        size = np.array(pixels.shape[1::-1])
        cells = 2 * np.maximum(np.round(size * self.zoom / _STRIDE / 2), 1).astype(int)
        how = cv2.INTER_AREA if self.zoom < 1 else cv2.INTER_LINEAR
        scaled = cv2.resize(pixels, cells * _STRIDE, interpolation=how)
        return resnet_features(scaled), np.tile(size / cells, 2)

    def _example(self, entry: object, side: int) -> torch.Tensor:
        """Features; then each cell's distances to the sides of its box, its class, and a one."""
        pixels, true = read_image(entry.image)[:, ::side].copy(), entry.boxes.copy()
        if side < 0:
            true[:, ::2] = pixels.shape[1] - true[:, 2::-2]
        features, cell = self._features(pixels)
        centres = _centres(features)
        targets = np.zeros((*centres.shape[:2], 5 + len(self.names)), np.float32)
        for k in np.argsort(-boxes.areas(true)):
            box = true[k] / cell
            sides = (np.tile(centres, 2) - box) * [1, 1, -1, -1]
            near = abs(centres - boxes.centres(box)) <= np.maximum(boxes.sizes(box) / 4, 1)
            own = near.all(axis=2) & (sides > 0).all(axis=2)
            targets[own] = 0
            targets[own, :4], targets[own, 4 + self.names.index(entry.classes[k])] = sides[own], 1
        targets[..., -1] = 1
        return torch.cat([features, torch.from_numpy(targets).permute(2, 0, 1)])


def _centres(features: torch.Tensor) -> np.ndarray:
    return np.indices(features.shape[:0:-1]).T + 0.5


def _sides(out: torch.Tensor) -> torch.Tensor:
    return 3 * out.clamp(max=4).exp()


def _crop(whole: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    top, left = (
        np.clip(random.integers(n) - _CROP // 2, 0, max(n - _CROP, 0)) for n in whole.shape[1:]
    )
    crop = whole[:, top : top + _CROP, left : left + _CROP]
    return functional.pad(crop, (0, _CROP - crop.shape[2], 0, _CROP - crop.shape[1]))


def _loss(out: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Focal loss on the classes, IoU loss on the boxes, and cross entropy on centredness."""
    real = targets[:, -1] > 0
    out, targets = out.permute(0, 2, 3, 1)[real], targets.permute(0, 2, 3, 1)[real]
    entropy, labels = functional.binary_cross_entropy_with_logits, targets[:, 4:-1]
    focus = (out[:, 5:].sigmoid() - labels) ** 2 * (0.75 - 0.5 * labels)
    loss = (entropy(out[:, 5:], labels, reduction="none") * focus).sum()
    own = labels.any(dim=1)
    ours, true = _sides(out[own, :4]).view(-1, 2, 2), targets[own, :4].view(-1, 2, 2)
    shared, first, second = (s.sum(dim=1).prod(dim=1) for s in (ours.minimum(true), ours, true))
    loss -= (shared / (first + second - shared)).log().sum()
    centredness = (true.amin(dim=1) / true.amax(dim=1)).prod(dim=1).sqrt()
    return (loss + entropy(out[own, 4], centredness, reduction="sum")) / own.sum().clamp(min=1)
