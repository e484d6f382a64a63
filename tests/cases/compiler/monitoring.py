"""sys.monitoring sees calls, lines and exceptions, and a callback can turn an event off."""

import sys

monitoring, events = sys.monitoring, sys.monitoring.events


def numbers():
    yield len("a")
    raise KeyError


def main():
    try:
        for n in numbers():
            n += 1
    except KeyError:
        return n


log = []
names = "PY_START PY_RESUME PY_YIELD PY_RETURN PY_UNWIND RAISE EXCEPTION_HANDLED".split()
monitoring.use_tool_id(3, "test")
for name in names:
    monitoring.register_callback(3, getattr(events, name), lambda code, offset, *rest, name=name: log.append((name, code.co_name)))
monitoring.set_events(3, sum(getattr(events, name) for name in names))
main()
monitoring.set_events(3, 0)
# A generator that raises passes through a handler of CPython's own making.
print(*[entry for entry in log if entry != ("EXCEPTION_HANDLED", "numbers")], sep="\n")

lines = []
monitoring.register_callback(3, events.LINE, lambda code, line: lines.append(line) or monitoring.DISABLE)
monitoring.set_local_events(3, numbers.__code__, events.LINE)
main(), main()
monitoring.restart_events()
main()
print(lines, monitoring.get_tool(3))
monitoring.free_tool_id(3)
try:
    monitoring.set_events(3, events.LINE)
except ValueError as e:
    print(e)
