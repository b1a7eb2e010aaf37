"""A framework's derivatives, tracers, devices and debugging modes change no result."""

import gpucoll
import numpy as np
import pytest
from gpucoll import _context
from places import Place, run_python


def test_a_tangent_is_not_dropped(torch_place):
    torch, x = torch_place.module, torch_place.put([1.0, 2, 3])
    forward = torch.autograd.forward_ad
    with forward.dual_level():
        dual = forward.make_dual(x, torch.ones_like(x))
        for call in (
            gpucoll.scan,
            gpucoll.sort,
            lambda d: gpucoll.gather(d, [0]),
            lambda d: gpucoll.scan(x, out=d),
            torch.no_grad()(gpucoll.reduce),
        ):
            with pytest.raises(ValueError, match="forward-mode tangent"):
                call(dual)
        torch_place.check(gpucoll.scan(x), [1.0, 3, 6])
        torch_place.check(gpucoll.nonzero(dual), [0, 1, 2])


def test_a_tensor_whose_gradient_is_not_needed(torch_place):
    place, torch = torch_place, torch_place.module
    x = place.put([1.0, 0, 3]).requires_grad_()

    class Scan(torch.autograd.Function):
        @staticmethod
        def forward(context, values):
            return gpucoll.scan(values)

        @staticmethod
        def backward(context, gradient):
            return gpucoll.scan(gradient.flip(0)).flip(0)

    Scan.apply(x).sum().backward()
    place.check(x.grad, [3.0, 2, 1])
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            place.check(gpucoll.scan(x), [1.0, 1, 4])
    place.check(gpucoll.nonzero(x), [0, 2])
    place.check(gpucoll.search(x[1:], x), [-1, 0, 1])
    place.check(gpucoll.zip(x, "gt", 2), [False, False, True])
    place.check(gpucoll.cast(x, int), [1, 0, 3])


@pytest.mark.filterwarnings("ignore")
def test_a_tracer_is_refused(torch_place):
    torch, x = torch_place.module, torch_place.put([1, 2, 3])
    from torch.fx.experimental.proxy_tensor import make_fx

    b = gpucoll.Bitset(3, device=torch_place.device)
    b.assign(x)
    for function in (
        lambda x: gpucoll.runs(x)[0] + x,
        lambda x: gpucoll.zip(x, "add", 1, out=x) + x,
        lambda x: gpucoll.nonzero(x) + x,
        lambda x: b.to_flags() + x,
    ):
        with pytest.raises(TypeError, match="PyTorch is tracing"):
            make_fx(function)(x)
        if hasattr(torch.jit, "trace"):
            with pytest.raises(TypeError, match="PyTorch is tracing"):
                torch.jit.trace(function, x)
    torch_place.check(gpucoll.scan(x), [1, 3, 6])


@pytest.mark.parametrize("name", ["jax-cpu", "jax-cuda"])
@pytest.mark.parametrize("mode", ["debug_nans", "debug_infs", "disable_jit"])
def test_jax_reads_a_result_only_once_it_is_written(name, mode):
    place = Place(name)
    for size in (3, 3, 5):
        x = place.put(np.ones(size))
        with getattr(place.module, mode)(True):
            place.check(gpucoll.scan(x), np.arange(1.0, size + 1))


SECOND_CPU = """
import os
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"
import gpucoll, jax
x = jax.device_put(jax.numpy.arange(4), jax.devices("cpu")[1])
b = gpucoll.Bitset(4, device="cpu")
b.set(x)
results = gpucoll.scan(x), gpucoll.select(x, [1, 0, 0, 1]), gpucoll.factorize(x)[0], b.to_indices()
print([result.device.id for result in results], results[0].tolist())
"""


def test_a_jax_result_is_on_the_device_of_its_input():
    Place("jax-cpu")
    assert run_python(SECOND_CPU) == "[1, 1, 1, 1] [0, 1, 3, 6]\n"


def test_cuda_means_the_current_gpu(monkeypatch):
    torch = Place("torch-cpu").module
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 77)
    monkeypatch.setattr(_context, "_chosen", [True])
    devices = "cuda", torch.device("cuda"), None, "cuda:0"
    assert list(map(_context.parse_device, devices)) == [77, 77, 77, 0]


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "float8_e5m2"])
def test_float8_is_moved(place, dtype):
    if place.framework == "cupy":
        pytest.skip("CuPy has no float8")
    table = place.put_floats([0.5, -2, 3], dtype)
    assert place.floats(gpucoll.gather(table, [2, 0]), dtype).tolist() == [3, 0.5]
    assert place.floats(gpucoll.select(table, [0, 1, 0]), dtype).tolist() == [-2]
    for call in (gpucoll.scan, gpucoll.factorize):
        with pytest.raises(TypeError, match=dtype):
            call(table)


class CudaInterface:
    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


@pytest.mark.parametrize("name", ["torch-cuda", "cupy-cuda"])
def test_the_cuda_array_interface(name):
    place = Place(name)
    x = place.put([[1, 2], [3, 4]])
    assert gpucoll.scan(CudaInterface(x)).tolist() == [[1, 3], [6, 10]]
    place.check(gpucoll.gather(CudaInterface(x), place.put([1])), [[3, 4]])
    with pytest.raises(ValueError, match="x has strides"):
        gpucoll.scan(CudaInterface(x.T))
    with pytest.raises(TypeError, match="x has a mask"):
        gpucoll.scan(CudaInterface(x, mask=x))
