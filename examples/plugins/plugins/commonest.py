"""Lists the commonest words."""

from collections import Counter

from host import words


def transform(text: str) -> str:
    return ", ".join(f"{word} ({n})" for word, n in Counter(words(text)).most_common(3))
