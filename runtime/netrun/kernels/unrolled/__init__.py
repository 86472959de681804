"""The kernel of stages that step through symbols, in which a lane is a unit. `passes.py` is the place to start."""
