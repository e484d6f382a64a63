"""A trace function moves a frame by setting f_lineno."""

import contextlib
import sys
import warnings


def jump(source, target, event="line"):
    def run(function):
        code, out, pending = function.__code__, [], [True]
        first = code.co_firstlineno + 1

        def tracer(frame, what, arg):
            if frame.f_code is code and what == event and pending:
                if source is None or frame.f_lineno == first + source:
                    pending.clear()
                    try:
                        frame.f_lineno = first + target
                    except ValueError as error:
                        out.append(str(error) if target < 50 else "too far")
            return tracer

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            sys.settrace(tracer)
            function(out)
            sys.settrace(None)
        print(function.__name__, out, [str(w.message) for w in caught], sys.exception())

    return run


@jump(2, 1)
def backward(out):
    out.append(1)
    out.append(2)


@jump(1, 2)
def past_an_assignment(out):
    x = 1
    out.append(x)


@jump(3, 2)
def within_a_loop(out):
    for i in range(2):
        out.append(i)
        out.append("end")


@jump(1, 3)
def into_a_loop(out):
    out.append(1)
    for i in "ab":
        out.append(i)


@jump(4, 5)
def out_of_a_handler(out):
    try:
        raise KeyError
    except KeyError:
        out.append(4)
    out.append(sys.exception())


@jump(1, 5)
def into_a_handler(out):
    out.append(1)
    try:
        raise KeyError
    except KeyError:
        out.append(5)


@jump(1, 3)
def into_with(out):
    out.append(1)
    with contextlib.nullcontext():
        out.append(3)


@jump(2, 4)
def between_withs(out):
    with contextlib.nullcontext():
        out.append(2)
    with contextlib.nullcontext():
        out.append(4)


@jump(1, 99)
def beyond_the_end(out):
    out.append(1)


@jump(None, 1, "call")
def from_a_call(out):
    out.append(1)


@jump(None, 1, "return")
def from_a_return(out):
    out.append(1)


def from_a_yield():
    yield "skipped"
    yield "first"


def skip_once(frame, event, arg):
    if event == "return" and arg == "skipped":
        frame.f_lineno += 1
    return skip_once


sys.settrace(skip_once)
items = list(from_a_yield())
sys.settrace(None)
print(items)

try:
    sys._getframe().f_lineno = 1
except ValueError as error:
    print(error)
