"""Events do not depend on how the input is cut, and bad documents are refused at the right place."""
from xml.parsers import expat

DOCUMENT = """<?xml version="1.0" encoding="%s"?>
<!DOCTYPE r [<!ENTITY e "<b>&#233;</b>"><!ENTITY v "x&amp;y"><!ATTLIST r d CDATA "def" n NMTOKENS #IMPLIED>
<!ELEMENT r (a|(b,c)+)*>]>
<r xmlns="u" xmlns:p="q" p:a="&v;\t1" n=" a  b ">é\r\n&e;<![CDATA[<]]]><!--c--><?pi data?><p:x/></r>"""


def events(data, step):
    parser, seen = expat.ParserCreate(namespace_separator=" "), []
    for name in dir(parser):
        if name.endswith("Handler") and not name.startswith("Default"):
            setattr(parser, name, lambda *args, name=name: seen.append((name, *args)))
    parser.CharacterDataHandler = seen.extend
    for i in range(0, len(data), step):
        parser.Parse(data[i : i + step])
    parser.Parse(b"", True)
    return seen[1:]


whole = events((DOCUMENT % "utf-8").encode(), 1000)
print(*whole, sep="\n")
for encoding in "utf-8", "utf-16", "iso-8859-1":
    print(encoding, [events((DOCUMENT % encoding).encode(encoding), step) == whole for step in (1, 2, 7)])

for text in [
    b"", b"<a>", b"<a", b"<a></b>", b"<a x='1' x='2'/>", b"<a/><b/>", b"<a>&x;</a>", b"<a>&#0;</a>", b"<a>\xff</a>", b"<a>]]></a>",
    b"<p:a/>", b"text", b" <?xml version='1.0'?><a/>", b"<a>\n<!-- -- --></a>", b"<a><![CDATA[", b"<a x=1/>", b"<a>\xc3",
    b"<!DOCTYPE a [<!ENTITY e '&e;'>]><a>&e;</a>", b"<!DOCTYPE a [<!ENTITY e '<b>'>]><a>&e;</a>",
    b"<!DOCTYPE a [<!ENTITY e SYSTEM 'f'>]><a x='&e;'/>",
]:
    try:
        expat.ParserCreate(namespace_separator=" ").Parse(text, True)
    except expat.ExpatError as e:
        print(text, e if b"ENTITY" not in text else expat.ErrorString(e.code))

entities = "".join(f"<!ENTITY e{i + 1} '{f'&e{i};' * 10}'>" for i in range(9))
for use in "<a>&e9;</a>", "<a x='&e9;'/>":
    try:
        expat.ParserCreate().Parse(f"<!DOCTYPE a [<!ENTITY e0 '{'x' * 2000}'>{entities}]>{use}", True)
    except expat.ExpatError as e:
        print(expat.ErrorString(e.code))
