// Package decimal is the _decimal module, on top of the arithmetic in internal/decimal.
package decimal

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/decimal"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_decimal", "Decimal floating-point arithmetic.")

// condition is an exception class. The first numSignals are the signals, in order of precedence.
type condition struct {
	name   string
	status decimal.Status
	bases  []string // made before it, or built in
}

const numSignals = 9

var conditions = [...]condition{
	{"InvalidOperation", decimal.InvalidOperation, []string{"DecimalException"}},
	{"FloatOperation", decimal.FloatOperation, []string{"DecimalException", "TypeError"}},
	{"DivisionByZero", decimal.DivisionByZero, []string{"DecimalException", "ZeroDivisionError"}},
	{"Overflow", decimal.Overflow, []string{"Inexact", "Rounded"}},
	{"Underflow", decimal.Underflow, []string{"Inexact", "Rounded", "Subnormal"}},
	{"Subnormal", decimal.Subnormal, []string{"DecimalException"}},
	{"Inexact", decimal.Inexact, []string{"DecimalException"}},
	{"Rounded", decimal.Rounded, []string{"DecimalException"}},
	{"Clamped", decimal.Clamped, []string{"DecimalException"}},
	{"ConversionSyntax", decimal.ConversionSyntax, []string{"InvalidOperation"}},
	{"DivisionImpossible", decimal.DivisionImpossible, []string{"InvalidOperation"}},
	{"DivisionUndefined", decimal.DivisionUndefined, []string{"InvalidOperation", "ZeroDivisionError"}},
	{"InvalidContext", decimal.InvalidContext, []string{"InvalidOperation"}},
}

// signalsOf returns the signals that conditions give.
func signalsOf(status decimal.Status) decimal.Status {
	if status&decimal.AnyInvalid != 0 {
		return status&^decimal.AnyInvalid | decimal.InvalidOperation
	}
	return status
}

// conditionsOf returns the conditions that give signals.
func conditionsOf(signals decimal.Status) decimal.Status {
	if signals&decimal.InvalidOperation != 0 {
		return signals | decimal.AnyInvalid
	}
	return signals
}

var roundingNames = [...]string{
	"ROUND_UP", "ROUND_DOWN", "ROUND_CEILING", "ROUND_FLOOR", "ROUND_HALF_UP", "ROUND_HALF_DOWN", "ROUND_HALF_EVEN", "ROUND_05UP",
}

// state is what the module keeps for an interpreter. It never changes once it is published.
type state struct {
	base                      Value // DecimalException
	classes                   [len(conditions)]Value
	signalDict                *object.Type
	decimalTuple, rational    Value
	getCurrent, setCurrent    Value // methods of the context variable
	standard, basic, extended *context
}

func stateOf(t *Thread) *state { return object.State[atomic.Pointer[state]](t).Load() }

func (s *state) makeExceptions(t *Thread) (err error) {
	made := map[string]*object.Type{"TypeError": object.TypeError, "ZeroDivisionError": object.ZeroDivisionError}
	if made["DecimalException"], err = t.NewClass("decimal.DecimalException", "", object.ArithmeticError); err != nil {
		return err
	}
	s.base = made["DecimalException"].Value()
	for n := range conditions {
		i := n
		if n < numSignals { // Those of lower precedence are the bases of the others.
			i = numSignals - 1 - n
		}
		c := &conditions[i]
		var bases []*object.Type
		for _, name := range c.bases {
			bases = append(bases, made[name])
		}
		if made[c.name], err = t.NewClass("decimal."+c.name, "", bases...); err != nil {
			return err
		}
		s.classes[i] = made[c.name].Value()
	}
	return nil
}

// borrow gets what the module needs from others.
func (s *state) borrow(t *Thread) (err error) {
	from := func(module, name string) (v Value) {
		if err == nil {
			v, err = t.ImportFrom(module, name)
		}
		return v
	}
	number, mapping := from("numbers", "Number"), from("collections.abc", "MutableMapping")
	namedTuple, variable := from("collections", "namedtuple"), from("_contextvars", "ContextVar")
	if s.rational = from("numbers", "Rational"); err == nil {
		_, err = t.CallMethod(number, object.Intern("register"), decimalType.Value())
	}
	if err == nil {
		s.decimalTuple, err = t.CallKw(namedTuple, object.NewTuple(object.Intern("module").Value()),
			object.NewASCII("DecimalTuple"), object.NewASCII("sign digits exponent"), object.NewASCII("decimal"))
	}
	if err == nil {
		variable, err = t.Call(variable, object.NewASCII("current_context"))
	}
	if err == nil {
		s.getCurrent, err = t.GetAttr(variable, object.Intern("get"))
	}
	if err == nil {
		s.setCurrent, err = t.GetAttr(variable, object.Intern("set"))
	}
	if err == nil && mapping.Class() == nil {
		err = t.Raise(object.TypeError, "collections.abc.MutableMapping is not a class")
	}
	if err == nil {
		s.signalDict, err = t.NewClass("abc.SignalDict", "", signalSetType, mapping.Class())
	}
	return err
}

func newState(t *Thread) (*state, error) {
	s := new(state)
	if err := s.makeExceptions(t); err != nil {
		return nil, err
	}
	const serious = decimal.InvalidOperation | decimal.DivisionByZero | decimal.Overflow
	template := func(prec int64, mode decimal.Rounding, traps decimal.Status) *context {
		return newContext(t, contextType, settings{decimal.Context{Prec: prec, Emin: -999999, Emax: 999999, Rounding: mode}, conditionsOf(traps), true})
	}
	s.standard = template(28, decimal.RoundHalfEven, serious)
	s.basic = template(9, decimal.RoundHalfUp, serious|decimal.Underflow|decimal.Clamped)
	s.extended = template(9, decimal.RoundHalfEven, 0)
	return s, s.borrow(t)
}

//taipan:exec module
func fill(t *Thread, m *object.Module) error {
	// Every import shares Decimal and Context, so it must share their exceptions too.
	if stateOf(t) == nil {
		s, err := newState(t)
		if err != nil {
			return err
		}
		object.State[atomic.Pointer[state]](t).CompareAndSwap(nil, s)
	}
	s := stateOf(t)
	m.Add(t, "DecimalException", s.base)
	for i, c := range conditions {
		m.Add(t, c.name, s.classes[i])
	}
	m.Add(t, "DefaultContext", s.standard.Value())
	m.Add(t, "BasicContext", s.basic.Value())
	m.Add(t, "ExtendedContext", s.extended.Value())
	m.AddType(t, decimalType)
	m.AddType(t, contextType)
	m.Add(t, "DecimalTuple", s.decimalTuple)
	for _, name := range roundingNames {
		m.Add(t, name, object.Intern(name).Value())
	}
	m.Add(t, "MAX_PREC", object.NewInt(decimal.MaxPrec))
	m.Add(t, "MAX_EMAX", object.NewInt(decimal.MaxEmax))
	m.Add(t, "MIN_EMIN", object.NewInt(decimal.MinEmin))
	m.Add(t, "MIN_ETINY", object.NewInt(decimal.MinEtiny))
	m.Add(t, "IEEE_CONTEXT_MAX_BITS", object.NewInt(ieeeMaxBits))
	m.Add(t, "HAVE_THREADS", object.True)
	m.Add(t, "HAVE_CONTEXTVAR", object.True)
	m.Add(t, "__version__", object.NewASCII("1.70"))           // of the specification
	m.Add(t, "__libmpdec_version__", object.NewASCII("4.0.0")) // whose behaviour this follows
	return nil
}

// signal returns the flag of a signal's class.
func (s *state) signal(t *Thread, class Value) (decimal.Status, error) {
	if i := slices.Index(s.classes[:numSignals], class); i >= 0 {
		return conditions[i].status, nil
	}
	return 0, t.Raise(object.KeyError, "valid values for signals are:\n  [InvalidOperation, FloatOperation, DivisionByZero,\n"+
		"   Overflow, Underflow, Subnormal, Inexact, Rounded,\n   Clamped]")
}

// list returns the classes of the conditions in status, with those of an invalid operation first.
func (s *state) list(t *Thread, status decimal.Status) *object.List {
	list := object.NewList(t)
	for _, invalid := range [...]bool{true, false} {
		for i, c := range conditions {
			if status&c.status != 0 && (c.status&decimal.AnyInvalid != 0) == invalid {
				list.Append(t, s.classes[i])
			}
		}
	}
	return list
}

// raise raises the first signal among the trapped conditions.
func (s *state) raise(t *Thread, trapped decimal.Status) error {
	i := slices.IndexFunc(conditions[:], func(c condition) bool { return c.status&signalsOf(trapped) != 0 })
	return t.RaiseValue(s.classes[i].Class(), s.list(t, trapped).Value())
}

// describe names the signals of conditions, in the order of their first flags.
func describe(status decimal.Status) string {
	var names []string
	for status != 0 {
		signal := signalsOf(status & -status)
		i := slices.IndexFunc(conditions[:], func(c condition) bool { return c.status == signal })
		names, status = append(names, conditions[i].name), status&^conditionsOf(signal)
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// rounding is an argument that names a rounding mode, or None.
type rounding struct {
	mode  decimal.Rounding
	given bool
}

func (r *rounding) Convert(t *Thread, v Value, _ object.Param) (err error) {
	if r.given = v != object.None; r.given {
		r.mode, err = parseRounding(t, v)
	}
	return err
}

func parseRounding(t *Thread, v Value) (decimal.Rounding, error) {
	if s := v.Str(); s != nil {
		if i := slices.Index(roundingNames[:], s.String()); i >= 0 {
			return decimal.Rounding(i), nil
		}
	}
	return 0, t.Raise(object.TypeError, "valid values for rounding are:\n  [ROUND_CEILING, ROUND_FLOOR, ROUND_UP, ROUND_DOWN,\n"+
		"   ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN,\n   ROUND_05UP]")
}
