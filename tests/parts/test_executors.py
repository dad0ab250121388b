import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from PIL import Image

from coterie import InputError
from coterie.parts import PartDetector
from coterie.parts.creatures import creatures

NEW = creatures(4, seed=2).images


def test_a_cluster_learns_the_same_model_though_a_worker_dies(cluster, hasty, tmp_path):
    def kill_one(stage, done, total):
        if stage == "Matching patches" and done == 1:
            (victim, *_) = cluster.run(lambda: multiprocessing.current_process().pid).values()
            os.kill(victim, signal.SIGKILL)

    drawn = creatures(8, seed=1)
    PartDetector(parts=4).fit(drawn, executor=cluster, progress=kill_one).save(tmp_path / "there")
    PartDetector(parts=4).fit(drawn).save(tmp_path / "here")
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()
    cluster.wait_for_workers(2)


def test_a_process_pool_detects_the_same(creature_detector, tmp_path):
    Image.fromarray(NEW[0]).save(tmp_path / "0.png")
    images = [tmp_path / "0.png", *NEW[1:]]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = [*creature_detector.detect_all(images, threshold=0, executor=pool)]
        there.append(creature_detector.detect(NEW[0], threshold=0, executor=pool))
        with pytest.raises(InputError, match=r"gone\.png"):
            creature_detector.detect(tmp_path / "gone.png", executor=pool)
    for image, found in zip([*NEW, NEW[0]], there, strict=True):
        assert np.array_equal(found.boxes, creature_detector.detect(image, threshold=0).boxes)
