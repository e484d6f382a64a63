"""Errors from binding a native function's arguments."""

for call in (
    "[].append()",
    "[].clear(1)",
    "[].insert(1)",
    "[].pop(1, 2)",
    "[].pop(index=1)",
    "[].sort(1)",
    "[].sort(keys=1)",
    "'a'.split(',', sep=',')",
    "'a'.split(1, 2, 3)",
    "'a'.encode(1)",
    "'a'.replace(1, 2)",
    "'a'.removeprefix(None)",
    "round()",
    "property(1, 2, 3, 4, 5)",
    "list.append(1, 2)",
    "list.append()",
    "(1).__add__()",
    "(1).__pow__()",
):
    try:
        eval(call)
    except TypeError as error:
        print(error)
