"""Importing this makes tinygrad's AMD backend compile through wavelift. Do so before a device is opened."""

from typing import Any

from tinygrad import device
from tinygrad.helpers import amdgpu_disassemble
from tinygrad.renderer.llvmir import AMDLLVMRenderer
from tinygrad.runtime.support import compiler_llvm

from . import CompileError, Compiler


class WaveliftCompiler(device.Compiler):
    """Stands in for `AMDLLVMCompiler`."""

    def __init__(self, arch: str) -> None:
        # Without a key tinygrad caches nothing, so it never serves an object of another compiler's.
        super().__init__(None)
        self.arch = arch
        self._compiler = Compiler(arch, "+cumode")

    def __reduce__(self) -> tuple[Any, ...]:
        return WaveliftCompiler, (self.arch,)

    def compile(self, src: str) -> bytes:
        try:
            return self._compiler.compile(src).data
        except CompileError as error:
            raise device.CompileError(str(error)) from error

    def disassemble(self, lib: bytes) -> None:
        amdgpu_disassemble(lib)


def _new_renderer(kind: Any, target: Any) -> Any:
    return kind(target)


def _reduce_renderer(renderer: Any) -> tuple[Any, ...]:
    """Workers are spawned afresh. Naming a function of this module in the pickle makes them import it."""
    return _new_renderer, (type(renderer), renderer.target)


def _open_device(self: Any, *args: Any, **kwargs: Any) -> None:
    """The first renderer that works is the default, and with ROCm installed that would be HIP's."""
    _tinygrad_open_device(self, *args, **kwargs)
    self.renderers = sorted(self.renderers, key=lambda kind: kind is not AMDLLVMRenderer)


_tinygrad_open_device = device.Compiled.__init__
device.Compiled.__init__ = _open_device
AMDLLVMRenderer.__reduce__ = _reduce_renderer
compiler_llvm.AMDLLVMCompiler = WaveliftCompiler
