import symtable

SOURCE = """
import os
def outer[T](a, *b, c=1):
    global g
    g = [a + i for i in b]
    class Inner:
        x: T = c
        def method(self):
            nonlocal a
            return (a for _ in os.environ)
type Alias = list[int]
"""


def show(table, indent=""):
    print(indent, table.get_type(), table.get_name(), table.get_lineno(), table.is_nested())
    for symbol in sorted(table.get_symbols(), key=symtable.Symbol.get_name):
        print(indent, " ", symbol)
    for child in table.get_children():
        show(child, indent + "    ")


show(symtable.symtable(SOURCE, "<source>", "exec"))
