from collections.abc import Sequence
from typing import Any, final

__version__: str

@final
class Compiler:
    def __new__(
        cls,
        cpu: str | None,
        features: str | None,
        settings: dict[str, object],
        libraries: Sequence[tuple[str, bytes]],
    ) -> Compiler: ...
    def compile(self, name: str, text: bytes) -> tuple[bytes, str, list[dict[str, Any]]]: ...
    def explain(self, name: str, text: bytes) -> str: ...

def run(
    program: bytes,
    kernel: str | None,
    grid: Sequence[int],
    workgroup: Sequence[int],
    arguments: Sequence[int | tuple[bytes, bool]],
) -> list[bytes | None]: ...
def lds_bytes(cpu: str) -> int: ...
def targets() -> list[str]: ...
