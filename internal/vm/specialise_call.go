package vm

import (
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	nameCall          = object.Intern("__call__")
	nameInit          = object.Intern("__init__")
	nameNew           = object.Intern("__new__")
	nameInstanceCheck = object.Intern("__instancecheck__")
)

// maxCallees is how many Python functions a site tells apart before it treats them all alike.
const maxCallees = 4

func (p *specialiser) call(op bytecode.Op) *Cache {
	f, s := p.f, p.s
	c := &Cache{Method: op == bytecode.CallMethod || op == bytecode.CallMethodKw}
	if op == bytecode.CallKw || op == bytecode.CallMethodKw {
		c.Names = keywordNames(f, s)
	}
	callee, self := *register(f, s.B), Value{}
	if c.Method {
		self = *register(f, s.B+1)
	}
	if m := object.Cast[object.Method](callee); self.IsZero() && callee.IsExactly(object.MethodType) {
		callee, self, c.Bound = m.Func, m.Self, true
	}
	c.HasSelf = !self.IsZero()
	args := f.Registers(int(s.B)+2, int(s.X))

	switch {
	case callee.Function() != nil:
		return p.callFunction(c, callee)
	case c.HasSelf:
		return p.callMethod(c, callee, self, args)
	case callee.IsExactly(object.BuiltinType):
		return p.callBuiltin(c, object.Cast[object.Builtin](callee), args)
	case callee.Class() != nil:
		return p.callClass(c, callee.Class(), args)
	}
	found := onClass(callee, nameCall)
	c.Shape, c.Binding, c.Expect, c.Result = found.Shape, found.Binding, found.Expect, found.Expect
	if c.Unit = p.unitOf(c.Result); c.Unit == nil {
		return nil
	}
	return c.as(bytecode.CallObject)
}

func (p *specialiser) callFunction(c *Cache, fn Value) *Cache {
	callees := 0
	for _, other := range p.chain {
		if other.Op == bytecode.CallPython || other.Op == bytecode.CallPythonBinding {
			callees++
		}
	}
	if callees >= maxCallees {
		return c.as(bytecode.CallPythonAny)
	}
	if c.Unit = p.unitOf(fn); c.Unit == nil {
		return nil
	}
	count := int(p.s.X)
	if c.HasSelf {
		count++
	}
	if c.Names == nil && c.Unit.Arity == count {
		return c.as(bytecode.CallPython)
	}
	return c.as(bytecode.CallPythonBinding)
}

// bindNative works out, once, which argument each of a native function's parameters takes.
func (c *Cache) bindNative(count int) bool {
	def, signature := c.Def, c.Def.Signature
	var keywords []Value
	if c.Names != nil {
		keywords = c.Names.Items()
	}
	positional := count - len(keywords)
	if def.Fast == nil || positional > int(def.MaxArgs) {
		return false
	}
	for i := range positional {
		c.Order[i] = uint8(i + 1)
	}
	if len(keywords) == 0 {
		return positional >= int(def.MinArgs)
	}
	if signature == nil || signature.VarArgs || signature.VarKeywords || len(signature.Params) > len(c.Order) {
		return false
	}
	for i, keyword := range keywords {
		at := slices.Index(signature.Params, keyword.Str().String())
		if at < max(positional, signature.PositionalOnly) {
			return false
		}
		c.Order[at] = uint8(positional + i + 1)
	}
	for i, argument := range c.Order {
		if argument == 0 && signature.Required>>i&1 != 0 {
			return false
		}
	}
	return true
}

// noteArguments binds a native call, and records the shapes of its first arguments for the JIT to speculate on.
func (c *Cache) noteArguments(args []Value) {
	c.Direct = c.Def != nil && c.bindNative(len(args))
	for i, arg := range args[:min(len(args), len(c.Seen))] {
		c.Seen[i] = arg.Shape()
	}
}

var dictWalks = map[string]Walk{"keys": WalkKeys, "values": WalkValues, "items": WalkItems}

func (p *specialiser) callMethod(c *Cache, callee, self Value, args []Value) *Cache {
	d := object.Cast[object.Descriptor](callee)
	if !callee.IsExactly(object.MethodDescriptorType) || !self.IsInstance(d.Class) {
		return nil
	}
	c.Value, c.Def, c.Shape = callee, d.Def, self.Shape()
	if !c.Bound && c.Names == nil && self.IsExactly(d.Class) {
		walk, isView := dictWalks[d.Def.Name]
		switch {
		case d.Class == object.ListType && d.Def.Name == "append" && len(args) == 1:
			return c.as(bytecode.CallAppend)
		case d.Class == object.DictType && isView && len(args) == 0 && p.u.feedsLoop(p.pc):
			c.Mask = uint8(walk)
			return c.as(bytecode.CallForLoop)
		}
	}
	c.noteArguments(args)
	return c.as(bytecode.CallNativeMethod)
}

func (p *specialiser) callBuiltin(c *Cache, builtin *object.Builtin, args []Value) *Cache {
	c.Def = builtin.Def
	c.noteArguments(args)
	if builtin.Self != p.t.Interp.Builtins.Value() || c.Method || c.Names != nil || len(p.chain) > maxChain-2 {
		return c.as(bytecode.CallNative)
	}
	switch name := builtin.Def.Name; {
	case name == "len" && len(args) == 1 && isSized(args[0]):
		c.Value, c.Shape = builtin.Value(), args[0].Shape()
		return c.as(bytecode.CallLen)
	case name == "isinstance" && len(args) == 2:
		if check := instanceCheck(args[0], args[1]); check != nil {
			check.Value = builtin.Value()
			return check
		}
	}
	return c.as(bytecode.CallNative)
}

// instanceCheck caches isinstance(v, cls) where v's shape decides it.
func instanceCheck(v, classValue Value) *Cache {
	cls := classValue.Class()
	if cls == nil {
		return nil
	}
	c := onClass(v, nameClass)
	if v.Type() != cls {
		c.Second = cls.Type().Binding(nameInstanceCheck)
		if cls.Type() != object.TypeType || c.Expect != object.ObjectType.Lookup(nameClass) || v.Type().Heap != nil && v.Type().GetAttr != nil {
			return nil
		}
		if v.Type().GetAttr != nil && !v.IsInstance(cls) && v.Class() == nil && v.Module() == nil {
			return nil // a proxy may claim another class
		}
	}
	c.Result, c.ExpectSecond = classValue, object.NewBool(v.IsInstance(cls))
	return c.as(bytecode.CallIsInstance)
}

func (p *specialiser) callClass(c *Cache, cls *object.Type, args []Value) *Cache {
	c.Value = cls.Value()
	if cls.Static != nil {
		if c.Names == nil && p.u.feedsLoop(p.pc) && loopOverCall(c, cls, args) {
			return c.as(bytecode.CallForLoop)
		}
		c.noteArguments(args)
		return c.as(bytecode.CallNativeType)
	}
	c.Binding, c.Second = cls.Binding(nameInit), cls.Type().Binding(nameCall)
	c.Expect, c.ExpectSecond = c.Binding.Value.Load(), c.Second.Value.Load()
	switch creator := cls.Lookup(nameNew); {
	case c.ExpectSecond != object.TypeType.Lookup(nameCall):
		return nil
	case creator.IsExactly(object.StaticMethodType) && c.Expect == object.ObjectType.Lookup(nameInit):
		// Giving the class an __init__ changes its slot, which retires its bindings.
		c.Binding, c.Expect, c.Result, c.Op = cls.Binding(nameNew), creator, wrapped(creator), bytecode.CallClassNew
	case creator == object.ObjectType.Lookup(nameNew) && cls.Native == object.ObjectType && cls.Flags&object.Abstract == 0:
		c.Result, c.Op = c.Expect, bytecode.CallClass
	}
	if c.Unit = p.unitOf(c.Result); c.Unit == nil || c.Unit.Suspends {
		return nil
	}
	return c
}

// loopOverCall completes a CallForLoop for a call of a static type, if one fits.
func loopOverCall(c *Cache, cls *object.Type, args []Value) bool {
	if cls == object.RangeType {
		for _, arg := range args {
			if !isRangeBound(arg) {
				return false
			}
		}
		return len(args) >= 1 && len(args) <= 3
	}
	if cls == object.EnumerateType && len(args) == 2 && isFirstCount(args[1]) {
		args = args[:1]
	}
	for _, arg := range args {
		if !IsWalkable(arg) || !isIndexable(arg) {
			return false
		}
	}
	switch {
	case cls == object.EnumerateType && len(args) == 1:
		c.Mask = uint8(WalkEnumerate)
	case cls.Name() == "reversed" && len(args) == 1:
		c.Mask = uint8(WalkReversed)
	case cls == object.ZipType && len(args) == 2:
		c.Mask, c.Other = uint8(WalkZip), args[1].Shape()
	default:
		return false
	}
	c.Shape = args[0].Shape()
	return true
}
