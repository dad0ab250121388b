"""These need the ``deep`` extra. Those with `real` also download facebook/dinov2-small."""

import json
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from coterie import InputError
from coterie.parts import PartDetector, evaluate
from coterie.parts.creatures import creatures
from coterie.parts.descriptors.checkpoints import DEFAULT, IMAGENET, Checkpoint
from coterie.parts.descriptors.dinov2 import Dinov2
from coterie.parts.descriptors.network import Network, network
from coterie.parts.learning.preparation import prepare
from coterie.parts.learning.recipe import PRESETS
from coterie.parts.photo import Photo
from coterie.parts.workers import Workers
from networks import tiny

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

DRAWN = creatures(11, seed=1)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    path, seen, tokens = tmp_path_factory.mktemp("deep") / "model", [], Network.tokens
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Network, "tokens", lambda *a: seen.extend(a[1]) or tokens(*a))
        PartDetector(descriptor="deep").fit(DRAWN[:7], estimate=True).save(path)
    assert len(seen) == 7
    return path


def test_the_real_network_finds_new_creatures(real):
    detector, new = PartDetector.load(real), DRAWN[7:]
    found = list(detector.detect_all(new.images, threshold=0))
    assert evaluate(found, new).ap50 > 0.9
    alone = detector.detect(new.images[1], threshold=0)
    assert np.allclose(alone.boxes[0], found[1].boxes[0], atol=0.1)
    assert not len(detector.detect(np.zeros((5, 5), np.uint8)))


def test_the_real_networks_revision_is_recorded_and_kept_to(real, tmp_path):
    recorded = json.loads(str(np.load(real)["header"]))["network"]
    assert (recorded["name"], len(recorded["revision"])) == ("facebook/dinov2-small", 40)
    (tmp_path / "copy").symlink_to(Checkpoint(**recorded).located()[1])
    assert len(PartDetector.load(real, network=tmp_path / "copy").detect(DRAWN.images[0])) == 1
    with pytest.raises(InputError, match="other weights"):
        PartDetector.load(real, network=tiny(tmp_path / "other").name).detect(DRAWN.images[0])


@pytest.mark.parametrize("kind", ["Dinov2", "Dinov2WithRegisters"])
def test_batches_keep_each_images_tokens_and_place(tmp_path, kind):
    loaded, random = network(tiny(tmp_path, kind=kind), "cpu"), np.random.default_rng(0)
    images = [random.integers(256, size=(h, 70, 3), dtype=np.uint8) for h in (42, 28, 42, 42)]
    together = loaded.tokens(images, 1)
    for image, tokens in zip(images, together, strict=True):
        assert np.allclose(loaded.tokens([image], 1)[0], tokens, atol=1e-4)
    images[0][14:28, 42:56] = 0
    change = abs(loaded.tokens(images[:1], 1)[0] - together[0]).sum(axis=2)
    assert np.unravel_index(change.argmax(), change.shape) == (1, 3)


def test_tiles_put_each_token_in_its_place(monkeypatch):
    class Means:
        patch, channels = 14, 3

        def tokens(self, images, threads):
            assert len(images) == 4
            return [i.reshape(len(i) // 14, 14, -1, 14, 3).mean(axis=(1, 3)) for i in images]

    monkeypatch.setattr(Dinov2, "network", Means())
    blocks = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    photo = Photo(blocks.repeat(14, axis=0).repeat(14, axis=1))
    (tokens,) = Dinov2(3, Checkpoint(""), "cpu").embed([photo], [64], 1)
    assert np.array_equal(tokens.values, blocks)


@pytest.mark.parametrize(
    "setting", [{"return_dict": False}, {"transformers_weights": "other/model.safetensors"}]
)
def test_settings_beyond_the_architecture_are_not_obeyed(tmp_path, setting):
    plain, odd, image = tiny(tmp_path / "a"), tiny(tmp_path / "b"), DRAWN.images[0][:28, :28]
    tiny(tmp_path / "b/other", seed=1)
    config = tmp_path / "b/config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | setting))
    assert np.array_equal(*(network(one, "cpu").tokens([image], 1) for one in (plain, odd)))


def test_learning_records_the_weights_that_the_folder_holds_now(tmp_path):
    def recorded(seed):
        checkpoint = tiny(tmp_path, seed)
        recipe = replace(PRESETS["default"], descriptor="dinov2", network=checkpoint.name)
        return prepare(DRAWN[:4], recipe, Workers(1), 0)[0].descriptor.checkpoint

    assert recorded(0).digest != recorded(1).digest


def test_a_networks_own_normalisation_is_used(tmp_path):
    plain, own, image = tiny(tmp_path / "a"), tiny(tmp_path / "b"), DRAWN.images[0][:28, :28] // 2
    # Doubled pixels under doubled constants are the same input.
    doubled = {"image_mean": [0.97, 0.912, 0.812], "image_std": [0.458, 0.448, 0.45]}
    (tmp_path / "b/preprocessor_config.json").write_text(json.dumps(doubled))
    expected = network(plain, "cpu").tokens([image], 1)
    assert np.allclose(network(own, "cpu").tokens([2 * image], 1), expected, atol=1e-4)
    for stated, values in [
        ({"do_normalize": False}, (0, 0, 0, 255, 255, 255)),
        ({"do_rescale": False, "image_mean": 128, "image_std": 64}, (128, 128, 128, 64, 64, 64)),
    ]:
        (tmp_path / "b/preprocessor_config.json").write_text(json.dumps(stated))
        assert own.located()[0].normalisation == values
    (tmp_path / "b/preprocessor_config.json").write_text('{"image_std": [0, 1, 1]}')
    with pytest.raises(InputError, match=r"cannot use .*preprocessor_config"):
        own.located()


def test_a_model_keeps_the_normalisation_but_not_the_path_of_its_network(real, tmp_path, hasty):
    folder = tmp_path / "private"
    folder.mkdir()
    for path in Checkpoint(DEFAULT).located()[1].glob("[cm]*"):
        (folder / path.name).symlink_to(path)
    (folder / "preprocessor_config.json").write_text('{"image_mean": 0.5, "image_std": 0.25}')
    detector = PartDetector(network=folder, parts=4).fit(DRAWN[:4])
    detector.save(tmp_path / "m")
    (folder / "preprocessor_config.json").unlink()
    loaded = PartDetector.load(tmp_path / "m", network=folder)
    loaded.save(tmp_path / "again")
    PartDetector.load(real, network=folder).save(tmp_path / "hub")
    assert not any("private" in str(np.load(tmp_path / n)["header"]) for n in ("m", "again", "hub"))
    assert np.array_equal(
        *(one.detect(DRAWN.images[8], threshold=0).scores for one in (detector, loaded))
    )
    for use in (lambda one: one.detect(DRAWN.images[8])), (lambda one: one.fit(DRAWN[:4])):
        with pytest.raises(InputError, match="network: name the folder that holds the network"):
            use(PartDetector.load(tmp_path / "m"))


@pytest.mark.parametrize("status", [200, 404, None])
def test_a_named_networks_normalisation_is_downloaded_or_known_to_be_absent(
    tmp_path, monkeypatch, status
):
    folder = Path(tiny(tmp_path / ("0" * 40)).name)

    def download(_, name, revision):
        if name.startswith("preprocessor") and status != 200:
            error = OSError()
            error.response = SimpleNamespace(status_code=status)
            raise error
        if name.startswith("preprocessor"):
            (folder / name).write_text('{"image_mean": 0, "image_std": 1}')
        return folder / name

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    with nullcontext() if status else pytest.raises(InputError, match="download of preproc"):
        found = Checkpoint("some/network").located()[0].normalisation
        assert found == (IMAGENET if status == 404 else (0, 0, 0, 255, 255, 255))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_agrees_with_the_cpu(real):
    on = (PartDetector.load(real, device=name).detect(DRAWN.images[8]) for name in ("cpu", "cuda"))
    assert np.allclose(*(found.boxes for found in on), atol=1)
