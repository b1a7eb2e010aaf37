"""jax.jit and jax.grad, through XLA's FFI."""

import functools
import os
import subprocess
from pathlib import Path

import gpucoll as g
import pytest
from layers import LAYERS, assert_close, draw, expected, indices_in, without_gradients
from places import Place, run_python


@pytest.fixture(params=["jax-cpu", "jax-cuda"])
def jax_place(request):
    return Place(request.param)


@pytest.mark.parametrize("name", LAYERS)
def test_two_derivatives_are_pytorchs(jax_place, name):
    Place("torch-cpu")
    jax, (shapes, layer, _) = jax_place.module, LAYERS[name]
    layer = functools.partial(layer, indices_in(jax_place))
    first = jax.grad(lambda x: (layer(*x) ** 2).sum())
    second = jax.grad(lambda x: sum((part**2).sum() for part in first(x)))
    everything = jax.jit(lambda x: [layer(*x), *first(x), *second(x)])
    found = everything([jax_place.put(values) for values in draw(shapes)])
    assert_close(list(map(jax_place.get, found)), expected(name))


def test_grad_without_jit(jax_place):
    x = jax_place.put([1.0, -2, 3])
    with jax_place.module.default_device(x.device):
        gradient = jax_place.module.grad(lambda x: g.reduce(g.scan(g.select(x, x > 0))))(x)
    jax_place.check(gradient, [2.0, 0, 1])


def test_calls_without_gradients(jax_place):
    i, x = indices_in(jax_place), jax_place.put(draw([(7,)])[0])
    compiled = jax_place.module.jit(lambda x: without_gradients(i, x))
    assert "callback" not in compiled.lower(x).as_text()
    for found, wanted in zip(compiled(x), without_gradients(i, x), strict=True):
        jax_place.check(found, jax_place.get(wanted))


def test_vmap_and_scan(jax_place):
    jax, x = jax_place.module, jax_place.put([[1.0, 2], [3, 5]])
    jax_place.check(jax.vmap(jax.grad(lambda row: g.reduce(row, "max")))(x), [[0.0, 1], [0, 1]])
    jax_place.check(jax.lax.map(g.scan, x), [[1.0, 3], [3, 8]])


def test_what_cannot_be_traced_says_so(jax_place):
    jax, x = jax_place.module, jax_place.put([1.0, 2])
    for function in (g.runs, g.nonzero, lambda x: g.zip(x, "add", 1), g.Bitset(2).assign):
        with pytest.raises(TypeError, match="is being traced"):
            jax.jit(function)(x)
    with pytest.raises(TypeError, match="pass a size"):
        jax.jit(lambda x: g.select(x, x > 1))(x)
    with pytest.raises(ValueError, match="no gradient under 'mul'"):
        jax.grad(lambda x: g.reduce(x, "mul"))(x)
    with pytest.raises(TypeError, match="forward-mode"):
        jax.jvp(g.scan, (x,), (x,))
    with pytest.raises(Exception, match="`width` is 3"):
        jax.jit(lambda x: g.scan_groups(x, 3))(x).block_until_ready()


def test_a_fault_is_raised(jax_place):
    compiled, x = jax_place.module.jit(g.gather), jax_place.put([1.0, 2])
    if jax_place.device == "cpu":
        with pytest.raises(Exception, match=r"OUT_OF_RANGE.*indices"):
            compiled(x, jax_place.put([2])).block_until_ready()
    else:
        compiled(x, jax_place.put([2]))
        with pytest.raises(IndexError, match="indices"):
            g.check()
    g.check()
    g.trim()
    jax_place.check(compiled(x, jax_place.put([1])), [2.0])


WITHOUT_X64 = """
import os
os.environ["JAX_ENABLE_X64"] = "0"
import gpucoll as g, jax, jax.numpy as jnp
def loss(x, ids):
    rows = g.reduce_rows(x, jnp.array([0, 3]), "mean", indices=ids)
    return g.reduce(rows) + g.select(x, x > 2, size=1)[0].sum() + g.top(x, 1)[0].sum()
x = jnp.array([[1, 2], [3, 4]], jnp.bfloat16)
gradient = jax.jit(jax.grad(loss))(x, jnp.array([0, -1, 1]))
print(gradient.dtype, gradient.tolist(), jax.jit(lambda n: g.repeat(n, size=3))(jnp.array([0, 2])))
"""


def test_without_64_bits():
    Place("jax-cpu")
    assert run_python(WITHOUT_X64) == (
        "bfloat16 [[0.5, 0.5], [1.5, 1.5]] "
        "(Array([ 1,  1, -1], dtype=int32), Array(2, dtype=int32))\n"
    )


SAME_PLACES = {
    ("xla_version", "Api_Version"): "major=major_version minor=minor_version",
    ("xla_metadata", "Metadata"): "version=api_version traits=traits",
    ("xla_extension", "Metadata_Extension"): "type=extension_base.type metadata=metadata",
    ("xla_failure", "Error_Create_Args"): "message=message code=errc",
    ("xla_stream_query", "Stream_Get_Args"): "context=ctx stream=stream",
    ("xla_device_query", "DeviceOrdinal_Get_Args"): "context=ctx device=device_ordinal",
    ("xla_api", "Api"): "version=api_version create_error=XLA_FFI_Error_Create "
    "get_stream=XLA_FFI_Stream_Get get_device=XLA_FFI_DeviceOrdinal_Get",
    ("xla_buffer", "Buffer"): "data=data",
    ("xla_array", "Array"): "count=size data=data",
    ("xla_frame", "CallFrame"): "header.extension=extension_start api=api context=ctx stage=stage "
    "arguments.count=args.size arguments.at=args.args "
    "results.at=rets.rets attributes.at=attrs.attrs",
}
SAME_VALUES = {
    "0": "API_MAJOR",
    "XLA_METADATA": "Extension_Metadata",
    "XLA_EXECUTE": "ExecutionStage_EXECUTE",
    "XLA_INVALID_ARGUMENT": "Error_Code_INVALID_ARGUMENT",
    "XLA_EXHAUSTED": "Error_Code_RESOURCE_EXHAUSTED",
    "XLA_OUT_OF_RANGE": "Error_Code_OUT_OF_RANGE",
    "XLA_INTERNAL": "Error_Code_INTERNAL",
}


def test_our_declarations_are_jaxlibs():
    pairs = [(f"(int){ours}", f"(int)XLA_FFI_{theirs}") for ours, theirs in SAME_VALUES.items()]
    for (ours, theirs), fields in SAME_PLACES.items():
        for own, other in (pair.split("=") for pair in fields.split()):
            pairs.append((f"offsetof({ours}, {own})", f"offsetof(XLA_FFI_{theirs}, {other})"))
    source = '#include "xla.h"\n#include <xla/ffi/api/c_api.h>\n'
    source += "".join(f'static_assert({a} == {b}, "{a}");\n' for a, b in pairs)
    folders = Place("jax-cpu").module.ffi.include_dir(), Path(__file__).parents[1] / "native"
    command = [os.environ.get("CXX", "c++"), "-fsyntax-only", "-fpermissive", "-w", "-xc++", "-"]
    subprocess.run([*command, *(f"-I{f}" for f in folders)], input=source, text=True, check=True)
