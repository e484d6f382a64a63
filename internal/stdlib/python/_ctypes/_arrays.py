"""Arrays and pointers."""

from __future__ import annotations

import sys
from operator import index
from types import GenericAlias

from ._data import (
    CArgObject,
    CType_Type,
    Layout,
    PointerLayout,
    _CData,
    byref,
    bytes_of,
    layout_of,
    pointer_in,
    view_of,
)
from ._memory import Block, decode_wide, encode_wide, locate, terminated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Buffer
    from typing import Any, Self

    from ._data import CType, CValue


def load_text(code: str, data: memoryview) -> bytes | str:
    return terminated(data, 1) if code == "c" else decode_wide(terminated(data, 4))


def store_text(code: str, data: memoryview, text: Any) -> None:
    """Store text, and a terminator if there is room."""
    kind, name = (bytes, "bytes") if code == "c" else (str, "unicode string")
    if not isinstance(text, kind):
        raise TypeError(f"{name} expected instead of {type(text).__name__} instance")
    encoded, width = (encode_wide(text), 4) if isinstance(text, str) else (text, 1)
    if len(encoded) > len(data):
        raise ValueError("byte string too long" if code == "c" else "string too long")
    encoded = (encoded + bytes(width))[: len(data)]
    data[: len(encoded)] = encoded


def _get_text(array: Array) -> bytes | str:
    return load_text(array._b_layout_.item._b_layout_.code, bytes_of(array))


def _set_text(array: Array, text: bytes | str) -> None:
    store_text(array._b_layout_.item._b_layout_.code, bytes_of(array), text)


def _delete_text(array: Array) -> None:
    raise TypeError("can't delete attribute")


def _set_raw(array: Array, source: Buffer) -> None:
    data = memoryview(source).tobytes()
    if len(data) > array._b_size_:
        raise ValueError("byte string too long")
    bytes_of(array)[: len(data)] = data


def _gather(item: Any, values: list) -> list | bytes | str:
    """Return a slice's items, as text if they are characters."""
    if item.code not in ("c", "u"):
        return values
    joiner = b"" if item.code == "c" else ""
    return joiner.join(v if item.fundamental else v.value for v in values)


class PyCArrayType(CType_Type):
    def __init__(
        cls, name: str, bases: tuple, namespace: dict, **kwargs: object
    ) -> None:
        if bases == (_CData,):
            return
        if not hasattr(cls, "_length_"):
            raise AttributeError("class must define a '_length_' attribute")
        if not isinstance(length := cls._length_, int):
            raise TypeError("The '_length_' attribute must be an integer")
        if length < 0:
            raise ValueError("The '_length_' attribute must not be negative")
        if length > sys.maxsize:
            raise OverflowError("The '_length_' attribute is too large")
        if not hasattr(cls, "_type_"):
            raise AttributeError("class must define a '_type_' attribute")
        if not (item := layout_of(cls._type_)):
            raise TypeError("_type_ must have storage info")
        if item.size * length > sys.maxsize:
            raise OverflowError("array too large")
        layout = Layout(cls)
        layout.item, layout.shape, layout.format = (
            item.cls,
            (length, *item.shape),
            item.format,
        )
        layout.size, layout.align = item.size * length, item.align
        layout.has_pointer = item.has_pointer
        cls._b_define_(layout)
        if item.code in ("c", "u") and "value" not in namespace:
            cls.value = property(_get_text, _set_text, _delete_text)
        if item.code == "c" and "raw" not in namespace:
            cls.raw = property(lambda array: bytes(bytes_of(array)), _set_raw)


class Array(_CData, metaclass=PyCArrayType):
    """The base of the array types."""

    __slots__ = ()
    __class_getitem__: classmethod = classmethod(GenericAlias)

    def __init__(self, *values: object, **ignored: object) -> None:
        for i, value in enumerate(values):
            self[i] = value

    def __len__(self) -> int:
        return self._b_layout_.shape[0]

    def _b_locate_(self, key: int) -> tuple[Layout, int]:
        layout = self._b_layout_
        if not hasattr(key, "__index__"):
            raise TypeError("indices must be integers")
        i, length, item = index(key), layout.shape[0], layout.item._b_layout_
        if not -length <= i < length:
            raise IndexError("invalid index")
        return item, self._b_offset_ + i % length * item.size

    def __getitem__(self, key: int | slice) -> object:
        if not isinstance(key, slice):
            item, offset = self._b_locate_(key)
            return item.get(self._b_block_, offset, self)
        item = self._b_layout_.item._b_layout_
        if item.code == "c":
            return bytes(bytes_of(self)[: self._b_layout_.size][key])
        chosen = range(self._b_layout_.shape[0])[key]
        return _gather(item, [Array.__getitem__(self, i) for i in chosen])

    def __setitem__(self, key: int | slice, value: Any) -> None:
        if not isinstance(key, slice):
            item, offset = self._b_locate_(key)
            item.set(self._b_block_, offset, value)
            return
        chosen = range(self._b_layout_.shape[0])[key]
        if not hasattr(value, "__len__") or len(value) != len(chosen):
            raise ValueError("Can only assign sequence of same size")
        for position, i in enumerate(chosen):
            Array.__setitem__(self, i, value[position])

    def __delitem__(self, key: int | slice) -> None:
        raise TypeError("Array does not support item deletion")


class Pointer(PointerLayout):
    def set(self, block: Block, offset: int, value: object) -> None:
        if value is None:
            block.store_pointer(offset, 0)
        elif isinstance(value, Array) and value._b_layout_.item is self.item:
            block.point(offset, value._b_block_, value._b_offset_)
        else:
            super().set(block, offset, value)


class PyCPointerType(CType_Type):
    def __init__(
        cls, name: str, bases: tuple, namespace: dict, **kwargs: object
    ) -> None:
        if bases == (_CData,):
            return
        layout = Pointer(cls)
        cls._b_define_(layout)
        if "_type_" in namespace:
            cls.set_type(namespace["_type_"])
        elif inherited := layout_of(cls.__base__):
            layout.item, layout.format = inherited.item, inherited.format

    def set_type(cls, target: CType, /) -> None:
        """Say what an incomplete pointer type points to."""
        if not isinstance(target, type):
            raise TypeError("_type_ must be a type")
        if not (item := layout_of(target)):
            raise TypeError(f"{target!r} must have storage info")
        if not (layout := layout_of(cls)):
            raise TypeError("abstract class")
        shape = f"({','.join(map(str, item.shape))})" if item.shape else ""
        layout.item, layout.format = target, f"&{shape}{item.format}"
        cls._type_ = target
        if not hasattr(target, "__pointer_type__"):
            setattr(target, "__pointer_type__", cls)

    def from_param(cls, value: CValue, /) -> object:
        """Return value as an argument of this type."""
        layout = layout_of(cls)
        if layout is None or layout.item is None:
            raise TypeError("abstract class")
        if isinstance(value, layout.item):
            return byref(value)
        if isinstance(value, CArgObject):
            target: type | None = type(value._obj)
        else:
            target = value._b_layout_.item if isinstance(value, _CData) else None
        if value is None or (target and issubclass(target, layout.item)):
            return value
        return super().from_param(value)


class _Pointer(_CData, metaclass=PyCPointerType):
    """The base of the pointer types."""

    __slots__ = ()
    __class_getitem__: classmethod = classmethod(GenericAlias)

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        if not (layout := layout_of(cls)) or layout.item is None:
            raise TypeError("Cannot create instance: has no _type_")
        return super().__new__(cls)

    def __init__(self, *target: _CData, **ignored: object) -> None:
        if len(target) > 1:
            raise TypeError(f"POINTER expected at most 1 argument, got {len(target)}")
        if target:
            self.contents = target[0]

    def __bool__(self) -> bool:
        return pointer_in(self) != 0

    @property
    def contents(self) -> _CData:
        return view_of(self._b_layout_.item, *locate(pointer_in(self)), self)

    @contents.setter
    def contents(self, target: _CData) -> None:
        if not isinstance(target, item := self._b_layout_.item):
            raise TypeError(
                f"expected {item.__name__} instead of {type(target).__name__}"
            )
        self._b_block_.point(self._b_offset_, target._b_block_, target._b_offset_)

    @contents.deleter
    def contents(self) -> None:
        raise TypeError("Pointer does not support item deletion")

    def __getitem__(self, key: int | slice) -> object:
        item = self._b_layout_.item._b_layout_
        if isinstance(key, slice):
            step = 1 if key.step is None else index(key.step)
            if step == 0:
                raise ValueError("slice step cannot be zero")
            if key.start is None and step < 0:
                raise ValueError("slice start is required for step < 0")
            if key.stop is None:
                raise ValueError("slice stop is required")
            chosen = range(key.start or 0, key.stop, step)
            return _gather(item, [_Pointer.__getitem__(self, i) for i in chosen])
        if not hasattr(key, "__index__"):
            raise TypeError("Pointer indices must be integer")
        block, offset = locate(pointer_in(self))
        return item.get(block, offset + index(key) * item.size, self)

    def __setitem__(self, key: int, value: object) -> None:
        item = self._b_layout_.item._b_layout_
        block, offset = locate(pointer_in(self))
        item.set(block, offset + index(key) * item.size, value)

    def __delitem__(self, key: int) -> None:
        raise TypeError("Pointer does not support item deletion")
