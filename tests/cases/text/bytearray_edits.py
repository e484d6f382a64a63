"""A bytearray and a list go through the same random edits."""

import random

rng = random.Random(5)
array, model = bytearray(), []
for _ in range(1500):
    fill = rng.randbytes(rng.choice([0, 1, 3, 40]))
    where = slice(rng.randint(-9, 30), rng.choice([None, rng.randint(-9, 30)]), rng.choice([1, 1, 1, 2, -3]))
    index, action = rng.randint(-5, 5), rng.randrange(6)
    outcomes = []
    for target in array, model:
        try:
            if action == 0 and (fill or where.step == 1):
                target[where] = fill
            elif action == 1:
                del target[where]
            elif action == 2:
                target += fill
            elif action == 3:
                target.insert(index, 7)
            elif action == 4:
                target.pop(index)
            else:
                del target[:3]
        except (ValueError, IndexError) as error:
            outcomes.append(type(error))
    assert list(array) == model and outcomes[:1] == outcomes[1:]
print(len(array), sum(array))

array = bytearray(b"abc")
with memoryview(array) as view:
    array[:] = b"xyz"
    try:
        array.append(0)
    except BufferError as error:
        print(error, bytes(view))
del array[2:]
array.resize(4)
print(array, array.hex(":", -3), bytearray.fromhex("61 27"))
