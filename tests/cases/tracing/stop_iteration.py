"""The end of an iterator is an exception to a trace function."""

import sys


class Empty:
    def __iter__(self):
        return self

    def __next__(self):
        raise StopIteration("empty")


def inner():
    yield 1
    return "result"


def outer():
    yield from [0]
    yield (yield from inner())
    for _ in Empty():
        pass


def tracer(frame, event, arg):
    if event == "exception":
        print(frame.f_code.co_name, frame.f_lineno, arg[0].__name__, arg[1].args)
    return tracer


sys.settrace(tracer)
items = list(outer())
sys.settrace(None)
print(items)
