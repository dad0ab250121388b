"""A network that does not load is refused with the true cause. These need the ``deep`` extra."""

import errno
import json
import socket
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from coterie import InputError
from coterie._base.extras import MissingExtraError
from coterie.parts.descriptors.checkpoints import Checkpoint
from coterie.parts.descriptors.failures import importing
from coterie.parts.descriptors.network import Network
from networks import tiny

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
hub = pytest.importorskip("huggingface_hub")

COMMIT, NAME = "a" * 40, "some/network"


@pytest.fixture
def folder(tmp_path):
    return Path(tiny(tmp_path / "network").name)


def refused(checkpoint, device="cpu"):
    checkpoint = checkpoint if isinstance(checkpoint, Checkpoint) else Checkpoint(str(checkpoint))
    with pytest.raises(InputError) as caught:
        Network(checkpoint, device)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.fixture
def server(folder, tmp_path, monkeypatch):
    """A stand-in for Hugging Face. Its `answers` give a status and an error code by file name."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = folder / self.path.rpartition("/")[2]
            usual = (200, "") if path.is_file() else (404, "EntryNotFound")
            status, code = served.answers.get(path.name, usual)
            content = path.read_bytes() if status == 200 else b""
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            if code != "portal":
                self.send_header("X-Repo-Commit", COMMIT)
                self.send_header("ETag", path.stem)
                self.send_header("X-Error-Code", code)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.answers = {}
    threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
    use_hub(monkeypatch, served.server_port, tmp_path / "cache")
    yield served
    served.shutdown()
    served.server_close()


def use_hub(monkeypatch, port, cache):
    address = f"http://127.0.0.1:{port}"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(hub.constants, "ENDPOINT", address)
    monkeypatch.setattr(hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    # Early versions keep a copy of the template, and sessions that remember being offline.
    getattr(hub.utils, "reset_sessions", lambda: None)()
    monkeypatch.setattr(hub.file_download, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(hub.constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr("time.sleep", lambda _: None)


@pytest.mark.parametrize(
    ("file", "status", "code", "cause"),
    [
        ("config.json", 401, "RepoNotFound", "has no such model. Check the spelling"),
        ("config.json", 403, "GatedRepo", "it is gated"),
        ("config.json", 404, "RevisionNotFound", "no longer has the revision"),
        ("config.json", 403, "", "access was denied (HTTP 403)"),
        ("config.json", 503, "", "answered with HTTP 503. Try again later"),
        ("config.json", 200, "portal", "the server is not Hugging Face"),
        ("model.safetensors", 404, "EntryNotFound", "has no model.safetensors"),
    ],
)
def test_each_answer_of_the_hub_has_its_own_cause(server, file, status, code, cause):
    server.answers[file] = status, code
    assert cause in refused(NAME)


def test_a_name_that_cannot_be_on_the_hub(server):
    assert "neither a folder nor a name on Hugging Face" in refused("my/own/network")


def test_no_connection_is_told_from_offline_mode(tmp_path, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        use_hub(monkeypatch, deaf.getsockname()[1], tmp_path)
        assert "cannot be reached" in refused(NAME)
        monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
        assert "offline mode is on. Unset HF_HUB_OFFLINE" in refused(NAME)


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (OSError(errno.ENOSPC, "full"), "is full. Free some space"),
        (RuntimeError("IO Error: No space left on device (os error 28)"), "is full"),
        (OSError(errno.EROFS, "Read-only file system"), "cannot write to Hugging Face's cache"),
        (ssl.SSLCertVerificationError("self-signed"), "certificate cannot be verified"),
        (OSError("Consistency check failed\nmore"), "failed (Consistency check failed). Try again"),
    ],
)
def test_downloads_that_break_off(server, monkeypatch, error, cause):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("huggingface_hub.file_download.http_get", fail)
    assert cause in refused(NAME)


def test_damage_in_the_cache_is_mended_as_the_message_says(server, tmp_path):
    checkpoint, cached = Checkpoint(NAME).located()
    weights, remedy = cached / "model.safetensors", f"Delete {cached.parents[1]} to download"
    whole = weights.read_bytes()
    weights.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    assert f"has changed since this model learned with it. {remedy}" in refused(checkpoint)
    weights.write_bytes(whole[:-9])
    assert f"found {len(whole) - 9:,}. {remedy}" in refused(NAME)
    cached.parents[1].rename(tmp_path / "deleted")
    assert Network(checkpoint, "cpu").channels == 24


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda whole: b"", "is empty"),
        (lambda whole: whole[:100], "is cut short, at 100 bytes"),
        (lambda whole: whole[:-4], "is cut short: expected"),
        (lambda whole: whole + b"more", "is damaged: expected"),
        (lambda whole: whole[:20] + bytes(20) + whole[40:], "list of tensors cannot be read"),
        (lambda whole: whole[:-4] + b"\xff" * 4, "some weights are not finite"),
        (lambda whole: b"<!doctype html><title>Sign in</title>", "is not a safetensors file"),
        (lambda whole: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_damaged_weights(folder, change, cause):
    weights = folder / "model.safetensors"
    weights.write_bytes(change(weights.read_bytes()))
    assert cause in refused(folder)


def test_folders_without_a_network(folder, tmp_path):
    for name in tmp_path / "gone", tmp_path / ("long" * 100), "~no-such-user/x", "./\0":
        assert "is not a folder" in refused(name)
    weights = folder / "model.safetensors"
    assert "name the folder that holds it" in refused(weights)
    assert f"Name {folder}, which has one" in refused(tmp_path)
    (folder / "config.json").unlink()
    assert "found no config.json" in refused(folder)
    weights.rename(folder / "pytorch_model.bin")
    assert "pytorch_model.bin is not read" in refused(folder)
    (folder / "model.safetensors.index.json").touch()
    assert "not in shards" in refused(folder)
    weights.symlink_to("nowhere")
    assert "is a link to nowhere, which is gone" in refused(folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "vit"}, "not a usable DINOv2 model: it is a vit"),
        ({"model_type": None, "architecture": "convnext"}, "it is a convnext"),
        ({"model_type": None}, "has no model_type"),
        ({"num_hidden_layers": 2}, "model.safetensors lacks"),
        ({"hidden_size": 48}, "model.safetensors has other sizes"),
        ({"hidden_size": "wide"}, "Check its config.json"),
        ("{", "config.json is not JSON"),
        ("[]", "config.json is not a JSON object"),
    ],
)
def test_other_architectures(folder, change, cause):
    config = folder / "config.json"
    stated = json.loads(config.read_text())
    config.write_text(change if isinstance(change, str) else json.dumps(stated | change))
    assert cause in refused(folder)


def test_too_little_memory_is_not_blamed_on_the_files(folder, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("DefaultCPUAllocator: can't allocate memory")

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", fail)
    assert "does not fit in memory" in refused(folder)


@pytest.mark.parametrize(
    ("device", "built", "gpus", "cause"),
    [
        ("gpu", True, 1, 'device: PyTorch cannot use "gpu" here: that names no device'),
        ("cuda:99", False, 0, "has no CUDA"),
        ("cuda:99", True, 0, "it sees no GPU"),
        ("cuda:99", True, 2, "its last GPU is cuda:1"),
        ("meta", True, 0, "Use another device"),
    ],
)
def test_devices_that_are_not_there(folder, monkeypatch, device, built, gpus, cause):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: built)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert cause in refused(folder, device)


def test_a_device_that_is_full(folder, monkeypatch):
    def fail(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(torch.nn.Module, "to", fail)
    assert "it is out of memory" in refused(folder)


def test_a_missing_package_is_named(folder, monkeypatch):
    monkeypatch.setattr("coterie._base.extras.find_spec", lambda name: name != "transformers")
    with pytest.raises(MissingExtraError, match="pip install transformers"):
        Network(Checkpoint(str(folder)), "cpu")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent_one", "it fails to import: No module named 'absent_one'.*--upgrade outer"),
        ("import inner", "but inner fails to import: libm.so: bad ELF. Reinstall inner"),
    ],
)
def test_a_broken_import_is_traced_to_its_package(tmp_path, monkeypatch, source, cause):
    (tmp_path / "outer.py").write_text(source)
    (tmp_path / "inner.py").write_text("raise OSError('libm.so: bad ELF')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(MissingExtraError, match=cause), importing("outer"):
        __import__("outer")


def test_a_torchvision_for_another_torch_is_not_blamed_on_the_network(folder, tmp_path):
    (tmp_path / "torchvision").mkdir()
    (tmp_path / "torchvision/__init__.py").write_text("raise RuntimeError('no operator nms')")
    (tmp_path / "torchvision-0.29.dist-info").mkdir()
    (tmp_path / "torchvision-0.29.dist-info/METADATA").write_text(
        "Name: torchvision\nVersion: 0.29"
    )
    code = (
        f"import sys; sys.path.insert(0, {str(tmp_path)!r}); "
        "from coterie.parts.descriptors.network import Checkpoint, Network; "
        f"Network(Checkpoint({str(folder)!r}), 'cpu')"
    )
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "torchvision fails to import: no operator nms. Uninstall" in ran.stderr.splitlines()[-1]
