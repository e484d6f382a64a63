"""A container that changes under an operation gives an error or an answer, and never a crash."""
import heapq
from collections import OrderedDict, defaultdict, deque


def attempt(action):
    try:
        print(action())
    except (RuntimeError, ValueError, IndexError) as error:
        print(type(error).__name__, error)


class Emptier:
    def __hash__(self):
        return 0

    def __eq__(self, other):
        victim.clear()
        return False

    __lt__ = __eq__


victim = [Emptier(), Emptier()]
attempt(lambda: victim.index(1))
victim = [Emptier(), Emptier()]
attempt(lambda: heapq.heappush(victim, Emptier()))
victim = {Emptier()}
attempt(lambda: (victim.add(Emptier()), len(victim)))
victim = deque([Emptier(), Emptier()])
attempt(lambda: 1 in victim)

victim = {0: 0}
attempt(lambda: [victim.__setitem__(0, victim.pop(0)) for _ in victim])
victim = OrderedDict(a=1, b=2)
attempt(lambda: [victim.move_to_end(key) for key in victim])
print({1: 2} | defaultdict(int), {1: 2} | OrderedDict(a=1))
