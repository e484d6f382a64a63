"""Sets of numbers and tuples iterate in CPython's order, whatever made them."""
import random

random.seed(1)
digest = 0


def note(items):
    global digest
    digest = hash((digest, tuple(items)))


def sample():
    spread = random.choice([10, 100, 10**6, 2**70])
    return [random.randrange(-spread, spread) for _ in range(random.randrange(80))]


for step in range(120):
    a, b = set(sample()), set(sample())
    for result in a | b, a & b, a - b, a ^ b, a.copy(), frozenset(a), set(dict.fromkeys(b)):
        note(result)
    for method in "union", "intersection", "difference", "symmetric_difference":
        note(getattr(a, method)(sample()))
    for item in list(a)[::2]:
        a.discard(item)
    a.update(sample())
    note(a)
    a ^= b
    a -= set(sample())
    a |= b
    note(a.pop() for _ in range(len(a) // 2))
    note({(x, x / 4) for x in b})
    note([frozenset(b)])
    if step % 30 == 29:
        print(digest)
print(hash(()), hash((1, -1, 2.5)), hash(slice(1, 2, 3)), hash(range(3, 20, 4)))
