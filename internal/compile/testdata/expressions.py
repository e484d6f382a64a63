def arithmetic(a, b):
    c = a * b + 2**10 - len("x" * 3)
    c += a
    return -c


def evaluation_order(a):
    return a + (a := 2)


def swap(a, b):
    a, b = b, a + b
    a, b = b, a
    key, value = a
    return key, value


def conditions(a, b, c):
    if a < b <= c or a is None and b not in {1, 2}:
        return a and b or c
    return not a in [b, c]


def calls(f, items, options):
    f(1, key=items)
    items.append(f(*items, **options))
    return f"{f!r:>{items}} and %s" + "%s: %5r" % (f, items)


def displays(a):
    return [1, 2, 3], {a, *a}, {"k": a, **a}, (a, a[1:], a[::2, 0])
