import io
import tokenize

for source in ('if é:  # note\r\n\tx = f"{a!r:>{w}}{{" """\n"""', "(1,\n", "if a:\n    b\n  c\n", "'open"):
    try:
        for token in tokenize.generate_tokens(io.StringIO(source, newline="").readline):
            print(tokenize.tok_name[token.exact_type], *map(repr, token[1:]))
    except (tokenize.TokenError, SyntaxError) as error:
        print(type(error).__name__, error.args)

latin = io.BytesIO(b"# coding: latin-1\n'\xe9'\n")
print([token.string for token in tokenize.tokenize(latin.readline)])
