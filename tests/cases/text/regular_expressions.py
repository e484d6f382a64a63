import re

words = re.compile(r"(?P<head>\w)(?P<tail>\w+)?")
text = "é x€ naïve " * 12
print([(m.span(), m.lastgroup, m.groupdict("-")) for m in words.finditer(text, 115, 129)])
print(words.search(text, 5), words.fullmatch("a b"), words.match("ab").regs, words)
print(words.sub(r"\g<tail>\1", text, 3)[:12], words.subn(lambda m: m[0].upper(), "ab é"), words.match("ab").expand(r"\2\n"))
print(re.findall(r"x*", "axé"), re.split(r"(,)|\b", "a,é b"), re.sub("x*", "-", "éxb"))

data = bytearray(b"one two")
match = re.search(rb"t(w)o", data)
del data[6:]
print(match.group(0, 1), re.sub(rb"\s", b"_", memoryview(data)))

for function, args in [(words.match, (b"a",)), (words.match, (1,)), (words.sub, (b"x", "a")), (match.group, (2,))]:
    try:
        function(*args)
    except (TypeError, IndexError) as error:
        print(error)

print(re.match(r"(?:a|b)*?c", "ab" * 100000 + "c").end())
