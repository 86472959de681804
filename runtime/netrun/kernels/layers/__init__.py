"""The kernels of trained layers. `passes.py` is the place to start."""
