package vm

import (
	"fmt"
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// bind sets the parameters of a frame whose variables are all unbound. self comes first unless it is zero.
func bind(t *Thread, f *Frame, self Value, args object.Args) error {
	u := UnitOf(f.Unit)
	code, params, positional := u.Code.Code, f.Registers(0, u.NumParams), args.Positional()
	given, filled := len(positional), 0
	if !self.IsZero() {
		if given++; code.ArgCount > 0 {
			params[0], filled, self = self, 1, Value{}
		}
	}
	for ; filled < code.ArgCount && len(positional) > 0; filled++ {
		params[filled], positional = positional[0], positional[1:]
	}
	named := code.ArgCount + code.KwOnlyCount
	if given == named && named == len(params) && code.KwOnlyCount == 0 && !args.HasKeywords() {
		return nil
	}

	if code.Flags&bytecode.VarArgs != 0 {
		rest := object.AllocTuple(given - filled)
		items := rest.Items()
		if !self.IsZero() {
			items[0], items = self, items[1:]
		}
		copy(items, positional)
		params[named] = rest.Value()
	}
	var extra *object.Dict
	if code.Flags&bytecode.VarKeywords != 0 {
		extra = object.NewDict(t)
		params[len(params)-1] = extra.Value()
	}
	names, values := args.Keywords()
	for i, name := range names {
		switch at := ParameterIndex(u, name.Str()); {
		case at >= 0 && params[at].IsZero():
			params[at] = values[i]
		case at >= 0:
			return t.Raise(object.TypeError, "%s() got multiple values for argument '%s'", f.Func.QualifiedName(), name.Str())
		case extra != nil:
			extra.SetStr(t, name.Str(), values[i])
		default:
			return unexpectedKeyword(t, f, names, name.Str())
		}
	}
	if given > code.ArgCount && code.Flags&bytecode.VarArgs == 0 {
		return tooManyPositional(t, f, given)
	}

	missing := false
	defaults := defaultsOf(f.Func)
	for i := filled; i < code.ArgCount; i++ {
		if at := i - code.ArgCount + len(defaults); params[i].IsZero() && at >= 0 {
			params[i] = defaults[at]
		}
		missing = missing || params[i].IsZero()
	}
	if missing {
		return missingArguments(t, f, "positional", 0, code.ArgCount)
	}
	for i := code.ArgCount; i < named; i++ {
		if defaults := f.Func.KwDefaults.Load().Dict(); params[i].IsZero() && defaults != nil {
			params[i] = defaults.GetStr(u.Code.VariableNames[i])
		}
		missing = missing || params[i].IsZero()
	}
	if missing {
		return missingArguments(t, f, "keyword-only", code.ArgCount, named)
	}
	return nil
}

func defaultsOf(fn *object.Function) []Value {
	if defaults := fn.Defaults.Load().Tuple(); defaults != nil {
		return defaults.Items()
	}
	return nil
}

// ParameterIndex returns the parameter that a keyword sets, or -1.
func ParameterIndex(u *Unit, keyword *object.Str) int {
	code := u.Code
	names := code.VariableNames[:code.ArgCount+code.KwOnlyCount]
	for i := code.PosOnlyCount; i < len(names); i++ {
		if names[i] == keyword {
			return i
		}
	}
	for i := code.PosOnlyCount; i < len(names); i++ {
		if names[i].String() == keyword.String() {
			return i
		}
	}
	return -1
}

func unexpectedKeyword(t *Thread, f *Frame, keywords []Value, keyword *object.Str) error {
	code := f.Unit.Code
	var positionalOnly, candidates []string
	for i, variable := range code.Variables[:code.ArgCount+code.KwOnlyCount] {
		if i >= code.PosOnlyCount {
			candidates = append(candidates, variable.Name)
			continue
		}
		for _, given := range keywords {
			if given.Str().String() == variable.Name {
				positionalOnly = append(positionalOnly, variable.Name)
			}
		}
	}
	name := f.Func.QualifiedName()
	if len(positionalOnly) > 0 {
		return t.Raise(object.TypeError, "%s() got some positional-only arguments passed as keyword arguments: '%s'", name, strings.Join(positionalOnly, ", "))
	}
	if suggestion := object.Suggest(keyword.String(), candidates); suggestion != "" {
		return t.Raise(object.TypeError, "%s() got an unexpected keyword argument '%s'. Did you mean '%s'?", name, keyword, suggestion)
	}
	return t.Raise(object.TypeError, "%s() got an unexpected keyword argument '%s'", name, keyword)
}

func plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}

func tooManyPositional(t *Thread, f *Frame, given int) error {
	code := f.Unit.Code
	takes := fmt.Sprintf("%d positional argument%s", code.ArgCount, plural(code.ArgCount))
	if n := len(defaultsOf(f.Func)); n > 0 {
		takes = fmt.Sprintf("from %d to %d positional arguments", code.ArgCount-n, code.ArgCount)
	}
	keywordOnly := 0
	for _, v := range f.Registers(code.ArgCount, code.KwOnlyCount) {
		if !v.IsZero() {
			keywordOnly++
		}
	}
	got := fmt.Sprintf("%d were", given)
	if keywordOnly > 0 {
		got = fmt.Sprintf("%d positional argument%s (and %d keyword-only argument%s) were", given, plural(given), keywordOnly, plural(keywordOnly))
	} else if given == 1 {
		got = "1 was"
	}
	return t.Raise(object.TypeError, "%s() takes %s but %s given", f.Func.QualifiedName(), takes, got)
}

func missingArguments(t *Thread, f *Frame, kind string, from, to int) error {
	var names []string
	for i := from; i < to; i++ {
		if f.Register(i).IsZero() {
			names = append(names, t.ReprText(f.Unit.Code.VariableNames[i].Value()))
		}
	}
	list, last := names[0], len(names)-1
	if last == 1 {
		list += " and " + names[1]
	} else if last > 1 {
		list = strings.Join(names[:last], ", ") + ", and " + names[last]
	}
	return t.Raise(object.TypeError, "%s() missing %d required %s argument%s: %s", f.Func.QualifiedName(), len(names), kind, plural(len(names)), list)
}
