"""Solves, matches and detects in every concurrent way, and compares the answers."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

import coterie
from coterie.parts import PartDetector
from coterie.parts.creatures import creatures

PATIENCE = 300


def solving(problem, seed):
    return coterie.solve(problem, seed=seed, iterations=20_000, threads=2)


def matching(points, seed):
    return coterie.match_points(points, points[::-1] + seed, tolerance=0.01)


def detecting(detector, seed):
    return detector.detect(creatures(1, seed).images[0], threshold=0)


def work(task):
    job, *arguments = task
    return job(*arguments)


def essence(answers):
    fields = ("selected", "value", "pairs", "boxes", "scores")
    return [np.ravel(getattr(one, field, ())).tolist() for one in answers for field in fields]


if __name__ == "__main__":
    cv2.setNumThreads(2)
    random = np.random.default_rng(0)
    weights = random.normal(size=(200, 200))
    shared = {
        solving: coterie.Problem(weights + weights.T, max_size=30),
        matching: random.uniform(size=(30, 2)),
        detecting: PartDetector.load("model", threads=2),
    }
    tasks = [(job, value, seed) for job, value in shared.items() for seed in range(3)]
    with ThreadPoolExecutor(len(tasks)) as threads:
        found = {"threads": list(threads.map(work, tasks))}
    for way, processes in ("fork", 2), ("spawn", 1):
        with multiprocessing.get_context(way).Pool(processes) as pool:
            found[way] = pool.map_async(work, tasks).get(PATIENCE)
    alone = essence(list(map(work, tasks)))
    for way, answers in found.items():
        assert essence(answers) == alone, way
