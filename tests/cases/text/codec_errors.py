"""Random damaged input through every native codec, with the exact ranges of the errors."""

import codecs
import random
import warnings
import zlib

warnings.simplefilter("ignore")
codecs.register_error("mark", lambda error: (f"<{error.start}:{error.end} {error.reason}>", error.end))
rng = random.Random(7)
NOISE = b"\x00\x0e\x1b$(+-\\NUux{}~18ABe\x81\x8f\xa4\xd8\xdc\xe0\xed\xf4\xff"
ENCODINGS = """utf-8 utf-7 utf-16 utf-16-be utf-32-le ascii latin-1 cp1252 unicode_escape raw_unicode_escape
gb18030 hz big5hkscs euc_kr shift_jis_2004 euc_jisx0213 iso2022_jp_2 iso2022_kr"""

for encoding in ENCODINGS.split():
    results = []
    for _ in range(12):
        text = "".join(rng.choices("a+~\\\néÊ\u0304€中か\u309a똠😀\udc80\ud800", k=6))
        data = bytearray(text.encode(encoding, "ignore"))
        for _ in range(2):
            data.insert(rng.randrange(len(data) + 1), rng.choice(NOISE))
        for errors in "strict", "replace", "backslashreplace", "surrogateescape", "surrogatepass", "mark":
            for convert in text.encode, data[: -rng.randrange(3) or None].decode:
                try:
                    results.append(convert(encoding, errors))
                except UnicodeError as error:
                    results.append(str(error))
    print(encoding, zlib.crc32(ascii(results).encode()))
