import unicodedata
import zlib

chars = [chr(c) for c in [*range(0x250), *range(0x250, 0x110000, 997)]]
for database in unicodedata, unicodedata.ucd_3_2_0:
    for name in "category bidirectional combining mirrored east_asian_width decomposition".split():
        print(name, zlib.crc32(ascii(list(map(getattr(database, name), chars))).encode()))
    for name in "name decimal digit numeric".split():
        print(name, zlib.crc32(ascii([getattr(database, name)(c, None) for c in chars]).encode()))
    for form in "NFC", "NFD", "NFKC", "NFKD":
        print(form, zlib.crc32(ascii(database.normalize(form, "\u0323".join(chars))).encode()))
print(ascii(unicodedata.lookup("keycap digit one")), ascii(b"\\N{line feed}".decode("unicode_escape")))
