package syntax

import (
	"bytes"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/textops"
)

// Unparse returns the source text of an expression, as CPython writes it for an
// annotation under "from __future__ import annotations". It recurses as deep as e is.
func Unparse(e Expr) string {
	var u unparser
	u.expr(e, precTest)
	return string(u.out)
}

type unparser struct{ out []byte }

var binaryOperators = [...]struct {
	text       string
	precedence precedence
}{
	Add: {" + ", precSum}, Sub: {" - ", precSum},
	Mult: {" * ", precTerm}, MatMult: {" @ ", precTerm}, Div: {" / ", precTerm},
	Mod: {" % ", precTerm}, FloorDiv: {" // ", precTerm}, Pow: {" ** ", precPower},
	LShift: {" << ", precShift}, RShift: {" >> ", precShift},
	BitOr: {" | ", precBitOr}, BitXor: {" ^ ", precBitXor}, BitAnd: {" & ", precBitAnd},
}

var unaryOperators = [...]string{Invert: "~", Not: "not ", UAdd: "+", USub: "-"}

var comparisonOperators = [...]string{
	Eq: " == ", NotEq: " != ", Lt: " < ", LtE: " <= ", Gt: " > ", GtE: " >= ",
	Is: " is ", IsNot: " is not ", In: " in ", NotIn: " not in ",
}

// precedenceOf says how tightly the text of e holds together.
func precedenceOf(e Expr) precedence {
	switch e := e.(type) {
	case *Yield, *YieldFrom, *GeneratorExp:
		return precNone
	case *NamedExpr:
		return precTuple
	case *Tuple:
		if len(e.Elts) == 0 {
			return precNone
		}
		return precTuple
	case *Lambda, *IfExp:
		return precTest
	case *BoolOp:
		if e.Op == Or {
			return precOr
		}
		return precAnd
	case *UnaryOp:
		if e.Op == Not {
			return precNot
		}
		return precFactor
	case *Compare:
		return precCompare
	case *BinOp:
		return binaryOperators[e.Op].precedence
	case *Await:
		return precAwait
	}
	return precAtom
}

func (u *unparser) text(s string) { u.out = append(u.out, s...) }

// prefixed writes e after prefix, or nothing if e is nil.
func (u *unparser) prefixed(prefix string, e Expr, level precedence) {
	if e != nil {
		u.text(prefix)
		u.expr(e, level)
	}
}

func (u *unparser) list(items []Expr, separator string, level precedence) {
	for i, item := range items {
		if i > 0 {
			u.text(separator)
		}
		u.expr(item, level)
	}
}

// separator returns a function that writes a comma each time but the first.
func (u *unparser) separator() func() {
	started := false
	return func() {
		if started {
			u.text(", ")
		}
		started = true
	}
}

// expr writes e, in parentheses if it holds together less tightly than level.
func (u *unparser) expr(e Expr, level precedence) {
	own := precedenceOf(e)
	if own < level {
		u.text("(")
		defer u.text(")")
	}
	switch e := e.(type) {
	case *BoolOp:
		u.list(e.Values, [...]string{And: " and ", Or: " or "}[e.Op], own+1)
	case *NamedExpr:
		u.expr(e.Target, precAtom)
		u.prefixed(" := ", e.Value, precAtom)
	case *BinOp:
		left, right := own, own+1
		if e.Op == Pow {
			left, right = right, left
		}
		u.expr(e.Left, left)
		u.prefixed(binaryOperators[e.Op].text, e.Right, right)
	case *UnaryOp:
		u.prefixed(unaryOperators[e.Op], e.Operand, own)
	case *Lambda:
		u.text("lambda")
		if len(e.Args.Posonlyargs)+len(e.Args.Args) > 0 {
			u.text(" ")
		}
		u.parameters(e.Args)
		u.prefixed(": ", e.Body, precTest)
	case *IfExp:
		u.expr(e.Body, precOr)
		u.prefixed(" if ", e.Test, precOr)
		u.prefixed(" else ", e.Orelse, precTest)
	case *Await:
		u.prefixed("await ", e.Value, precAtom)
	case *Yield:
		u.text("yield")
		u.prefixed(" ", e.Value, precTest)
	case *YieldFrom:
		u.prefixed("yield from ", e.Value, precTest)
	case *Compare:
		u.expr(e.Left, own+1)
		for i, op := range e.Ops {
			u.prefixed(comparisonOperators[op], e.Comparators[i], own+1)
		}
	case *GeneratorExp:
		u.comprehension("", e.Elt, e.Generators, "")
	case *Tuple:
		if u.list(e.Elts, ", ", precTest); len(e.Elts) == 1 {
			u.text(",")
		}
	default:
		u.primary(e)
	}
}

// primary writes an expression that never needs parentheses.
func (u *unparser) primary(e Expr) {
	switch e := e.(type) {
	case *Name:
		u.text(e.ID)
	case *Constant:
		u.text(e.Kind)
		u.constant(e.Value)
	case *Attribute:
		u.expr(e.Value, precAtom)
		if c, ok := e.Value.(*Constant); ok {
			switch c.Value.(type) {
			case int64, *big.Int:
				u.text(" ") // or the dot would make a float
			}
		}
		u.text("." + e.Attr)
	case *Subscript:
		u.expr(e.Value, precAtom)
		u.prefixed("[", e.Slice, precTuple)
		u.text("]")
	case *Slice:
		u.prefixed("", e.Lower, precTest)
		u.text(":")
		u.prefixed("", e.Upper, precTest)
		u.prefixed(":", e.Step, precTest)
	case *Starred:
		u.prefixed("*", e.Value, precBitOr)
	case *Call:
		u.call(e)
	case *List:
		u.text("[")
		u.list(e.Elts, ", ", precTest)
		u.text("]")
	case *Set:
		if u.text("{"); len(e.Elts) == 0 {
			u.text("*()")
		}
		u.list(e.Elts, ", ", precTest)
		u.text("}")
	case *Dict:
		u.dict(e)
	case *ListComp:
		u.comprehension("[", e.Elt, e.Generators, "]")
	case *SetComp:
		u.comprehension("{", e.Elt, e.Generators, "}")
	case *DictComp:
		u.prefixed("{", e.Key, precTest)
		u.comprehension(": ", e.Value, e.Generators, "}")
	case *JoinedStr:
		u.formatted("f", e.Values)
	case *TemplateStr:
		u.formatted("t", e.Values)
	case *FormattedValue, *Interpolation:
		u.stringPart(e)
	}
}

func (u *unparser) comprehension(opening string, element Expr, clauses []*Comprehension, closing string) {
	u.prefixed(opening, element, precTest)
	for _, c := range clauses {
		if c.IsAsync {
			u.text(" async")
		}
		u.prefixed(" for ", c.Target, precTuple)
		u.prefixed(" in ", c.Iter, precOr)
		for _, condition := range c.Ifs {
			u.prefixed(" if ", condition, precOr)
		}
	}
	u.text(closing)
}

func (u *unparser) dict(d *Dict) {
	u.text("{")
	comma := u.separator()
	for i, key := range d.Keys {
		if comma(); key == nil {
			u.prefixed("**", d.Values[i], precBitOr)
		} else {
			u.expr(key, precTest)
			u.prefixed(": ", d.Values[i], precTest)
		}
	}
	u.text("}")
}

func (u *unparser) call(c *Call) {
	u.expr(c.Func, precAtom)
	if len(c.Args) == 1 && len(c.Keywords) == 0 {
		if generator, ok := c.Args[0].(*GeneratorExp); ok {
			u.expr(generator, precTest)
			return
		}
	}
	u.text("(")
	comma := u.separator()
	for _, arg := range c.Args {
		comma()
		u.expr(arg, precTest)
	}
	for _, k := range c.Keywords {
		if comma(); k.Arg == "" {
			u.prefixed("**", k.Value, precTest)
		} else {
			u.prefixed(k.Arg+"=", k.Value, precTest)
		}
	}
	u.text(")")
}

func (u *unparser) parameters(a *Arguments) {
	comma := u.separator()
	write := func(stars string, arg *Arg, value Expr) {
		comma()
		u.text(stars + arg.Arg)
		u.prefixed(": ", arg.Annotation, precTest)
		u.prefixed("=", value, precTest)
	}
	positional := slices.Concat(a.Posonlyargs, a.Args)
	for i, arg := range positional {
		var value Expr
		if j := i - len(positional) + len(a.Defaults); j >= 0 {
			value = a.Defaults[j]
		}
		if write("", arg, value); i+1 == len(a.Posonlyargs) {
			u.text(", /")
		}
	}
	if a.Vararg != nil {
		write("*", a.Vararg, nil)
	} else if len(a.Kwonlyargs) > 0 {
		write("*", &Arg{}, nil)
	}
	for i, arg := range a.Kwonlyargs {
		write("", arg, a.KwDefaults[i])
	}
	if a.Kwarg != nil {
		write("**", a.Kwarg, nil)
	}
}

func (u *unparser) constant(value constant.Value) {
	// An infinity is written as a literal that overflows.
	finite := func(repr []byte) { u.out = append(u.out, bytes.ReplaceAll(repr, []byte("inf"), []byte("1e309"))...) }
	switch v := value.(type) {
	case constant.None:
		u.text("None")
	case constant.Ellipsis:
		u.text("...")
	case bool:
		if v {
			u.text("True")
		} else {
			u.text("False")
		}
	case int64:
		u.out = strconv.AppendInt(u.out, v, 10)
	case *big.Int:
		u.out = v.Append(u.out, 10)
	case float64:
		finite(numfmt.AppendRepr(nil, v))
	case complex128:
		finite(numfmt.AppendComplexRepr(nil, v))
	case string:
		u.out = textops.Unicode.AppendQuoted(u.out, v)
	case constant.Bytes:
		u.out = textops.Bytes.AppendQuoted(append(u.out, 'b'), string(v))
	case constant.Tuple:
		if u.constants("(", v); len(v) == 1 {
			u.text(",")
		}
		u.text(")")
	case constant.FrozenSet:
		if u.text("frozenset("); len(v) > 0 {
			u.constants("{", v)
			u.text("}")
		}
		u.text(")")
	}
}

func (u *unparser) constants(opening string, items []constant.Value) {
	u.text(opening)
	comma := u.separator()
	for _, item := range items {
		comma()
		u.constant(item)
	}
}

func (u *unparser) formatted(prefix string, parts []Expr) {
	var body unparser
	for _, part := range parts {
		body.stringPart(part)
	}
	u.text(prefix)
	u.out = textops.Unicode.AppendQuoted(u.out, string(body.out))
}

// stringPart writes a part of an f-string or a t-string, before quoting.
func (u *unparser) stringPart(e Expr) {
	switch e := e.(type) {
	case *Constant:
		text, _ := e.Value.(string)
		u.text(strings.ReplaceAll(strings.ReplaceAll(text, "{", "{{"), "}", "}}"))
	case *JoinedStr:
		for _, part := range e.Values {
			u.stringPart(part)
		}
	case *FormattedValue:
		var value unparser
		value.expr(e.Value, precOr)
		u.field(string(value.out), e.Conversion, e.FormatSpec)
	case *Interpolation:
		text, _ := e.Str.(string)
		u.field(text, e.Conversion, e.FormatSpec)
	}
}

func (u *unparser) field(value string, conversion int, spec Expr) {
	if u.text("{"); strings.HasPrefix(value, "{") {
		u.text(" ")
	}
	if u.text(value); conversion != noConversion {
		u.out = append(u.out, '!', byte(conversion))
	}
	if spec != nil {
		u.text(":")
		u.stringPart(spec)
	}
	u.text("}")
}
