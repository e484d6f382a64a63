"""What sysconfig reports about the build."""

import sys

_prefix = sys.base_prefix
_version = "{}.{}".format(*sys.version_info)
_multiarch = sys.implementation._multiarch
_soabi = f"{sys.implementation.cache_tag}-{_multiarch}"
_library = f"{_prefix}/lib/python{_version}"
_include = f"{_prefix}/include/python{_version}"

build_time_vars: dict[str, str | int] = {
    "ABIFLAGS": "",
    "ALIGNOF_LONG": 8,
    "ALIGNOF_SIZE_T": 8,
    "BINDIR": vars(sys)["_base_executable"].rpartition("/")[0],
    "BINLIBDEST": _library,
    "CFLAGS": "",
    "CONFIG_ARGS": "",
    "CONFINCLUDEPY": _include,
    "DESTLIB": _library,
    "EXE": "",
    "EXT_SUFFIX": f".{_soabi}.so",
    "HAVE_GETRANDOM": 1,
    "HOST_GNU_TYPE": _multiarch.replace("-", "-unknown-", 1),
    "INCLUDEPY": _include,
    "LDFLAGS": "",
    "LDLIBRARY": "",
    "LDVERSION": _version,
    "LIBDEST": _library,
    "LIBDIR": f"{_prefix}/lib",
    "LIBRARY": "",
    "MACHDEP": sys.platform,
    "MULTIARCH": _multiarch,
    "PLATLIBDIR": "lib",
    "PYTHONFRAMEWORK": "",
    "Py_DEBUG": 0,
    "Py_ENABLE_SHARED": 0,
    # This names CPython's free-threaded binary interface, and would move site-packages.
    "Py_GIL_DISABLED": 0,
    "Py_TRACE_REFS": 0,
    "SHLIB_SUFFIX": ".so",
    "SIZEOF_DOUBLE": 8,
    "SIZEOF_INT": 4,
    "SIZEOF_LONG": 8,
    "SIZEOF_LONG_LONG": 8,
    "SIZEOF_SIZE_T": 8,
    "SIZEOF_TIME_T": 8,
    "SIZEOF_VOID_P": 8,
    "SIZEOF_WCHAR_T": 4,
    "SOABI": _soabi,
    "TZPATH": "/usr/share/zoneinfo:/usr/lib/zoneinfo:/usr/share/lib/zoneinfo:/etc/zoneinfo",
    "VERSION": _version,
    "WHEEL_PKG_DIR": "",
    "WITH_DOC_STRINGS": 1,
    "WITH_PYMALLOC": 0,
    "exec_prefix": _prefix,
    "prefix": _prefix,
}
