"""Every operator on ints at the edges of each representation."""
import binascii
import operator

edges = [0, 1, 3, 10**20, 0x9E3779B97F4A7C15]
edges += [2**n + d for n in (50, 63, 64, 127, 128) for d in (-1, 0, 1)]
edges += [-n for n in edges[1:]]


def outcome(function, *args):
    try:
        return function(*args)
    except (ArithmeticError, ValueError) as error:
        return error


def show(name, results):
    print(name, binascii.crc32(repr(results).encode()))


for name in "add sub mul truediv floordiv mod and_ or_ xor lt eq".split():
    show(name, [outcome(getattr(operator, name), a, b) for a in edges for b in edges])
show("divmod", [outcome(divmod, a, b) for a in edges for b in edges])
for name in "lshift", "rshift", "pow":
    counts = -1, 0, 1, 2, 13, 63, 64, 65, *(() if name == "pow" else (128, 129))
    show(name, [outcome(getattr(operator, name), a, n) for a in edges for n in counts])
show("powmod", [outcome(pow, a, n, m) for a in edges for n in (-1, 0, 77) for m in edges])
for function in hash, float, abs, hex, operator.neg, int.__invert__, int.bit_count:
    show(function.__name__, [function(a) for a in edges])
show("round", [round(a, n) for a in edges for n in (-40, -20, -1, 1)])
show("bytes", [outcome(lambda: a.to_bytes(n, signed=True)) for a in edges for n in (0, 8, 16)])
print(all(int.from_bytes(a.to_bytes(17, "little", signed=True), "little", signed=True) == a for a in edges))
print(outcome(str, 10**4300), outcome(int, "1" * 4301), int(" ١_٢ "), sep="\n")
