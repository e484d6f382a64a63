"""marshal gives back what it was given, in every version of the format."""

import marshal

values = [None, True, ..., StopIteration, 0, -(2**31), 2**31, -(3**200), 1.5, 2 - 3j, "", "é\ud800", b"\0",
          (1, ("a",) * 300), [[], {}], {"k": {1, 2}}, frozenset({(1, 2)})]
for version in range(marshal.version + 1):
    print(version, marshal.loads(marshal.dumps(values, version)) == values)
print(marshal.dumps((1, 2**40, "a", 1.0), 2))

loop = []
loop.append((loop, slice(1, 2)))
copy = marshal.loads(marshal.dumps(loop))
print(copy[0][0] is copy, copy[0][1])

code = compile("def f(a, b=2): return [a * i for i in range(b)]\nprint(f(5))", "<test>", "exec")
again = marshal.loads(marshal.dumps(code))
exec(again)
print(again == code, hash(again) == hash(code), again.co_filename)

for data in b"", b"i\1", b"?", b"r\0\0\0\0", b"(\1\0\0\0" * 3000, b"l\1\0\0\0\0\0":
    try:
        marshal.loads(data)
    except (EOFError, ValueError) as e:
        print(type(e).__name__, e)
try:
    marshal.dumps(object())
except ValueError as e:
    print(e)
