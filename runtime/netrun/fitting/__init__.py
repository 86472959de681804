"""Fits of a network's free parameters to people: estimates, intervals, comparison and recovery."""
