"""A full disk or a kill while saving leaves the earlier file whole."""

import errno
import os
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image

from coterie import InputError
from coterie._base import files
from coterie.formats.annotations import coco
from coterie.parts.creatures import creatures
from coterie.parts.descriptors.checkpoints import DEFAULT, Checkpoint

resource = pytest.importorskip("resource")

MATCH = "match examples/drawing.csv examples/measured.csv --tolerance 0.3"


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def photos(creature_detector):
    creature_detector.save("model")
    drawn = creatures(5, seed=2)
    names = [f"{k}.png" for k in range(len(drawn))]
    for name, pixels in zip(names, drawn.images, strict=True):
        Image.fromarray(pixels).save(name, compress_level=1)
    coco.write(Path("boxes.json"), drawn, names)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("solve examples/pairs.csv --save", "out.json"),
        ("solve examples/pairs.csv --save", "out.json.gz"),
        (f"{MATCH} --save", "out.csv"),
        (f"{MATCH} --plot", "out.svg"),
        ("learn boxes.json --parts 2 --no-estimate -o", "out.model"),
        ("detect model 0.png -o", "out.json"),
        ("detect model 0.png -o", "out.csv"),
        ("detect model 0.png --draw", "examples"),
        ("detect model 0.png --format yolo -o", "examples"),
        ("evaluate model boxes.json --report", "out.html"),
    ],
)
def test_a_full_disk_changes_no_file(run, photos, command, output):
    Path("examples/0.png" if output == "examples" else output).write_text("Drawn by Coterie")
    before = contents()
    with room_for(4):
        ran = run(*command.split(), output)
    assert ran.code == 2
    assert ran.errors[-1].startswith(f"coterie: {output}")
    assert ran.errors[-1].endswith("cannot write: File too large")
    assert contents() == before


def test_the_demo_starts_again_after_a_full_disk(run):
    for _ in range(2):
        with room_for(4):
            assert run("demo").errors[-1].endswith("cannot write: File too large")


def test_a_network_that_cannot_be_kept_is_not_blamed_on_the_connection(monkeypatch):
    def download(*_, **__):
        raise OSError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", download)
    with pytest.raises(InputError, match=r"Permission denied\. Set HF_HOME"):
        Checkpoint(DEFAULT).located()


def test_a_kill_leaves_the_earlier_file():
    Path("out").write_text("the earlier file")
    script = (
        "import os; from coterie._base import files\n"
        "with files.replacing('out') as write: write(bytes(10**6)); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert Path("out").read_text() == "the earlier file"


def test_a_private_file_stays_private_and_a_link_stays_a_link():
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    with files.replacing("link") as write:
        write(b"new")
        modes = {stat.S_IMODE(path.stat().st_mode) for path in Path().iterdir() if path.is_file()}
    assert modes == {0o600}
    assert Path("link").is_symlink()
    assert Path("private").read_bytes() == b"new"
    assert stat.S_IMODE(Path("private").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pipe", "not an ordinary file"),
        ("examples", "it is a folder"),
        ("loop", "symbolic links"),
        ("a" * 300, "name too long"),
        ("examples/pairs.csv/out", "Not a directory"),
    ],
    ids=lambda text: text[:20],
)
def test_only_ordinary_files_are_replaced(name, cause):
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    with pytest.raises(InputError, match=f"{name}: cannot write: .*{cause}"):
        files.check_writable(name, [])
    with pytest.raises(InputError, match=f"{name}: cannot write: .*{cause}"):
        files.write_bytes(name, b"")
    assert Path("pipe").is_fifo()
