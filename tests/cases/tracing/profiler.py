"""The profiler under cProfile counts calls, and times them with the timer that it is given."""

import _lsprof

clock = 0


def factorial(n):
    global clock
    clock += 1
    return n * factorial(n - 1) if n else 1


def work():
    global clock
    clock += 10
    [].append(len(str(factorial(3))))


def name(entry):
    return getattr(entry.code, "co_name", entry.code)


profiler = _lsprof.Profiler(lambda: clock, 0.5)
profiler.enable()
work()
try:
    _lsprof.Profiler().enable()
except ValueError as error:
    message = str(error)
profiler.disable()
print(message)
for entry in sorted(profiler.getstats(), key=name):
    print(name(entry), *entry[1:5])
    for callee in sorted(entry.calls or [], key=name):
        print("   ", name(callee), *callee[1:])
profiler.clear()
print(profiler.getstats())
