"""Mappings, semaphores and C structures."""
import _multiprocessing
import ctypes
import mmap
import os
import threading

with open("data", "w+b") as file:
    file.write(b"one\ntwo\nthree")
    file.flush()
    with mmap.mmap(file.fileno(), 0) as m:
        print(m.readline(), m.find(b"t"), m.rfind(b"t"), m[::-3], len(m))
        m.resize(16)
        m[-3:] = b"end"
        with memoryview(m):
            try:
                m.close()
            except BufferError as e:
                print(e)
    file.seek(0)
    print(file.read(), m.closed)

name = f"/test-{os.getpid()}"
first = _multiprocessing.SemLock(1, 0, 1, name, False)
second = _multiprocessing.SemLock._rebuild(first.handle, 1, 1, name)
_multiprocessing.sem_unlink(name)
print(first.acquire(False), first.acquire(timeout=0.001))
threading.Thread(target=second.release).start()
print(first.acquire(), second._get_value())


class Node(ctypes.Structure):
    pass


Node._fields_ = [
    ("low", ctypes.c_int, 3),
    ("high", ctypes.c_int, 9),
    ("name", ctypes.c_char * 6),
    ("weight", ctypes.c_double),
    ("next", ctypes.POINTER(Node)),
]


class Header(ctypes.BigEndianStructure):
    _fields_ = [("kind", ctypes.c_uint16), ("sizes", ctypes.c_uint32 * 2)]


node = Node(-1, 300, b"head", 1.5, ctypes.pointer(Node(name=b"tail")))
print(ctypes.sizeof(Node), Node.weight.offset, node.low, node.high, node.next[0].name, bool(node.next[0].next), bytes(node)[:16])
memory = mmap.mmap(-1, 16)
header = Header.from_buffer(memory, 4)
header.kind, header.sizes[1] = 1, 0x01020304
print(memory[:])
numbers = (ctypes.c_short * 3)(1, -2, 70000)
view = memoryview(numbers)
print(numbers[:], view.format, view.shape, ctypes.cast(numbers, ctypes.POINTER(ctypes.c_ubyte))[2])
text = ctypes.create_string_buffer(8)
ctypes.memmove(ctypes.addressof(text) + 1, b"abc", 3)
print(text.raw, ctypes.string_at(ctypes.byref(text, 1)), ctypes.c_wchar_p("é").value, ctypes.c_longdouble(0.1).value)
