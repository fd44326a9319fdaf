"""Turns a call of a compiled Triton kernel into a launch, as Triton's own launcher does on a GPU."""

import math
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Argument = NDArray[Any] | bytes
# The position of a parameter, and then of an element in each tuple that it is nested in.
Path = tuple[int, ...]

NULL = bytes(8)

# For each of Triton's scalar types, the code of `struct` that packs it.
FORMATS = {
    "i1": "?",
    "u1": "?",
    "i8": "b",
    "u8": "B",
    "i16": "h",
    "u16": "H",
    "i32": "i",
    "u32": "I",
    "i64": "q",
    "u64": "Q",
    "fp16": "e",
    "fp32": "f",
    "fp64": "d",
}


@runtime_checkable
class TritonKernel(Protocol):
    """What is needed of Triton's `CompiledKernel`."""

    src: Any
    metadata: Any
    asm: Mapping[str, Any]


class Launch:
    """The code, sizes and arguments of one launch. `grid` counts work-items."""

    def __init__(self, kernel: TritonKernel, values: Sequence[object], programs: int | Sequence[int]) -> None:
        metadata = kernel.metadata
        counts: list[int] = np.atleast_1d(programs).tolist()
        self.code: bytes = kernel.asm["hsaco"] if "hsaco" in kernel.asm else kernel.asm["ptx"].encode()
        self.workgroup: int = metadata.num_warps * metadata.target.warp_size
        self.grid = [counts[0] * self.workgroup, *counts[1:]]
        self.dynamic_lds: int = metadata.shared
        self.arguments = list(declared_arguments(kernel.src, values))
        # Every kernel ends with two pointers to scratch memory, of which each program gets a part.
        for size in (metadata.global_scratch_size, metadata.profile_scratch_size):
            self.arguments.append(np.zeros(size * math.prod(counts), np.uint8) if size else NULL)


def declared_arguments(source: Any, values: Sequence[object]) -> Iterator[Argument]:
    """The arguments for the parameters that the kernel's source declares."""
    parameters = source.fn.params
    if len(values) != len(parameters):
        parameters = [parameter for parameter in parameters if not parameter.is_constexpr]
    if len(values) != len(parameters):
        names = ", ".join(parameter.name for parameter in parameters)
        raise TypeError(f"{source.name} takes {len(parameters)} arguments ({names}), but got {len(values)}")
    for parameter, value in zip(parameters, values, strict=True):
        kind = source.signature.get(parameter.name, "constexpr")
        try:
            yield from flattened(source, (parameter.num,), kind, value)
        except (TypeError, ValueError, OverflowError, struct.error) as error:
            raise TypeError(f"argument `{parameter.name}` of {source.name}: {error}") from None


def flattened(source: Any, path: Path, kind: Any, value: Any) -> Iterator[Argument]:
    """The arguments for one value of the type `kind`: none for a constant, and several for a tuple."""
    if path in source.constants:
        constant = source.constants[path]
        if value is not constant and not np.array_equal(value, constant):
            raise ValueError(f"the kernel was compiled for {constant!r}, not {value!r}")
    elif isinstance(kind, tuple):
        for index, (inner_kind, element) in enumerate(zip(kind, value, strict=True)):
            yield from flattened(source, (*path, index), inner_kind, element)
    elif kind.startswith("tensordesc"):
        yield from descriptor(kind, value)
    elif kind.startswith("*"):
        yield NULL if value is None else buffer(kind, value)
    else:
        divisor = dict(source.attrs.get(path, ())).get("tt.divisibility")
        if divisor and value % divisor != 0:
            raise ValueError(f"the kernel was compiled for a multiple of {divisor}, not {value}")
        yield scalar(kind, value)


def buffer(kind: str, array: object) -> NDArray[Any]:
    """`array` with its elements in the order of memory, since the kernel applies the strides itself."""
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{kind} needs an array")
    # The first number in a type's name is its width, and a boolean takes a byte.
    size = math.ceil(int(re.findall(r"\d+", kind)[0]) / 8)
    if array.itemsize != size:
        raise TypeError(f"{kind} needs elements of {size} bytes, not {array.dtype}")
    by_stride = array.transpose(np.argsort(array.strides)[::-1]) if array.ndim > 1 else array
    if not by_stride.flags.c_contiguous:
        raise ValueError("the array must be contiguous")
    return by_stride


def descriptor(kind: str, array: Any) -> Iterator[Argument]:
    """The fields of a tensor descriptor for the whole of `array`, padded with zeros."""
    yield buffer(kind, array)
    strides = [scalar("i64", stride // array.itemsize) for stride in array.strides]
    yield from (scalar("i64", size) for size in array.shape)
    yield from strides
    yield scalar("i1", False)  # Whether to pad with NaN.
    yield scalar("i1", False)  # Whether to round to TF32.
    yield from (scalar("i32", size) for size in array.shape)
    yield from strides


def scalar(kind: str, value: object) -> bytes:
    if kind == "bf16":
        return struct.pack("<f", value)[2:]
    if kind not in FORMATS:
        raise TypeError(f"a scalar of {kind} cannot be passed")
    return struct.pack("<" + FORMATS[kind], value)
