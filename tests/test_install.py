"""The package as users get it: built into a wheel, and run from outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_everything(tmp_path):
    parts = ("compiler", "runtime", "grammar", "networks", "corpora")
    for part in parts:
        shutil.copytree(ROOT / part, tmp_path / "source" / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path / "source")
    script = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", script], cwd="source", check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("site")
        packed = [name for name in wheel.namelist() if "dist-info" not in name]
    assert {name.partition("/")[0] for name in packed} == {"netc", "netrun"}
    sources = [path for part in parts for path in (tmp_path / "source" / part).rglob("*") if path.is_file()]
    assert sorted(Path(name).name for name in packed) == sorted(path.name for path in sources)

    script = "import netc.cli, netc.networks; assert '/site/' in netc.networks.__file__; netc.cli.main()"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, "-c", script, "compile", "lintu_metso.net"], env=environment, check=True)
    assert Path("lintu_metso.netc").exists()
