package syntax

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestUnparseShowsStructure(t *testing.T) {
	for _, c := range [][2]string{
		{"(a+(b*c))-(d-e)", "a + b * c - (d - e)"},
		{"(-a)**-(b**c)", "(-a) ** (-b ** c)"},
		{"(not a) or (b and (c not  in d<e))", "not a or b and c not in d < e"},
		{"lambda a,/,b=1,*,c,**d:(yield)", "lambda a, /, b=1, *, c, **d: (yield)"},
		{"f((x async for x,y in z if(w:=1)))[1:,*a]", "f(x async for x, y in z if (w := 1))[1:, *a]"},
		{"{**a,1_0:0x1f,1e999:2J,}", "{**a, 10: 31, 1e309: 2j}"},
		{`"a" f"{b = }{{{c!s:>{d}}" '\N{DIGIT ONE}'`, "f'ab = {b!r}{{{c!s:>{d}}1'"},
		{`t"{a :{b}}"`, "t'{a :{b}}'"},
		{`b"\101\xff" rb"\n"`, `b'A\xff\\n'`},
		{"ﬁ.µ", "fi.μ"},
	} {
		root, err := Parse(c[0], Options{Mode: ModeEval})
		if err != nil {
			t.Errorf("%s: %v", c[0], err)
		} else if got := Unparse(root.(*Expression).Body); got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
}

func TestSourceAsPeopleSaveIt(t *testing.T) {
	for _, src := range []string{
		"if a:\n  b = 'é'\n",
		"if a:\n  b = 'é'",
		"\xef\xbb\xbfif a:\r\n  b = 'é'\r\n",
		"if a:\r\t\tb = 'é'\r",
		"\fif a:\n  b = 'é'\n  \n\f\n # end",
		"# -*- coding: latin-1 -*-\nif a:\n  b = '\xe9'\n",
	} {
		root, err := Parse(src, Options{})
		if err != nil {
			t.Errorf("%q: %v", src, err)
			continue
		}
		value := root.(*Module).Body[0].(*If).Body[0].(*Assign).Value.(*Constant)
		if value.Value != "é" || value.Col != 6 || value.EndCol != 10 {
			t.Errorf("%q: got %+v", src, value)
		}
	}
}

func TestScriptMayHaveStrayBytesInComments(t *testing.T) {
	for line, sound := range map[string]bool{"# \xe9": true, "'\xe9'": false, "f'\xe9'": false, "b'\xe9'": false, "\xe9": false} {
		if _, err := Parse("# coding: utf-8\n"+line, Options{Script: true}); (err == nil) != sound {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func TestSourceLine(t *testing.T) {
	if line, _ := SourceLine("# coding: latin-1\r\n'\xe9'\r\n", 2, Options{}); line != "'é'\n" {
		t.Errorf("got %q", line)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range [][2]string{
		{"é = $", "1:5-1:6 SyntaxError: invalid syntax"},
		{"f(a\n\nb = 1", "1:2-1:0 SyntaxError: '(' was never closed"},
		{"[a b]", "1:2-1:5 SyntaxError: invalid syntax. Perhaps you forgot a comma?"},
		{"x\ny\nif a:\n pass\nelif b:", "5:8-5:-1 IndentationError: expected an indented block after 'elif' statement on line 5"},
		{"if a:\n\tb\n        c", "3:1-3:0 TabError: inconsistent use of tabs and spaces in indentation"},
		{"a, f() = 1, 2", "1:4-1:7 SyntaxError: cannot assign to function call here. Maybe you meant '==' instead of '='?"},
		{"def f(a=1, b): pass", "1:12-1:13 SyntaxError: parameter without a default follows parameter with a default"},
		{"f'{a!}'", "1:6-1:7 SyntaxError: f-string: missing conversion character"},
		{"a = 09", "1:5-1:6 SyntaxError: leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers"},
		{"a\x00", "0:0-0:0 SyntaxError: source code string cannot contain null bytes"},
	} {
		var e *Error
		if _, err := Parse(c[0], Options{}); !errors.As(err, &e) {
			t.Errorf("%q: got %v", c[0], err)
		} else if got := fmt.Sprintf("%d:%d-%d:%d %s: %s", e.Line, e.Offset, e.EndLine, e.EndOffset, e.Class, e.Msg); got != c[1] {
			t.Errorf("%q:\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

// Each of these would overflow the stack, or never finish, without a limit or a memo.
func TestDeepSourceIsRefused(t *testing.T) {
	for _, c := range []struct {
		unit  string
		count int
		tail  string
		want  ErrorClass
	}{
		{"-", 100000, "x", MemoryError},
		{"not ", 100000, "x", MemoryError},
		{"x**", 100000, "x", MemoryError},
		{"lambda a=", 100000, "x", MemoryError},
		{"x if x else ", 100000, "x", MemoryError},
		{"(", 100000, "x", SyntaxError},
		{"f'{", 100000, "x", SyntaxError},
		{"{", 90, ":" + strings.Repeat("}", 90), SyntaxError},
		{"f(a, k=", 90, "a b" + strings.Repeat(")", 90), SyntaxError},
		{"a or b < c + (", 90, "+" + strings.Repeat(")", 90), SyntaxError},
		{"not a + (a or b or (a < b < (", 60, "+" + strings.Repeat(")", 180), SyntaxError},
		{"[x for x in ", 90, "?" + strings.Repeat("]", 90), SyntaxError},
		{"x if x else lambda: ", 90, "?", SyntaxError},
		{"lambda a=", 90, "?", SyntaxError},
		{"not -", 1, strings.Repeat("x**-", 90) + "?", SyntaxError},
	} {
		var e *Error
		if _, err := Parse(strings.Repeat(c.unit, c.count)+c.tail, Options{}); !errors.As(err, &e) || e.Class != c.want {
			t.Errorf("%q: got %v, want a %s", c.unit, err, c.want)
		}
	}
}

// Whatever parses must be a tree that Validate accepts, and the rest must fail without a panic.
func TestScrambledSource(t *testing.T) {
	words := strings.Split("a _ 1 2j 'b' f' t' ' ( ) [ ] { } , : = := * ** . - ! / \\ ; @ -> é \n \n\t #type:x\n "+
		"if else for in not lambda def class with as try except match case del import from yield async type", " ")
	random := rand.New(rand.NewPCG(1, 2))
	parsed := 0
	for range 30000 {
		var src string
		for range random.IntN(8) {
			src += words[random.IntN(len(words))] + " "[:random.IntN(2)]
		}
		flags := Flags(random.Uint32()) & (TypeComments | AllowIncompleteInput | DontImplyDedent)
		if root, err := Parse(src, Options{Mode: Mode(random.IntN(4)), Flags: flags}); err == nil {
			if parsed++; Validate(root) != nil {
				t.Errorf("%q: %v", src, Validate(root))
			}
		}
	}
	if parsed < 1000 {
		t.Errorf("only %d sources parsed", parsed)
	}
}
