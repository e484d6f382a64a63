def show(function, *args, **kwargs):
    try:
        print(ascii(function(*args, **kwargs)))
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        print(type(error).__name__, ascii(str(error)))


for template, operand in [
    ("%s|%5s|%-5.2s|%r|%a", ("é", 1, "€uro", "é", "é")),
    ("%d %+05d %#x %#o %.3d %i", (1, 42, 255, 8, -7, 2.9)),
    ("%*.*f %e %g %c%c %%", (8, 2, 3.14159, 1e10, 1e-5, 65, "é")),
    ("%(a)s %(b(c))r", {"a": 1, "b(c)": "x"}),
    ("%-*s|", (-4, "a")),
    ("%s", ()),
    ("%s", (1, 2)),
    ("%(a)s", (1,)),
    ("%(a", {}),
    ("é%é", 1),
    ("%", ()),
    ("%x", 1.5),
    ("%d", "1"),
    ("%c", "ab"),
    ("%c", 0x110000),
    ("no fields", {"a": 1}),
]:
    show(template.__mod__, operand)

for template, operand in [(b"%b %s %r %c %4d", (b"a", bytearray(b"b"), "é", 65, 3)), (b"%s", "a"), (b"%c", 256), (b"%f", "x")]:
    show(template.__mod__, operand)
    show(bytearray(template).__mod__, operand)

for template in [
    "{} {} {{}}",
    "{1!r:>8} {0:03d} {key[k]} {0.real} {1[0]}",
    "{1:é^{0}.1}",
    "{!a:{}}",
    "{} {0}",
    "{0} {}",
    "{2}",
    "{other}",
    "{",
    "}",
    "{0!x}",
    "{0[}",
    "{0.}",
    "{0:{0:{0}}}",
    "{1:+}",
]:
    show(template.format, 5, "ñu", key={"k": None})
show("{a}".format_map, {"a": 1})
show("{}".format_map, {})
show("abcé".translate, str.maketrans({"a": "€€", "b": None, 233: 65}))
