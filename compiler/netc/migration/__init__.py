"""Opens the files of released formats. `records1.py` is the layout of format 1, and never changes."""
