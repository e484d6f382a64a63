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
		self := boxedVal(field(unsafe.Offsetof(object.Builtin{}.Self)))
		if def == appendDef() { // append = items.append is a common idiom
			if result, done := b.inlineNative("list.append", self); done {
				return result
			}
		}
		return b.callNative(self)
	}
	builtin := object.Cast[object.Builtin](fn.known)
	if builtin.Def != def {
		return b.miss()
	}
	var owner string
	if module := builtin.Self.Module(); module != nil && module.Def != nil {
		owner = module.Def.Name
	} else if builtin.Class != nil {
		owner = builtin.Class.Name()
	} else if cls := builtin.Self.Class(); cls != nil && cls.Static != nil {
		owner = cls.Name()
	}
	self := b.Known(builtin.Self)
	if result, done := b.inlineNative(owner+"."+def.Name, self); done {
		return result
	}
	return b.callNative(self)
}

func appendDef() *object.Def {
	return object.Cast[object.Descriptor](object.ListType.Lookup(object.Intern("append"))).Def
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
	if !c.Direct {
		b.storeRange(int(b.site.B)+2, int(b.site.X))
		return b.result(b.callOut(loud(vm.CallDef), g.Thread(), b.frame(b.act), b.pointer(b.site), b.pointer(c), b.box(self)))
	}
	args := []*uop.Value{g.Thread(), b.box(self), g.Ptr(nil), g.Ptr(nil), g.Ptr(nil)}
	for i, argument := range c.Order {
		if argument != 0 {
			args[2+i] = b.box(b.get(b.site.B + 1 + uint16(argument)))
		}
	}
	b.prepareCallOut()
	return b.result(g.CallClosure(loud(fastSignature), b.pointer(c.Def.Fast), args...))
}

// fastSignature has the type of Def.Fast.
func fastSignature(*object.Thread, object.Value, object.Value, object.Value, object.Value) (result object.Value, err error) {
	return result, err
}
