"""The kernel of localist networks. `simulation.py` is the place to start."""
