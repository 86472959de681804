"""The ground layer: errors, files, tables and the terminal. The runtime uses it too."""
