"""Frames, and generators of each kind."""

import sys


def write_through():
    x = 1
    variables = sys._getframe().f_locals
    variables["x"] = 2
    variables["extra"] = 3
    return x, sorted(variables), (lambda: x)()


def counter():
    total = 0
    try:
        while True:
            total += yield total
    except GeneratorExit:
        return total


class Pause:
    def __await__(self):
        yield "paused"


async def ticks():
    try:
        await Pause()
        yield 1
    finally:
        await Pause()
        print("cleaned up")


def drive(awaitable):
    try:
        while True:
            print(awaitable.send(None))
    except StopIteration as stop:
        print("result", stop.value)


print(write_through())
generator = counter()
next(generator)
print(generator.send(4), generator.gi_frame.f_locals, generator.close(), generator.gi_frame)
source = ticks()
drive(source.asend(None))
drive(source.aclose())
