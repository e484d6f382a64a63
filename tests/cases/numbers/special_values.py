"""math, cmath and complex arithmetic on zeros, infinities and NaNs."""
import binascii
import cmath
import math
import operator

reals = [0.0, -0.0, 2.0, -2.0, math.inf, -math.inf, math.nan]
complexes = [complex(x, y) for x in reals for y in reals]


def show(function, cases):
    results = []
    for args in cases:
        try:
            results.append(format(function(*args), ".12"))
        except (ArithmeticError, ValueError) as error:
            results.append(repr(error))
    print(function.__name__, binascii.crc32(" ".join(results).encode()))


for name in "acos acosh asin asinh atan atanh cos cosh exp log log10 sin sinh sqrt tan tanh".split():
    show(getattr(math, name), [(x,) for x in reals])
    show(getattr(cmath, name), [(z,) for z in complexes])
for function in math.gamma, math.lgamma, math.log1p, math.ulp:
    show(function, [(x,) for x in reals])
for function in cmath.rect, math.pow, math.atan2, math.fmod, math.remainder, math.hypot, math.nextafter:
    show(function, [(x, y) for x in reals for y in reals])
for function in operator.add, operator.sub, operator.mul, operator.truediv, operator.pow:
    show(function, [(z, w) for z in reals + complexes for w in reals + complexes])
print(math.fsum([1e100, 1.0, -1e100, 1e-100]), math.sumprod([0.1] * 10, [1] * 10), math.dist((1, 2), (4.5, 6)))
print(math.comb(200, 70), math.perm(30, 20), math.isqrt(10**81), math.lcm(-4, 6, 2**70), math.log(10**400))
print(math.nextafter(-5e-324, 0.0), math.sumprod([2**80, 0.25, 1e8, 1e8], [1, 1, 1, 1]))
