"""Open3D or astroalign on the arrays of one file. It needs nothing else, so any Python can run it.

It prints the transform and the processor seconds as JSON.
"""

import json
import sys
import time

import numpy as np


def open3d_pose(source, target, voxel):
    """Open3D's tutorial on global registration, with its sizes in voxels."""
    import open3d

    began, tools, voxel = time.process_time(), open3d.pipelines.registration, float(voxel)
    near = open3d.geometry.KDTreeSearchParamHybrid
    clouds, features = [], []
    for points in (source, target):
        cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
        clouds.append(cloud := cloud.voxel_down_sample(voxel))
        cloud.estimate_normals(near(2 * voxel, 30))
        features.append(tools.compute_fpfh_feature(cloud, near(5 * voxel, 100)))
    checks = [
        tools.CorrespondenceCheckerBasedOnEdgeLength(0.9),
        tools.CorrespondenceCheckerBasedOnDistance(1.5 * voxel),
    ]
    fit, stop = (
        tools.TransformationEstimationPointToPoint(),
        tools.RANSACConvergenceCriteria(100_000, 0.999),
    )
    rough = tools.registration_ransac_based_on_feature_matching(
        *clouds, *features, True, 1.5 * voxel, fit, 3, checks, stop
    )
    fine = tools.registration_icp(
        *clouds, voxel, rough.transformation, tools.TransformationEstimationPointToPlane()
    )
    return fine.transformation.tolist(), time.process_time() - began


def astroalign_pose(source, target):
    """The rows must come brightest first."""
    import astroalign

    began = time.process_time()
    try:
        matrix = astroalign.find_transform(source, target)[0].params.tolist()
    except astroalign.MaxIterError:
        matrix = None
    return matrix, time.process_time() - began


if __name__ == "__main__":
    arrays = dict(np.load(sys.argv[1]))
    print(json.dumps((open3d_pose if "voxel" in arrays else astroalign_pose)(**arrays)))
