"""Calls from several threads or processes give the answers that they give alone."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from coterie.parts.descriptors.checkpoints import Checkpoint
from coterie.parts.descriptors.network import Network

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork")


def test_a_network_runs_in_a_process_forked_after_its_use(folder):
    transformers = pytest.importorskip("transformers")
    config = transformers.Dinov2Config(hidden_size=96, num_hidden_layers=1, image_size=56)
    transformers.Dinov2Model(config).save_pretrained(folder)

    def use():
        Network(Checkpoint(str(folder)), "cpu").tokens([np.zeros((420, 420, 3), np.uint8)], 2)

    use()
    child = multiprocessing.get_context("fork").Process(target=use, daemon=True)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_threads_and_forked_and_spawned_processes(creature_detector):
    creature_detector.save("model")
    # A process of its own, so that the threads race to import and to load the kernels.
    script = Path(__file__).with_name("together.py")
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=400)
    assert ran.returncode == 0, ran.stderr
