import csv
import io
import json

value = {"é": [1, -2.5e-7, 10**20, None, True, "a\n\"😀\ud800"], 3: {}, None: [[], {"k": (float("inf"),)}]}
for options in {}, {"indent": 1, "ensure_ascii": False}, {"separators": (",", ":")}:
    text = json.dumps(value, **options)
    print(ascii(text), ascii(json.loads(text)))

for text in ['"é\\', '["é" 1]', '{"é": 1,}', '{"a" 1}', '"\\u12"', '"\\q"', '"\t"', "[-]", "[1.e5]", "01", "{1: 2}"]:
    try:
        json.loads(text)
    except ValueError as error:
        print(error)

first, second = json.loads(json.dumps([{f"ké{i}": i for i in range(50)}] * 2))
print(all(a is b for a, b in zip(first, second)))

cycle = inner = []
for _ in range(40):
    inner.append(inner := [])
inner.append(inner)
for bad in cycle, {"k": [object]}, {(): 1}:
    try:
        json.dumps(bad)
    except (ValueError, TypeError) as error:
        print(error, getattr(error, "__notes__", [])[:2])

rows = [["a,b", 'q"q', "line\nbreak", "é€", None, 1.5], [""]]
for options in {}, {"quoting": csv.QUOTE_STRINGS}, {"delimiter": "€", "doublequote": False, "escapechar": "\\"}:
    file = io.StringIO(newline="")
    csv.writer(file, **options).writerows(rows)
    file.seek(0)
    print(ascii(file.getvalue()), list(csv.reader(file, **options)))


def reentrant_lines():
    if not inside:
        inside.append(True)
        next(reader)
    return "a,b"


inside = []
reader = csv.reader(iter(reentrant_lines, None))
try:
    next(reader)
except csv.Error as error:
    print(error)
