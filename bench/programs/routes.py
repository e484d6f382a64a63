"""Shortest paths on a grid of tuples, with heapq, sets and a deque."""

import heapq
import random
from collections import deque
from collections.abc import Iterator

SIZE = 220
Place = tuple[int, int]


def neighbours(place: Place, costs: dict[Place, int]) -> Iterator[Place]:
    x, y = place
    for other in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
        if other in costs:
            yield other


def cheapest(start: Place, costs: dict[Place, int]) -> dict[Place, int]:
    best, frontier = {start: 0}, [(0, start)]
    while frontier:
        cost, place = heapq.heappop(frontier)
        if cost > best[place]:
            continue
        for other in neighbours(place, costs):
            total = cost + costs[other]
            if total < best.get(other, 1 << 30):
                best[other] = total
                heapq.heappush(frontier, (total, other))
    return best


def reachable(start: Place, costs: dict[Place, int]) -> int:
    seen, queue = {start}, deque([start])
    while queue:
        for other in neighbours(queue.popleft(), costs):
            if other not in seen:
                seen.add(other)
                queue.append(other)
    return len(seen)


def main() -> None:
    dice = random.Random(2)
    costs = {(x, y): dice.randint(1, 9) for x in range(SIZE) for y in range(SIZE) if dice.random() > 0.15}
    for start in dice.sample(sorted(costs), 5):
        print(start, max(cheapest(start, costs).values()), reachable(start, costs))


main()
