"""Each line of a long list of targets is traced once."""

import sys

exec("def f():\n  (" + "y,\n   " * 300 + ") = range(300)")
lines = []


def tracer(frame, event, arg):
    if event == "line":
        lines.append(frame.f_lineno)
    return tracer


sys.settrace(tracer)
globals()["f"]()
sys.settrace(None)
print(len(lines), lines[:3], lines[-1])
