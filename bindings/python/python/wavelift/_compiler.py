"""Compiling."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from . import _native

Strategy = Literal["max-occupancy", "max-ilp", "memory-clause"]


@dataclass(frozen=True, kw_only=True)
class Kernel:
    """What a kernel costs. `occupancy` is in waves per SIMD, and `scratch_bytes` for each work-item."""

    name: str
    vgprs: int
    agprs: int
    sgprs: int
    vgpr_spills: int
    sgpr_spills: int
    lds_bytes: int
    scratch_bytes: int
    occupancy: int
    code_bytes: int


@dataclass(frozen=True, kw_only=True)
class Output:
    """A code object or text, and its kernels in the order of the input. `listing` is on request."""

    data: bytes = field(repr=False)
    kernels: tuple[Kernel, ...]
    listing: str = field(default="", repr=False)


class Compiler:
    """A target and options. Threads may share one, and compile side by side."""

    def __init__(
        self,
        cpu: str | None = None,
        features: str | None = None,
        *,
        assembly: bool = False,
        listing: bool = False,
        debug_info: bool = False,
        dynamic_lds: int = 0,
        fp_fusion: bool = False,
        optimise: bool = True,
        strategy: Strategy = "max-occupancy",
        libraries: Mapping[str, str | bytes] | None = None,
    ) -> None:
        """`cpu` is such as "gfx1100", and `features` such as "+cumode"; by default they are the IR's own.

        `assembly` gives text in place of a code object, and `listing` gives it beside one.
        `dynamic_lds` is the bytes of LDS that each launch will add, which bound occupancy.
        `fp_fusion` lets any floating-point product be fused with a sum.
        Without `optimise`, as with `-O0`, the code compiles sooner and runs slower.
        `strategy` is what the amdgcn scheduler spends registers on.
        `libraries` maps names to modules of bitcode or IR text, which are linked into all that is compiled.
        """
        linked = [(name, encoded(text)) for name, text in (libraries or {}).items()]
        settings: dict[str, object] = {
            "assembly": assembly,
            "listing": listing,
            "debug_info": debug_info,
            "dynamic_lds": dynamic_lds,
            "fp_fusion": fp_fusion,
            "optimise": optimise,
            "strategy": strategy,
        }
        self._native = _native.Compiler(cpu, features, settings, linked)

    def compile(self, text: str | bytes, *, name: str = "<input>") -> Output:
        """Compiles the kernels in bitcode or text, or raises `CompileError`. Line tables call it `name`."""
        data, listing, kernels = self._native.compile(name, encoded(text))
        return Output(data=data, kernels=tuple(Kernel(**fields) for fields in kernels), listing=listing)

    def explain(self, text: str | bytes, *, name: str = "<input>") -> str:
        """A self-contained HTML page that shows how the text is compiled."""
        return self._native.explain(name, encoded(text))


def compile(text: str | bytes, cpu: str | None = None, features: str | None = None) -> Output:
    """Compiles the kernels in LLVM bitcode or text to a code object or PTX. `Compiler` has more options."""
    return Compiler(cpu, features).compile(text)


def encoded(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text
