"""Awkward arrays give the right result or a clear error."""

import array

import gpucoll
import numpy as np
import pytest
from gpucoll import _frameworks, _inputs
from places import Place, run_python


@pytest.mark.parametrize(
    "cut",
    [
        lambda x: x[1:],
        lambda x: x[::2],
        lambda x: x[:, 1],
        lambda x: x[:, 1:2],
        lambda x: x[1:2],
        lambda x: x.T,
    ],
)
def test_strides(place, cut):
    x = np.arange(35).reshape(7, 5)
    place.check(gpucoll.scan(cut(place.put(x))), cut(x).cumsum().reshape(cut(x).shape))


@pytest.mark.parametrize("dtype", ["float16", "complex64"])
def test_dtypes_that_cannot_be_computed_on(place, dtype):
    with pytest.raises(TypeError, match=f"x has dtype {dtype}; convert it"):
        gpucoll.scan(place.put([1, 2], dtype))


@pytest.mark.parametrize(
    "x",
    [
        [1, 2, 3],
        (1, 2, 3),
        range(1, 4),
        b"\1\2\3",
        array.array("q", [1, 2, 3]),
        np.array([3, 2, 1])[::-1],
        np.array([1, 2, 3], ">i8"),
        np.frombuffer(b"\0" + np.array([1, 2, 3]).tobytes(), "int64", offset=1),
        np.frombuffer(np.array([1, 2, 3]).tobytes(), "int64"),
    ],
)
def test_host_sequences(x):
    np.testing.assert_array_equal(gpucoll.scan(x), np.array([1, 3, 6]), strict=True)


def test_broadcast_and_empty():
    assert gpucoll.scan(np.broadcast_to(2, 3)).tolist() == [2, 4, 6]
    assert gpucoll.gather([1.5], []).tolist() == []
    assert gpucoll.reduce([]) == 0


def test_any_producer_of_dlpack(place):
    class Foreign:
        def __init__(self, inner):
            self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__

    assert gpucoll.scan(Foreign(place.put([1, 2, 3]))).tolist() == [1, 3, 6]


@pytest.mark.filterwarnings("ignore:Exporting an unversioned")
def test_arrow_arrays():
    pyarrow = pytest.importorskip("pyarrow")
    assert gpucoll.scan(pyarrow.array([9, 1, 2])[1:]).tolist() == [1, 3]
    with pytest.raises(TypeError, match="null"):
        gpucoll.scan(pyarrow.array([1, None]))


def test_records_and_strings():
    records = np.array([(1, 2.5), (3, 4.5)], "i1,f8")
    assert gpucoll.gather(records, [1, 0]).tolist() == [(3, 4.5), (1, 2.5)]
    assert gpucoll.select(np.array(["ab", "cde"]), [0, 1]).tolist() == ["cde"]


X = np.arange(4)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: gpucoll.scan(X, "sum"), ValueError, "op is 'sum', and must be one of: add"),
        (lambda: gpucoll.scan(X, "sub"), ValueError, "gpucoll_scan.*`op`"),
        (lambda: gpucoll.scan(None), TypeError, "x must be an array or a list"),
        (lambda: gpucoll.scan([2**70]), TypeError, "x must be an array or a list"),
        (lambda: gpucoll.scan([-1, 2**63 + 1]), ValueError, "x holds integers"),
        (lambda: gpucoll.scan(np.ma.array(X)), TypeError, "masked"),
        (lambda: gpucoll.scan(X, out=X[:3]), ValueError, r"out has shape \(3,\)"),
        (lambda: gpucoll.scan(X[:2], out=X[::2]), ValueError, "out must be contiguous"),
        (lambda: gpucoll.scan(X[:3], out=X[1:]), ValueError, "overlaps"),
        (lambda: gpucoll.scan(X, out=[0] * 4), ValueError, "out must be a writable"),
        (lambda: gpucoll.scan_groups(X, 3), ValueError, "`width` is 3"),
        (lambda: gpucoll.scan_groups(X, 0), ValueError, "`width` is 0"),
        (lambda: gpucoll.scan_groups(X, 2**32 + 2), ValueError, "width is 4294967298"),
        (lambda: gpucoll.gather(X, [0.5]), ValueError, "gpucoll_gather.*`indices`"),
        (lambda: gpucoll.gather(X, X > 1), ValueError, "gpucoll_gather.*`indices`"),
        (lambda: gpucoll.Bitset(-1), ValueError, "size is -1"),
        (lambda: gpucoll.Bitset(2**63, device="cpu"), MemoryError, "could not allocate"),
        (lambda: gpucoll.Bitset(1, device="tpu"), ValueError, "device is 'tpu'"),
        (lambda: gpucoll.Bitset(1, device="cuda:999"), RuntimeError, "gpucoll_context_create"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()
    assert X.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
def test_torch_oddities(name):
    place = Place(name)
    torch, x = place.module, place.put([1.0, 2.0])
    with pytest.raises(ValueError, match="requires grad"):
        gpucoll.runs(x.clone().requires_grad_())
    place.check(gpucoll.scan(torch.complex(x, x).conj().imag), [-1.0, -3.0])
    place.check(gpucoll.gather(x.bfloat16(), [1, 0]).double(), [2.0, 1.0])
    place.check(gpucoll.scan(x, dtype=torch.int32), [1, 3], "int32")
    with pytest.raises(TypeError, match="bfloat16"):
        gpucoll.scan(x.bfloat16())
    with pytest.raises(TypeError, match="x is a sparse"):
        gpucoll.scan(x.to_sparse())
    with pytest.raises(BufferError, match="meta"):
        gpucoll.scan(x.to("meta"))


@pytest.mark.parametrize("name", ["jax-cpu", "jax-cuda"])
def test_jax_oddities(name):
    place = Place(name)
    jax = place.module
    with pytest.raises(TypeError, match="being traced"):
        jax.jit(gpucoll.runs)(place.put([1, 2]))
    assert gpucoll.gather(place.put([1, 2], "bfloat16"), [1, 0]).tolist() == [2, 1]
    with jax.enable_x64(False):
        place.check(gpucoll.nonzero(place.put([False, True])), [1], "int32")
        with pytest.raises(TypeError, match="jax_enable_x64"):
            gpucoll.scan(place.put([1], "int32"), dtype="int64")


@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
def test_autograd_learns_of_writes(name):
    place = Place(name)
    for write in (
        lambda x: gpucoll.scan(x, out=x),
        lambda x: gpucoll.zip(x, "add", 1, out=x[:]),
        lambda x: gpucoll.scatter([5], [0], x),
        lambda x: gpucoll.scatter_reduce([5], [0], x.detach()),
    ):
        x = place.put([1.0, 2.0])
        loss = (x.clone().requires_grad_() * x).sum()
        write(x)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
    with place.module.inference_mode():
        x = place.put([1, 2]) + 0
        place.check(gpucoll.scan(x, out=x), [1, 3])


@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
def test_tensors_with_no_memory(name):
    place = Place(name)
    torch = place.module
    freed = place.put(np.arange(8)).clone()
    views = [freed, freed[2:], freed[2::2]]
    freed.untyped_storage().resize_(0)
    for view in views:
        with pytest.raises(TypeError, match="x is a Tensor with no memory of its own"):
            gpucoll.scan(view)
    for transform in (torch.func.vmap, torch.func.functionalize):
        with pytest.raises(TypeError, match="no memory of its own"):
            transform(lambda x: gpucoll.scan(x[1:]))(place.put([[1, 2], [3, 4]]))


DISTRIBUTED = """
import gpucoll, torch
import torch.distributed as dist
from torch.distributed.tensor import distribute_tensor
dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
x = distribute_tensor(torch.arange(8), dist.device_mesh.init_device_mesh("cpu", (1,)))
for call in (lambda: gpucoll.scan(x[2:]), lambda: gpucoll.scan(torch.arange(8), out=x)):
    try:
        call()
    except TypeError as error:
        print(error)
"""


def test_a_distributed_tensor():
    Place("torch-cpu")
    refusals = [f"{name} is a DTensor with no memory of its own" for name in ("x", "out")]
    assert run_python(DISTRIBUTED).splitlines()[-2:] == refusals


@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
def test_pytorch_with_no_c_exchange(name, monkeypatch):
    place = Place(name)
    monkeypatch.setattr(_frameworks.named("torch"), "_exchange", None)
    monkeypatch.setattr(_inputs, "_readers", {})
    for method in ("read", "empty", "stream"):
        monkeypatch.delitem(vars(_frameworks.named("torch")), method)
    place.check(gpucoll.gather(place.put([[1.0, 2], [3, 4]]).T, place.put([1])), [[2.0, 4]])
    with pytest.raises(TypeError, match="x is a sparse"):
        gpucoll.scan(place.put([1]).to_sparse())


@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
def test_results_are_ordinary_tensors(name):
    result = gpucoll.scan(Place(name).put([1, 2]))
    assert result.resize_(1000)[:2].tolist() == [1, 3]


def test_swapped_bytes_on_a_gpu():
    x = Place("cupy-cuda").put([1, 2], "int32").view(">i4")
    for call in (lambda: gpucoll.scan(x), lambda: gpucoll.gather(x, [0])):
        with pytest.raises(TypeError, match="byte order"):
            call()
