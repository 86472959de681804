"""From text to statements: parsing and imports."""
