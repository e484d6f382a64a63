"""Time the same work on one thread and on two, and two ways of handing work to threads."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


class Point:
    def __init__(self, x: int, y: int) -> None:
        self.x, self.y = x, y


WEIGHTS = {n: n * 7 % 13 for n in range(100)}


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def recurse() -> None:
    fib(35)


def allocate() -> None:
    for _ in range(4000):
        points = [Point(n, WEIGHTS[n % 100]) for n in range(1000)]
        sum(point.x * point.y for point in points)


def produce_and_consume() -> None:
    items: queue.Queue[int] = queue.Queue(100)

    def consume() -> None:
        while items.get() >= 0:
            pass

    consumer = threading.Thread(target=consume)
    consumer.start()
    for n in [*range(100_000), -1]:
        items.put(n)
    consumer.join()


def pool() -> None:
    with ThreadPoolExecutor(4) as workers:
        sum(workers.map(fib, [8] * 30_000))


def seconds(work: Callable[[], None], threads: int) -> float:
    times = []
    for _ in range(3):
        running = [threading.Thread(target=work) for _ in range(threads)]
        start = time.perf_counter()
        for thread in running:
            thread.start()
        for thread in running:
            thread.join()
        times.append(time.perf_counter() - start)
    return min(times)


for job in (recurse, allocate):
    one, two = seconds(job, 1), seconds(job, 2)
    print(f"{job.__name__:20}{one:7.3f} s once, {two:7.3f} s twice at once: {2 * one / two:.2f}x the throughput")
for job in (produce_and_consume, pool):
    print(f"{job.__name__:20}{seconds(job, 1):7.3f} s")
