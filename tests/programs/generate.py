"""Run seeded random programs, and print a digest of all that each computed.

Usage: generate.py FIRST COUNT, or generate.py --show SEED. Every tier, and CPython, must print the
same. The programs loop long enough to be compiled, and change their values' types as they go.
"""

import random
import sys
import zlib

PRELUDE = """
import array, collections, math, sys
LOG = []
Pair = collections.namedtuple("Pair", "x y")
class Vec:
    scale = 2
    def __init__(self, x, y=1):
        self.x = x
        self.y = y
    def __add__(self, other):
        return Vec(self.x + other.x, self.y) if isinstance(other, Vec) else NotImplemented
    def __lt__(self, other): return self.x < other.x
    def __getitem__(self, i): return (self.x, self.y)[i]
    def __repr__(self): return f"Vec{vars(self)}"
    def mix(self, k): return self.x * k + self.y
    @property
    def total(self): return self.x + self.y
class Sub(Vec):
    def __init__(self, x, y=3):
        if y: self.z = 0
        super().__init__(x, y)
    def mix(self, k): return super().mix(k) - 1
class Slim:
    __slots__ = ("x", "y")
    def __init__(self, x, y=2): self.x, self.y = x, y
    def __repr__(self): return f"Slim({self.x}, {self.y})"
    def mix(self, k): return self.y - k
    total = 5
def wrap(f):
    def wrapper(*args, **kwargs): return f(*args, **kwargs)
    return wrapper
def steps(n, k):
    try:
        for i in range(n): yield i * k
    finally:
        COUNTS[0] += 1
def chain(n, k):
    yield k
    yield from steps(n, k)
def peek():
    return sorted(f"{k}={v!r}" for k, v in sys._getframe(1).f_locals.items() if k in "a b c p t")
def tame(v):
    return v if not isinstance(v, int) or -2**130 < v < 2**130 else v % 1009
COUNTS, G = [0], 1
"""

NUMBERS = ["0", "1", "2", "3", "7", "-1", "-5", "255", "2**31", "2**50 - 1", "-2**50", "2**62", "2**63 - 1",
           "-2**63", "0xFFFFFFFFFFFFFFFF", "6364136223846793005", "0.5", "-0.0", "2.25", "1e308", "True"]


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = self.random.sample(NUMBERS, 3) + NUMBERS[:5]
        self.operators = self.random.sample(["+", "-", "*", "//", "%", "&", "|", "^", "/"], 4) + ["+", "-"]
        self.functions = 0

    def pick(self, *forms):
        """Fill in one of the forms: each {n} is a number, {c} a condition and {o} an object."""
        parts = self.random.choice(forms).replace("}", "{").split("{")
        fill = {"n": self.number, "c": self.condition, "o": self.thing, "v": self.variable}
        self.depth += 1
        text = "".join(fill[part]() if i % 2 else part for i, part in enumerate(parts))
        self.depth -= 1
        return text

    depth = 0

    def variable(self):
        return self.random.choice("abc")

    def number(self):
        choice = self.random.choice
        if self.depth > 3 or self.random.random() < 0.35:
            return choice(["a", "b", "c", "i", "i", "G", f"({choice(self.numbers)})"])
        if self.random.random() < 0.5:
            return self.pick(f"({{n}} {choice(self.operators)} {{n}})")
        calls = [f"f{k}({{n}}, {tail})" for k in range(self.functions) for tail in ("i", "i=i, b={n}")]
        return self.pick(
            "({n} if {c} else {n})", "(-{n})", "({n} >> (i & 7))", "({n} << (i & 3))", "abs({n})", "min({n}, {n})",
            "max({n}, {n}, {n})", "({n} + ({c}))",
            "int({n})", "float({n})", "divmod({n}, {n})[i & 1]", "{o}.x", "{o}.mix({n})", "{o}.total",
            "p.y", "Vec.scale", "items[i % 5]", "items[-1]", "items[i % 9 - 4]", "len(items)", "table.get(i % 7, {n})",
            "table[i % 3]", "t[i & 1]", "({n}, {n})[1]", "Pair({n}, {n}).y", "sum(steps(i % 4, {n}))", "packed[i % 4]",
            "sum(k * {v} for k in items[:3])", "max(k + {v} for k in range(3))", "(lambda k: k + {v})({n})",
            "len([k for k in range(i % 4) if {c}])", "len(str({n}))", "ord(text[i % 5])", "math.sqrt({n})",
            "(({n} * 6364136223846793005 + i) & 0xFFFFFFFFFFFFFFFF)", "({n} * {n} % 1000000007)", "(p + Vec({n})).x",
            "getattr({o}, 'z', {n})", "len(set(k % 3 for k in items))", *calls)

    def condition(self):
        if self.depth > 3:
            return self.pick("i % 3", "i > 40", "i == 70", "{v}")
        return self.pick(
            "{n} < {n}", "{n} == {n}", "{n} >= {n}", "i % 3 == 0", "i > 50", "i == 77", "({c} and {c})", "({c} or {c})",
            "(not {c})", "{n}", "{n} in items", "{n} in table", "i % 5 in (1, 3)", "isinstance({n}, (float, str))",
            "isinstance({o}, Vec)", "p is {o}", "any(k > {v} for k in items)", "all(k for k in t)", "p < Vec({n})",
            "text[i % 5] == 'b'", "hasattr({o}, 'z')")

    def thing(self):
        return self.pick("p", "p", "Vec({n})", "Vec({n}, y={n})", "Sub({n}, i & 1)", "Slim({n})", "shelf[i % 3]")

    def block(self, level, in_loop):
        return [line for _ in range(self.random.randint(1, 4)) for line in self.statement(level, in_loop)]

    def nested(self, head, level, in_loop):
        return [head, *("    " + line for line in self.block(level + 1, in_loop))]

    def statement(self, level, in_loop):
        kind = self.random.random() if level < 3 else 1
        if kind < 0.14:
            return self.nested(self.pick("if {c}:"), level, in_loop) + self.nested("else:", level, in_loop)
        if kind < 0.26:
            head = self.pick(
                "for {v} in range(i % 4):", "for {v} in range(5, i % 5, -2):", "for {v} in items[:3]:", "for {v} in t:",
                "for {v}, {v} in enumerate(t):", "for {v}, {v} in enumerate(t, i - 9):",
                "for {v}, {v} in zip(t, items):", "for {v} in reversed(t):",
                "for {v} in chain(i % 3, i):", "for {v}, {v} in fixed.items():", "for {v} in iter(t):")
            return self.nested(head, level, True)
        if kind < 0.42:
            handler = ["except (ArithmeticError, TypeError, LookupError) as e:", "    LOG.append(type(e).__name__)"]
            return self.nested("try:", level, in_loop) + (handler if kind < 0.39 else self.nested("finally:", 2, False))
        leaves = ["if {c}: break", "if {c}: continue"] if in_loop else []
        return [self.pick(
            "{v} = tame({n})", "{v} = {n} % 1000", "{v} += i", "{v}, {v} = {v}, {v}", "p = {o}", "p.x = tame({n})",
            "t = (tame({n}), {v})", "{v}, {v} = t", "items[i % 5] = tame({n})", "items.append({v}); items.pop()",
            "table[i % 7] = tame({n})", "packed[i % 4] = i % 100", "shelf[i % 3] = p", "LOG.append({n})",
            "if i == 60: Vec.scale = tame({n})", "if i % 45 == 0: G = tame({n})", "if i == 80: LOG.append(peek())",
            "if i == 66: vars(shelf[0])['y'] = 4", "if i % 37 == 0: raise ValueError({n})", *leaves)]

    def function(self):
        start = ["global G", "c, p, t = 2, Vec(a), (a, b)"]
        body = self.block(1, False) + self.block(0, False)
        if self.random.random() < 0.5:
            body = ["for i in range(i, i + 3):", *("    " + line for line in body)]
        head = ["@wrap"] * (self.random.random() < 0.3) + [f"def f{self.functions}(a, i, b=3):"]
        end = self.pick("return tame({n})")
        self.functions += 1
        return head + ["    " + line for line in [*start, *body, end]]

    def source(self):
        lines = ["items, table, fixed, text = [1, 2, 3, 4, 5], {0: 1, 1: 2, 2: 3}, {1: 2, 3: 4}, 'abcab'",
                 "packed, shelf = array.array('h', [1, 2, 3, 4]), [Vec(1), Sub(2), Slim(3)]"]
        for _ in range(3):
            lines += self.function()
        lines += ["def main():", "    global G", "    a, b, c, p, t = 1, 2, 3, Vec(4), (5, 6)", "    for i in range(120):",
                  "        try:", *("            " + line for line in self.block(0, True) + self.block(0, True)),
                  "            LOG.append(f2(i, i) + f1(a, i))", "        except Exception as e:",
                  "            LOG.append((type(e).__name__, e.__traceback__.tb_lineno, peek()))",
                  "            a, b, c, t = i, 2, 3, (1, i)", "    LOG.append((a, b, c, p, t, items, table, shelf))",
                  "for _ in range(4): main()"]
        return PRELUDE + "\n".join(lines) + "\n"


def main():
    if sys.argv[1] == "--show":
        print(Program(int(sys.argv[2])).source() + "print(*LOG, sep='\\n')")
        return
    first, count = map(int, sys.argv[1:])
    for seed in range(first, first + count):
        namespace = {}
        exec(Program(seed).source(), namespace)
        print(seed, len(namespace["LOG"]), zlib.crc32(repr(namespace["LOG"]).encode()), flush=True)


main()
