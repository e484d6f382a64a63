"""A profile function is told of calls to built-in functions."""

import sys


def work():
    len("ab")
    [].append(1)
    int("3")
    try:
        {}.pop(1)
    except KeyError:
        pass
    sorted([1], key=lambda x: x)
    max(*[1, 2])


def profiler(frame, event, arg):
    name = arg.__qualname__ if event.startswith("c_") else frame.f_code.co_name
    print(event, name, frame.f_lineno)


for _ in range(2):
    sys.setprofile(profiler)
    work()
    sys.setprofile(None)
