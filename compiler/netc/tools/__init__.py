"""Tools that read or write sources and networks."""
