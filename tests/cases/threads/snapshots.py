"""Copying a container is atomic, and so are count, heaps of numbers and a deque's ends."""
import heapq
import itertools
import threading
from collections import OrderedDict, defaultdict, deque

table, members, problems, stop = {}, set(), [], threading.Event()


def churn():
    for n in itertools.count():
        table[n] = n
        members.add(n)
        table.pop(n - 50, None)
        members.discard(n - 50)
        if stop.is_set():
            return


def copy():
    for _ in range(500):
        for keys in list(table), [key for key, _ in list(table.items())], list(table.copy()), sorted(members):
            if keys and keys != list(range(keys[0], keys[0] + len(keys))):
                problems.append(keys)
    stop.set()


counter, heap, ring, groups = itertools.count(), [], deque(), defaultdict(list)


def fill():
    for n in range(3000):
        ticket = next(counter)
        heapq.heappush(heap, (ticket, "x"))
        ring.appendleft(ticket)
        groups[n].append(ticket)


for jobs in (churn, copy), (fill, fill, fill):
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
print(problems)
print([heapq.heappop(heap)[0] for _ in range(9000)] == sorted(ring) == list(range(9000)), set(map(len, groups.values())))

shared = list(range(2000))
sorters = [threading.Thread(target=lambda: [shared.sort(key=lambda n: -n) for _ in range(20)]) for _ in range(3)]
for thread in sorters:
    thread.start()
for thread in sorters:
    thread.join()
print(shared == list(range(1999, -1, -1)))

recent, vanished = OrderedDict.fromkeys(range(20)), []
mover = threading.Thread(target=lambda: [recent.move_to_end(n % 20, n % 3) for n in range(30_000)])
mover.start()
while mover.is_alive():
    vanished += [key for key in range(20) if key not in recent]
print(vanished, sorted(recent) == list(range(20)))
