"""Function pointers, which can point only to Python code."""

from __future__ import annotations

import sys
from _thread import _local
from collections.abc import Callable
from operator import index

from ._arrays import Array
from ._data import (
    CArgObject,
    CType_Type,
    PointerLayout,
    _CData,
    addressof,
    layout_of,
    pointer_in,
)
from ._memory import Block, decode_wide, locate, string_at
from ._simple import text_block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from ._data import CType, CValue


class ArgumentError(Exception):
    """An argument cannot be converted."""


def dlopen(name: str | None, mode: int = 0, /) -> int:
    """Return a handle with no symbols for None, and otherwise raise OSError."""
    sys.audit("ctypes.dlopen", name)
    if name is not None:
        raise OSError(f"{name}: taipan cannot load C libraries")
    return 1


_thread_state = _local()


def get_errno() -> int:
    """Return this thread's private copy of errno."""
    return getattr(_thread_state, "errno", 0)


def set_errno(value: int, /) -> int:
    """Set this thread's private copy of errno, and return what it was."""
    old, _thread_state.errno = get_errno(), index(value)
    return old


class FunctionPointer(PointerLayout):
    format = "X{}"


class PyCFuncPtrType(CType_Type):
    def __init__(
        cls, name: str, bases: tuple, namespace: dict, **kwargs: object
    ) -> None:
        if bases == (_CData,):
            return
        if not isinstance(namespace.get("_flags_"), int):
            raise TypeError("class must define _flags_ which must be an integer")
        for i, argument in enumerate(namespace.get("_argtypes_", ()), 1):
            if not hasattr(argument, "from_param"):
                raise TypeError(f"item {i} in _argtypes_ has no from_param method")
        cls._b_define_(FunctionPointer(cls))


def _through(cls: CType, value: object) -> object:
    """Return value as it would arrive, had it passed through C as a cls."""
    if not (layout := layout_of(cls)):
        return value
    carrier = cls.__new__(cls)
    if layout.is_pointer and layout.code != "O":
        address, _owner = _address_in(cls.from_param(value))
        carrier._b_block_.store_pointer(0, address)
    else:
        layout.set(carrier._b_block_, 0, value)
    return layout.get(carrier._b_block_, 0, None)


class CFuncPtr(_CData, metaclass=PyCFuncPtrType):
    """The base of the function pointer types."""

    errcheck = None

    def __new__(cls, target: object = 0, flags: object = None, /) -> Self:
        self = super().__new__(cls)
        if isinstance(target, tuple):
            raise AttributeError(
                f"undefined symbol: {target[0]} (taipan cannot call C functions)"
            )
        if isinstance(target, int):
            self._b_block_.store_pointer(0, target)
        elif callable(target):
            self._b_block_.point(0, Block(b"", _callback(cls, target)))
        else:
            raise TypeError("argument must be callable or integer function address")
        return self

    def __init__(self, *args: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name in ("argtypes", "restype"):
            return getattr(type(self), f"_{name}_", None)
        raise AttributeError(
            f"{type(self).__name__!r} object has no attribute {name!r}"
        )

    def __bool__(self) -> bool:
        return pointer_in(self) != 0

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object at {id(self):#x}>"

    def __call__(self, *args: object) -> object:
        try:
            function = locate(pointer_in(self))[0].payload
        except ValueError:
            function = None
        if not callable(function):
            raise NotImplementedError("taipan cannot call C functions")
        if len(args) < (needed := len(self.argtypes or ())):
            raise TypeError(
                f"this function takes at least {needed} arguments ({len(args)} given)"
            )
        result = function(*args)
        return self.errcheck(result, self, args) if self.errcheck else result


def _converted(position: int, convert: Callable, *args: object) -> Any:
    try:
        return convert(*args)
    except TypeError as error:
        raise ArgumentError(f"argument {position}: TypeError: {error}") from None


def _callback(cls: CType, target: Callable) -> Callable:
    def call(*args: object) -> object:
        pairs = enumerate(zip(cls._argtypes_, args, strict=False), 1)
        result = target(*[_converted(i, _through, *pair) for i, pair in pairs])
        return cls._restype_ and _through(cls._restype_, result)

    return call


def _address_in(value: object) -> tuple[int, object]:
    """Return what an argument is as a void pointer, and what keeps that valid."""
    if value is None or isinstance(value, int):
        return value or 0, None
    if isinstance(value, (bytes, str)):
        block = text_block(value)
        return block.address, block
    if isinstance(value, CArgObject):
        return addressof(value._obj) + value._offset, value
    if isinstance(value, Array):
        return addressof(value), value
    if isinstance(value, _CData) and value._b_layout_.is_pointer:
        return pointer_in(value), value
    if hasattr(value, "_as_parameter_"):
        return _address_in(value._as_parameter_)
    raise TypeError(
        f"'{type(value).__name__}' object cannot be interpreted as ctypes.c_void_p"
    )


def _span_at(position: int, pointer: object, size: int) -> tuple[int, memoryview]:
    address, _owner = _converted(position, _address_in, pointer)
    if size == 0:
        return address, memoryview(bytearray())
    block, offset = locate(address)
    return address, block.span(offset, size)


def _number(value: CValue) -> int:
    return index(getattr(value, "value") if isinstance(value, _CData) else value)


def _memmove(destination: object, source: object, size: int) -> int | None:
    address, data = _span_at(1, destination, _number(size))
    data[:] = _span_at(2, source, len(data))[1]
    return address or None


def _memset(destination: object, byte: int, size: int) -> int | None:
    address, data = _span_at(1, destination, _number(size))
    data[:] = bytes([_number(byte) & 0xFF]) * len(data)
    return address or None


def _text_at(pointer: object, length: int, width: int) -> bytes:
    if (length := _number(length)) == -1:
        address, _owner = _converted(1, _address_in, pointer)
        return string_at(address, width)
    return bytes(_span_at(1, pointer, length * width)[1])


def _memoryview_at(pointer: object, size: int, readonly: int) -> memoryview:
    if (size := _number(size)) < 0:
        raise ValueError(f"memoryview_at() size is negative (or overflowed): {size}")
    data = _span_at(1, pointer, size)[1]
    return data.toreadonly() if readonly else data


def _cast(pointer: object, source: object, cls: type) -> _CData:
    if not (layout := layout_of(cls)) or not layout.is_pointer:
        name = cls.__name__ if isinstance(cls, type) else type(cls).__name__
        raise TypeError(f"cast() argument 2 must be a pointer type, not {name}")
    address, _owner = _converted(1, _address_in, pointer)
    result = cls()
    result._b_block_.store_pointer(0, address)
    return result


# The library makes its memmove, cast and the rest from these addresses.
_PROVIDED = [
    Block(b"", function)
    for function in (
        _memmove,
        _memset,
        _cast,
        _memoryview_at,
        lambda pointer, length: _text_at(pointer, length, 1),
        lambda pointer, length: decode_wide(_text_at(pointer, length, 4)),
    )
]
(
    _memmove_addr,
    _memset_addr,
    _cast_addr,
    _memoryview_at_addr,
    _string_at_addr,
    _wstring_at_addr,
) = (block.address for block in _PROVIDED)
