"""C data types, without C.

Values are laid out exactly as C has them, so they can be shared through
buffers and files. Addresses are not the machine's: see _memory. No C library
can be loaded, and no C function called.
"""

from ._arrays import Array, _Pointer
from ._data import (
    _unpickle,
    addressof,
    alignment,
    buffer_info,
    byref,
    resize,
    sizeof,
)
from ._functions import (
    ArgumentError,
    CFuncPtr,
    _cast_addr,
    _memmove_addr,
    _memoryview_at_addr,
    _memset_addr,
    _string_at_addr,
    _wstring_at_addr,
    dlopen,
    get_errno,
    set_errno,
)
from ._simple import _SimpleCData
from ._structures import CField, Structure, Union

__all__ = [
    "ArgumentError",
    "Array",
    "CField",
    "CFuncPtr",
    "Structure",
    "Union",
    "_Pointer",
    "_SimpleCData",
    "_cast_addr",
    "_memmove_addr",
    "_memoryview_at_addr",
    "_memset_addr",
    "_string_at_addr",
    "_unpickle",
    "_wstring_at_addr",
    "addressof",
    "alignment",
    "buffer_info",
    "byref",
    "dlopen",
    "get_errno",
    "resize",
    "set_errno",
    "sizeof",
]
__version__ = "1.1.0"

RTLD_LOCAL = 0
RTLD_GLOBAL = 0x100
SIZEOF_TIME_T = 8
FUNCFLAG_CDECL = 1
FUNCFLAG_PYTHONAPI = 4
FUNCFLAG_USE_ERRNO = 8
FUNCFLAG_USE_LASTERROR = 16

for _class in Array, CFuncPtr, Structure, Union, _Pointer, _SimpleCData:
    type.__setattr__(_class, "__module__", __name__)
CField.__module__ = ArgumentError.__module__ = "ctypes"
