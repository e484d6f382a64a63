"""The attributes and text of the built-in exceptions."""

for error in (
    OSError(2, "absent", "a", None, "b"),
    BlockingIOError(11, "later", 3),
    KeyError("k"),
    ImportError("no", name="m"),
    SyntaxError("bad", ("/x/f.py", 3, 1, "text")),
    UnicodeDecodeError("utf-8", b"\xff", 0, 1, "why"),
    UnicodeEncodeError("ascii", "aé€", 1, 3, "why"),
    SystemExit(1, 2),
    BaseExceptionGroup("g", [ValueError(1), TypeError(2)]),
):
    print(repr(error), error, error.__reduce__()[1:])

group = ExceptionGroup("outer", [ValueError(1), ExceptionGroup("inner", [TypeError(2), ValueError(3)])])
group.add_note("noted")
match, rest = group.split(ValueError)
print(repr(match), repr(rest), rest.__notes__, group.subgroup(KeyError))
