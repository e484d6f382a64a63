"""co_code is only a projection, so dis.dis() prints the register code that really runs."""

import sys
from types import CodeType


def correct(namespace: dict) -> None:
    def disassemble(co: CodeType, lasti: int = -1, *, file: object = None, **options: bool) -> None:
        """Print the instructions of a code object and of those within it."""
        print(sys._disassemble(co), end="", file=file)

    namespace["disassemble"] = namespace["_disassemble_recursive"] = disassemble
