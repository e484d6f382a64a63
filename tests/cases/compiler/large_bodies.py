"""Code that outgrows the fields of an instruction still runs correctly."""

n = 400
names = [f"v{i}" for i in range(n)]
space = {}
exec(f"{', '.join(names)} = range({n})\nfirst, *middle, {', '.join(names[2:])} = range({n + 3})", space)
print(space["v1"], space["middle"], space[names[-1]])
print(eval(f"(lambda *a, **k: (sum(a), len(k)))({', '.join(names)}, {', '.join(f'{v}=1' for v in names)})", space))
print(len(eval("f'" + "{v1}-" * 1500 + "'", space)))

constants = "".join(f"    if x == -1: y = {i}.5\n" for i in range(34000))
exec(f"def f(x):\n  if x < 0:\n{constants}    return y\n  return dict(k=x + 0.25), x is None", space)
print(space["f"](-1), space["f"](1))


class Hidden:
    __classdict__: int
    __conditional_annotations__ = 1
    if __conditional_annotations__:
        size: int


print(Hidden.__annotations__["size"])
