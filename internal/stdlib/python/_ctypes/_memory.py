"""The memory behind C values.

An address is a block's number followed by an offset. Every use of one is
checked, so a wild pointer raises ValueError where C would corrupt memory.
"""

from __future__ import annotations

import sys
from itertools import count
from weakref import WeakValueDictionary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Buffer

POINTER_SIZE = 8
_OFFSET_BITS = 34
_numbers = count(1 << 10)
_numbered: WeakValueDictionary[int, Block] = WeakValueDictionary()
_exported: WeakValueDictionary[int, Block] = WeakValueDictionary()


class Block:
    """Bytes, and whatever the pointers among them keep alive."""

    __slots__ = ("__weakref__", "_numbering", "kept", "payload", "view")

    def __init__(self, data: Buffer, payload: object = None) -> None:
        self.view = memoryview(data)
        self.kept: dict[int, Block] = {}  # by the offset of the pointer
        self.payload = payload  # the Python object that it stands for
        self._numbering: list[int] = []

    @property
    def address(self) -> int:
        if not self._numbering:
            if len(self.view) >> _OFFSET_BITS:
                raise OverflowError("buffer is too large to have an address")
            number = next(_numbers)
            _numbered[number] = self
            self._numbering.append(number)  # of racing threads, the first wins
        return self._numbering[0] << _OFFSET_BITS

    def span(self, offset: int, size: int) -> memoryview:
        if offset < 0 or size < 0 or offset + size > len(self.view):
            raise ValueError("memory access is out of bounds")
        return self.view[offset : offset + size]

    def load_pointer(self, offset: int) -> int:
        return int.from_bytes(self.span(offset, POINTER_SIZE), sys.byteorder)

    def store_pointer(self, offset: int, address: int) -> None:
        address &= (1 << 8 * POINTER_SIZE) - 1
        self.span(offset, POINTER_SIZE)[:] = address.to_bytes(
            POINTER_SIZE, sys.byteorder
        )
        if target := _numbered.get(address >> _OFFSET_BITS):
            self.kept[offset] = target
        else:
            self.kept.pop(offset, None)

    def point(self, offset: int, target: Block, target_offset: int = 0) -> None:
        self.store_pointer(offset, target.address + target_offset)

    def copy(self, offset: int, source: Block, start: int, size: int) -> None:
        self.span(offset, size)[:] = source.span(start, size)
        if source.kept:
            for at in range(size):
                if target := source.kept.get(start + at):
                    self.kept[offset + at] = target


def exported_block(exporter: object, view: memoryview) -> Block:
    """Return the one block for a buffer, so that its addresses agree."""
    block = _exported.get(id(exporter))
    if block is None:
        data = view.cast("B") if view.nbytes else bytearray()
        block = _exported[id(exporter)] = Block(data, exporter)
    return block


def locate(address: int) -> tuple[Block, int]:
    if address == 0:
        raise ValueError("NULL pointer access")
    block = _numbered.get(address >> _OFFSET_BITS)
    if block is None:
        raise ValueError(f"{address:#x} is not the address of a live ctypes object")
    return block, address & (1 << _OFFSET_BITS) - 1


def terminated(data: memoryview, width: int) -> bytes:
    """Return what comes before the first zero of this width, or else all."""
    zero, step = bytes(width), 1024
    for start in range(0, len(data), step):
        piece = bytes(data[start : start + step])
        end = piece.find(zero)
        while end > 0 and end % width:
            end = piece.find(zero, end + 1)
        if end >= 0:
            return bytes(data[: start + end])
    return bytes(data)


def string_at(address: int, width: int) -> bytes:
    block, offset = locate(address)
    return terminated(block.view[offset:], width)


def encode_wide(text: str) -> bytes:
    return text.encode("utf-32-le", "surrogatepass")


def decode_wide(data: bytes | memoryview) -> str:
    return str(data, "utf-32-le", "surrogatepass")
