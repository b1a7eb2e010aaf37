"""The procedures that make spans of Fortran's own arrays and values, for each type and rank."""

from __future__ import annotations

from source import SPAN, WHOLE, Procedure

NUMBERS = {
    "integer(c_int8_t)": "GPUCOLL_I8",
    "integer(c_int16_t)": "GPUCOLL_I16",
    "integer(c_int32_t)": "GPUCOLL_I32",
    "integer(c_int64_t)": "GPUCOLL_I64",
    "real(c_float)": "GPUCOLL_F32",
    "real(c_double)": "GPUCOLL_F64",
}
ELEMENTS = {
    **NUMBERS,
    "logical(c_bool)": "GPUCOLL_U8",
    "complex(c_float_complex)": "GPUCOLL_RECORD(8)",
    "complex(c_double_complex)": "GPUCOLL_RECORD(16)",
}
RANKS = range(8)


def array(element: str, rank: int) -> Procedure:
    """A pointer dummy makes the compiler refuse whatever has no lasting address. Without bind(c),
    gfortran would pass `p%x` as a copy, or at the address of p's first component."""
    axes = range(1, rank + 1)

    def address(moved: int) -> str:
        """Of the first element, or of its neighbour along an axis."""
        at = (f"min(low({k}) + 1, high({k}))" if k == moved else f"low({k})" for k in axes)
        return f"c_loc(x({', '.join(at)}))"

    code = ELEMENTS[element]
    body = ["if (.not. associated(x)) error stop 'gpucoll_array: the array is not allocated'"]
    if rank:
        body = [
            f"integer(c_int64_t) :: low({rank}), high({rank})",
            *body,
            "low = lbound(x, kind=c_int64_t)",
            "high = ubound(x, kind=c_int64_t)",
            f"answer = gpucoll_array({code}, c_null_ptr, 0)",
            f"if (all(high >= low)) answer = section({code}, high - low + 1, {address(0)}, "
            f"[{', '.join(map(address, axes))}])",
        ]
    else:
        body += [f"answer = gpucoll_array({code}, c_loc(x), 1)"]
    name = f"x({','.join(':' * rank)})" if rank else "x"
    return Procedure({name: f"{element}, pointer, intent(in)"}, SPAN, body, 'bind(c, name="")')


def iterator(name: str, element: str, values: list[str], whole: str) -> Procedure:
    dummies = dict.fromkeys(values, f"{element}, target, intent(in)")
    addresses = ", ".join(f"c_loc({value})" for value in values)
    call = f"answer = {name}({ELEMENTS[element]}, {addresses}, count)"
    return Procedure({**dummies, "count": f"{whole}, intent(in)"}, SPAN, [call])


def procedures() -> dict[str, list[Procedure]]:
    return {
        "gpucoll_array": [array(element, rank) for element in ELEMENTS for rank in RANKS],
        "gpucoll_value": [
            Procedure({"x": f"{element}, intent(in)"}, SPAN, ["answer = gpucoll_constant(x, 1)"])
            for element in ELEMENTS
        ],
        **{
            name: [iterator(name, one, values, whole) for one in elements for whole in WHOLE]
            for name, elements, values in [
                ("gpucoll_constant", ELEMENTS, ["value"]),
                ("gpucoll_counting", NUMBERS, ["start", "step"]),
            ]
        },
    }
