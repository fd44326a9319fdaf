"""Running a kernel without a GPU."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from ._compiler import Output, encoded

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ._triton_launch import TritonKernel

DEFAULT_WORKGROUP = 64


@dataclass(frozen=True)
class Local:
    """An argument that points to `size` bytes of LDS."""

    size: int


def run(
    program: Output | bytes | str | TritonKernel,
    *arguments: NDArray[Any] | np.generic | bytes | Local | float | tuple[Any, ...] | None,
    grid: int | Sequence[int],
    workgroup: int | Sequence[int] | None = None,
    kernel: str | None = None,
) -> None:
    """Runs a kernel of a code object, PTX or IR on `grid` work-items, or raises `Fault`.

    An array is a buffer, in C order, and gets the changes. A numpy scalar or bytes is a value.
    By default a workgroup has up to 64 work-items along x, and the kernel is the only one.
    What the kernel prints goes to `sys.stdout`, and a failed assertion to `sys.stderr`.

    What `triton.compile` returns runs as in Triton: `grid` counts programs, and a Python number will do
    for a scalar. The arguments for `tl.constexpr` parameters may be left out.
    """
    if isinstance(program, Output | bytes | str):
        data = program.data if isinstance(program, Output) else encoded(program)
        _run(data, arguments, grid, workgroup, kernel)
        return

    from ._triton_launch import Launch, TritonKernel

    if not isinstance(program, TritonKernel):
        raise TypeError(f"cannot run a {type(program).__name__}; compile it first")
    if workgroup is not None or kernel is not None:
        raise TypeError("a Triton kernel has its own name and workgroup size")
    launch = Launch(program, arguments, grid)
    _run(launch.code, [*launch.arguments, Local(launch.dynamic_lds)], launch.grid, launch.workgroup, None)


def _run(
    code: bytes,
    arguments: Sequence[object],
    grid: int | Sequence[int],
    workgroup: int | Sequence[int] | None,
    kernel: str | None,
) -> None:
    # Importing numpy takes as long as compiling a hundred kernels, so only those who run pay for it.
    import numpy as np

    def lowered(index: int, argument: object) -> int | tuple[bytes, bool]:
        if isinstance(argument, Local):
            return argument.size
        if isinstance(argument, np.ndarray | np.generic):
            if argument.dtype.hasobject or not argument.dtype.isnative:
                raise TypeError(f"argument {index} has elements of {argument.dtype}, which a GPU cannot read")
            return argument.tobytes(), isinstance(argument, np.ndarray)
        if isinstance(argument, bytes):
            return argument, False
        raise TypeError(f"argument {index} needs a width: give an array, or a scalar such as numpy.int32(1)")

    sizes = np.atleast_1d(grid).tolist()
    if workgroup is None:
        workgroup = [min(size, DEFAULT_WORKGROUP) for size in sizes[:1]]
    given = [lowered(index, argument) for index, argument in enumerate(arguments)]
    results = _native.run(code, kernel, sizes, np.atleast_1d(workgroup).tolist(), given)
    for argument, before, after in zip(arguments, given, results, strict=True):
        if isinstance(argument, np.ndarray) and isinstance(before, tuple) and after and after != before[0]:
            # Arrays that overlap are run as separate copies, and none may undo the changes of another.
            old, new = (np.frombuffer(data, f"V{argument.itemsize}") for data in (before[0], after))
            changed = (old != new).reshape(argument.shape)
            np.copyto(argument, new.view(argument.dtype).reshape(argument.shape), where=changed)
