"""From a checked model to flat arrays. Each file builds one concept of the language."""
