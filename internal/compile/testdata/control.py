def loops(items, limit):
    total = 0
    for item in items:
        if item:
            continue
        while total < limit:
            total += item
        if total:
            break
    else:
        last = None
    return total, last


def dead_code():
    if 0:
        print("never")
    while True:
        return 1
    return 2


def handlers(f):
    try:
        return f()
    except KeyError as e:
        yield e
    finally:
        f = None


def context(manager):
    with manager as value:
        return value


def comprehension(x):
    return [x + y for x in x for y in x if y]


def patterns(subject):
    match subject:
        case [1 | 2, *_, last]:
            return last
        case {"k": int(n)} if n:
            return n
