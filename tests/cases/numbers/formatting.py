"""Format specifications, chosen at random, on each kind of number."""
import binascii
import random

rng = random.Random(1)
parts = [
    ["", "", "<", "*^", "0=", "é>"], ["", "", "+", " "], ["", "", "", "z"], ["", "", "#"], ["", "", "0"],
    ["", "1", "8", "13"], ["", "", ",", "_"], ["", "", ".0", ".3", ".17", ".7_"], ["", "", *"bcdeEfFgGnoxX%s"],
]
groups = {
    "int": [0, -7, 65, 1234567, -(10**25), True],
    "float": [0.0, -0.0, 0.5, -0.0004, 2.675, 99.95, 1234567.891, 1e16, 1e-7, float("inf"), float("nan")],
    "complex": [0j, -2.5j, 1 + 1e20j, complex("nan-infj")],
}
for name, values in groups.items():
    results = []
    for _ in range(1500):
        try:
            results.append(format(rng.choice(values), "".join(map(rng.choice, parts))))
        except (ValueError, OverflowError) as error:
            results.append(error)
    print(name, binascii.crc32(repr(results).encode()))
print(float.fromhex("0x.8p-1073"), (0.1).hex(), complex(" (1_0-j) "), round(2.675, 2), round(25.0, -1))
