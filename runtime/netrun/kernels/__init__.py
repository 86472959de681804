"""The numba kernels. They see only flat arrays, so no model ever causes a recompilation."""
