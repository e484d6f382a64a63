"""Streams made by the C libraries decode a byte at a time, and our own streams come back whole."""
import bz2
import lzma
import zlib
from compression import zstd

text = b"".join(b"%d bottles\xe8\0\0\0\0\n" % n for n in range(9))
streams = [
    (
        zlib.decompressobj,
        "789c335048ca2f29c9492d7ec100045c86a85c2354ae312ad704956b8aca3543e59aa3722d50b9006386265c",
    ),
    (
        bz2.BZ2Decompressor,
        "425a683931415926535923e3ad7300001fd981401040007fc012048c000040200050a64c4c832304550d069b498d49436452"
        "39ebbf2beda2c842184250c21943743484a1f8bb9229c284811f1d6b98",
    ),
    (
        lzma.LZMADecompressor,
        "fd377a585a000004e6d6b44602010400210116000d86351fe0008600335d00180808c7e221989a0a5820296f6fe28f961f05"
        "8439d09438a3dee4775d0a8d4cb094fcc6d9513433f8d58a4e9bb447cbe1996000004549203d67312df900014f8701000000"
        "83672186b1c467fb020000000004595a",
    ),
    (
        zstd.ZstdDecompressor,
        "28b52ffd2087350100b83020626f74746c6573e8000000000a313233343536373808040b40c00106041c604090b904",
    ),
]
for make, digits in streams:
    decoder, data = make(), bytes.fromhex(digits)
    out = b"".join(decoder.decompress(bytes([c])) for c in data[:-1]) + decoder.decompress(data[-1:] + b"rest")
    print(out == text, decoder.eof, decoder.unused_data)

for module in zlib, bz2, lzma, zstd:
    print(module.__name__, [module.decompress(module.compress(text * n)) == text * n for n in (0, 1, 300)])
    try:
        module.decompress(text)
    except Exception as error:
        print(repr(error))
