"""Decimal operations on random operands, with the signals that each sets."""
import binascii
import decimal
import importlib
import random
import sys

rng = random.Random(2)
usual = "0 -0 1 2 10 101 1.00 0.5 0E5 9.9999 1E-30 Inf -Inf NaN12 sNaN".split()
modes = sorted(name for name in dir(decimal) if name.startswith("ROUND_"))


def operand():
    if rng.random() < 0.4:
        return decimal.Decimal(rng.choice(usual))
    size = 10 ** rng.choice([2, 9, 19, 30])
    return decimal.Decimal(f"{rng.randrange(-size, size)}E{rng.randint(-35, 8)}")


for arity, names in (
    (1, "sqrt exp ln log10 normalize next_plus to_integral_exact to_eng_string"),
    (2, "add subtract multiply divide divmod remainder_near quantize max_mag rotate compare_total"),
    (3, "fma"),
):
    for name in names.split():
        results = []
        for _ in range(60):
            context = decimal.Context(rng.choice([3, 28]), rng.choice(modes), -40, 40, clamp=rng.randrange(2), traps=[])
            results += getattr(context, name)(*[operand() for _ in range(arity)]), context
        print(name, binascii.crc32(repr(results).encode()))

price = decimal.Decimal("1234.565")
print(f"{price:,.2f} {price:>12.3e} {price:.1%}", price**2, 2**price.ln(), hash(price), price.as_tuple())
try:
    price / 0
except ZeroDivisionError as error:
    print(repr(error))

# A second import shares the first one's signals.
del sys.modules["_decimal"]
importlib.import_module("_decimal")
print(decimal.getcontext().flags[decimal.Inexact])
