"""A frame that an exception ends stays on the line that raised, whatever cleanup ran after it."""


class Manager:
    def __enter__(self): pass
    def __exit__(self, *details): pass


def in_with():
    with Manager():
        1 / 0
        pass


def in_handler():
    try:
        1 / 0
    except ZeroDivisionError as e:
        [][0]
        pass


def in_comprehension() -> list:
    return [
        1 / n
        for n in (1, 0)
    ][0]


for function in in_with, in_handler:
    try:
        function()
    except Exception as e:
        print(e.__traceback__.tb_next.tb_frame.f_lineno - function.__code__.co_firstlineno)
try:
    in_comprehension()
except ZeroDivisionError as e:
    print(e.__traceback__.tb_next.tb_lineno, in_comprehension.__annotate__.__qualname__)
