package vm

import (
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// specialiser chooses a cache for the operands that a site is about to be run with. It runs no Python code.
type specialiser struct {
	t     *Thread
	f     *Frame
	s     *Site
	u     *Unit
	pc    int
	chain []*Cache
}

// specialise returns nil if no specialised instruction fits.
func (p *specialiser) specialise(op bytecode.Op) *Cache {
	f, s := p.f, p.s
	switch op {
	case bytecode.LoadGlobal, bytecode.LoadName, bytecode.StoreGlobal, bytecode.StoreName:
		return p.global(op)
	case bytecode.LoadAttr:
		return p.loadAttribute(operand(f, s.B), name(f, s.CX()), false)
	case bytecode.LoadMethod:
		return p.loadAttribute(operand(f, s.B), name(f, s.CX()), true)
	case bytecode.LoadSpecial:
		if c := onClass(operand(f, s.B), specialNames[s.X]); bindsLikeFunction(c.Expect) {
			c.Result = c.Expect
			return c.as(bytecode.LoadMethodFunction)
		}
	case bytecode.LoadSuperMethod:
		return p.superMethod()
	case bytecode.StoreAttr:
		return p.storeAttribute(operand(f, s.B), name(f, s.CX()))
	case bytecode.GetItem:
		return p.getItem(operand(f, s.B), operand(f, s.C))
	case bytecode.SetItem:
		return p.setItem(operand(f, s.B), operand(f, s.C))
	case bytecode.Binary:
		return p.binary(bytecode.BinaryOp(s.X), operand(f, s.B), operand(f, s.C))
	case bytecode.Unary:
		return unary(bytecode.UnaryOp(s.X), operand(f, s.B))
	case bytecode.Compare:
		return p.compare(operand(f, s.B), operand(f, s.C))
	case bytecode.JumpIfCompare:
		return jumping(p.compare(operand(f, s.A), operand(f, s.B)))
	case bytecode.Not:
		return truth(operand(f, s.B))
	case bytecode.JumpIf:
		return jumping(truth(operand(f, s.A)))
	case bytecode.In:
		return membership(operand(f, s.C), operand(f, s.B))
	case bytecode.JumpIfIn:
		return jumping(membership(operand(f, s.B), operand(f, s.A)))
	case bytecode.BeginFor:
		return p.beginFor(operand(f, s.B))
	case bytecode.ForNext:
		return forNext(f.Registers(int(s.B), 3))
	case bytecode.YieldFrom:
		if g := register(f, s.B).Generator(); g != nil && g.Type() != object.AsyncGeneratorType {
			return &Cache{Op: bytecode.YieldFromGenerator, Shape: g.Value().Shape()}
		}
	case bytecode.GetAwaitable:
		if operand(f, s.B).IsExactly(object.CoroutineType) {
			return &Cache{Op: bytecode.GetAwaitableCoroutine}
		}
	case bytecode.Unpack:
		if v := operand(f, s.B); v.IsExactly(object.ListType) {
			return &Cache{Op: bytecode.UnpackList}
		}
		return inheriting(operand(f, s.B), object.TupleType, nameIter).as(bytecode.UnpackTuple)
	case bytecode.Call, bytecode.CallMethod, bytecode.CallKw, bytecode.CallMethodKw:
		return p.call(op)
	}
	return nil
}

// as names a cache's instruction. A nil cache stays nil.
func (c *Cache) as(op bytecode.Op) *Cache {
	if c != nil {
		c.Op = op
	}
	return c
}

// jumping converts a decision to the form that jumps, which follows it in the table.
func jumping(c *Cache) *Cache {
	if c != nil {
		c.Op++
	}
	return c
}

var (
	nameIter     = object.Intern("__iter__")
	nameGetItem  = object.Intern("__getitem__")
	nameSetItem  = object.Intern("__setitem__")
	nameContains = object.Intern("__contains__")
	nameBool     = object.Intern("__bool__")

	compareNames = [...]*object.Str{
		bytecode.Lt: object.Intern("__lt__"), bytecode.Le: object.Intern("__le__"),
		bytecode.Eq: object.Intern("__eq__"), bytecode.Ne: object.Intern("__ne__"),
		bytecode.Gt: object.Intern("__gt__"), bytecode.Ge: object.Intern("__ge__"),
	}
)

// onClass starts a cache for v's shape and what its class has for a name.
func onClass(v Value, name *object.Str) *Cache {
	shape := v.Shape()
	binding := shape.Type.Binding(name)
	return &Cache{Shape: shape, Binding: binding, Expect: binding.Value.Load()}
}

// inheriting starts a cache for v if its class is base, or gets the special method from base.
func inheriting(v Value, base *object.Type, method *object.Str) *Cache {
	if v.IsExactly(base) {
		return &Cache{Shape: v.Shape()}
	}
	if c := onClass(v, method); v.IsInstance(base) && c.Expect == base.Lookup(method) {
		return c
	}
	return nil
}

// invoking completes a cache that calls fn, if it is a Python function that takes just arity arguments.
func (p *specialiser) invoking(c *Cache, op bytecode.Op, fn Value, arity int) *Cache {
	if c.Unit = p.unitOf(fn); c.Unit == nil || c.Unit.Arity != arity {
		return nil
	}
	c.Result = fn
	return c.as(op)
}

func (p *specialiser) unitOf(fn Value) *Unit {
	if fn.Function() == nil || fn == object.Retired {
		return nil
	}
	u := UnitOf(fn.Function().Unit.Load())
	if !u.Ready() && u.prepare(p.t) != nil {
		return nil
	}
	return u
}

func (p *specialiser) global(op bytecode.Op) *Cache {
	globals, name := p.u.Globals, name(p.f, p.s.BC())
	byName := op == bytecode.LoadName || op == bytecode.StoreName
	if !globals.Value().IsExactly(object.DictType) || byName && (p.f.Object == nil || p.f.Object.Namespace != globals.Value()) {
		return nil
	}
	choose := func(global, named bytecode.Op) bytecode.Op {
		if byName {
			return named
		}
		return global
	}
	binding := globals.Binding(p.t, name)
	switch {
	case op == bytecode.StoreGlobal || op == bytecode.StoreName:
		return &Cache{Op: choose(bytecode.StoreGlobalModule, bytecode.StoreNameModule), Binding: binding}
	case !binding.Value.Load().IsZero():
		return &Cache{Op: choose(bytecode.LoadGlobalModule, bytecode.LoadNameModule), Binding: binding}
	case p.u.Builtins.IsExactly(object.DictType):
		return &Cache{Op: choose(bytecode.LoadGlobalBuiltin, bytecode.LoadNameBuiltin), Binding: p.u.Builtins.Dict().Binding(p.t, name), Second: binding}
	}
	return nil
}

func (p *specialiser) getItem(v, key Value) *Cache {
	if key.IsSmallInt() {
		switch v.Shape() {
		case &object.ListType.Root:
			return &Cache{Op: bytecode.GetItemList}
		case &object.StrType.Root:
			return &Cache{Op: bytecode.GetItemStr}
		case &object.BytesType.Root:
			return &Cache{Op: bytecode.GetItemBytes}
		}
		if c := packed(v); c != nil {
			return c.as(bytecode.GetItemPacked)
		}
		if c := inheriting(v, object.TupleType, nameGetItem); c != nil {
			return c.as(bytecode.GetItemTuple)
		}
	}
	if c := inheriting(v, object.DictType, nameGetItem); c != nil {
		return withPlainKey(c, key).as(bytecode.GetItemDict)
	}
	c := onClass(v, nameGetItem)
	return p.invoking(c, bytecode.GetItemPython, c.Expect, 2)
}

// packed starts a cache for a packed sequence whose items machine code can convert.
func packed(v Value) *Cache {
	if static := v.Type().Static; static != nil && static.Packed != nil && strings.IndexByte("bBhHiIlqd", static.Packed.ItemCode(v)) >= 0 {
		return &Cache{Shape: v.Shape(), Mask: static.Packed.ItemCode(v)}
	}
	return nil
}

func withPlainKey(c *Cache, key Value) *Cache {
	if !key.IsPlainKey() {
		return nil
	}
	c.Seen[0] = key.Shape()
	return c
}

func (p *specialiser) setItem(v, key Value) *Cache {
	if key.IsSmallInt() && v.IsExactly(object.ListType) {
		return &Cache{Op: bytecode.SetItemList}
	}
	if c := packed(v); c != nil && key.IsSmallInt() {
		c.Seen[0] = operand(p.f, p.s.A).Shape()
		return c.as(bytecode.SetItemPacked)
	}
	if c := inheriting(v, object.DictType, nameSetItem); c != nil {
		return withPlainKey(c, key).as(bytecode.SetItemDict)
	}
	c := onClass(v, nameSetItem)
	return p.invoking(c, bytecode.SetItemPython, c.Expect, 3)
}

func membership(container, key Value) *Cache {
	if IsWalkable(container) {
		if _, sure := object.SequenceContainsPlain(container, key); !sure {
			return nil
		}
		return &Cache{Op: bytecode.InSequence, Shape: container.Shape()}
	}
	for _, base := range []*object.Type{object.DictType, object.SetType, object.FrozenSetType} {
		if c := inheriting(container, base, nameContains); c != nil {
			return withPlainKey(c, key).as(bytecode.InTable)
		}
	}
	return nil
}

var (
	intForms = [bytecode.NumBinaryOps]bytecode.Op{
		bytecode.Add: bytecode.AddInt, bytecode.Sub: bytecode.SubInt, bytecode.Mul: bytecode.MulInt,
		bytecode.FloorDiv: bytecode.FloorDivInt, bytecode.Mod: bytecode.ModInt,
		bytecode.LShift: bytecode.LShiftInt, bytecode.RShift: bytecode.RShiftInt,
		bytecode.And: bytecode.AndInt, bytecode.Or: bytecode.OrInt, bytecode.Xor: bytecode.XorInt,
	}
	floatForms = [bytecode.NumBinaryOps]bytecode.Op{
		bytecode.Add: bytecode.AddFloat, bytecode.Sub: bytecode.SubFloat, bytecode.Mul: bytecode.MulFloat,
		bytecode.TrueDiv: bytecode.TrueDivFloat, bytecode.FloorDiv: bytecode.BinaryFloat,
		bytecode.Mod: bytecode.BinaryFloat, bytecode.Pow: bytecode.BinaryFloat,
	}
)

func (p *specialiser) binary(op bytecode.BinaryOp, a, b Value) *Cache {
	plain := op &^ bytecode.InPlace
	x, xIsInt := wideInt(a)
	y, yIsInt := wideInt(b)
	small := a.IsSmallInt() && b.IsSmallInt()
	switch {
	case small && plain == bytecode.TrueDiv:
		return &Cache{Op: bytecode.TrueDivInt}
	case xIsInt && yIsInt:
		n, fits := IntOperator(op, x, y)
		if !fits {
			return hugeOperator(plain, a, b)
		}
		if small && intForms[plain] != 0 && n >= object.MinSmallInt && n <= object.MaxSmallInt {
			return &Cache{Op: intForms[plain]}
		}
		return &Cache{Op: bytecode.BinaryWideInt}
	case a.IsSmallInt() && b.IsExactly(object.BoolType) && intForms[plain] != 0:
		return &Cache{Op: bytecode.BinaryIntBool}
	case a.IsInt() && b.IsInt():
		return hugeOperator(plain, a, b)
	case floatForms[plain] == 0:
	case a.IsSmallFloat() && b.IsSmallFloat():
		return &Cache{Op: floatForms[plain]}
	case a.IsSmallInt() && b.IsSmallFloat():
		return &Cache{Op: bytecode.BinaryIntFloat}
	case a.IsSmallFloat() && b.IsSmallInt():
		return &Cache{Op: bytecode.BinaryFloatInt}
	case plain == bytecode.Add && a.IsExactly(object.StrType) && b.IsExactly(object.StrType):
		return &Cache{Op: bytecode.AddStr}
	}
	if a.Type().Heap == nil || op != plain && a.Type().InPlace[plain] != nil {
		return nil
	}
	return p.operatorMethod(bytecode.BinaryPython, a, b, object.Intern("__"+object.BinaryStems[plain]+"__"))
}

// hugeOperator caches the cases that machine code does in two words.
func hugeOperator(op bytecode.BinaryOp, a, b Value) *Cache {
	_, aHigh, aFits := HugeInt(a)
	bLow, bHigh, bFits := HugeInt(b)
	fits := aFits && bFits
	switch op {
	case bytecode.Add, bytecode.Sub, bytecode.And, bytecode.Or, bytecode.Xor:
	case bytecode.Mul:
		fits = fits && aHigh|bHigh == 0
	case bytecode.Mod:
		fits = fits && (bHigh == 0 && bLow != 0 || bHigh == 1 && bLow == 0)
	case bytecode.LShift:
		fits = fits && aHigh|bHigh == 0 && bLow < 64
	case bytecode.RShift:
		fits = fits && bHigh == 0 && bLow <= 64
	default:
		fits = false
	}
	if !fits {
		return nil
	}
	return &Cache{Op: bytecode.BinaryHugeInt}
}

// operatorMethod caches a's method for an operator, unless b's would come first.
func (p *specialiser) operatorMethod(op bytecode.Op, a, b Value, method *object.Str) *Cache {
	if a.Type() != b.Type() && b.IsInstance(a.Type()) {
		return nil
	}
	c := onClass(a, method)
	c.Other = b.Shape()
	return p.invoking(c, op, c.Expect, 2)
}

func unary(op bytecode.UnaryOp, v Value) *Cache {
	switch {
	case op == bytecode.Neg && v.IsSmallInt():
		return &Cache{Op: bytecode.NegInt}
	case op == bytecode.Neg && v.IsSmallFloat():
		return &Cache{Op: bytecode.NegFloat}
	case op == bytecode.Invert && v.IsSmallInt():
		return &Cache{Op: bytecode.InvertInt}
	}
	return nil
}

func (p *specialiser) compare(a, b Value) *Cache {
	op := bytecode.CompareOp(p.s.X) &^ bytecode.WhenTrue
	c := &Cache{Mask: orderMask(op)}
	_, aIsInt := wideInt(a)
	_, bIsInt := wideInt(b)
	switch {
	case a.IsSmallInt() && b.IsSmallInt():
		return c.as(bytecode.CompareInt)
	case aIsInt && bIsInt:
		return c.as(bytecode.CompareWideInt)
	case a.IsSmallFloat() && b.IsSmallFloat():
		return c.as(bytecode.CompareFloat)
	case a.IsSmallInt() && b.IsSmallFloat():
		return c.as(bytecode.CompareIntFloat)
	case a.IsSmallFloat() && b.IsSmallInt():
		return c.as(bytecode.CompareFloatInt)
	case a.IsExactly(object.StrType) && b.IsExactly(object.StrType):
		return c.as(bytecode.CompareStr)
	case (op == bytecode.Eq || op == bytecode.Ne) && comparesByIdentity(a, b) && comparesByIdentity(b, a):
		// Giving either class a comparison changes its slot, which retires its bindings.
		left, right := onClass(a, compareNames[op]), onClass(b, compareNames[op])
		left.Other, left.Second, left.Mask = right.Shape, right.Binding, c.Mask
		return left.as(bytecode.CompareIdentity)
	}
	return p.operatorMethod(bytecode.ComparePython, a, b, compareNames[op])
}

// comparesByIdentity reports whether a's class has no opinion on being equal to b.
func comparesByIdentity(a, b Value) bool {
	typ := a.Type()
	switch typ {
	case object.BoolType:
		return b.Type() == typ || b.Type().Native == object.ObjectType || b == object.None
	case object.IntType, object.FloatType, object.StrType, object.TupleType, object.ListType:
		return b.Type().Native == object.ObjectType || b == object.None
	}
	eq, ne := compareNames[bytecode.Eq], compareNames[bytecode.Ne]
	return a == object.None || typ.Lookup(eq) == object.ObjectType.Lookup(eq) && typ.Lookup(ne) == object.ObjectType.Lookup(ne)
}

func isSized(v Value) bool {
	return IsWalkable(v) || v.IsExactly(object.DictType) || v.IsExactly(object.SetType) || v.IsExactly(object.FrozenSetType)
}

func truth(v Value) *Cache {
	switch typ := v.Type(); {
	case typ == object.BoolType:
		return &Cache{Op: bytecode.NotBool}
	case v.IsSmallInt():
		return &Cache{Op: bytecode.NotInt}
	case v.IsSmallFloat():
		return &Cache{Op: bytecode.NotFloat}
	case isSized(v):
		return &Cache{Op: bytecode.NotSized, Shape: v.Shape()}
	case v == object.None || typ.Bool == nil && typ.Len == nil:
		return onClass(v, nameBool).as(bytecode.NotFixed)
	}
	return nil
}

func (p *specialiser) beginFor(v Value) *Cache {
	switch {
	case p.s.X != 0:
	case IsWalkable(v):
		return &Cache{Op: bytecode.BeginForSequence, Shape: v.Shape()}
	case v.IsExactly(object.RangeType):
		return &Cache{Op: bytecode.BeginForRange}
	}
	return nil
}

func forNext(state []Value) *Cache {
	switch first, third := state[0], state[2]; {
	case first.IsSmallInt():
		return &Cache{Op: bytecode.ForNextRange}
	case first.IsExactly(object.GeneratorType):
		return &Cache{Op: bytecode.ForNextGenerator}
	case first.IsExactly(object.DictType):
		return &Cache{Op: bytecode.ForNextDict, Mask: uint8(third.SmallInt() & 3)}
	case first.IsExactly(object.ListType) && third == Forward:
		return &Cache{Op: bytecode.ForNextList}
	case first.Type().Static != nil && first.Type().Next != nil:
		return &Cache{Op: bytecode.ForNextNative, Shape: first.Shape()}
	case !IsWalkable(first):
		return nil
	case third.IsSmallInt():
		return &Cache{Op: bytecode.ForNextSequence, Shape: first.Shape(), Mask: uint8(third.SmallInt() & 3)}
	default:
		return &Cache{Op: bytecode.ForNextSequence, Shape: first.Shape(), Other: third.Shape(), Mask: uint8(WalkZip)}
	}
}
