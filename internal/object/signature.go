package object

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// Signature describes a native function's parameters, for binding arguments to them. Its errors
// are worded as CPython's are for a function with the same parameters.
type Signature struct {
	Name                       string
	Params                     []string // without *args and **kwargs
	PositionalOnly, Positional int      // how many of Params, from the first, are so
	Required                   uint64   // a bit for each of Params that has no default
	VarArgs, VarKeywords       bool

	class       *Type
	module      *ModuleDef
	constructor bool
}

// FastFunc is the type of Def.Fast.
type FastFunc = func(t *Thread, self, a, b, c Value) (Value, error)

// CallFast binds args to a signature of at most three parameters, and calls fast with them.
func (s *Signature) CallFast(t *Thread, self Value, args Args, fast FastFunc) (Value, error) {
	if args.names == nil && args.Len() <= s.Positional && s.Required>>uint(args.count) == 0 {
		return fast(t, self, args.At(0), args.At(1), args.At(2))
	}
	var slots [3]Value
	if _, err := s.Bind(t, args, slots[:]); err != nil {
		return Value{}, err
	}
	return fast(t, self, slots[0], slots[1], slots[2])
}

// Bind puts each argument in its parameter's slot, and returns **kwargs, which is nil if empty.
func (s *Signature) Bind(t *Thread, args Args, slots []Value) (extra *Dict, err error) {
	given := args.Len()
	if given > s.Positional && !s.VarArgs {
		return nil, s.explain(t, args)
	}
	given = min(given, s.Positional)
	for i := range given {
		slots[i] = args.At(i)
	}
	filled := uint64(1)<<given - 1
	names, values := args.Keywords()
	for k, name := range names {
		switch i := s.keywordIndex(name); {
		case i >= given:
			slots[i] = values[k]
			filled |= 1 << i
		case i >= 0 || !s.VarKeywords:
			return nil, s.explain(t, args)
		default:
			if extra == nil {
				extra = NewDictSized(t, len(names))
			}
			extra.SetStr(t, name.Str(), values[k])
		}
	}
	if s.Required&^filled != 0 {
		return nil, s.explain(t, args)
	}
	return extra, nil
}

func (s *Signature) keywordIndex(name Value) int {
	text := Cast[Str](name).s
	for i := s.PositionalOnly; i < len(s.Params); i++ {
		if s.Params[i] == text {
			return i
		}
	}
	return -1
}

func (s *Signature) minPositional() int { return bits.Len64(s.Required & (1<<s.Positional - 1)) }

func (s *Signature) name() string {
	if s.constructor {
		return s.class.ShortName()
	}
	return s.Name
}

func (s *Signature) qualifiedName() string {
	switch {
	case s.class != nil && !s.constructor:
		return s.class.ShortName() + "." + s.Name
	case s.module != nil && s.module.Name != "builtins":
		return s.module.Name + "." + s.Name
	}
	return s.name()
}

func (s *Signature) takesOneArgument() bool {
	return len(s.Params) == 1 && s.PositionalOnly == 1 && s.Required == 1 && !s.VarArgs && !s.constructor
}

// explain returns the error for arguments that do not bind.
func (s *Signature) explain(t *Thread, args Args) error {
	given, least := args.Len(), s.minPositional()
	if s.PositionalOnly < len(s.Params) {
		return s.explainKeywords(t, args)
	}
	switch {
	case args.HasKeywords() && !s.VarKeywords:
		return t.Raise(TypeError, "%s() takes no keyword arguments", s.qualifiedName())
	case len(s.Params) == 0 && s.constructor:
		return t.Raise(TypeError, "%s() takes no positional arguments", s.name())
	case len(s.Params) == 0:
		return t.Raise(TypeError, "%s() takes no arguments (%d given)", s.qualifiedName(), given)
	case s.takesOneArgument():
		return t.Raise(TypeError, "%s() takes exactly one argument (%d given)", s.qualifiedName(), given)
	case s.VarArgs:
		return t.CheckCount(s.name(), given, least, math.MaxInt)
	}
	return t.CheckCount(s.name(), given, least, s.Positional)
}

func (s *Signature) explainKeywords(t *Thread, args Args) error {
	name, given, least := s.name(), args.Len(), s.minPositional()
	names, _ := args.Keywords()
	leastByPosition := min(least, s.PositionalOnly)
	switch total := given + len(names); {
	case total > len(s.Params) && !s.VarArgs && !s.VarKeywords:
		return t.Raise(TypeError, "%s() takes at most %s (%d given)", name, counted(len(s.Params), choose(given == 0, "keyword argument", "argument")), total)
	case given > 0 && s.Positional == 0 && !s.VarArgs:
		return t.Raise(TypeError, "%s() takes no positional arguments", name)
	case given > s.Positional && !s.VarArgs:
		return t.Raise(TypeError, "%s() takes %s %s (%d given)", name, choose(least < s.Positional, "at most", "exactly"), counted(s.Positional, "positional argument"), given)
	case given < leastByPosition:
		return t.Raise(TypeError, "%s() takes %s %s (%d given)", name, choose(s.VarArgs || leastByPosition < s.Positional, "at least", "exactly"), counted(leastByPosition, "positional argument"), given)
	}
	named := func(i int) bool {
		return slices.ContainsFunc(names, func(name Value) bool { return s.keywordIndex(name) == i })
	}
	given = min(given, s.Positional)
	for i := given; i < len(s.Params); i++ {
		if s.Required&(1<<i) != 0 && !named(i) {
			return t.Raise(TypeError, "%s() missing required argument '%s' (pos %d)", name, s.Params[i], i+1)
		}
	}
	for i := range given {
		if named(i) {
			return t.Raise(TypeError, "argument for %s() given by name ('%s') and position (%d)", name, s.Params[i], i+1)
		}
	}
	unknown := names[slices.IndexFunc(names, func(name Value) bool { return s.keywordIndex(name) < 0 })].Str().s
	if near := Suggest(unknown, s.Params[s.PositionalOnly:]); near != "" {
		return t.Raise(TypeError, "%s() got an unexpected keyword argument '%s'. Did you mean '%s'?", name, unknown, near)
	}
	return t.Raise(TypeError, "%s() got an unexpected keyword argument '%s'", name, unknown)
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func counted(n int, noun string) string {
	return fmt.Sprintf("%d %s%s", n, noun, choose(n == 1, "", "s"))
}

// CheckCount raises TypeError unless a function that binds its own arguments has from least to most.
func (t *Thread) CheckCount(name string, given, least, most int) error {
	switch {
	case given < least:
		return t.Raise(TypeError, "%s expected %s%s, got %d", name, choose(least == most, "", "at least "), counted(least, "argument"), given)
	case given > most:
		return t.Raise(TypeError, "%s expected %s%s, got %d", name, choose(least == most, "", "at most "), counted(most, "argument"), given)
	}
	return nil
}

// CheckPositional is CheckCount for a function that also takes no keywords.
func (t *Thread) CheckPositional(name string, args Args, least, most int) error {
	if args.HasKeywords() {
		return t.Raise(TypeError, "%s() takes no keyword arguments", name)
	}
	return t.CheckCount(name, args.Len(), least, most)
}

var nameInit, nameNew = Intern("__init__"), Intern("__new__")

// ForNew drops the keywords that are meant for a subclass's own __init__.
func (s *Signature) ForNew(cls *Type, args Args) Args {
	if args.names != nil && cls.Lookup(nameInit) != s.class.Lookup(nameInit) {
		args.names = nil
	}
	return args
}

// ForInit drops the keywords that were meant for a subclass's own __new__.
func (s *Signature) ForInit(self Value, args Args) Args {
	if args.names != nil && self.Type().Lookup(nameNew) != s.class.Lookup(nameNew) {
		args.names = nil
	}
	return args
}

// Param is one parameter of a signature, for a converter to name in its errors.
type Param struct {
	signature *Signature
	index     int
}

// Param returns parameter i.
func (s *Signature) Param(i int) Param { return Param{s, i} }

// Function returns the name of the parameter's function.
func (p Param) Function() string { return p.signature.name() }

// Name returns the parameter's name.
func (p Param) Name() string { return p.signature.Params[p.index] }

// Mismatch raises the TypeError for an argument that is not of the expected type.
func (p Param) Mismatch(t *Thread, expected string, v Value) error {
	which := "argument"
	if p.index >= p.signature.PositionalOnly {
		which += " '" + p.Name() + "'"
	} else if !p.signature.takesOneArgument() {
		which += fmt.Sprint(" ", p.index+1)
	}
	return t.Raise(TypeError, "%s() %s must be %s, not %s", p.Function(), which, expected, choose(v == None, "None", v.TypeName()))
}

// ClampedInt is an integer argument that was replaced by the nearest int if it did not fit.
type ClampedInt int

// MaxSize is sys.maxsize.
var MaxSize = NewInt64(math.MaxInt64)

// Clamp converts an argument to a ClampedInt.
func Clamp(t *Thread, v Value) (ClampedInt, error) {
	n, err := t.AsClampedInt(v)
	return ClampedInt(n), err
}

// AsInt64 is AsInt with the error that CPython gives for a C long.
func (t *Thread) AsInt64(v Value) (int64, error) {
	n, fits, err := t.clampIndex(v)
	if err == nil && !fits {
		err = t.Raise(OverflowError, "Python int too large to convert to C long")
	}
	return int64(n), err
}

// AsInt32 is AsInt for a C int.
func (t *Thread) AsInt32(v Value) (int32, error) {
	n, _, err := t.clampIndex(v)
	if err == nil && n != int(int32(n)) {
		err = t.Raise(OverflowError, "Python int too large to convert to C int")
	}
	return int32(n), err
}

// ValueOf returns the object that p points to, or zero for nil. T starts with a Header.
func ValueOf[T any](p *T) Value { return Value{unsafe.Pointer(p)} }

// From returns the positional arguments after the first n.
func (a Args) From(n int) []Value {
	if a.Len() <= n {
		return nil
	}
	return a.Positional()[n:]
}

// PushPresent copies the arguments of a Def.Fast call, up to the first that is absent, to the frame
// stack. Give Pop the Top from before.
func (t *Thread) PushPresent(a, b, c Value) []Value {
	window := (*[3]Value)(t.Push(3))
	*window = [3]Value{a, b, c}
	n := 0
	for n < 3 && !window[n].IsZero() {
		n++
	}
	return window[:n:n]
}
