"""Jobs made of many runs or models."""
