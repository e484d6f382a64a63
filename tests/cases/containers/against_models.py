"""Random operations on OrderedDict, deque, list and heaps agree with plain lists."""
import heapq
import random
from collections import OrderedDict, deque

random.seed(3)
for keys in 3, 7, 40:
    ordered, model = OrderedDict(), []
    for _ in range(1500):
        key, last = random.randrange(keys), random.random() < 0.5
        if key not in ordered:
            ordered[key] = -key
            model.append(key)
        elif random.random() < 0.8:
            ordered.move_to_end(key, last)
            model.remove(key)
            model.insert(len(model) if last else 0, key)
        else:
            assert ordered.popitem(last)[0] == model.pop(-last)
        assert list(ordered) == model == list(reversed(ordered))[::-1]
        assert all(ordered[key] == -key for key in model)
    print(ordered if keys < 10 else len(ordered))

ring, model = deque(), []
for n in range(1500):
    i = random.randrange(-len(model) - 1, len(model) + 1)
    if n % 4 < 2 or not model:
        ring.insert(i, n)
        model.insert(i, n)
    elif n % 8 == 2:
        del ring[i % len(model)], model[i % len(model)]
    else:
        ring.rotate(i)
        cut = -i % len(model)
        model = model[cut:] + model[:cut]
    assert list(ring) == model
print(len(ring), ring[0], ring[-1])

numbers = list(range(40))
numbers[5:30:5] = "abcde"
del numbers[::-3]
numbers[2:20] = [None]
numbers *= 2
print(numbers, numbers.index(None, 3), numbers.count(37))

heap = list(range(100, 0, -1))
heapq.heapify(heap)
heapq.heapreplace(heap, 2**70)
heapq.heappush(heap, 0.5)
print([heapq.heappop(heap) for _ in range(101)][::20])

keys = list(dict.fromkeys(range(9)))
keys.append(keys.pop(0))
keys += keys
print(keys, list(range(2**50 - 2, 2**50 + 2)), sum([2**50 - 1] * 9000 + [0.5]), max([1, 2, 2.5, 3, 3.0, True]))
