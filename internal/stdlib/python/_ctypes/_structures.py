"""Structures and unions. The library's ctypes._layout places their fields."""

from __future__ import annotations

import sys
from operator import index

from ._arrays import load_text, store_text
from ._data import CType_Type, Layout, _CData, layout_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._data import CType


class CField:
    """A field of a structure or a union."""

    __slots__ = ("bit_offset", "bit_size", "byte_offset", "byte_size", "is_anonymous", "is_bitfield", "name", "type", "_text")
    bit_offset: int
    bit_size: int
    byte_offset: int
    byte_size: int
    is_anonymous: bool
    is_bitfield: bool
    name: str
    type: CType
    _text: str | None  # the code of the characters, in an array of them

    def __init__(
        self,
        *,
        name: str,
        type: CType,
        byte_size: int,
        byte_offset: int,
        index: int,
        _internal_use: bool,
        bit_size: int | None = None,
        bit_offset: int | None = None,
    ) -> None:
        if not _internal_use:
            raise TypeError("cannot create 'ctypes.CField' object")
        if not isinstance(name, str):
            raise TypeError(
                f"field name must be a string, not {name.__class__.__name__}"
            )
        if not (layout := layout_of(type)):
            raise TypeError(f"type of field {name!r} must be a C type")
        if bit_size is not None and layout.code not in tuple("bBhHiIlLqQ?"):
            raise TypeError(f"bit fields not allowed for type {type.__name__}")
        item = layout_of(layout.item) if layout.shape else None
        self._fill(
            name=str.__str__(name),
            type=type,
            byte_size=byte_size,
            byte_offset=byte_offset,
            is_bitfield=bit_size is not None,
            bit_size=bit_size or 8 * byte_size,
            bit_offset=bit_offset or 0,
            is_anonymous=False,
            _text=item.code if item and item.code in ("c", "u") else None,
        )

    def _fill(self, **attributes: object) -> None:
        for name, value in attributes.items():
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("readonly attribute")

    def _moved(self, distance: int) -> CField:
        field = object.__new__(CField)
        field._fill(**{name: getattr(self, name) for name in CField.__slots__})
        field._fill(byte_offset=self.byte_offset + distance)
        return field

    @property
    def offset(self) -> int:
        return self.byte_offset

    @property
    def size(self) -> int:
        return (
            self.bit_size << 16 | self.bit_offset
            if self.is_bitfield
            else self.byte_size
        )

    def __repr__(self) -> str:
        size = f"size={self.byte_size}"
        if self.is_bitfield:
            size = f"bit_size={self.bit_size}, bit_offset={self.bit_offset}"
        return f"<ctypes.CField {self.name!r} type={self.type.__name__}, ofs={self.byte_offset}, {size}>"

    def __get__(self, record: _CData | None, owner: CType = None) -> object:
        if record is None:
            return self
        if not isinstance(record, _CData):
            raise TypeError("not a ctype instance")
        block, offset = record._b_block_, record._b_offset_ + self.byte_offset
        layout = self.type._b_layout_
        if self._text:
            return load_text(self._text, block.span(offset, self.byte_size))
        if not self.is_bitfield:
            return layout.get(block, offset, record)
        word = int.from_bytes(block.span(offset, self.byte_size), layout.order)
        bits = word >> self.bit_offset & (1 << self.bit_size) - 1
        if layout.code.islower() and bits >> self.bit_size - 1:
            return bits - (1 << self.bit_size)
        return bool(bits) if layout.code == "?" else bits

    def __set__(self, record: _CData, value: Any) -> None:
        if not isinstance(record, _CData):
            raise TypeError("not a ctype instance")
        block, offset = record._b_block_, record._b_offset_ + self.byte_offset
        layout = self.type._b_layout_
        if self._text:
            if self._text == "c" and isinstance(value, bytes):
                value = value.partition(b"\0")[0]
            store_text(self._text, block.span(offset, self.byte_size), value)
        elif self.is_bitfield:
            data = block.span(offset, self.byte_size)
            bits = bool(value) if layout.code == "?" else index(value)
            mask = (1 << self.bit_size) - 1 << self.bit_offset
            word = (
                int.from_bytes(data, layout.order) & ~mask
                | bits << self.bit_offset & mask
            )
            data[:] = word.to_bytes(self.byte_size, layout.order)
        else:
            layout.set(block, offset, value)

    def __delete__(self, record: _CData) -> None:
        raise TypeError("can't delete attribute")


class Record(Layout):
    fields: tuple[CField, ...] = ()  # those of the bases first


def _promote(cls: type, outer: CField) -> None:
    """Make the fields of an anonymous member fields of cls."""
    for field in outer.type._b_layout_.fields:
        moved = field._moved(outer.byte_offset)
        if field.is_anonymous:
            _promote(cls, moved)
        else:
            type.__setattr__(cls, field.name, moved)


def _promote_anonymous(cls: type) -> None:
    names = getattr(cls, "_anonymous_", ())
    if not hasattr(names, "__getitem__"):
        raise TypeError("_anonymous_ must be a sequence")
    for name in names:
        if not isinstance(field := getattr(cls, name), CField):
            raise AttributeError(
                f"'{name}' is specified in _anonymous_ but not in _fields_"
            )
        if not isinstance(field.type._b_layout_, Record):
            raise AttributeError(
                f"type object '{field.type.__name__}' has no attribute '_fields_'"
            )
        field._fill(is_anonymous=True)
        _promote(cls, field)


def _start_record(cls: CType, bases: tuple, namespace: dict) -> None:
    if bases == (_CData,) or "_abstract_" in namespace:
        return
    layout = Record(cls)
    if inherited := layout_of(cls.__base__):
        vars(layout).update(vars(inherited), cls=cls, final=False)
        inherited.final = True
    cls._b_define_(layout)
    if "_fields_" in namespace:
        cls._fields_ = namespace["_fields_"]


def _set_fields(cls: type, descriptions: list) -> None:
    from ctypes._layout import get_layout

    layout: Any = layout_of(cls)
    if not layout:
        raise TypeError("ctypes state is not initialized")
    if layout.final:
        raise AttributeError("_fields_ is final")
    base = cls.__base__ if layout_of(cls.__base__) else None
    placed = get_layout(
        cls, descriptions, is_struct=issubclass(cls, Structure), base=base
    )
    if placed.size > sys.maxsize:
        raise OverflowError("structure too large")
    for field in placed.fields:
        member = field.type._b_layout_
        if member is layout:
            raise AttributeError("Structure or union cannot contain itself")
        member.final = True
        layout.has_pointer |= member.has_pointer
        type.__setattr__(cls, field.name, field)
    layout.size, layout.align, layout.format = (
        placed.size,
        placed.align,
        placed.format_spec,
    )
    layout.fields += tuple(placed.fields)
    layout.final = True
    _promote_anonymous(cls)


def _set_class_attribute(cls: type, name: str, value: Any) -> None:
    if name == "_fields_":
        _set_fields(cls, value)
    type.__setattr__(cls, name, value)


def _initialize(record: _CData, /, *values: object, **named: object) -> None:
    fields = record._b_layout_.fields
    if len(values) > len(fields):
        raise TypeError("too many initializers")
    for field, value in zip(fields, values, strict=False):
        if field.name in named:
            raise TypeError(f"duplicate values for field {field.name!r}")
        setattr(record, field.name, value)
    for name, value in named.items():
        setattr(record, name, value)


class PyCStructType(CType_Type):
    def __init__(
        cls, name: str, bases: tuple, namespace: dict, **kwargs: object
    ) -> None:
        _start_record(cls, bases, namespace)

    __setattr__ = _set_class_attribute


class UnionType(CType_Type):
    def __init__(
        cls, name: str, bases: tuple, namespace: dict, **kwargs: object
    ) -> None:
        _start_record(cls, bases, namespace)

    __setattr__ = _set_class_attribute


class Structure(_CData, metaclass=PyCStructType):
    """The base of the structure types."""

    __slots__ = ()
    __init__ = _initialize


class Union(_CData, metaclass=UnionType):
    """The base of the union types."""

    __slots__ = ()
    __init__ = _initialize
