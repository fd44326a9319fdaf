from collections.abc import Sequence
from typing import Any, final

__version__: str

@final
class Compiler:
    def __new__(
        cls,
        cpu: str | None,
        features: str | None,
        assembly: bool,
        debug_info: bool,
        dynamic_lds: int,
        fp_fusion: bool,
        libraries: Sequence[tuple[str, bytes]],
    ) -> Compiler: ...
    def compile(self, name: str, text: bytes) -> tuple[bytes, list[dict[str, Any]]]: ...
    def explain(self, name: str, text: bytes) -> str: ...

def run(
    program: bytes,
    kernel: str | None,
    grid: Sequence[int],
    workgroup: Sequence[int],
    arguments: Sequence[int | tuple[bytes, bool]],
) -> list[bytes | None]: ...
def targets() -> list[str]: ...
