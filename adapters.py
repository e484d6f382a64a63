"""Streams and importers over the functions of a Go host.

This runs at start-up, so it imports only what is already loaded.
"""

import _frozen_importlib
import _frozen_importlib_external
import _io
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Buffer, Callable, Iterator
    from importlib.machinery import ModuleSpec


class HostReader(_io._RawIOBase):
    name = "<stdin>"

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:
        data = self._rest or next(self._chunks, b"")
        count = min(len(data), len(buffer))
        buffer[:count] = data[:count]
        self._rest = data[count:]
        return count


class HostWriter(_io._RawIOBase):
    def __init__(self, name: str, write: Callable[[Buffer], int]) -> None:
        self.name = f"<{name}>"
        self._write = write

    def writable(self) -> bool:
        return True

    def write(self, data: Buffer) -> int:
        return self._write(data)


def set_input(chunks: Iterator[bytes]) -> None:
    buffer = _io.BufferedReader(HostReader(chunks))
    sys.stdin = sys.__stdin__ = _io.TextIOWrapper(buffer, "utf-8", newline="\n")


def set_output(name: str, write: Callable[[Buffer], int]) -> None:
    errors = "backslashreplace" if name == "stderr" else "strict"
    stream = _io.TextIOWrapper(HostWriter(name, write), "utf-8", errors, "\n", write_through=True)
    setattr(sys, name, stream)
    setattr(sys, f"__{name}__", stream)


class HostImporter(_frozen_importlib_external.SourceLoader):
    """Finds and loads the modules of an fs.FS."""

    def __init__(self, is_file: Callable[[str], bool], read: Callable[[str], bytes]) -> None:
        self._is_file = is_file
        self.get_data = read

    def _locate(self, name: str) -> str | None:
        base = name.replace(".", "/")
        for path in (f"{base}/__init__.py", f"{base}.py"):
            if self._is_file(path):
                return path
        return None

    def get_filename(self, name: str) -> str:
        path = self._locate(name)
        if path is None:
            raise ImportError(f"No module named {name!r}", name=name)
        return path

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        origin = self._locate(name)
        if origin is None:
            return None
        # A package's search path stays empty, or the working directory would be searched.
        spec = _frozen_importlib.ModuleSpec(name, self, origin=origin, is_package=self.is_package(name))
        spec.has_location = True
        return spec


def add_finder(is_file: Callable[[str], bool], read: Callable[[str], bytes]) -> None:
    sys.meta_path.append(HostImporter(is_file, read))
