"""Compiles the C extension for a package that runs from a checkout. It is not installed."""

import hashlib
import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from ._headers import get_include


def build_extension() -> str:
    """The folder that holds it, in the user's cache. Each version of the source is built once."""
    include = Path(get_include())
    sources = sorted((Path(__file__).resolve().parents[1] / "native").iterdir())
    digest = hashlib.sha256(str(sysconfig.get_config_var("SOABI")).encode())
    for path in (*sources, *sorted(include.rglob("*.h"))):
        digest.update(path.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "gpucoll" / digest.hexdigest()[:16]
    target = folder / "_native.so"
    if target.exists():
        return str(folder)
    command = [os.environ.get("CC", "cc"), "-O2", "-shared", "-fPIC", "-fvisibility=hidden"]
    command += [f"-I{include}", f"-I{sysconfig.get_path('include')}"]
    command += [str(path) for path in sources if path.suffix == ".c"]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            built = Path(scratch, target.name)
            subprocess.run([*command, "-o", built], check=True)
            built.replace(target)
    except (OSError, subprocess.CalledProcessError) as cause:
        raise ImportError(
            f"gpucoll could not compile its extension into {folder}, for which a checkout needs "
            "a C compiler and Python's headers"
        ) from cause
    return str(folder)
