"""What every C type and value has."""

from __future__ import annotations

import sys
from operator import index
from weakref import WeakValueDictionary

from _cbuffer import reinterpret

from ._memory import POINTER_SIZE, Block, exported_block, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Buffer
    from typing import Any, Self

    # A class or an instance whose attributes come from the program that defines the C type.
    type CType = Any
    type CValue = Any

_array_types: WeakValueDictionary[tuple[type, int], type] = WeakValueDictionary()


class Layout:
    """How a C type's values lie in memory, and how they are read and written.

    Each concrete class has its own, and each kind of type a subclass.
    """

    size = 0
    align = 0
    format = "B"
    shape: tuple[int, ...] = ()
    code = ""  # of a simple type
    item: CType = None  # of an array or a pointer
    has_pointer = False
    is_pointer = False
    final = False  # it is in use, so it can no longer be given fields

    def __init__(self, cls: CType) -> None:
        self.cls = cls

    def get(self, block: Block, offset: int, base: _CData | None) -> object:
        return view_of(self.cls, block, offset, base)

    def set(self, block: Block, offset: int, value: object) -> None:
        if isinstance(value, self.cls):
            block.copy(offset, value._b_block_, value._b_offset_, self.size)
        elif isinstance(value, _CData):
            raise TypeError(
                f"incompatible types, {type(value).__name__} instance "
                f"instead of {self.cls.__name__} instance"
            )
        else:
            self.convert(block, offset, value)

    def convert(self, block: Block, offset: int, value: object) -> None:
        """Store a value that is not a C value."""
        if not isinstance(value, tuple):
            raise TypeError(
                f"expected {self.cls.__name__} instance, got {type(value).__name__}"
            )
        try:
            made = self.cls(*value)
        except Exception as error:
            raise RuntimeError(
                f"({self.cls.__name__}) {type(error).__name__}: {error}"
            ) from error
        self.set(block, offset, made)


class PointerLayout(Layout):
    size = align = POINTER_SIZE
    has_pointer = is_pointer = True


def layout_of(cls: object) -> Layout | None:
    return cls.__dict__.get("_b_layout_") if isinstance(cls, CType_Type) else None


def concrete_layout(cls: type) -> Layout:
    layout = layout_of(cls)
    if layout is None:
        raise TypeError("abstract class")
    layout.final = True
    return layout


def view_of(cls: CType, block: Block, offset: int, base: _CData | None) -> CValue:
    """Return a value that lives in existing memory."""
    size = concrete_layout(cls).size
    block.span(offset, size)
    value = object.__new__(cls)
    _set_block(value, block)
    _set_offset(value, offset)
    _set_size(value, size)
    _set_base(value, base)
    return value


def _check_buffer(cls: type, size: int, offset: int) -> None:
    needed = concrete_layout(cls).size
    if index(offset) < 0:
        raise ValueError("offset cannot be negative")
    if needed > size - offset:
        raise ValueError(
            f"Buffer size too small ({size} instead of at least {needed + offset} bytes)"
        )


class CType_Type(type):
    """The base of the metaclasses."""

    def _b_define_(cls, layout: Layout) -> None:
        if layout_of(cls):
            raise SystemError(f"StgInfo of '{cls.__name__}' is already initialized.")
        type.__setattr__(cls, "_b_layout_", layout)

    @property
    def __pointer_type__(cls) -> type:
        try:
            return cls.__dict__["_b_pointer_type_"]
        except KeyError:
            raise AttributeError(
                f"{cls!r} has no attribute '__pointer_type__'"
            ) from None

    @__pointer_type__.setter
    def __pointer_type__(cls, value: type) -> None:
        type.__setattr__(cls, "_b_pointer_type_", value)

    @__pointer_type__.deleter
    def __pointer_type__(cls) -> None:
        type.__delattr__(cls, "_b_pointer_type_")

    def __mul__(cls, length: int) -> type:
        from ._arrays import Array

        if (length := index(length)) < 0:
            raise ValueError(f"Array length must be >= 0, not {length}")
        if known := _array_types.get((cls, length)):
            return known
        module = sys._getframemodulename(1)
        namespace = {"_type_": cls, "_length_": length, "__module__": module}
        metaclass: type[type] = type(Array)
        made = metaclass(f"{cls.__name__}_Array_{length}", (Array,), namespace)
        return _array_types.setdefault((cls, length), made)

    __rmul__ = __mul__

    def from_address(cls, address: int, /) -> _CData:
        """Return the value at the address of another."""
        if not isinstance(address, int):
            raise TypeError("integer expected")
        sys.audit("ctypes.cdata", address)
        return view_of(cls, *locate(address), None)

    def from_buffer(cls, source: Buffer, offset: int = 0, /) -> _CData:
        """Return a value that shares a writable buffer's memory."""
        view = memoryview(source)
        if view.readonly:
            raise TypeError("underlying buffer is not writable")
        if not view.c_contiguous:
            raise TypeError("underlying buffer is not C contiguous")
        _check_buffer(cls, view.nbytes, offset)
        if isinstance(source, _CData):
            return view_of(cls, source._b_block_, source._b_offset_ + offset, None)
        return view_of(cls, exported_block(source, view), offset, None)

    def from_buffer_copy(cls, source: Buffer, offset: int = 0, /) -> _CData:
        """Return a value made of a copy of a buffer's bytes."""
        with memoryview(source) as view:
            _check_buffer(cls, view.nbytes, offset)
            with view.cast("B") as data:
                copy = bytearray(data[offset : offset + sizeof(cls)])
        return view_of(cls, Block(copy), 0, None)

    def in_dll(cls, library: object, name: str, /) -> _CData:
        """Raise ValueError, as no library has any symbols."""
        raise ValueError(f"undefined symbol: {name} (taipan cannot load C libraries)")

    def from_param(cls, value: object, /) -> object:
        """Return value as an argument of this type."""
        if isinstance(value, cls):
            return value
        if hasattr(value, "_as_parameter_"):
            return cls.from_param(value._as_parameter_)
        raise TypeError(
            f"expected {cls.__name__} instance instead of {type(value).__name__}"
        )


class _CData:
    """A C value: some bytes of a block."""

    __slots__ = ("_b_base_", "_b_block_", "_b_offset_", "_b_size_")
    _b_base_: _CData | None
    _b_block_: Block
    _b_offset_: int
    _b_size_: int
    _b_layout_: Any  # the subclass of Layout that the metaclass chose

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        return view_of(cls, Block(bytearray(concrete_layout(cls).size)), 0, None)

    def __hash__(self) -> int:
        raise TypeError("unhashable type")

    def __buffer__(self, flags: int) -> memoryview:
        layout = item = self._b_layout_
        while item.shape:
            item = item.item._b_layout_
        if self._b_size_ != layout.size or not item.size:
            return bytes_of(self)
        return reinterpret(bytes_of(self), layout.format, item.size, layout.shape)

    def __reduce__(self) -> tuple:
        if self._b_layout_.has_pointer:
            raise ValueError("ctypes objects containing pointers cannot be pickled")
        return _unpickle, (type(self), (self.__dict__, bytes(bytes_of(self))))

    def __setstate__(self, attributes: dict, data: bytes) -> None:
        size = min(len(data), self._b_size_)
        bytes_of(self)[:size] = data[:size]
        self.__dict__.update(attributes)

    def __ctypes_from_outparam__(self) -> object:
        return self

    @property
    def _b_needsfree_(self) -> int:
        return int(self._b_base_ is None and self._b_block_.payload is None)

    @property
    def _objects(self) -> dict | None:
        """What the pointers in this value's memory keep alive, by their offsets."""
        kept = self._b_block_.kept.copy()
        return {f"{at:x}": to.payload or to.view.obj for at, to in kept.items()} or None


# Subclasses may define __setattr__.
_set_block = vars(_CData)["_b_block_"].__set__
_set_offset = vars(_CData)["_b_offset_"].__set__
_set_size = vars(_CData)["_b_size_"].__set__
_set_base = vars(_CData)["_b_base_"].__set__


def bytes_of(value: _CData) -> memoryview:
    return value._b_block_.span(value._b_offset_, value._b_size_)


def pointer_in(value: _CData) -> int:
    return value._b_block_.load_pointer(value._b_offset_)


def _unpickle(cls: type[_CData], state: tuple) -> _CData:
    value = cls.__new__(cls)
    value.__setstate__(*state)
    return value


_unpickle.__module__ = "_ctypes"


def sizeof(subject: object, /) -> int:
    """Return the size in bytes of a C type or value."""
    if isinstance(subject, _CData):
        return subject._b_size_
    if layout := layout_of(subject):
        return layout.size
    raise TypeError("this type has no size")


def alignment(subject: object, /) -> int:
    """Return the alignment of a C type or value."""
    if layout := layout_of(subject) or layout_of(type(subject)):
        return layout.align
    raise TypeError("no alignment info")


def buffer_info(subject: object, /) -> tuple[str, int, tuple[int, ...]]:
    """Return the format, dimensions and shape of a C type's buffers."""
    if layout := layout_of(subject) or layout_of(type(subject)):
        return layout.format, len(layout.shape), layout.shape
    raise TypeError("not a ctypes type or object")


def _check_value(function: str, value: object) -> None:
    if not isinstance(value, _CData):
        raise TypeError(
            f"{function}() argument must be a ctypes instance, not '{type(value).__name__}'"
        )


def addressof(value: _CData, /) -> int:
    """Return a C value's address, which has meaning only to ctypes."""
    _check_value("addressof", value)
    sys.audit("ctypes.addressof", value)
    return value._b_block_.address + value._b_offset_


class CArgObject:
    """What byref returns."""

    __slots__ = ("_obj", "_offset")

    def __init__(self, value: _CData, offset: int) -> None:
        self._obj, self._offset = value, offset

    def __repr__(self) -> str:
        return f"<cparam 'P' ({addressof(self._obj) + self._offset:#x})>"


def byref(value: _CData, offset: int = 0, /) -> CArgObject:
    """Return a light pointer to a C value, for use as an argument."""
    _check_value("byref", value)
    return CArgObject(value, index(offset))


def resize(value: _CData, size: int, /) -> None:
    """Give a C value more memory than its type needs."""
    _check_value("resize", value)
    if size < value._b_layout_.size:
        raise ValueError(f"minimum size is {value._b_layout_.size}")
    if not value._b_needsfree_:
        raise ValueError("Memory cannot be resized because this object doesn't own it")
    data = bytearray(size)
    kept = min(size, value._b_size_)
    data[:kept] = bytes_of(value)[:kept]
    value._b_block_.view = memoryview(data)
    _set_size(value, size)
