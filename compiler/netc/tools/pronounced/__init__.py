"""The writer of networks for a table of words and their pronunciations, in any language."""
