package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A function gets up to three layers. call_x binds a call's arguments to the parameters. fast_x is
// Def.Fast. run_x converts the parameters and calls the Go function; where there are three at most,
// fast_x does that itself.

func (e *emitter) emitFunction(n *native) error {
	s := &n.signature
	self, params := []string(nil), n.params
	if !n.ownedByModule() && n.verb != "staticmethod" {
		if len(params) == 0 {
			return n.errorf("the Go function lacks self")
		}
		self, params = []string{castSelf(params[0])}, params[1:]
	}
	fields := "Call: call_" + n.id
	if len(params) == 1 && bare(params[0]) == "Args" {
		e.printf("func call_%s(t *object.Thread, self object.Value, args object.Args) %s {", n.id, valueResults)
		if err := e.emitReturn(n, n.call(append(self, "args")...), true); err != nil {
			return err
		}
	} else {
		if want := len(s.params) + count(s.varArgs) + count(s.varKeywords); len(params) != want {
			return n.errorf("the signature has %d parameters and the Go function %d", want, len(params))
		}
		fast, err := e.emitBinding(n, self, params)
		if err != nil {
			return err
		}
		fields += ", Signature: &sig_" + n.id + fast
	}
	shownSelf := "$self"
	switch n.verb {
	case "new", "init":
		e.emitConstructor(n, strings.Contains(fields, "Signature"))
		return nil
	case "classmethod":
		shownSelf, fields = "$type", "Kind: object.DefClassMethod, "+fields
	case "staticmethod":
		shownSelf, fields = "", "Kind: object.DefStaticMethod, "+fields
	default:
		if n.ownedByModule() {
			shownSelf = "$module"
		}
	}
	e.addDef(n, fmt.Sprintf("TextSignature: %q, %s", s.display(shownSelf), fields))
	return nil
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (e *emitter) emitConstructor(n *native, bound bool) {
	signature, args := "nil", "args"
	if bound {
		signature = "&sig_" + n.id
	}
	positionalOnly := bound && n.signature.positionalOnly == len(n.signature.params) && !n.signature.varKeywords
	if n.verb == "new" {
		if positionalOnly {
			args = "sig_" + n.id + ".ForNew(cls, args)"
		}
		e.printf("func new_%s(t *object.Thread, cls *object.Type, args object.Args) %s {\nreturn call_%[1]s(t, cls.Value(), %[3]s)\n}\n", n.id, valueResults, args)
		e.atInit("%s.Static.Own.New = new_%s", n.owner, n.id)
	} else {
		if positionalOnly {
			args = "sig_" + n.id + ".ForInit(self, args)"
		}
		e.printf("func init_%s(t *object.Thread, self object.Value, args object.Args) error {\n_, err := call_%[1]s(t, self, %s)\nreturn err\n}\n", n.id, args)
		e.atInit("%s.Static.Own.Init = init_%s", n.owner, n.id)
	}
	e.atInit("%s.AddConstructor(%s, %q)", n.owner, signature, n.signature.display(""))
}

// emitBinding writes the layers, and returns the fields of the Def that describe Fast.
func (e *emitter) emitBinding(n *native, self, params []string) (string, error) {
	s := &n.signature
	required, minimum := s.required()
	var names, slots, arguments []string
	for i, p := range s.params {
		names = append(names, strconv.Quote(p.name))
		slots = append(slots, fmt.Sprintf("p[%d]", i))
		arguments = append(arguments, fmt.Sprintf("a%d", i))
	}
	e.printf("var sig_%s = object.Signature{Name: %q, Params: []string{%s}, PositionalOnly: %d, Positional: %d, Required: %#b, VarArgs: %t, VarKeywords: %t}\n",
		n.id, n.name, strings.Join(names, ", "), s.positionalOnly, s.positional, required, s.varArgs, s.varKeywords)

	const fastHead = "func fast_%s(t *object.Thread, self, a0, a1, a2 object.Value) " + valueResults + " {"
	hasFast := minimum <= fastParams && required>>minimum == 0 && n.verb != "new" && n.verb != "init"
	e.printf("func call_%s(t *object.Thread, self object.Value, args object.Args) %s {", n.id, valueResults)
	if len(s.params) <= fastParams && !s.varArgs && !s.varKeywords {
		e.printf("return sig_%s.CallFast(t, self, args, fast_%[1]s)\n}\n", n.id)
		e.printf(fastHead, n.id)
	} else {
		declared := strings.Join(slices.Concat([]string{"self"}, arguments), ", ") + " object.Value"
		fromFast := slices.Clone(arguments)
		for i := min(s.positional, fastParams); i < len(fromFast); i++ {
			fromFast[i] = zeroValue
		}
		keywords, spills := "_", s.varArgs && s.positional < fastParams
		if s.varArgs {
			declared, slots = declared+", rest []object.Value", append(slots, fmt.Sprintf("args.From(%d)", s.positional))
			fromFast = append(fromFast, map[bool]string{true: "rest", false: "nil"}[spills])
		}
		if s.varKeywords {
			keywords, declared = "keywords", declared+", keywords *object.Dict"
			slots, fromFast = append(slots, "keywords"), append(fromFast, "nil")
		}
		e.printf("var p [%d]object.Value\n%s, err := sig_%s.Bind(t, args, p[:])\nif err != nil {\nreturn %s, err\n}", len(s.params), keywords, n.id, zeroValue)
		e.printf("return run_%s(t, self, %s)\n}\n", n.id, strings.Join(slots, ", "))
		if run := fmt.Sprintf("run_%s(t, self, %s)", n.id, strings.Join(fromFast, ", ")); hasFast && spills {
			extra := slices.Concat([]string{"a0", "a1", "a2"}[s.positional:], []string{zeroValue, zeroValue})[:fastParams]
			e.printf(fastHead+"\ntop := t.Top\nrest := t.PushPresent(%s)\nr, err := %s\nt.Pop(top)\nreturn r, err\n}\n", n.id, strings.Join(extra, ", "), run)
		} else if hasFast {
			e.printf(fastHead+"\nreturn %s\n}\n", n.id, run)
		}
		e.printf("func run_%s(t *object.Thread, %s) %s {", n.id, declared, valueResults)
	}

	args, next := self, 0
	for i, goType := range params {
		switch {
		case s.varArgs && i == s.positional:
			args = append(args, map[bool]string{true: "rest...", false: "rest"}[strings.HasPrefix(goType, "...")])
		case s.varKeywords && i == len(params)-1:
			args = append(args, "keywords")
		default:
			arg, err := e.emitConversion(n, next, goType)
			if err != nil {
				return "", err
			}
			args, next = append(args, arg), next+1
		}
	}
	if err := e.emitReturn(n, n.call(args...), true); err != nil || !hasFast {
		return "", err
	}
	maximum := min(s.positional, fastParams)
	if s.varArgs {
		maximum = fastParams
	}
	return fmt.Sprintf(", Fast: fast_%s, MinArgs: %d, MaxArgs: %d", n.id, minimum, maximum), nil
}

// converter turns an argument into a Go type. In its expressions, $a is the argument.
type converter struct {
	quick, quickValue string // a test for the common case, and the result then
	convert           string // gives the result and an error
	expected          string // if set, convert gives a pointer alone, which is nil for another type
}

var converters = map[string]converter{
	"int":        {quick: "$a.IsSmallInt()", quickValue: "int($a.SmallInt())", convert: "t.AsInt($a)"},
	"int64":      {quick: "$a.IsSmallInt()", quickValue: "$a.SmallInt()", convert: "t.AsInt64($a)"},
	"int32":      {convert: "t.AsInt32($a)"},
	"ClampedInt": {quick: "$a.IsSmallInt()", quickValue: "object.ClampedInt($a.SmallInt())", convert: "object.Clamp(t, $a)"},
	"float64":    {quick: "$a.IsSmallFloat()", quickValue: "$a.SmallFloat()", convert: "t.AsFloat($a)"},
	"bool":       {convert: "t.Truth($a)"},
	"[]byte":     {convert: "t.ReadBytes($a)"},
	"string":     {convert: "$a.Str()", expected: "str"},
	"*Str":       {convert: "$a.Str()", expected: "str"},
	"*Bytes":     {convert: "$a.Bytes()", expected: "bytes"},
	"*Tuple":     {convert: "$a.Tuple()", expected: "tuple"},
	"*List":      {convert: "$a.List()", expected: "list"},
	"*Dict":      {convert: "$a.Dict()", expected: "dict"},
	"*Type":      {convert: "$a.Class()", expected: "type"},
}

// emitConversion converts parameter i, and returns the expression for the result.
func (e *emitter) emitConversion(n *native, i int, goType string) (string, error) {
	fallback, arg, result := n.signature.params[i].fallback, fmt.Sprintf("a%d", i), fmt.Sprintf("v%d", i)
	param := fmt.Sprintf("sig_%s.Param(%d)", n.id, i)
	c, builtIn := converters[bare(goType)]
	present := ""
	switch {
	case fallback == "?":
		present = "!" + arg + ".IsZero()"
	case fallback == "None" && builtIn:
		if present = "!" + arg + ".IsNone()"; c.expected != "" {
			c.expected += " or None"
		}
	case fallback != "":
		literal, err := e.literal(n, i, fallback)
		if err != nil {
			return "", err
		}
		e.printf("if %s.IsZero() {\n%[1]s = %s\n}", arg, literal)
	}
	if bare(goType) == "Value" {
		return arg, nil
	}
	if !builtIn && (strings.ContainsAny(goType, "*[") || slices.Contains(predeclared, goType)) {
		return "", n.errorf("there is no converter to %s", goType)
	}
	e.printf("var %s %s", result, goType)
	if present != "" {
		e.printf("if %s {", present)
	}
	expand := strings.NewReplacer("$a", arg).Replace
	fail := "err != nil {\nreturn " + zeroValue + ", err\n}"
	switch {
	case !builtIn:
		e.printf("if err := %s.Convert(t, %s, %s); %s", result, arg, param, fail)
	case c.expected != "":
		e.printf("if x := %s; x != nil {\n%s = x%s\n} else {\nreturn %s, %s.Mismatch(t, %q, %s)\n}",
			expand(c.convert), result, map[bool]string{true: ".String()"}[goType == "string"], zeroValue, param, c.expected, arg)
	default:
		if c.quick != "" {
			fmt.Fprintf(&e.body, "if %s {\n%s = %s\n} else ", expand(c.quick), result, expand(c.quickValue))
		}
		e.printf("if x, err := %s; %s else {\n%s = x\n}", expand(c.convert), fail, result)
	}
	if present != "" {
		e.printf("}")
	}
	return result, nil
}

var predeclared = strings.Fields("uint uint8 uint16 uint32 uint64 uintptr int8 int16 byte rune float32 complex128 any")

var namedLiterals = map[string]string{
	"None": "object.None", "True": "object.True", "False": "object.False", "()": "object.EmptyTuple.Value()",
	"sys.maxsize": "object.MaxSize",
}

// literal returns a Go expression, which allocates nothing, for a parameter's default.
func (e *emitter) literal(n *native, i int, text string) (string, error) {
	if expression := namedLiterals[text]; expression != "" {
		return expression, nil
	}
	if number, err := strconv.ParseInt(text, 0, 64); err == nil {
		return fmt.Sprintf("object.NewInt64(%d)", number), nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return "object.NewFloat(" + text + ")", nil
	}
	quoted, isBytes := strings.CutPrefix(text, "b")
	if len(quoted) >= 2 && quoted[0] == '\'' {
		quoted = `"` + strings.NewReplacer(`"`, `\"`, `\'`, `'`).Replace(quoted[1:len(quoted)-1]) + `"`
	}
	contents, err := strconv.Unquote(quoted)
	if err != nil {
		return "", n.errorf("the default %s is not a literal", text)
	}
	name := fmt.Sprintf("default_%s_%d", n.id, i)
	if isBytes {
		e.literals = append(e.literals, fmt.Sprintf("var %s = object.NewBytesFromString(%q)\n", name, contents))
	} else {
		e.literals = append(e.literals, fmt.Sprintf("var %s = object.Intern(%q).Value()\n", name, contents))
	}
	return name, nil
}
