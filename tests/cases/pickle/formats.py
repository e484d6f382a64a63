"""Every protocol writes CPython's bytes, reads them back, and rejects them when cut short."""
import collections
import io
import pickle
import zlib


class Point:
    class Inner:
        pass

    def __init__(self, x):
        self.x = x


cycle = []
cycle.append((cycle, "é\ud800\n\\"))
samples = [
    None, True, -1, 255, 65536, -2**63, 7**400, 1.5, b"", b"\xff" * 300, bytearray(b"ab"), (), (1, 2, 3, 4), cycle,
    list(range(2001)), dict.fromkeys(range(1000)), set(range(1001)), frozenset([1]), "x" * 70_000,
    Point([1]), Point.Inner, collections.OrderedDict(a=1), type(None),
]
print(pickle.Pickler.__module__)
for protocol in range(6):
    data = pickle.dumps(samples, protocol)
    stream = io.BufferedReader(io.BytesIO(data + b"rest"))
    copy = pickle.load(stream)
    print(protocol, len(data), zlib.crc32(data), copy[:13] == samples[:13], copy[13][0][0] is copy[13], stream.read())
    small, rejected = pickle.dumps(samples[:6] + samples[19:21], protocol), 0
    for size in range(len(small)):
        try:
            pickle.loads(small[:size])
        except (pickle.UnpicklingError, EOFError):
            rejected += 1
    print(rejected == len(small))

try:
    pickle.dumps({"key": [Point(n for n in ())]})
except TypeError as error:
    print(error, *error.__notes__, sep="\n")
