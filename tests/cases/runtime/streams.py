import io
import threading

for encoding in "utf-8", "utf-16", "euc_jp":
    with open("text", "w", encoding=encoding, newline="") as f:
        f.write("あ\r\nい\rう\n" * 3)
    with open("text", encoding=encoding) as f:
        f._CHUNK_SIZE = 3
        marks = []
        while True:
            mark, char = f.tell(), f.read(1)
            if not char:
                break
            marks.append((mark, char))
        assert all(f.seek(mark) == mark and f.read(1) == char for mark, char in reversed(marks))
        print(encoding, len(marks), f.newlines)

with open("data", "w+b", buffering=8) as f:
    f.write(b"0123456789abcdef")
    f.seek(2)
    print(f.read(3), f.write(b"XY"), f.tell(), f.read(2), f.seek(-3, 2), f.readline())
    f.seek(0)
    print(f.read())

s = io.StringIO("añb\nc€d\n")
s.seek(1)
s.write("𝄞n")
s.seek(10)
s.write("!")
print(ascii(s.getvalue()), s.truncate(5), s.tell(), ascii(s.getvalue()))

shared = io.BytesIO(b"x" * 300)
before = shared.getvalue()
shared.write(b"y")
print(before[:2], shared.getvalue()[:2])
with shared.getbuffer():
    try:
        shared.write(b"z")
    except BufferError as error:
        print(error)

with open("lines", "w") as f:
    f._CHUNK_SIZE = 64

    def write_lines(name):
        for i in range(2000):
            f.write(f"{name} {i}\n")

    threads = [threading.Thread(target=write_lines, args=[name]) for name in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
with open("lines") as f:
    rows = [line.split() for line in f]
print([[int(i) for who, i in rows if who == name] == list(range(2000)) for name in "abc"])

duplex = io.TextIOWrapper(io.BufferedRWPair(io.BytesIO(b"one\ntwo\n"), io.BytesIO()), "ascii")
duplex.write(duplex.readline())
print(duplex.readline())
