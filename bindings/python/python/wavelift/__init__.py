"""A GPU code generator that needs no LLVM: LLVM IR in, AMD code objects or PTX out."""

from ._compiler import Compiler, Kernel, Output, compile
from ._errors import CompileError, Fault
from ._native import __version__, targets
from ._run import Local, run

__all__ = [
    "CompileError",
    "Compiler",
    "Fault",
    "Kernel",
    "Local",
    "Output",
    "__version__",
    "compile",
    "run",
    "targets",
]
