"""Count primes on one thread and then on two. There is no GIL, so two take about half as long."""

import time
from concurrent.futures import ThreadPoolExecutor


def is_prime(n: int) -> bool:
    divisor = 2
    while divisor * divisor <= n:
        if n % divisor == 0:
            return False
        divisor += 1
    return n > 1


def count_primes(numbers: range) -> int:
    return sum(is_prime(n) for n in numbers)


chunks = [range(start, start + 50_000) for start in range(0, 2_000_000, 50_000)]
for threads in (1, 2):
    began = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        total = sum(pool.map(count_primes, chunks))
    print(f"{total} primes below two million, in {time.perf_counter() - began:.2f} s on {threads} thread(s)")
