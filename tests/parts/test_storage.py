import contextlib
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coterie import InputError
from coterie.parts import PartDetector, storage
from coterie.parts.creatures import creatures

IMAGE = creatures(1, seed=2).images[0]
STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def saved(creature_detector, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "creature.model"
    creature_detector.save(path)
    return path


def rewritten(saved, path, **changes):
    with path.open("wb") as file:
        np.savez(file, **{**np.load(saved), **changes})
    return path


def test_a_loaded_model_learns_again_with_its_settings(tmp_path, hasty):
    drawn = creatures(4, 0)
    PartDetector(parts=3, mirror=False, seed=5).fit(drawn).save(tmp_path / "first")
    PartDetector.load(tmp_path / "first").fit(drawn).save(tmp_path / "second")
    first, second = (np.load(tmp_path / name) for name in ("first", "second"))
    assert first["header"] == second["header"]
    assert np.array_equal(first["0/filters"], second["0/filters"])


def test_a_loaded_model_detects_and_saves_the_same(creature_detector, saved, tmp_path):
    loaded = PartDetector.load(saved)
    ours, theirs = (one.detect(IMAGE, threshold=0) for one in (loaded, creature_detector))
    for column in "boxes", "scores", "classes", "parts":
        assert np.array_equal(getattr(ours, column), getattr(theirs, column))
    loaded.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


def test_a_later_version_is_refused(saved, tmp_path):
    header = json.loads(str(np.load(saved)["header"])) | {"version": 99}
    with pytest.raises(InputError, match="version 99 needs a newer Coterie"):
        PartDetector.load(rewritten(saved, tmp_path / "m", header=json.dumps(header)))


@pytest.mark.parametrize(
    "change",
    [
        {"span": 9},
        {"head/stem": np.zeros((2, 79, 48), np.float32)},
        {"head/output_bias": np.zeros((1, 5), np.float32)},
        {"head/kernels": np.full((2, 4, 432, 48), 1e30, np.float32)},
        {"head/star_weights": [2.0]},
        {"head/thresholds": [0.0, 0.0]},
        {"0/filters": np.zeros((16, 5), np.float32)},
        {"0/reach": np.full((16, 2), -1)},
        {"0/rests": np.full((16, 2), 10**12)},
        {"0/rests": np.zeros((15, 2), int)},
        {"0/biases": np.zeros(3)},
        {"0/springs": np.full((16, 2), np.nan, np.float32)},
        {"0/tree": np.full((15, 2), 16)},
        {"0/size": np.array([{}, {}], object)},
        {"header": "[]"},
        {"0/size": [5000.0, 5000.0], "0/reach": np.full((16, 2), 10_000)},
        {
            "0/size": [500.0, 500.0],
            "0/reach": np.full((16, 2), 500),
            "0/box_slopes": np.zeros((32, 4)),
        },
        {"0/box_slopes": np.full((32, 4), 1e6)},
        {"0/box_intercept": np.full(4, 1e3)},
    ],
)
def test_arrays_that_do_not_fit_are_refused(saved, tmp_path, change):
    with pytest.raises(InputError, match="damaged"):
        PartDetector.load(rewritten(saved, tmp_path / "m", **change))


@pytest.mark.parametrize(
    "change", [{"name": 3}, {"revision": "../main"}, {"revision": 0}, {"digest": None}, {"x": 1}]
)
def test_a_network_must_be_recorded_exactly(tmp_path, change):
    stored = STORED / "version-1-dinov2.model"
    header = json.loads(str(np.load(stored)["header"]))
    header["network"] |= change
    with pytest.raises(InputError, match="damaged"):
        PartDetector.load(rewritten(stored, tmp_path / "m", header=json.dumps(header)))


@pytest.mark.parametrize(
    ("old", "new"),
    [(b"False", b"F\x81{se"), (b"'<f8'", b"'''f8"), (b"(), }" + b" " * 12, b"(999999999999,),}")],
)
def test_a_damaged_array_header_is_refused(saved, tmp_path, old, new):
    with zipfile.ZipFile(saved) as sound, zipfile.ZipFile(tmp_path / "m", "w") as changed:
        for name in sound.namelist():
            changed.writestr(name, sound.read(name).replace(old, new))
    with pytest.raises(InputError, match="damaged"):
        PartDetector.load(tmp_path / "m")


@settings(max_examples=40)
@given(st.floats(0, 1), st.binary(min_size=1, max_size=4))
def test_a_cut_file_is_refused_and_a_changed_one_does_no_harm(saved, share, junk):
    content = saved.read_bytes()
    at = int(share**0.1 * (len(content) - 30))
    with pytest.raises(InputError, match="damaged"):
        storage.unpack(content[:at], "m")
    with contextlib.suppress(InputError):
        changed = storage.unpack(content[:at] + junk + content[at + len(junk) :], "m")
        assert storage.pack(changed) == content


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.glob("*.model")))
def test_stored_models_of_every_version_detect_as_they_did(name):
    if "dinov2" in name:
        pytest.importorskip("transformers")
    expected = json.loads((STORED / "expected.json").read_text())[name]
    found = PartDetector.load(STORED / name).detect(STORED / "creature.png", threshold=0)
    assert found.classes[0] == "creature"
    assert np.allclose(found.boxes[0], expected["box"], atol=1)
    assert np.allclose(found.parts[0], expected["parts"], atol=1)
    assert found.scores[0] == pytest.approx(expected["score"], abs=0.02)


def test_thumbnails_are_saved_only_when_asked_for(creature_detector, saved, tmp_path):
    creature_detector.save(tmp_path / "m", thumbnails=True)
    assert (len(np.load(tmp_path / "m")["0/portraits"]), "0/portraits" in np.load(saved)) == (
        10,
        False,
    )


@pytest.mark.parametrize("path", sorted(STORED.glob("version-1-*")), ids=lambda path: path.stem)
def test_a_model_of_version_1_opens_whole(path, tmp_path):
    PartDetector.load(path).save(tmp_path / "m", thumbnails=True)
    old, new = np.load(path), np.load(tmp_path / "m")
    assert all(
        np.array_equal(old[key], new[key]) for key in old if key != "header" and old[key].size
    )
