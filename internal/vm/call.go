package vm

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

func init() {
	function, method := &object.FunctionType.Static.Own, &object.MethodType.Static.Own
	function.Call = func(t *Thread, fn Value, args object.Args) (Value, error) {
		return callFunction(t, object.Cast[object.Function](fn), Value{}, args)
	}
	function.Get = func(_ *Thread, fn, instance, _ Value) (Value, error) {
		if instance.IsNone() {
			return fn, nil
		}
		return object.NewMethod(fn, instance).Value(), nil
	}
	method.Call = func(t *Thread, self Value, args object.Args) (Value, error) {
		m := object.Cast[object.Method](self)
		if fn := m.Func.Function(); fn != nil {
			return callFunction(t, fn, m.Self, args)
		}
		return t.CallWithSelf(m.Func, m.Self, args)
	}
}

// callFunction calls a Python function from Go. self comes first unless it is zero.
func callFunction(t *Thread, fn *object.Function, self Value, args object.Args) (Value, error) {
	top, u, positional, first := t.Top, UnitOf(fn.Unit.Load()), args.Positional(), 0
	if !self.IsZero() {
		first = 1
	}
	var f *Frame
	if u.Ready() && u.Arity == first+len(positional) && !args.HasKeywords() {
		f = push(t, t.Frame, fn, u, ToGo, u.Arity)
		if first == 1 {
			*register(f, 0) = self
		}
		for i, arg := range positional {
			*register(f, uint16(first+i)) = arg
		}
	} else {
		var generator *object.Generator
		var err error
		if f, generator, err = newFrame(t, fn, self, args, ToGo); err != nil || generator != nil {
			return object.ValueOf(generator), err
		}
	}
	result, err := enter(t, f, UnitOf(f.Unit).Start, starting, Value{})
	t.Pop(top)
	return result, err
}

// CallWithParameters calls a function, which does not suspend, with one value for each parameter.
func CallWithParameters(t *Thread, fn *object.Function, params *object.Tuple) (Value, error) {
	top := t.Top
	f := push(t, t.Frame, fn, UnitOf(fn.Unit.Load()), ToGo, params.Len())
	copy(f.Registers(0, UnitOf(f.Unit).NumParams), params.Items())
	result, err := run(t, f, starting, Value{}, nil)
	t.Pop(top)
	return result, err
}

// newFrame binds a call's arguments in a new frame: on the stack, or in a new generator.
func newFrame(t *Thread, fn *object.Function, self Value, args object.Args, kind Link) (f *Frame, generator *object.Generator, err error) {
	u := UnitOf(fn.Unit.Load())
	if !u.Ready() {
		if err := u.prepare(t); err != nil {
			return nil, nil, err
		}
	}
	if u.Suspends {
		generator = NewGenerator(t, fn, u)
		if err := bind(t, &generator.Frame, self, args); err != nil {
			return nil, nil, err
		}
		StartGenerator(t, generator, kind == ToRegister && UnitOf(t.Frame.Unit).AwaitsAtOnce(t.Frame.PC()))
		return &generator.Frame, generator, nil
	}
	top := t.Top
	f = push(t, t.Frame, fn, u, kind, 0)
	if err := bind(t, f, self, args); err != nil {
		t.Pop(top)
		return nil, nil, err
	}
	return f, nil, nil
}

// window returns the arguments of a call instruction, without self.
func window(f *Frame, s *Site, names *object.Tuple, spare bool) object.Args {
	count := int(s.X)
	if names != nil {
		count -= names.Len()
	}
	return object.WindowArgs(register(f, s.B+2), count, names, spare)
}

// pushCall pushes the frame of a call instruction or, if the function suspends, returns its generator.
func pushCall(t *Thread, f *Frame, s *Site, names *object.Tuple, fn *object.Function, self Value, kind Link) (*Frame, Value, error) {
	pushed, generator, err := newFrame(t, fn, self, window(f, s, names, false), kind)
	if generator != nil {
		generator.Origin = address(s)
		return nil, generator.Value(), nil
	}
	return pushed, Value{}, err
}

// pushConstructor makes an instance and pushes its __init__. It returns nil for a miss.
func pushConstructor(t *Thread, f *Frame, s *Site, c *Cache) (*Frame, error) {
	init := object.Cast[object.Function](c.Result)
	if init.Unit.Load() != &c.Unit.Unit {
		return nil, nil
	}
	instance := object.NewInstance(t, object.Cast[object.Type](c.Value))
	*register(f, s.B+1) = instance
	if c.Names == nil && c.Unit.Arity == int(s.X)+1 {
		pushed := pushExact(t, f, s, init, c.Unit, instance)
		pushed.Link += int(ToInstance - ToRegister)
		return pushed, nil
	}
	pushed, _, err := pushCall(t, f, s, c.Names, init, instance, ToInstance)
	return pushed, err
}

func callNative(t *Thread, f *Frame, s *Site, c *Cache, self Value) (Value, error) {
	if !c.Direct {
		return CallDef(t, f, s, c, self)
	}
	argument := func(i int) Value {
		if c.Order[i] == 0 {
			return Value{}
		}
		return *register(f, s.B+1+uint16(c.Order[i]))
	}
	return c.Def.Fast(t, self, argument(0), argument(1), argument(2))
}

// CallDef calls the cached native function with the site's window.
func CallDef(t *Thread, f *Frame, s *Site, c *Cache, self Value) (Value, error) {
	return c.Def.Call(t, self, window(f, s, c.Names, true))
}

// CallType calls the cached static type with the site's window.
func CallType(t *Thread, f *Frame, s *Site, c *Cache) (Value, error) {
	if construct := object.Cast[object.Type](c.Value).Construct; construct != nil {
		return construct(t, c.Value, window(f, s, c.Names, true))
	}
	return t.CallArgs(c.Value, window(f, s, c.Names, true))
}

func call(t *Thread, f *Frame, s *Site, names *object.Tuple, self Value) (Value, error) {
	callee, args := *register(f, s.B), window(f, s, names, true)
	*register(f, s.B+1) = self // or else what was left there would outlive gc.collect()
	result, err := t.CallWithSelf(callee, self, args)
	if fn := callee.Function(); fn != nil && err == nil && UnitOf(fn.Unit.Load()).Suspends && result.Generator() != nil {
		result.Generator().Origin = address(s)
	}
	return result, err
}

func keywordNames(f *Frame, s *Site) *object.Tuple { return f.Unit.Code.Constants[s.C].Tuple() }

func opCall(t *Thread, f *Frame, s *Site) (Value, error) { return call(t, f, s, nil, Value{}) }

func opCallMethod(t *Thread, f *Frame, s *Site) (Value, error) {
	return call(t, f, s, nil, *register(f, s.B+1))
}

func opCallKw(t *Thread, f *Frame, s *Site) (Value, error) {
	return call(t, f, s, keywordNames(f, s), Value{})
}

func opCallMethodKw(t *Thread, f *Frame, s *Site) (Value, error) {
	return call(t, f, s, keywordNames(f, s), *register(f, s.B+1))
}

func opCallStar(t *Thread, f *Frame, s *Site) (Value, error) {
	callee, iterable := *register(f, s.B), *register(f, s.B+1)
	if !iterable.IsIterable() {
		return Value{}, t.Raise(object.TypeError, "%s argument after * must be an iterable, not %s", describeCallee(t, callee), iterable.TypeName())
	}
	if iterable.IsExactly(object.ListType) {
		return t.CallStar(callee, iterable.List().AppendTo(t, make([]Value, 0, 8)), register(f, s.B+2).Dict())
	}
	args, err := t.ToTuple(iterable)
	if err != nil {
		return Value{}, err
	}
	return t.CallStar(callee, args.Items(), register(f, s.B+2).Dict())
}

var (
	nameQualName = object.Intern("__qualname__")
	nameName     = object.Intern("__name__")
	nameModule   = object.Intern("__module__")
)

// describeCallee names a callable for an error about its arguments.
func describeCallee(t *Thread, callee Value) string {
	name, _ := t.OptionalAttr(callee, nameQualName)
	if name.IsZero() {
		return t.StrText(callee)
	}
	if module, _ := t.OptionalAttr(callee, nameModule); !module.IsNone() && t.StrText(module) != "builtins" {
		return t.StrText(module) + "." + t.StrText(name) + "()"
	}
	return t.StrText(name) + "()"
}

func opMakeFunction(t *Thread, f *Frame, s *Site, codeValue Value) (Value, error) {
	code := object.Cast[object.Code](codeValue)
	unit := code.LastUnit.Load()
	if unit == nil || unit.Globals != f.Unit.Globals {
		unit = newUnit(t, code, f.Unit.Globals)
	}
	if u := UnitOf(f.Unit); u.Warm() && u.ModuleName.Load() == nil {
		u.ModuleName.Store(u.Globals.Binding(t, nameName))
	}
	fn := object.NewFunction(unit)
	next := s.B
	take := func(part uint8) (v Value) {
		if s.X&part != 0 {
			v = *register(f, next)
			next++
		}
		return v
	}
	fn.Defaults, fn.KwDefaults = take(bytecode.PartDefaults), take(bytecode.PartKwDefaults)
	fn.Annotate, fn.Closure = take(bytecode.PartAnnotate), take(bytecode.PartClosure).Tuple()
	return fn.Value(), nil
}
