"""From statements to a checked model, in which every name has a meaning."""
