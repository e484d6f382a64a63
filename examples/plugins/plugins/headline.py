"""Makes a short title."""

import textwrap


def transform(text: str) -> str:
    return textwrap.shorten(text.title(), 24, placeholder="...")
