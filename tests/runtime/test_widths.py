"""The kernels follow their equations at the vector width that this machine would not choose."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.codegen import get_host_cpu_features

from netrun.kernels.lanes import WIDTH

HERE = Path(__file__).parent
COMPARISONS = [
    "test_noise.py",
    "test_simulation.py",
    "test_timing.py",
    "test_gradients.py",
    "test_decoding.py",
]


def features_for(width):
    """LLVM goes by the last mention of a feature, so 64 lanes can be had without AVX-512's instructions."""
    features = get_host_cpu_features().replace("+avx512", "-avx512")
    return f"+avx512f,{features},-avx512f" if width == 64 else features


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="only x86 has two widths")
def test_the_other_width():
    other = {32: 64, 64: 32}[WIDTH]
    script = f"""if True:
        import sys, pytest
        from netrun.kernels.lanes import WIDTH
        assert WIDTH == {other}
        sys.exit(pytest.main(sys.argv[1:]))
    """
    options = ["--quiet", "--tb=short", "-p", "no:cacheprovider", "--basetemp", str(Path("runs").resolve())]
    result = subprocess.run(
        [sys.executable, "-c", script, *options, *(str(HERE / name) for name in COMPARISONS)],
        env={**os.environ, "NUMBA_CPU_FEATURES": features_for(other), "PYTEST_ADDOPTS": ""},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
