"""Every method that str, bytes and bytearray share, on a grid of awkward inputs."""

SAMPLES = ["", "a", " a\tb\x1cc\r\n", "abab,,ab", "-12", "Hello wORLD's 1st", "é€ aΣ\u2028ǅß😀\ud800", "x" * 130 + "é" * 40]
CALLS = {
    "find rfind index rindex count": [("a",), ("",), ("ab", 1), ("", 9), ("b", -3, -1), ("é", None, 150)],
    "startswith endswith": [("a",), ("", 2), (("x", "ab"),), ("b", 1, 2)],
    "split rsplit": [(), (None, 1), (",",), ("ab", 1), ("",)],
    "partition rpartition removeprefix removesuffix": [("ab",), ("€",), ("",)],
    "strip lstrip rstrip": [(), ("abx",), ("é\ud800",)],
    "replace": [("a", "€"), ("", "-", 3), ("ab", ""), ("x", "y")],
    "center ljust rjust": [(6,), (7, "*"), (5, "é")],
    "zfill expandtabs __mul__": [(5,), (0,), (-1,)],
    "splitlines": [(), (True,)],
    "join": [(["1", "é"],), ([],), ([1],)],
    "lower upper title capitalize swapcase __repr__": [()],
    "isalnum isalpha isascii isdigit islower isspace istitle isupper": [()],
    "__getitem__": [(0,), (-1,), (slice(1, -1),), (slice(None, None, -2),), ("a",)],
    "__add__ __contains__ __lt__": [("ab",), (None,)],
}


def to_bytes(value):
    if isinstance(value, (tuple, list)):
        return type(value)(map(to_bytes, value))
    return value.encode("utf-8", "surrogatepass") if isinstance(value, str) else value


def outcome(method, args):
    try:
        return ascii(method(*args))
    except (ValueError, TypeError, IndexError) as error:
        return f"{type(error).__name__}: {error}"


def digest(texts):
    return sum(i * ord(c) for i, c in enumerate("|".join(texts), 1)) % 1000003


for names, argument_lists in CALLS.items():
    for name in names.split():
        row = []
        for kind, convert in (str, lambda v: v), (bytes, to_bytes), (bytearray, to_bytes):
            results = [outcome(getattr(kind(convert(s)), name), convert(args)) for s in SAMPLES for args in argument_lists]
            row.append(digest(results))
        print(name, *row)
