"""A trace function can move its frame to another line, where the frame's state allows that."""

import sys


def body(log):
    log.append(1)
    for log[0] in "ab":
        log.append(3)
    try:
        raise KeyError
    except KeyError:
        log.append(7)
    log.append(sys.exception())


def jump(source, target):
    first, log, pending = body.__code__.co_firstlineno, [0], [True]

    def trace(frame, event, arg):
        if event == "line" and frame.f_lineno == first + source and pending:
            pending.clear()
            try:
                frame.f_lineno = first + target
            except ValueError as e:
                log.append(str(e))
        return trace

    sys.settrace(trace)
    body(log)
    sys.settrace(None)
    print(source, target, log)


for pair in (1, 4), (3, 8), (7, 8), (8, 1), (1, 3), (1, 7), (1, 50):
    jump(*pair)
