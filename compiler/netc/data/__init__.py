"""Reads the data that networks learn from: tables, pronouncing dictionaries and the example files of Lens."""
