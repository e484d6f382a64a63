package decimal

// Context's attributes, the current context, and the mappings of flags and traps.

import (
	"fmt"
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/decimal"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	contextType   = object.NewType(object.TypeSpec{Name: "decimal.Context", Flags: object.Subclassable, Doc: "The precision, limits, rounding, traps and flags of decimal arithmetic."})
	signalSetType = object.NewType(object.TypeSpec{Name: "decimal.SignalDictMixin", Flags: object.Subclassable})
	managerType   = object.NewType(object.TypeSpec{Name: "decimal.ContextManager"})
)

// settings are a context's attributes. Status is its flags; like traps, it holds conditions.
type settings struct {
	decimal.Context
	traps    decimal.Status
	capitals bool
}

type context struct {
	object.Header
	mutex    object.Mutex
	settings settings
}

func newContext(t *Thread, cls *object.Type, s settings) *context {
	c := object.New[context](t, cls)
	c.settings = s
	return c
}

func (c *context) read(t *Thread) settings {
	t.Lock(&c.mutex)
	s := c.settings
	t.Unlock(&c.mutex)
	return s
}

func (c *context) change(t *Thread, edit func(s *settings)) {
	t.Lock(&c.mutex)
	edit(&c.settings)
	t.Unlock(&c.mutex)
}

// begin returns the parameters for one operation, whose conditions are then given to report.
func (c *context) begin(t *Thread) decimal.Context {
	work := c.read(t).Context
	work.Status = 0
	return work
}

// report sets the flags for conditions, and raises any that is trapped.
func (c *context) report(t *Thread, status decimal.Status) error {
	if status == 0 {
		return nil
	}
	t.Lock(&c.mutex)
	c.settings.Status |= status
	traps := c.settings.traps
	t.Unlock(&c.mutex)
	if status&traps == 0 {
		return nil
	}
	return stateOf(t).raise(t, status&traps)
}

// Return the current context.
//
//taipan:def module.getcontext()
func current(t *Thread) (*context, error) {
	s := stateOf(t)
	v, err := t.Call(s.getCurrent, object.None)
	if c := object.As[context](v, contextType); c != nil || err != nil {
		return c, err
	}
	c := s.standard.clone(t)
	c.clearFlags(t)
	return c, setCurrent(t, c.Value())
}

// Make c the current context.
//
//taipan:def module.setcontext(c, /)
func setCurrent(t *Thread, v Value) error {
	s, c := stateOf(t), object.As[context](v, contextType)
	if c == nil {
		return t.Raise(object.TypeError, "argument must be a context")
	}
	if c == s.standard || c == s.basic || c == s.extended {
		c = c.clone(t)
		c.clearFlags(t)
	}
	_, err := t.Call(s.setCurrent, c.Value())
	return err
}

// contextOr is an argument that is a context, or None for the current one.
type contextOr struct{ c *context }

func (a *contextOr) Convert(t *Thread, v Value, _ object.Param) (err error) {
	if v == object.None {
		a.c, err = current(t)
	} else if a.c = object.As[context](v, contextType); a.c == nil {
		err = t.Raise(object.TypeError, "optional argument must be a context")
	}
	return err
}

type manager struct {
	object.Header
	inner, outer *context
}

// Return a context manager that makes a changed copy of ctx, or of the current context, current.
//
//taipan:def module.localcontext(ctx=None, *, prec=None, rounding=None, Emin=None, Emax=None, capitals=None, clamp=None, flags=None, traps=None)
func localContext(t *Thread, base contextOr, prec, mode, emin, emax, capitals, clamp, flags, traps Value) (m *manager, err error) {
	m = object.New[manager](t, managerType)
	if m.outer, err = current(t); err != nil {
		return nil, err
	}
	m.inner = base.c.clone(t)
	return m, m.inner.initialize(t, prec, mode, emin, emax, capitals, clamp, flags, traps)
}

//taipan:def managerType.__enter__()
func (m *manager) enter(t *Thread) (*context, error) { return m.inner, setCurrent(t, m.inner.Value()) }

//taipan:def managerType.__exit__(*exc_info)
func (m *manager) exit(t *Thread, _ []Value) error { return setCurrent(t, m.outer.Value()) }

const ieeeMaxBits = 512

// Return the context of an IEEE 754 interchange format whose size is a multiple of 32 bits.
//
//taipan:def module.IEEEContext(bits, /)
func ieeeContext(t *Thread, size int) (*context, error) {
	if size <= 0 || size > ieeeMaxBits || size%32 != 0 {
		return nil, t.Raise(object.ValueError, "argument must be a multiple of 32, with a maximum of %d", ieeeMaxBits)
	}
	emax := int64(3) << (size/16 + 3)
	limits := decimal.Context{Prec: int64(9*size/32 - 2), Emax: emax, Emin: 1 - emax, Rounding: decimal.RoundHalfEven, Clamp: true}
	return newContext(t, contextType, settings{Context: limits, capitals: true}), nil
}

//taipan:slot contextType.New
func allocateContext(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return newContext(t, cls, stateOf(t).standard.read(t)).Value(), nil
}

//taipan:init contextType(prec=None, rounding=None, Emin=None, Emax=None, capitals=None, clamp=None, flags=None, traps=None)
func (c *context) initialize(t *Thread, prec, mode, emin, emax, capitals, clamp, flags, traps Value) error {
	values := [...]Value{prec, mode, emin, emax, capitals, clamp}
	for i, set := range [...]func(*Thread, Value) error{c.setPrec, c.setRounding, c.setEmin, c.setEmax, c.setCapitals, c.setClamp} {
		if values[i] != object.None {
			if err := set(t, values[i]); err != nil {
				return err
			}
		}
	}
	for i, v := range [...]Value{flags, traps} {
		if v != object.None {
			if err := c.setSignals(t, i == 1, v, true); err != nil {
				return err
			}
		}
	}
	return nil
}

//taipan:slot contextType.SetAttr
func (c *context) setAttr(t *Thread, name *object.Str, v Value) error {
	if v.IsZero() {
		return t.Raise(object.AttributeError, "context attributes cannot be deleted")
	}
	return t.GenericSetAttr(c.Value(), name, v)
}

// setLimit converts and checks a numeric attribute, and then has store set it.
func (c *context) setLimit(t *Thread, v Value, lowest, highest int, complaint string, store func(s *settings, n int64)) error {
	if !v.OrNone().IsInt() {
		return t.Raise(object.TypeError, "an integer is required")
	}
	n, err := t.AsInt(v)
	if err != nil {
		return err
	}
	if n < lowest || n > highest {
		return t.Raise(object.ValueError, "%s", complaint)
	}
	c.change(t, func(s *settings) { store(s, int64(n)) })
	return nil
}

func digit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// The most digits that a result has.
//
//taipan:get contextType.prec
func (c *context) prec(t *Thread) int64 { return c.read(t).Prec }

//taipan:set contextType.prec
func (c *context) setPrec(t *Thread, v Value) error {
	return c.setLimit(t, v, 1, decimal.MaxPrec, "valid range for prec is [1, MAX_PREC]", func(s *settings, n int64) { s.Prec = n })
}

// The lowest exponent of a normal number.
//
//taipan:get contextType.Emin
func (c *context) emin(t *Thread) int64 { return c.read(t).Emin }

//taipan:set contextType.Emin
func (c *context) setEmin(t *Thread, v Value) error {
	return c.setLimit(t, v, decimal.MinEmin, 0, "valid range for Emin is [MIN_EMIN, 0]", func(s *settings, n int64) { s.Emin = n })
}

// The highest exponent.
//
//taipan:get contextType.Emax
func (c *context) emax(t *Thread) int64 { return c.read(t).Emax }

//taipan:set contextType.Emax
func (c *context) setEmax(t *Thread, v Value) error {
	return c.setLimit(t, v, 0, decimal.MaxEmax, "valid range for Emax is [0, MAX_EMAX]", func(s *settings, n int64) { s.Emax = n })
}

// 1 if an exponent is written with 'E', and 0 if with 'e'.
//
//taipan:get contextType.capitals
func (c *context) capitals(t *Thread) int64 { return int64(digit(c.read(t).capitals)) }

//taipan:set contextType.capitals
func (c *context) setCapitals(t *Thread, v Value) error {
	return c.setLimit(t, v, 0, 1, "valid values for capitals are 0 or 1", func(s *settings, n int64) { s.capitals = n != 0 })
}

// 1 if exponents are kept to at most Etop().
//
//taipan:get contextType.clamp
func (c *context) clamp(t *Thread) int64 { return int64(digit(c.read(t).Clamp)) }

//taipan:set contextType.clamp
func (c *context) setClamp(t *Thread, v Value) error {
	return c.setLimit(t, v, 0, 1, "valid values for clamp are 0 or 1", func(s *settings, n int64) { s.Clamp = n != 0 })
}

// Which signals have occurred.
//
//taipan:get contextType.flags
func (c *context) flags(t *Thread) *signalSet { return c.signalSet(t, false) }

//taipan:set contextType.flags
func (c *context) setFlags(t *Thread, v Value) error {
	return c.setSignals(t, false, v.OrNone(), false)
}

// Set all the flags to False.
//
//taipan:def contextType.clear_flags()
func (c *context) clearFlags(t *Thread) { c.change(t, func(s *settings) { *s.signals(false) = 0 }) }

// Which signals raise exceptions.
//
//taipan:get contextType.traps
func (c *context) traps(t *Thread) *signalSet { return c.signalSet(t, true) }

//taipan:set contextType.traps
func (c *context) setTraps(t *Thread, v Value) error { return c.setSignals(t, true, v.OrNone(), false) }

// Set all the traps to False.
//
//taipan:def contextType.clear_traps()
func (c *context) clearTraps(t *Thread) { c.change(t, func(s *settings) { *s.signals(true) = 0 }) }

// How results are rounded.
//
//taipan:get contextType.rounding
func (c *context) rounding(t *Thread) *object.Str {
	return object.Intern(roundingNames[c.read(t).Rounding])
}

//taipan:set contextType.rounding
func (c *context) setRounding(t *Thread, v Value) error {
	mode, err := parseRounding(t, v)
	if err == nil {
		c.change(t, func(s *settings) { s.Rounding = mode })
	}
	return err
}

// Return Emin - prec + 1, the lowest exponent of a subnormal number.
//
//taipan:def contextType.Etiny()
func (c *context) etiny(t *Thread) int64 {
	s := c.read(t)
	return s.Etiny()
}

// Return Emax - prec + 1, the highest exponent when clamp is set.
//
//taipan:def contextType.Etop()
func (c *context) etop(t *Thread) int64 {
	s := c.read(t)
	return s.Etop()
}

// Return a copy.
//
//taipan:def contextType.copy()
//taipan:def contextType.__copy__()
func (c *context) clone(t *Thread) *context { return newContext(t, contextType, c.read(t)) }

//taipan:def contextType.__reduce__()
func (c *context) reduce(t *Thread) *object.Tuple {
	s, module := c.read(t), stateOf(t)
	return object.NewTuple(c.Type().Value(), object.NewTuple(
		object.NewInt64(s.Prec), c.rounding(t).Value(), object.NewInt64(s.Emin), object.NewInt64(s.Emax),
		object.NewInt(digit(s.capitals)), object.NewInt(digit(s.Clamp)),
		module.list(t, signalsOf(s.Status)).Value(), module.list(t, signalsOf(s.traps)).Value(),
	).Value())
}

//taipan:slot contextType.Repr
func (c *context) repr(t *Thread) Value {
	s := c.read(t)
	return object.NewASCII(fmt.Sprintf("Context(prec=%d, rounding=%s, Emin=%d, Emax=%d, capitals=%d, clamp=%d, flags=%s, traps=%s)",
		s.Prec, roundingNames[s.Rounding], s.Emin, s.Emax, digit(s.capitals), digit(s.Clamp), describe(s.Status), describe(s.traps)))
}

func (s *settings) signals(traps bool) *decimal.Status {
	if traps {
		return &s.traps
	}
	return &s.Status
}

// signalSet is a live view of a context's flags or traps.
type signalSet struct {
	object.Header
	context *context
	traps   bool
}

func (c *context) signalSet(t *Thread, traps bool) *signalSet {
	set := object.New[signalSet](t, stateOf(t).signalDict)
	set.context, set.traps = c, traps
	return set
}

func (set *signalSet) read(t *Thread) decimal.Status {
	s := set.context.read(t)
	return signalsOf(*s.signals(set.traps))
}

// parseSignals converts a mapping from every signal to its truth, or a list of signals if allowed.
func parseSignals(t *Thread, v Value, allowList bool) (signals decimal.Status, err error) {
	s := stateOf(t)
	if set := object.As[signalSet](v, signalSetType); set != nil {
		return set.read(t), nil
	}
	if v.List() != nil && allowList {
		err = t.Each(v, func(class Value) error {
			signal, err := s.signal(t, class)
			signals |= signal
			return err
		})
		return signals, err
	}
	if v.Dict() == nil {
		return 0, t.Raise(object.TypeError, "argument must be a signal dict")
	}
	for i, class := range s.classes[:numSignals] {
		value, err := v.Dict().Get(t, class)
		if err != nil {
			return 0, err
		}
		if value.IsZero() || v.Dict().Len() != numSignals {
			return 0, t.Raise(object.KeyError, "invalid signal dict")
		}
		if on, err := t.Truth(value); err != nil {
			return 0, err
		} else if on {
			signals |= conditions[i].status
		}
	}
	return signals, nil
}

func (c *context) setSignals(t *Thread, traps bool, v Value, allowList bool) error {
	signals, err := parseSignals(t, v, allowList)
	if err == nil {
		c.change(t, func(s *settings) { *s.signals(traps) = conditionsOf(signals) })
	}
	return err
}

//taipan:slot signalSetType.Len
func (*signalSet) length() int { return numSignals }

//taipan:slot signalSetType.Iter
func (*signalSet) iterate(t *Thread) (Value, error) {
	return t.Iter(object.NewTuple(stateOf(t).classes[:numSignals]...).Value())
}

//taipan:slot signalSetType.GetItem
func (set *signalSet) get(t *Thread, class Value) (Value, error) {
	signal, err := stateOf(t).signal(t, class)
	if err != nil {
		return Value{}, err
	}
	return object.NewBool(set.read(t)&signal != 0), nil
}

//taipan:slot signalSetType.SetItem
func (set *signalSet) put(t *Thread, class, v Value) error {
	if v.IsZero() {
		return t.Raise(object.ValueError, "signal keys cannot be deleted")
	}
	signal, err := stateOf(t).signal(t, class)
	if err != nil {
		return err
	}
	on, err := t.Truth(v)
	if err == nil {
		set.context.change(t, func(s *settings) {
			signals := s.signals(set.traps)
			*signals = *signals&^conditionsOf(signal) | decimal.Status(digit(on))*conditionsOf(signal)
		})
	}
	return err
}

//taipan:slot signalSetType.Compare
func (set *signalSet) compare(t *Thread, other Value, op bytecode.CompareOp) (Value, error) {
	if op != bytecode.Eq && op != bytecode.Ne || other.Dict() == nil && !other.IsInstance(signalSetType) {
		return object.NotImplemented, nil
	}
	signals, err := parseSignals(t, other, false)
	if object.IsError(err, object.KeyError) {
		return object.NotImplemented, nil
	} else if err != nil {
		return Value{}, err
	}
	return object.NewBool((signals == set.read(t)) == (op == bytecode.Eq)), nil
}

// Return the signals and their truth as a dict.
//
//taipan:def signalSetType.copy()
func (set *signalSet) toDict(t *Thread) (*object.Dict, error) {
	dict, signals := object.NewDict(t), set.read(t)
	for i, class := range stateOf(t).classes[:numSignals] {
		if err := dict.Set(t, class, object.NewBool(signals&conditions[i].status != 0)); err != nil {
			return nil, err
		}
	}
	return dict, nil
}

//taipan:slot signalSetType.Repr
func (set *signalSet) repr(t *Thread) Value {
	var items []string
	for _, c := range conditions[:numSignals] {
		items = append(items, fmt.Sprintf("<class 'decimal.%s'>:%s", c.name, t.ReprText(object.NewBool(set.read(t)&c.status != 0))))
	}
	return object.NewASCII("{" + strings.Join(items, ", ") + "}")
}
