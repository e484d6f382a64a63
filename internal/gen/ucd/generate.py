"""Write the tables of internal/ucd. Run it with CPython 3.14, whose answers are the specification.

The data is the Unicode Character Database, copyright Unicode, Inc., used under the Unicode
License v3 (https://www.unicode.org/license.txt).
"""

import ctypes
import os.path
import struct
import subprocess
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

OUT = Path(__file__).resolve().parents[2] / "ucd"
CHARS = [chr(c) for c in range(0x110000)]
FORMS: tuple[Literal["NFC", "NFD", "NFKC", "NFKD"], ...] = ("NFC", "NFD", "NFKC", "NFKD")
HANGUL_SYLLABLES = range(0xAC00, 0xD7A4)
HANGUL_TAILS = [*range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]

# These mirror constants in trie.go and names.go.
LEAF_SIZE, BRANCH_SIZE = 8, 32
NAMES_PER_BLOCK = 16
ALIAS, SEQUENCE = 1 << 21, 1 << 22


class Pool[Key](dict[Key, int]):
    """Numbers distinct values in order of first use."""

    def __missing__(self, key: Key) -> int:
        self[key] = len(self)
        return self[key]


def go_array(name: str, element: str, items: Iterable[object]) -> str:
    # Spaces inside an item are hidden from the wrapper, so that items stay on one line.
    text = " ".join(f"{item},".replace(" ", "\0") for item in items)
    lines = textwrap.wrap(text, 110, break_long_words=False, break_on_hyphens=False)
    body = "\n".join(lines).replace("\0", " ")
    return f"var {name} = [...]{element}{{\n{body}\n}}\n"


def go_string(s: str) -> str:
    return '"' + "".join(c if " " <= c <= "~" else f"\\U{ord(c):08x}" for c in s) + '"'


def go_struct(*fields: object) -> str:
    return "{" + ", ".join(map(str, fields)) + "}"


def go_trie(name: str, values: Sequence[int]) -> str:
    def split(items: Sequence[int], size: int) -> tuple[list[int], list[int]]:
        blocks = Pool[tuple[int, ...]]()
        index = [blocks[tuple(items[i : i + size])] for i in range(0, len(items), size)]
        return index, [item for block in blocks for item in block]

    index, leaves = split(values, LEAF_SIZE)
    roots, branches = split(index, BRANCH_SIZE)
    return (
        f"var {name} = trie{{&{name}Roots, {name}Branches[:], {name}Leaves[:]}}\n"
        + go_array(name + "Roots", "uint8", roots)
        + go_array(name + "Branches", "uint16", branches)
        + go_array(name + "Leaves", "uint16", leaves)
    )


def is_case_ignorable(c: str) -> bool:
    """Python shows this property only in how it chooses the final sigma."""
    return f"A{c}Σ".lower().endswith("ς") and not f"1{c}Σ".lower().endswith("ς")


def case_mappings(c: str) -> tuple[str, ...]:
    return c.lower(), c.upper(), c.title(), c.casefold()


# In the order of the Class constants.
CLASSES: list[Callable[[str], bool]] = [
    str.isalpha,
    str.isdecimal,
    str.isdigit,
    str.isnumeric,
    str.islower,
    str.isupper,
    lambda c: c.istitle() and not c.isupper(),
    str.isspace,
    lambda c: len(f"a{c}b".splitlines()) == 2,
    str.isprintable,
    lambda c: c.isidentifier() and c != "_",
    lambda c: f"a{c}".isidentifier(),
    is_case_ignorable,
    lambda c: any(len(m) > 1 for m in case_mappings(c)),
]


def class_tables() -> str:
    records, index, classes, expansions = Pool[tuple[int, tuple[int, ...]]](), [], [], []
    for c in CHARS:
        bits = sum(test(c) << i for i, test in enumerate(CLASSES))
        mappings = case_mappings(c)
        classes.append(hex(bits))
        index.append(records[bits, tuple(ord(m[0]) - ord(c) for m in mappings)])
        if CLASSES[-1](c):
            expansions.append(go_struct(hex(ord(c)), "[4]string" + go_struct(*map(go_string, mappings))))
    rows = (go_struct(hex(bits), "[4]int32" + go_struct(*deltas)) for bits, deltas in records)
    return (
        go_array("latin1Classes", "Class", classes[:256])
        + go_array("classRecords", "classRecord", rows)
        + go_array("caseExpansions", "caseExpansion", expansions)
        + go_trie("classTrie", index)
    )


def composition_pairs() -> dict[tuple[int, ...], int]:
    pairs = {}
    for c in CHARS:
        parts = unicodedata.decomposition(c).split()
        canonical = len(parts) == 2 and not parts[0].startswith("<")
        if canonical and ord(c) not in HANGUL_SYLLABLES and unicodedata.normalize("NFC", c) == c:
            pairs[tuple(int(p, 16) for p in parts)] = ord(c)
    return pairs


def property_tables(tails: set[int]) -> str:
    def unstable_forms(c: str) -> int:
        bits = 0
        for i, form in enumerate(FORMS):
            joins = form.endswith("C") and ord(unicodedata.normalize(FORMS[i + 1], c)[0]) in tails
            bits |= (joins or unicodedata.normalize(form, c) != c) << i
        return bits

    def record(db: Any, c: str, unstable: int) -> tuple[object, ...]:
        numeric = db.numeric(c, None)
        return (
            f'"{db.category(c)}"',
            f'"{db.bidirectional(c)}"',
            f'"{db.east_asian_width(c)}"',
            numeric or 0,
            "false" if numeric is None else "true",
            "true" if db.mirrored(c) else "false",
            db.combining(c),
            db.decimal(c, -1),
            db.digit(c, -1),
            unstable,
        )

    records = Pool[tuple[object, ...]]()
    current = [records[record(unicodedata, c, unstable_forms(c))] for c in CHARS]
    old = [records[record(unicodedata.ucd_3_2_0, c, 0)] for c in CHARS]
    return (
        go_array("propertyRecords", "Properties", (go_struct(*r) for r in records))
        + go_trie("propertyTrie", current)
        + go_trie("oldPropertyTrie", old)
    )


def normalization_tables(pairs: dict[tuple[int, ...], int]) -> str:
    offsets: dict[tuple[str, ...], int] = {(): 0}
    tags, data, index, corrections = Pool({"": 0}), [0], [], []
    old = unicodedata.ucd_3_2_0
    for c in CHARS:
        parts = [] if ord(c) in HANGUL_SYLLABLES else unicodedata.decomposition(c).split()
        key = tuple(parts)
        if key not in offsets:
            offsets[key] = len(data)
            tag = parts.pop(0) if parts[0].startswith("<") else ""
            data += [tags[tag] << 8 | len(parts), *(int(p, 16) for p in parts)]
        index.append(offsets[key])
        if old.category(c) != "Cn" and (was := old.normalize("NFD", c)) != unicodedata.normalize("NFD", c):
            corrections.append(go_struct(hex(ord(c)), hex(ord(was))))
    packed = (hex(a << 42 | b << 21 | c) for (a, b), c in sorted(pairs.items()))
    return (
        go_array("decompositionTags", "string", map(go_string, tags))
        + go_array("decompositions", "rune", map(hex, data))
        + go_trie("decompositionTrie", index)
        + go_array("compositions", "uint64", packed)
        + go_array("oldDecompositions", "[2]rune", corrections)
    )


def hidden_names() -> list[str]:
    """List aliases and named sequences, which CPython files under private-use code points."""
    get_pointer = ctypes.pythonapi.PyCapsule_GetPointer
    get_pointer.restype, get_pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    table = get_pointer(vars(unicodedata)["_ucnhash_CAPI"], b"unicodedata._ucnhash_CAPI")
    prototype = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_uint32, ctypes.c_char_p, ctypes.c_int, ctypes.c_int)
    get_name = prototype(ctypes.c_size_t.from_address(table).value)
    buffer = ctypes.create_string_buffer(256)
    return [buffer.value.decode() for c in range(0xF0000, 0xF1000) if get_name(c, buffer, 256, 1)]


def name_tables() -> str:
    codes: dict[str, int] = {}
    sequences: list[str] = []
    ideographs: list[list[int]] = []
    for c in CHARS:
        name = unicodedata.name(c, "")
        if name.startswith("CJK UNIFIED IDEOGRAPH-"):
            if not ideographs or ideographs[-1][1] != ord(c) - 1:
                ideographs.append([ord(c), 0])
            ideographs[-1][1] = ord(c)
        elif name and ord(c) not in HANGUL_SYLLABLES:
            codes[name] = ord(c)
    for name in hidden_names():
        text = unicodedata.lookup(name)
        if len(text) == 1:
            codes[name] = ALIAS | ord(text)
        else:
            codes[name] = SEQUENCE | len(sequences)
            sequences.append(text)

    names = sorted(codes)
    blocks, entries = [], bytearray()
    for i, name in enumerate(names):
        shared = 0
        if i % NAMES_PER_BLOCK == 0:
            blocks.append(len(entries))
        else:
            shared = len(os.path.commonprefix([names[i - 1], name]))
        entries += bytes([shared, len(name) - shared]) + codes[name].to_bytes(3) + name[shared:].encode()
    by_code = [i for code, i in sorted((codes[name], i) for i, name in enumerate(names)) if code < ALIAS]
    (OUT / "names.bin").write_bytes(struct.pack(f">{len(blocks)}I{len(by_code)}H", *blocks, *by_code) + entries)
    return (
        f"const (\nnameBlockCount = {len(blocks)}\nnamedRuneCount = {len(by_code)}\n)\n"
        + go_array("namedSequences", "string", map(go_string, sequences))
        + go_array("unifiedIdeographs", "[2]rune", (go_struct(*map(hex, r)) for r in ideographs))
    )


def main() -> None:
    pairs = composition_pairs()
    tails = {second for _, second in pairs} | set(HANGUL_TAILS)
    source = (
        "// Code generated by internal/gen/ucd/generate.py. DO NOT EDIT.\n\n"
        "// The data is from the Unicode Character Database, copyright Unicode, Inc., under the\n"
        "// Unicode License v3 (https://www.unicode.org/license.txt).\n\n"
        "package ucd\n\n"
        f'const currentVersion = "{unicodedata.unidata_version}"\n'
        + class_tables()
        + property_tables(tails)
        + normalization_tables(pairs)
        + name_tables()
    )
    target = OUT / "tables_gen.go"
    target.write_text(source.replace("\nvar ", "\n\nvar "))
    subprocess.run(["gofmt", "-w", target], check=True)


if __name__ == "__main__":
    main()
