package jit

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// CallBuiltin calls the cached native function.
func (b *builder) CallBuiltin(fn *val) *val {
	if fn = b.Exact(fn, object.BuiltinType); fn == nil {
		return nil
	}
	g, def := b.g, b.cache.Def
	if !fn.isConst {
		field := func(offset uintptr) *uop.Value { return g.Load(uop.Ptr, uop.At(fn.boxed, offset, uop.Immutable)) }
		b.guard(g.Compare(uop.Eq, field(unsafe.Offsetof(object.Builtin{}.Def)), b.pointer(def)))
		return b.callNative(boxedVal(field(unsafe.Offsetof(object.Builtin{}.Self))))
	}
	builtin := object.Cast[object.Builtin](fn.known)
	if builtin.Def != def {
		return b.miss()
	}
	if module := builtin.Self.Module(); module != nil && module.Def != nil {
		if result, done := b.inlineNative(module.Def.Name+"."+def.Name, nil); done {
			return result
		}
	}
	return b.callNative(b.Known(builtin.Self))
}

// CallDescriptor calls the cached native method.
func (b *builder) CallDescriptor(self *val) *val {
	c := b.cache
	if self = b.Shape(self, c.Shape); self == nil {
		return nil
	}
	if result, done := b.inlineNative(object.Cast[object.Descriptor](c.Value).Class.Name()+"."+c.Def.Name, self); done {
		return result
	}
	return b.callNative(self)
}

// CallType calls the cached static type.
func (b *builder) CallType() *val {
	if result, done := b.inlineNative(b.cache.Value.Class().Name(), nil); done {
		return result
	}
	b.storeRange(int(b.site.B)+2, int(b.site.X))
	return b.result(b.callOut(loud(vm.CallType), b.g.Thread(), b.frame(b.act), b.pointer(b.site), b.pointer(b.cache)))
}

func (b *builder) callNative(self *val) *val {
	g, c := b.g, b.cache
	if !c.IsFast(b.site) {
		b.storeRange(int(b.site.B)+2, int(b.site.X))
		return b.result(b.callOut(loud(vm.CallDef), g.Thread(), b.frame(b.act), b.pointer(b.site), b.pointer(c), b.box(self)))
	}
	args := []*uop.Value{g.Thread(), b.box(self), g.Ptr(nil), g.Ptr(nil), g.Ptr(nil)}
	for i, arg := range b.arguments() {
		args[2+i] = b.box(arg)
	}
	b.prepareCallOut()
	return b.result(g.CallClosure(loud(fastSignature), b.pointer(c.Def.Fast), args...))
}

// fastSignature has the type of Def.Fast.
func fastSignature(*object.Thread, object.Value, object.Value, object.Value, object.Value) (result object.Value, err error) {
	return result, err
}
