"""Write the tables of internal/codec/cjk by asking CPython 3.14's codecs about every sequence.

The mappings are those of the national and vendor standards that the codecs are named after.
internal/codec/cjk/table.go describes the format.
"""

import itertools
import zlib
from collections.abc import Iterator
from pathlib import Path

OUT = Path(__file__).resolve().parents[2] / "codec" / "cjk" / "tables"

# These mirror constants in table.go and iso2022.go.
RUNE_BITS = 21
ILLEGAL, LONGER, DESIGNATION = 1 << 42, 2 << 42, 3 << 42
DOUBLE_BYTE = 0x80
ESC = 0x1B

# Each codec, and the one whose table its own is stored as changes to.
BASES = {
    "gb2312": "",
    "gbk": "gb2312",
    "gb18030": "gbk",
    "big5": "",
    "cp950": "big5",
    "big5hkscs": "big5",
    "euc_kr": "",
    "cp949": "",
    "johab": "",
    "shift_jis": "",
    "cp932": "shift_jis",
    "shift_jis_2004": "shift_jis",
    "shift_jisx0213": "shift_jis_2004",
    "euc_jp": "",
    "euc_jis_2004": "euc_jp",
    "euc_jisx0213": "euc_jis_2004",
    "iso2022_kr": "",
    "iso2022_jp": "",
    "iso2022_jp_1": "iso2022_jp",
    "iso2022_jp_2": "iso2022_jp_1",
    "iso2022_jp_ext": "iso2022_jp_1",
    "iso2022_jp_2004": "iso2022_jp",
    "iso2022_jp_3": "iso2022_jp_2004",
}

type Table = dict[int, int]


def pack(text: str) -> int:
    return ord(text) if len(text) == 1 else ord(text[0]) << RUNE_BITS | ord(text[1])


def unpack(key: int) -> str:
    return (chr(key >> RUNE_BITS) if key >> RUNE_BITS else "") + chr(key % (1 << RUNE_BITS))


def probe(name: str, data: bytes) -> str | UnicodeDecodeError:
    try:
        return data.decode(name)
    except UnicodeDecodeError as error:
        return error


def long_sequences(name: str) -> Iterator[bytes]:
    """Yield candidates of more than three bytes, which are too many to try blindly."""
    if name == "gb18030":  # the basic plane; the other planes are arithmetic
        digits = range(0x30, 0x3A)
        yield from map(bytes, itertools.product(range(0x81, 0x85), digits, range(0x81, 0xFF), digits))
    elif name == "euc_kr":  # syllables spelled out as three letters
        for lead, vowel, trail in itertools.product(range(0xA1, 0xD5), repeat=3):
            yield bytes([0xA4, 0xD4, 0xA4, lead, 0xA4, vowel, 0xA4, trail])


def stateless_decoding(name: str) -> Table:
    table: Table = {}

    def explore(prefix: bytes, needed: int) -> None:
        for last in range(256):
            data = prefix + bytes([last])
            if len(data) < needed:
                explore(data, needed)
            elif isinstance(result := probe(name, data), str):
                table[int.from_bytes(data)] = pack(result)
            elif result.reason.startswith("incomplete"):
                size = len(data) + 1
                while "incomplete" in str(probe(name, data.ljust(size, b"\0"))):
                    size += 1
                table[int.from_bytes(data)] = LONGER | size
                if size <= 3:
                    explore(data, size)
            elif result.end > 1:
                table[int.from_bytes(data)] = ILLEGAL | result.end

    explore(b"", 1)
    for data in long_sequences(name):
        if isinstance(result := probe(name, data), str):
            table[int.from_bytes(data)] = pack(result)
    return table


def iso2022_decoding(name: str) -> Table:
    table: Table = {}

    def record(key: int, data: bytes) -> None:
        if isinstance(result := probe(name, data), str):
            table[key] = pack(result)

    for final, width in itertools.product(range(ord("@"), ord("Z") + 1), (1, 2)):
        escape = (b"\x1b(" if width == 1 else b"\x1b$(") + bytes([final])
        charset = (final | DOUBLE_BYTE * (width - 1)) << 16
        if probe(name, escape) != "":
            continue
        table[charset] = DESIGNATION
        for code in map(bytes, itertools.product(range(0x20, 0x80), repeat=width)):
            record(charset | int.from_bytes(code), escape + code)
        if name == "iso2022_jp_2" and width == 1 and chr(final) in "ABF":
            for byte in range(256):
                record(charset | ESC << 8 | byte, b"\x1b.%c\x1bN%c" % (final, byte))
    return table


def iso2022_code(data: bytes) -> int:
    """Return the character set and code of a lone character's encoding."""
    data = data.removesuffix(b"\x1b(B").replace(b"\x0e", b"").replace(b"\x0f", b"")
    double = data[1] == ord("$")
    data = data.lstrip(b"\x1b$()")
    return (data[0] | DOUBLE_BYTE * double) << 16 | int.from_bytes(data[1:])


def encoding(name: str, decoding: Table) -> Table:
    iso2022 = name.startswith("iso2022")
    singles = range(0x80 if iso2022 else 0, 0x10000 if name == "gb18030" else 0x30000)
    pairs = [key for key in decoding.values() if 1 << RUNE_BITS <= key < ILLEGAL]
    table = {}
    for key in [*singles, *pairs]:
        data = unpack(key).encode(name, "ignore")
        if data:
            table[key] = iso2022_code(data) if iso2022 else int.from_bytes(data)
    return table


def inverse(decoding: Table) -> Table:
    return {text: code for code, text in sorted(decoding.items(), reverse=True) if text < ILLEGAL}


def varint(n: int) -> bytes:
    out = bytearray()
    while n >= 0x80:
        out.append(n & 0x7F | 0x80)
        n >>= 7
    return bytes(out) + bytes([n])


def changes(old: Table, new: Table) -> bytes:
    keys = sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))
    values = [new.get(key, -1) + 1 for key in keys]
    key_steps = [b - a for a, b in itertools.pairwise([0, *keys])]
    value_steps = [(b - a + 2**63) % 2**64 - 2**63 for a, b in itertools.pairwise([0, *values])]
    return b"".join(map(varint, [len(keys), *key_steps, *(n << 1 ^ n >> 63 for n in value_steps)]))


def main() -> None:
    decodings: dict[str, Table] = {"": {}}
    for name, base in BASES.items():
        decoding = decodings[name] = (iso2022_decoding if name.startswith("iso2022") else stateless_decoding)(name)
        data = base.encode() + b"\n" + changes(decodings[base], decoding)
        data += changes(inverse(decoding), encoding(name, decoding))
        (OUT / f"{name}.bin").write_bytes(zlib.compress(data, 9, wbits=-15))


if __name__ == "__main__":
    main()
