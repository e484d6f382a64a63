"""Listings show the register code that runs, where dis would show co_code.

Instructions are numbered as jumps name them. An offset, like f_lasti, is twice that.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from types import CodeType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _place(position: tuple, shift: int, in_full: bool) -> str:
    line, end_line, column, end_column = position
    if line is None:
        return "--"
    if not in_full:
        return str(line + shift)
    start, end = ("?" if n is None else n for n in (column, end_column))
    return f"{line + shift}:{start}-{end_line + shift}:{end}"


def _listing(
    code: CodeType,
    lasti: int | None,
    line_shift: int,
    show_caches: bool,
    adaptive: bool,
    show_offsets: bool,
    show_positions: bool,
) -> Iterator[str]:
    import _dis

    places = [_place(p, line_shift, show_positions) for p in code.co_positions()]
    width = max(4, *map(len, places))
    for index, (text, caches) in enumerate(_dis.instructions(code)):
        starts_line = index == 0 or places[index] != places[index - 1]
        if starts_line and index > 0 and not show_positions:
            yield ""
        place = places[index] if starts_line or show_positions else ""
        offset = f" ({2 * index:4})" if show_offsets else ""
        mark = "-->" if lasti == 2 * index else ""
        margin = f"{place:>{width}} {mark:3} {index:4}{offset}  "
        name, _, operands = text.partition(" ")
        if adaptive and caches:
            name = caches[0][0]
        yield f"{margin}{name:24} {operands.lstrip()}".rstrip()
        if adaptive and show_caches:
            for name, contents in caches:
                yield f"{'':{len(margin)}}  cache {name}: {contents}".removesuffix(": ")
    if handlers := _dis.handlers(code):
        yield "ExceptionTable:"
        for first, last, target in handlers:
            yield f"  {first} to {last} -> {target}"


def correct(namespace: dict) -> None:
    def disassemble(
        co: CodeType,
        lasti: int = -1,
        *,
        file: io.TextIOBase | None = None,
        show_caches: bool = False,
        adaptive: bool = False,
        show_offsets: bool = False,
        show_positions: bool = False,
    ) -> None:
        """Print the instructions of a code object, and mark the one at lasti."""
        options = show_caches, adaptive, show_offsets, show_positions
        for line in _listing(co, lasti, 0, *options):
            print(line, file=file)

    def dis(self: Any) -> str:
        """Return the listing of the instructions."""
        options = self.show_caches, self.adaptive, self.show_offsets, self.show_positions
        lines = _listing(self.codeobj, self.current_offset, self._line_offset, *options)
        return "".join(f"{line}\n" for line in lines)

    disassemble.__qualname__, dis.__qualname__ = "disassemble", "Bytecode.dis"
    disassemble.__module__ = dis.__module__ = namespace["__name__"]
    namespace["disassemble"] = namespace["disco"] = disassemble
    namespace["Bytecode"].dis = dis
