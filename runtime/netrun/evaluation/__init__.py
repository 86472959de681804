"""Holding a reading model against people. `evaluate.py` is the place to start."""
