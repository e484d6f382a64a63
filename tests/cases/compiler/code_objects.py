"""Code objects can be inspected, changed and rebuilt from their attributes."""

CodeType, FunctionType = type((lambda: 0).__code__), type(lambda: 0)


def outer(a, /, b, *rest, c=1, **more):
    "Documented."
    d = [i for i in rest]
    return lambda: (a, d, "text")


code = outer.__code__
print(code.co_name, code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, hex(code.co_flags))
print(code.co_varnames, code.co_cellvars, code.co_consts[0])
print(sorted({line for _, _, line in code.co_lines() if line}))

inner = outer(1, 2, 3)
code = inner.__code__
print(code.co_qualname, code.co_freevars)
fields = ("argcount posonlyargcount kwonlyargcount nlocals stacksize flags code consts names varnames filename "
          "name qualname firstlineno linetable exceptiontable freevars cellvars").split()
rebuilt = CodeType(*[getattr(code, "co_" + field) for field in fields])
print(rebuilt == code, FunctionType(rebuilt, {}, closure=inner.__closure__)())

changed = code.replace(co_consts=tuple([] if k == "text" else k for k in code.co_consts), co_name="renamed")
print(changed == code, changed.co_name, FunctionType(changed, {}, closure=inner.__closure__)())

moved = (lambda: 1 / 0).__code__.replace(co_firstlineno=100, co_varnames=("spare",), co_nlocals=1)
try:
    FunctionType(moved, {})()
except ZeroDivisionError as e:
    print(e.__traceback__.tb_next.tb_lineno)
try:
    code.replace(co_nlocals=7)
except ValueError as e:
    print(e)
print(compile("0.0", "", "eval") == compile("0e0", "", "eval"), compile("1+0", "", "eval") == compile("1.0", "", "eval"))
