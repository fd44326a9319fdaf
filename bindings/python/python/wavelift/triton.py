"""Importing this makes Triton's AMD back end compile through wavelift.

Triton compiles in stages, each named after what it makes. Its hook for inspecting them lets us replace
`amdgcn` and `hsaco`. A kernel that wavelift refuses goes through Triton's own two, with a `FallbackWarning`.
"""

import functools
import hashlib
import tempfile
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from triton import knobs
from triton._C.libtriton import llvm
from triton.compiler.compiler import parse

from . import CompileError, Compiler, Output, __version__, _native
from ._compiler import Strategy

__all__ = ["FallbackWarning", "hook", "skip_llvm_optimiser"]

skip_llvm_optimiser = True
"""Whether wavelift takes the IR before LLVM's `-O3`, which then runs only for a kernel that falls back."""

_Metadata = dict[str, Any]
_Stage = Callable[[Any, _Metadata], Any]

# The values of LLVM's attribute `amdgpu-sched-strategy` that ask for other than the most occupancy.
_STRATEGIES: dict[str, Strategy] = {
    "max-ilp": "max-ilp",
    "iterative-ilp": "max-ilp",
    "max-memory-clause": "memory-clause",
}


class FallbackWarning(UserWarning):
    """wavelift refused a kernel, and Triton's own back end compiled it."""


def hook(*arguments: Any) -> Any:
    """Triton's `add_stages_inspection_hook`. It runs any hook that was set before it, after its own changes.

    Triton calls it without arguments for a cache key, and with five to let it change the stages.
    """
    if not arguments:
        key = f"wavelift-{_build()}-{skip_llvm_optimiser}"
        if _earlier_hook is None:
            return key, key
        earlier_key, earlier_hash = _earlier_hook()
        return f"{earlier_key}-{key}", f"{earlier_hash}-{key}"

    backend, stages, options, _language, _capability = arguments
    if backend.target.backend == "hip":
        ours = _Compilation(dict(stages), options)
        stages.update(amdgcn=ours.make_amdgcn, hsaco=ours.make_hsaco)
        if skip_llvm_optimiser:
            stages.update(llir=ours.make_unoptimised_llir)
    return None if _earlier_hook is None else _earlier_hook(*arguments)


@functools.cache
def _build() -> str:
    """The version, and a hash that tells apart two builds of it."""
    return f"{__version__}-{hashlib.sha256(Path(_native.__file__).read_bytes()).hexdigest()[:16]}"


class _Compilation:
    """Our stages for one kernel."""

    def __init__(self, triton_stages: dict[str, _Stage], options: Any) -> None:
        self.triton_stages = triton_stages
        self.options = options
        self.output: Output | None = None
        # If LLVM's optimiser was skipped, the text of the TritonGPU IR and its MLIR context.
        self.ttgir: tuple[str, Any] | None = None

    def make_unoptimised_llir(self, module: Any, metadata: _Metadata) -> Any:
        # Lowering consumes the module, and a fallback has to lower it again.
        self.ttgir = (str(module), module.context)
        token = _is_optimiser_skipped.set(True)
        try:
            return self.triton_stages["llir"](module, metadata)
        finally:
            _is_optimiser_skipped.reset(token)

    def make_amdgcn(self, ir: str, metadata: _Metadata) -> Any:
        try:
            self.output = self.compiler(metadata).compile(ir, name="llir")
        except (CompileError, ValueError) as error:
            return self.fall_back(ir, metadata, reason=str(error).splitlines()[0])
        (kernel,) = self.output.kernels
        metadata.update(name=kernel.name, wavelift=__version__)
        if knobs.amd.dump_amdgcn:
            print(self.output.listing)
        return self.output.listing

    def make_hsaco(self, assembly: str, metadata: _Metadata) -> Any:
        if self.output is not None and assembly == self.output.listing:
            return self.output.data
        # The text is LLVM's, or an override or another hook has changed it.
        return self.triton_stages["hsaco"](assembly, metadata)

    def compiler(self, metadata: _Metadata) -> Compiler:
        """A compiler for what Triton keeps outside the IR. Denormals, waves and modes are inside."""
        cpu = self.options.arch
        attributes = dict(self.options.llvm_fn_attrs)
        return Compiler(
            cpu,
            listing=True,
            debug_info=not knobs.compilation.disable_line_info,
            # Too much is an error only when the kernel is loaded, where the autotuner expects it.
            dynamic_lds=min(metadata.get("shared", 0), _native.lds_bytes(cpu)),
            fp_fusion=self.options.enable_fp_fusion,
            strategy=_STRATEGIES.get(attributes.get("amdgpu-sched-strategy", ""), "max-occupancy"),
        )

    def fall_back(self, ir: str, metadata: _Metadata, reason: str) -> Any:
        if self.ttgir is not None:
            ir = self.triton_stages["llir"](_parse_ttgir(*self.ttgir), metadata)
        assembly = self.triton_stages["amdgcn"](ir, metadata)
        metadata.update(wavelift=None)
        # The message has no line of IR, so that Python shows it once for all configurations of a kernel.
        message = f"wavelift cannot compile `{metadata['name']}`, so LLVM did: {reason}"
        warnings.warn(message, FallbackWarning, stacklevel=1)
        return assembly


def _parse_ttgir(text: str, context: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel.ttgir")
        path.write_text(text)
        return parse(str(path), "ttgir", context)


def _optimise_unless_skipped(*arguments: Any, **options: Any) -> None:
    """Stands in for `llvm.optimize_module`, which the stage `llir` calls with no switch for one kernel."""
    if not _is_optimiser_skipped.get():
        _llvm_optimise(*arguments, **options)


_is_optimiser_skipped = ContextVar("is_optimiser_skipped", default=False)
_llvm_optimise = llvm.optimize_module
llvm.optimize_module = _optimise_unless_skipped

_earlier_hook = knobs.runtime.add_stages_inspection_hook
knobs.runtime.add_stages_inspection_hook = hook
