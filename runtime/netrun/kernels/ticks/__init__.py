"""The kernel of stages that run in time, in which a lane is a run. `simulation.py` is the place to start."""
