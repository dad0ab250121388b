"""What kernels are made of: decorators, vector instructions and bitsets. This loads Numba."""

from coterie._jit.compiler import announcing_compilation, inline, kernel, loader

__all__ = ["announcing_compilation", "inline", "kernel", "loader"]
