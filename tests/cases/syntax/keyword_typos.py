import traceback

for source in ("[\nx for x\nin range(3)\nof x\n]\n", "if a:\n    pass\nwhille b:\n    pass\n"):
    try:
        compile(source, "<source>", "exec")
    except SyntaxError as error:
        print(*traceback.format_exception_only(error), sep="")
