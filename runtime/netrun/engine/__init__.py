"""Runs trials in a network. `simulator.py` is the one way in; it knows nothing of what the words mean."""
