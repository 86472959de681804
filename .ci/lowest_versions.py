"""Prints pip constraints that hold each run-time dependency at its lower bound."""

import re
import sys
import tomllib
from pathlib import Path

DEVELOPMENT_EXTRAS = ("all", "benchmarks", "lint", "test")

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
requirements = list(project["dependencies"])
for extra, more in project["optional-dependencies"].items():
    if extra not in DEVELOPMENT_EXTRAS:
        requirements += more
for requirement in requirements:
    bounded = re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", requirement)
    if bounded is None:
        sys.exit(f"pyproject.toml: '{requirement}' needs a lower bound, written first, as in name>=1.2")
    print(f"{bounded[1]}=={bounded[2]}")
