"""`netc lexicon`: from a table of Finnish nouns to `.net` source. Only this package knows how stems change."""
