"""Numbers, characters, and the pointers that read as strings or objects."""

from __future__ import annotations

import math
import struct
from operator import index
from types import GenericAlias

from ._data import CArgObject, CType_Type, Layout, PointerLayout, _CData, layout_of
from ._memory import Block, decode_wide, encode_wide, locate, string_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Literal

    from ._data import CType


class Simple(Layout):
    """A subclass says how Python's values are loaded and stored."""

    swapped = False
    # A field of a fundamental type reads as a Python value, and one of a subclass does not.
    fundamental = False
    decode: Callable[..., object]
    encode: Callable[..., bytes | bytearray]

    def get(self, block: Block, offset: int, base: _CData | None) -> object:
        if self.fundamental:
            return self.load(block, offset)
        return super().get(block, offset, base)

    def load(self, block: Block, offset: int) -> object:
        return self.decode(block.span(offset, self.size))

    def convert(self, block: Block, offset: int, value: object) -> None:
        block.span(offset, self.size)[:] = self.encode(value)

    @property
    def order(self) -> Literal["big", "little"]:
        return "big" if self.swapped else "little"


class Integer(Simple):
    def decode(self, data: memoryview) -> int:
        return int.from_bytes(data, self.order, signed=self.code.islower())

    def encode(self, value: int) -> bytes:
        return (index(value) & (1 << 8 * self.size) - 1).to_bytes(self.size, self.order)


class Boolean(Simple):
    def decode(self, data: memoryview) -> bool:
        return any(data)

    def encode(self, value: object) -> bytes:
        true = b"\1" if self.size == 1 else b"\xff\xff"
        return true if value else bytes(self.size)


def _encode_extended(x: float) -> bytes:
    """Return x in the x87's format, padded to sixteen bytes."""
    if math.isfinite(x):
        fraction, exponent = math.frexp(abs(x))
        digits, exponent = int(fraction * 2**64), exponent + 16382 if x else 0
    else:
        digits, exponent = (3 if math.isnan(x) else 2) << 62, 0x7FFF
    return struct.pack("<QH6x", digits, exponent | (math.copysign(1, x) < 0) << 15)


def _decode_extended(data: memoryview) -> float:
    digits, top = struct.unpack("<QH6x", data)
    try:
        x = math.ldexp(digits, (top & 0x7FFF) - 16383 - 63)
    except OverflowError:
        x = math.nan if top & 0x7FFF == 0x7FFF and digits != 1 << 63 else math.inf
    return -x if top >> 15 else x


class Real(Simple):
    def decode(self, data: memoryview) -> complex:
        if self.code in "gG":
            return _decode_extended(data)
        return struct.unpack(self.format.lower(), data)[0]

    def encode(self, value: float) -> bytes:
        x = math.ldexp(value, 0)  # unlike float(), it takes no text
        if self.code in "gG":
            return _encode_extended(x)
        try:
            return struct.pack(self.format.lower(), x)
        except OverflowError:
            return struct.pack(self.format.lower(), x * math.inf)


class Complex(Real):
    def decode(self, data: memoryview) -> complex:
        half = self.size // 2
        return complex(super().decode(data[:half]), super().decode(data[half:]))

    def encode(self, value: complex) -> bytes:
        if isinstance(value, str):
            raise TypeError("must be real number, not str")
        z = complex(value)
        return super().encode(z.real) + super().encode(z.imag)


class Character(Simple):
    def decode(self, data: memoryview) -> bytes:
        return bytes(data)

    def encode(self, value: object) -> bytes | bytearray:
        expected = (
            "one character bytes, bytearray, or an integer in range(256) expected"
        )
        if isinstance(value, (bytes, bytearray)):
            if len(value) == 1:
                return value
            kind = "bytes" if isinstance(value, bytes) else "bytearray"
            raise TypeError(f"{expected}, not {kind} of length {len(value)}")
        if not isinstance(value, int):
            raise TypeError(f"{expected}, not {type(value).__name__}")
        if not 0 <= value < 256:
            raise TypeError("integer not in range(256)")
        return bytes([value])


class WideCharacter(Simple):
    def decode(self, data: memoryview) -> str:
        return decode_wide(data)

    def encode(self, value: object) -> bytes:
        expected = "a unicode character expected"
        if not isinstance(value, str):
            raise TypeError(f"{expected}, not instance of {type(value).__name__}")
        if len(value) != 1:
            raise TypeError(f"{expected}, not a string of length {len(value)}")
        return encode_wide(value)


def text_block(text: bytes | str) -> Block:
    data = text + b"\0" if isinstance(text, bytes) else encode_wide(text + "\0")
    return Block(bytearray(data), text)


class Address(Simple, PointerLayout):
    """c_void_p, c_char_p and c_wchar_p."""

    def load(self, block: Block, offset: int) -> object:
        address = block.load_pointer(offset)
        if not address or self.code == "P":
            return address or None
        if self.code == "z":
            return string_at(address, 1)
        return decode_wide(string_at(address, 4))

    def convert(self, block: Block, offset: int, value: object) -> None:
        if value is None or isinstance(value, int):
            block.store_pointer(offset, value or 0)
        elif self.code == "P":
            raise TypeError(
                f"'{type(value).__name__}' object cannot be interpreted as ctypes.c_void_p"
            )
        elif isinstance(value, bytes if self.code == "z" else str):
            block.point(offset, text_block(value))
        else:
            text = "bytes" if self.code == "z" else "unicode string"
            raise TypeError(
                f"{text} or integer address expected instead of {type(value).__name__} instance"
            )


class Reference(Simple, PointerLayout):
    """py_object."""

    def load(self, block: Block, offset: int) -> object:
        if address := block.load_pointer(offset):
            return locate(address)[0].payload
        raise ValueError("PyObject is NULL")

    def convert(self, block: Block, offset: int, value: object) -> None:
        block.point(offset, Block(b"", value))


_KINDS = {
    code: (kind, size)
    for kind, codes, sizes in [
        (Integer, "bBhHiIlLqQ", (1, 1, 2, 2, 4, 4, 8, 8, 8, 8)),
        (Boolean, "?v", (1, 2)),
        (Real, "fdg", (4, 8, 16)),
        (Complex, "FDG", (8, 16, 32)),
        (Character, "c", (1,)),
        (WideCharacter, "u", (4,)),
        (Address, "PzZ", (8, 8, 8)),
        (Reference, "O", (8,)),
    ]
    for code, size in zip(codes, sizes, strict=True)
}


def _layout_for(cls: type, code: str, swapped: bool) -> Simple:
    kind, size = _KINDS[code]
    layout = kind(cls)
    layout.code, layout.size, layout.swapped = code, size, swapped
    layout.align = size // 2 if kind is Complex else size
    layout.format = "<>"[swapped] + {"l": "q", "L": "Q"}.get(code, code)
    layout.fundamental = cls.__base__ is _SimpleCData
    return layout


class PyCSimpleType(CType_Type):
    def __init__(
        cls: Any, name: str, bases: tuple, namespace: dict, **kwargs: object
    ) -> None:
        if bases == (_CData,):
            return
        try:
            code = cls._type_
        except AttributeError:
            raise AttributeError("class must define a '_type_' attribute") from None
        if not isinstance(code, str):
            raise TypeError("class must define a '_type_' string attribute")
        if len(code) != 1:
            raise ValueError(
                "class must define a '_type_' attribute which must be a string of length 1"
            )
        if code not in _KINDS:
            raise AttributeError(
                "class must define a '_type_' attribute which must be\n"
                f"a single character string containing one of '{''.join(_KINDS)}'."
            )
        cls._b_define_(_layout_for(cls, code, False))
        if type(cls) is not PyCSimpleType:
            return
        if code in "cbB?":
            cls.__ctype_be__ = cls.__ctype_le__ = cls
        elif code in "hHiIlLqQfdFD":
            twin = type.__new__(PyCSimpleType, name + "_be", bases, namespace)
            twin._b_define_(_layout_for(twin, code, True))
            cls.__ctype_le__ = twin.__ctype_le__ = cls
            cls.__ctype_be__ = twin.__ctype_be__ = twin

    def from_param(cls: CType, value: object, /) -> object:
        """Return value as an argument of this type."""
        layout = layout_of(cls)
        if layout is None:
            raise TypeError("abstract class")
        if isinstance(value, cls) or _passes_as_pointer(layout.code, value):
            return value
        if hasattr(value, "_as_parameter_"):
            return cls.from_param(value._as_parameter_)
        if layout.code in "zZ" and isinstance(value, int):
            raise TypeError(
                f"'int' object cannot be interpreted as ctypes.{cls.__name__}"
            )
        made = cls.__new__(cls)
        _SimpleCData.__init__(made, value)
        return made


def _passes_as_pointer(code: str, value: object) -> bool:
    if code not in "PzZ":
        return False
    if value is None:
        return True
    if isinstance(value, CArgObject):
        item = value._obj._b_layout_
    elif not isinstance(value, _CData):
        return code == "P" and isinstance(value, (bytes, str))
    elif not (item := layout_of(value._b_layout_.item)):
        return code == "P" and value._b_layout_.is_pointer
    return code == "P" or item.code == {"z": "c", "Z": "u"}[code]


class _SimpleCData(_CData, metaclass=PyCSimpleType):
    """The base of the simple types."""

    __slots__ = ()
    __class_getitem__: classmethod = classmethod(GenericAlias)

    def __init__(self, *value: object, **ignored: object) -> None:
        if len(value) > 1:
            raise TypeError(f"__init__ expected at most 1 argument, got {len(value)}")
        if value:
            self._b_layout_.convert(self._b_block_, self._b_offset_, *value)

    @property
    def value(self) -> object:
        return self._b_layout_.load(self._b_block_, self._b_offset_)

    @value.setter
    def value(self, value: object) -> None:
        self._b_layout_.convert(self._b_block_, self._b_offset_, value)

    @value.deleter
    def value(self) -> None:
        raise TypeError("can't delete attribute")

    def __bool__(self) -> bool:
        return any(self._b_block_.span(self._b_offset_, self._b_size_))

    def __repr__(self) -> str:
        if self._b_layout_.fundamental:
            return f"{type(self).__name__}({self.value!r})"
        return f"<{type(self).__name__} object at {id(self):#x}>"

    def __ctypes_from_outparam__(self) -> object:
        return self.value if self._b_layout_.fundamental else self
