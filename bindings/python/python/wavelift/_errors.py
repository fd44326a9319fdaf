"""The exceptions. All their fields are in `args`, so that they can be pickled out of a worker process."""


class CompileError(Exception):
    """A program was refused. `kind` says whose fault it is: "input", "options", "target" or "internal"."""

    def __init__(self, report: str, kind: str, line: int | None, column: int | None) -> None:
        super().__init__(report, kind, line, column)
        self.kind, self.line, self.column = kind, line, column

    def __str__(self) -> str:
        return str(self.args[0])


class Fault(Exception):
    """A kernel that was run broke a `rule`, such as "out-of-bounds"."""

    def __init__(self, report: str, rule: str) -> None:
        super().__init__(report, rule)
        self.rule = rule

    def __str__(self) -> str:
        return str(self.args[0])
