import ast
import copy

SOURCE = '''
@decorate
async def f[T: int = str, *Ts](a, /, b=1, *c, d, **e) -> T:
    async with g() as (h, *i):
        match await h:
            case {"k": [1, *rest]} | Point(x=-2 + 3j) if rest:
                return f"{rest!r:>{b}}é", t"{a = }"
'''
tree = ast.parse(SOURCE)
print(ast.dump(tree, include_attributes=True))
print(ast.dump(compile(tree, "<tree>", "exec", ast.PyCF_ONLY_AST)) == ast.dump(tree))
print(tree)

expression = ast.parse("x + 1", mode="eval")
expression.body.op = ast.Pow()
expression.body.right = copy.replace(expression.body.right, value=70)
print(eval(compile(expression, "<tree>", "eval"), {"x": 2}))
print(ast.dump(copy.deepcopy(expression)))
print(ast.Name("x"), ast.Call(ast.Name("f")).args, ast.Return().value)
print(ast.Dict.__doc__, ast.Slice._field_types, ast.boolop.__doc__, sep="\n")

cycle = ast.UnaryOp(ast.Not(), None, lineno=1, col_offset=0)
cycle.operand = cycle
where = {"lineno": 1, "col_offset": 0}
for body in (
    ast.Name("x"),
    ast.Name("x", ast.Store(), **where),
    ast.Constant([1], **where),
    ast.Tuple((), **where),
    ast.List([None], **where),
    ast.Pass(**where),
    None,
    cycle,
):
    try:
        compile(ast.Expression(body), "<tree>", "eval")
    except RecursionError:
        print("RecursionError")
    except (TypeError, ValueError) as error:
        print(type(error).__name__, error)
