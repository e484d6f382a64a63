"""Print random patterns, as compiled code, with CPython's matches: generate.py COUNT > cases.jsonl"""

import json
import random
import re
import sys
from re import _compiler, _parser

ATOMS = ["a", "b", "c", "ab", "é", "K", ".", "[ab]", "[^a]", "[^bé]", "[a-cé€]", r"\w", r"\W", r"\s", r"\d", r"\n"]
ANCHORS = ["^", "$", r"\b", r"\B", r"\A", r"\Z", "(?<=a)", "(?<![bé])", r"(?<=\w.)", r"\1", r"\2"]
REPEATS = ["*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}"]
rng = random.Random(1)


def item(depth: int) -> str:
    roll = rng.random()
    if roll < 0.12:
        return rng.choice(ANCHORS)
    if roll < 0.6 or depth == 0:
        text = rng.choice(ATOMS)
    else:
        opening = rng.choice(["(", "(", "(", "(?:", "(?:", "(?=", "(?!", "(?>", "(?(1)"])
        text = opening + "|".join(sequence(depth - 1) for _ in range(rng.choice([1, 1, 2, 2, 5]))) + ")"
    if rng.random() < 0.5:
        text += rng.choice(REPEATS) + rng.choice(["", "", "", "?", "+"])
    return text


def sequence(depth: int) -> str:
    return "".join(item(depth) for _ in range(rng.choice([0, 1, 1, 2, 2, 3])))


def trial(pattern: re.Pattern[str]) -> dict[str, object]:
    text = "".join(rng.choices(rng.choice(["ab", "aabbc \n1k", "aabcéÉ€K\u212a "]), k=rng.randrange(9)))
    pos = rng.choice([0, 0, rng.randint(0, len(text))])
    mode = rng.choice([0, 1, 1, 2])
    match = (pattern.match, pattern.search, pattern.fullmatch)[mode](text, pos)

    def offset(i: int) -> int:
        return i if i < 0 else len(text[:i].encode())

    result = match and [match.lastindex or 0, *(offset(i) for span in match.regs for i in span)]
    return {"Text": text, "Pos": offset(pos), "Mode": mode, "Want": result}


def main() -> None:
    remaining = int(sys.argv[1])
    while remaining:
        source = rng.choice(["", "", "", "(?i)", "(?m)", "(?s)", "(?ai)"]) + sequence(2) + item(1)
        try:
            pattern = re.compile(source)
            trials = [trial(pattern) for _ in range(6)]
        except (re.PatternError, SystemError):
            continue
        code = _compiler._code(_parser.parse(source), 0)
        case = {"Source": source, "Groups": pattern.groups, "Code": code, "Trials": trials}
        print(json.dumps(case, separators=(",", ":"), ensure_ascii=False))
        remaining -= 1


if __name__ == "__main__":
    main()
