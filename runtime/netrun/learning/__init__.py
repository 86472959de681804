"""Training networks of layers, and naming words with them."""
