"""Sorting is stable for every kind of key, and compares as CPython does."""
import math
import random

random.seed(2)
makers = {
    "ints": lambda: random.randrange(-300, 300),
    "wide ints": lambda: random.randrange(-2**60, 2**60),
    "numbers": lambda: random.choice([0, 0.0, -0.0, math.inf, -math.inf, 3, 3.0, random.random() - 0.5]),
    "strs": lambda: "prefix-" * random.randrange(3) + "".join(random.choices("a\0é\ud800\U0001f600", k=random.randrange(4))),
    "tuples": lambda: (random.randrange(9), random.choice("abc"), [random.randrange(3)]),
}
for name, make in makers.items():
    sound = True
    for size in 0, 1, 2, 30, 200, 1500:
        keys = [make() for _ in range(size)]
        for reverse in False, True:
            order = sorted(range(size), key=keys.__getitem__, reverse=reverse)
            for i, j in zip(order, order[1:]):
                sound &= i < j if keys[i] == keys[j] else (keys[i] > keys[j]) == reverse
            sound &= repr(sorted(keys, reverse=reverse)) == repr([keys[i] for i in order])
    print(name, sound)


class Logged:
    digest = 0

    def __init__(self, n):
        self.n = n

    def __lt__(self, other):
        Logged.digest = hash((Logged.digest, self.n, other.n))
        return self.n < other.n


for longest in 1, 5, 60, 300:
    data = []
    while len(data) < 900:
        base = random.randrange(500)
        run = [base + random.randrange(200) for _ in range(random.randint(1, longest))]
        data += sorted(run, reverse=random.random() < 0.5)
    sorted(map(Logged, data))
    print(Logged.digest)

print(sorted([3, math.nan, 1, 2, math.nan, 0]))
victim = [3, 1, 2]
try:
    victim.sort(key=lambda n: victim.append(n) or n)
except ValueError as error:
    print(error, victim)
