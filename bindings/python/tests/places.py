"""Where a test's arrays live: a framework and a device."""

import functools
import importlib
import os
import subprocess
import sys

import gpucoll
import numpy as np
import pytest

PLACES = ["numpy-cpu", "torch-cpu", "jax-cpu", "torch-cuda", "cupy-cuda", "jax-cuda"]
FLOATS = ["float16", "bfloat16", "float32", "float64"]


def run_python(source, *arguments):
    """What a new process prints."""
    environment = os.environ | {"PYTHONPATH": os.path.dirname(gpucoll.__path__[0])}
    command = [sys.executable, "-c", source, *arguments]
    return subprocess.check_output(command, env=environment, timeout=120, text=True)


def missing(what):
    """Skips the test, unless the run is meant to be on a GPU."""
    (pytest.fail if os.environ.get("GPUCOLL_BACKEND") == "cuda" else pytest.skip)(what)


@functools.cache
def _objection(framework, device):
    try:
        gpucoll.Bitset(0, device=device)
        importlib.import_module(framework)
    except (RuntimeError, ImportError) as error:
        return str(error)
    return None


class Place:
    def __init__(self, name):
        self.framework, self.device = name.split("-")
        if objection := _objection(self.framework, self.device):
            missing(objection)
        self.module = importlib.import_module(self.framework)
        self.mutable = self.framework != "jax"

    def put(self, values, dtype=None):
        array = np.array(values, dtype)
        if self.framework == "torch":
            return self.module.from_numpy(array).to(self.device)
        if self.framework == "jax":
            return self.module.device_put(array, self.module.devices(self.device)[0])
        return self.module.asarray(array)

    def get(self, array):
        """The values, after checking that the array is of this framework and on this device."""
        if self.framework == "torch":
            assert array.device.type == self.device
            return array.cpu().numpy()
        if self.framework == "jax":
            assert array.devices() == {self.module.devices(self.device)[0]}
            return np.array(array)
        assert isinstance(array, self.module.ndarray | np.generic)
        return array.get() if self.framework == "cupy" else array

    def put_floats(self, values, dtype):
        """As `put`, for bfloat16 too."""
        if self.framework == "torch":
            return self.put(values, "float64").to(getattr(self.module, dtype))
        pytest.importorskip("ml_dtypes")
        return self.put(values, dtype)

    def floats(self, array, dtype=None):
        """The values as float64, after checking the name of their dtype."""
        assert dtype is None or str(array.dtype).removeprefix("torch.") == dtype
        return self.get(array.double() if self.framework == "torch" else array).astype("float64")

    def from_dlpack(self, memory):
        return (self.module.numpy if self.framework == "jax" else self.module).from_dlpack(memory)

    def check(self, array, expected, dtype=None):
        np.testing.assert_array_equal(self.get(array), np.asarray(expected, dtype), strict=True)
