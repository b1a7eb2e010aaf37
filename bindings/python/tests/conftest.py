"""Runs each test on every framework and device that is present."""

import os

import gpucoll
import numpy as np
import pytest
from places import PLACES, Place, missing

# JAX would otherwise take most of the GPU's memory from the other frameworks.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_ENABLE_X64", "1")


@pytest.fixture(params=PLACES)
def place(request):
    return Place(request.param)


@pytest.fixture(params=["torch-cpu", "torch-cuda"])
def torch_place(request):
    return Place(request.param)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    try:
        return gpucoll.Bitset(0, device=request.param).device
    except RuntimeError as error:
        missing(str(error))


@pytest.fixture
def rng():
    return np.random.default_rng(1)
