"""Count, group and compare the words of a text."""

import random
import string
from collections import Counter


def distance(a: str, b: str) -> int:
    above = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
        above = row
    return above[-1]


def main() -> None:
    dice = random.Random(5)
    vocabulary = ["".join(dice.choices(string.ascii_lowercase[:12], k=dice.randint(3, 9))) for _ in range(6000)]
    lines = [" ".join(dice.choices(vocabulary, k=12)).capitalize() + "." for _ in range(30_000)]
    counts: dict[str, int] = {}
    pairs: Counter[tuple[str, str]] = Counter()
    for line in lines:
        words = [word.strip(".,").lower() for word in line.split()]
        for word in words:
            counts[word] = counts.get(word, 0) + 1
        pairs.update(zip(words, words[1:]))
    anagrams: dict[str, set[str]] = {}
    for word in counts:
        anagrams.setdefault("".join(sorted(word)), set()).add(word)
    common = sorted(counts, key=lambda word: (-counts[word], word))[:200]
    print(common[:3], len(pairs), max(map(len, anagrams.values())))
    print(sum(distance(a, b) for a in common for b in common))


main()
