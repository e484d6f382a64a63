"""Loops at module level, as a quick script has them: a sieve, a knapsack and Collatz chains."""

LIMIT = 1_000_000
is_prime = [True] * LIMIT
for n in range(2, LIMIT):
    if is_prime[n]:
        for multiple in range(n * n, LIMIT, n):
            is_prime[multiple] = False
print(sum(is_prime) - 2)

best = [0] * 3001
for item in range(1, 400):
    weight, value = item * 37 % 91 + 1, item * 53 % 97
    for room in range(3000, weight - 1, -1):
        best[room] = max(best[room], best[room - weight] + value)
print(best[-1])

longest = 0
for start in range(1, 30_000):
    n, length = start, 1
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        length += 1
    longest = max(longest, length)
print(longest)
