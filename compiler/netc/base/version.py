"""The release number, which every result table and stored network records."""

VERSION = "0.1.0"
