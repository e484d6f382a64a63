"""struct, array, memoryview, hashes and seeded random numbers."""
import array
import hashlib
import hmac
import random
import struct

packed = struct.pack(">bHq3s4pe?D", -1, 2, -(2**63), b"ab", b"wxyz", 1.0009, [0], 1 - 2j)
print(packed.hex(), struct.unpack(">bHq3s4pe?D", packed), struct.calcsize("bihq0l"))

numbers = array.array("h", range(12))
with memoryview(numbers) as view:
    view[::3] = view[:4]
    print(view.cast("B").cast("h", (3, 4)).tolist(), view[::-5].tobytes())
    try:
        numbers.append(1)
    except BufferError as error:
        print(error)
del numbers[::2]
print(numbers)

# A view that was dropped without being released does not stop resizing.
print(len(memoryview(numbers)[1:]))
numbers.extend(numbers)
print(len(numbers))

for name in "md5", "sha1", "sha384", "sha3_256", "blake2b", "blake2s":
    state = hashlib.new(name, b"a" * 200)
    state.copy().update(b"unseen")
    print(name, state.hexdigest()[:16], hmac.new(b"key", b"text", name).copy().hexdigest()[:16])
print(hashlib.shake_128(b"a").hexdigest(5), hashlib.pbkdf2_hmac("sha1", b"p", b"s", 3).hex())
print(hashlib.blake2s(b"a", digest_size=9, key=b"k", salt=b"s", person=b"p", node_offset=7, last_node=True).hexdigest())

for seed in 0, -(2**70), "text", 1.5:
    rng = random.Random(seed)
    print(rng.random(), rng.getrandbits(100), rng.randrange(1000), rng.gauss())
