package builtins

import (
	"sync"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// Slots and special methods mirror each other. A static type's slots appear in its dict as
// wrappers. A heap type's slots follow what the names resolve to: the native function behind a
// wrapper, or else a dispatcher, which calls the method.

// slotCall runs a slot of s for its wrapper, whose arguments are a and b.
type slotCall func(t *Thread, s *object.Slots, self, a, b Value) (Value, error)

// slotMethod is one special method of a slot.
type slotMethod struct {
	name        *object.Str
	signature   string
	least, most int // arguments after self; most is -1 for any
	call        slotCall
}

// slotGroup is a slot with the methods that stand for it.
type slotGroup struct {
	id      object.SlotID
	methods []slotMethod
}

type slotTable struct {
	groups []slotGroup // where two share a name, the first has it in a static type's dict
	byName map[string][]*slotGroup
}

// slotDispatchers holds each slot's dispatcher, and slotsAbsent nothing.
var slotDispatchers, slotsAbsent object.Slots

func slotID[F any](field *F) object.SlotID { return object.IDOf(&slotDispatchers, field) }

var (
	slotIDNew     = slotID(&slotDispatchers.New)
	slotIDInit    = slotID(&slotDispatchers.Init)
	slotIDHash    = slotID(&slotDispatchers.Hash)
	slotIDRepeat  = slotID(&slotDispatchers.Repeat)
	slotIDSetAttr = slotID(&slotDispatchers.SetAttr)
)

var (
	slotTableOnce   sync.Once
	slotTableShared slotTable
)

func slotsKnown() *slotTable {
	slotTableOnce.Do(func() {
		slotSetDispatchers()
		table := &slotTableShared
		table.groups = make([]slotGroup, 0, 96)
		table.addProtocols()
		table.addOperators()
		table.byName = make(map[string][]*slotGroup, 128)
		for i := range table.groups {
			for _, method := range table.groups[i].methods {
				table.byName[method.name.String()] = append(table.byName[method.name.String()], &table.groups[i])
			}
		}
	})
	return &slotTableShared
}

func (table *slotTable) add(id object.SlotID, methods ...slotMethod) {
	table.groups = append(table.groups, slotGroup{id, methods})
}

func slotNone(err error) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	return object.None, nil
}

func slotResult[T any](wrap func(T) Value, result T, err error) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	return wrap(result), nil
}

func (table *slotTable) addUnary(name string, field func(s *object.Slots) *object.UnaryFunc) {
	table.add(slotID(field(&slotDispatchers)), slotMethod{object.Intern(name), "($self, /)", 0, 0,
		func(t *Thread, s *object.Slots, self, _, _ Value) (Value, error) { return (*field(s))(t, self) }})
}

func (table *slotTable) addBinary(name *object.Str, signature string, field func(s *object.Slots) *object.BinaryFunc) {
	table.add(slotID(field(&slotDispatchers)), slotMethod{name, signature, 1, 1,
		func(t *Thread, s *object.Slots, self, a, _ Value) (Value, error) { return (*field(s))(t, self, a) }})
}

const slotTakesValue, slotTakesKey, slotTakesAll = "($self, value, /)", "($self, key, /)", "($self, /, *args, **kwargs)"

func (table *slotTable) addProtocols() {
	type slots = object.Slots
	d := &slotDispatchers
	table.addUnary("__repr__", func(s *slots) *object.UnaryFunc { return &s.Repr })
	table.add(slotIDHash, slotMethod{dunder.hash, "($self, /)", 0, 0, func(t *Thread, s *slots, self, _, _ Value) (Value, error) {
		hash, err := s.Hash(t, self)
		return slotResult(object.NewInt64, hash, err)
	}})
	table.add(slotID(&d.Call), slotMethod{dunder.call, slotTakesAll, 0, -1, nil})
	table.addUnary("__str__", func(s *slots) *object.UnaryFunc { return &s.Str })
	table.add(slotID(&d.GetAttr), slotMethod{dunder.getAttribute, "($self, name, /)", 1, 1, func(t *Thread, s *slots, self, name, _ Value) (Value, error) {
		return slotWrapGetAttr(t, s.GetAttr, self, name)
	}})
	table.add(slotID(&d.MissingAttr), slotMethod{dunder.getAttr, "($self, name, /)", 1, 1, func(t *Thread, s *slots, self, name, _ Value) (Value, error) {
		return slotWrapGetAttr(t, s.MissingAttr, self, name)
	}})
	table.add(slotIDSetAttr, slotMethod{dunder.setAttr, "($self, name, value, /)", 2, 2, slotWrapSetAttr}, slotMethod{dunder.delAttr, "($self, name, /)", 1, 1, slotWrapSetAttr})
	table.add(slotID(&d.Compare))
	for op := range bytecode.NumCompareOps {
		group := &table.groups[len(table.groups)-1]
		group.methods = append(group.methods, slotMethod{dunderCompare[op], slotTakesValue, 1, 1,
			func(t *Thread, s *slots, self, other, _ Value) (Value, error) { return s.Compare(t, self, other, op) }})
	}
	table.addUnary("__iter__", func(s *slots) *object.UnaryFunc { return &s.Iter })
	table.add(slotID(&d.Next), slotMethod{dunder.next, "($self, /)", 0, 0, func(t *Thread, s *slots, self, _, _ Value) (Value, error) {
		item, err := s.Next(t, self)
		if item.IsZero() && err == nil {
			err = t.RaiseValue(object.StopIteration)
		}
		return item, err
	}})
	table.add(slotID(&d.Get), slotMethod{dunder.get, "($self, instance, owner=None, /)", 1, 2, slotWrapGet})
	set := func(t *Thread, s *slots, self, instance, value Value) (Value, error) {
		return slotNone(s.Set(t, self, instance, value))
	}
	table.add(slotID(&d.Set), slotMethod{dunder.set, "($self, instance, value, /)", 2, 2, set}, slotMethod{dunder.delete, "($self, instance, /)", 1, 1, set})
	table.add(slotIDInit, slotMethod{dunder.init, slotTakesAll, 0, -1, nil})
	table.add(slotIDNew, slotMethod{dunder.new, "($type, *args, **kwargs)", 0, -1, nil})
	table.add(slotID(&d.Finalize), slotMethod{dunder.del, "($self, /)", 0, 0, func(t *Thread, s *slots, self, _, _ Value) (Value, error) {
		return slotNone(s.Finalize(t, self))
	}})
	table.addUnary("__await__", func(s *slots) *object.UnaryFunc { return &s.Await })
	table.addUnary("__aiter__", func(s *slots) *object.UnaryFunc { return &s.AIter })
	table.addUnary("__anext__", func(s *slots) *object.UnaryFunc { return &s.ANext })
	table.add(slotID(&d.Bool), slotMethod{dunder.bool, "($self, /)", 0, 0, func(t *Thread, s *slots, self, _, _ Value) (Value, error) {
		truth, err := s.Bool(t, self)
		return slotResult(object.NewBool, truth, err)
	}})
	table.add(slotID(&d.Len), slotMethod{dunder.len, "($self, /)", 0, 0, func(t *Thread, s *slots, self, _, _ Value) (Value, error) {
		n, err := s.Len(t, self)
		return slotResult(object.NewInt, n, err)
	}})
	table.addBinary(dunder.getItem, slotTakesKey, func(s *slots) *object.BinaryFunc { return &s.GetItem })
	setItem := func(t *Thread, s *slots, self, key, value Value) (Value, error) {
		return slotNone(s.SetItem(t, self, key, value))
	}
	table.add(slotID(&d.SetItem), slotMethod{dunder.setItem, "($self, key, value, /)", 2, 2, setItem}, slotMethod{dunder.delItem, slotTakesKey, 1, 1, setItem})
	table.add(slotID(&d.Buffer), slotMethod{slotNameBuffer, "($self, flags, /)", 1, 1, slotWrapBuffer})
	table.add(slotID(&d.Contains), slotMethod{dunder.contains, slotTakesKey, 1, 1, func(t *Thread, s *slots, self, item, _ Value) (Value, error) {
		found, err := s.Contains(t, self, item)
		return slotResult(object.NewBool, found, err)
	}})
}

func (table *slotTable) addOperators() {
	type slots = object.Slots
	for op := range bytecode.NumBinaryOps {
		table.addBinary(dunderBinary(op, ""), slotTakesValue, func(s *slots) *object.BinaryFunc { return &s.Binary[op] })
		table.addBinary(object.ReflectedNames[op], slotTakesValue, func(s *slots) *object.BinaryFunc { return &s.Reflected[op] })
		if op != bytecode.DivMod {
			table.addBinary(dunderBinary(op, "i"), slotTakesValue, func(s *slots) *object.BinaryFunc { return &s.InPlace[op] })
		}
	}
	for op, name := range dunderUnary {
		table.addUnary(name, func(s *slots) *object.UnaryFunc { return &s.Unary[op] })
	}
	table.addUnary("__int__", func(s *slots) *object.UnaryFunc { return &s.Int })
	table.addUnary("__float__", func(s *slots) *object.UnaryFunc { return &s.Float })
	table.addUnary("__index__", func(s *slots) *object.UnaryFunc { return &s.Index })

	// A sequence's operators have no dispatchers. A method that overrides one fills the number's slot.
	table.addBinary(dunderBinary(bytecode.Add, ""), slotTakesValue, func(s *slots) *object.BinaryFunc { return &s.Concat })
	table.addBinary(dunderBinary(bytecode.Add, "i"), slotTakesValue, func(s *slots) *object.BinaryFunc { return &s.InPlaceConcat })
	repeat := func(t *Thread, s *slots, self, count, _ Value) (Value, error) {
		return slotWrapRepeat(t, s.Repeat, self, count)
	}
	table.add(slotIDRepeat, slotMethod{dunderBinary(bytecode.Mul, ""), slotTakesValue, 1, 1, repeat}, slotMethod{object.ReflectedNames[bytecode.Mul], slotTakesValue, 1, 1, repeat})
	table.add(slotID(&slotDispatchers.InPlaceRepeat), slotMethod{dunderBinary(bytecode.Mul, "i"), slotTakesValue, 1, 1,
		func(t *Thread, s *slots, self, count, _ Value) (Value, error) {
			return slotWrapRepeat(t, s.InPlaceRepeat, self, count)
		}})
}

func slotWrapRepeat(t *Thread, repeat func(*Thread, Value, int) (Value, error), self, count Value) (Value, error) {
	n, err := t.AsIndex(count, object.OverflowError)
	if err != nil {
		return Value{}, err
	}
	return repeat(t, self, n)
}

func slotAttributeName(t *Thread, name Value) (*object.Str, error) {
	if s := name.Str(); s != nil {
		return s, nil
	}
	return nil, t.Raise(object.TypeError, "attribute name must be string, not '%s'", name.TypeName())
}

func slotWrapGetAttr(t *Thread, get func(*Thread, Value, *object.Str) (Value, error), self, nameValue Value) (Value, error) {
	name, err := slotAttributeName(t, nameValue)
	if err != nil {
		return Value{}, err
	}
	result, err := get(t, self, name)
	if result.IsZero() && err == nil {
		err = t.NoAttribute(self, name)
	}
	return result, err
}

func slotWrapSetAttr(t *Thread, s *object.Slots, self, nameValue, value Value) (Value, error) {
	name, err := slotAttributeName(t, nameValue)
	if err != nil {
		return Value{}, err
	}
	if s == &objectAttributeSlots && self.Class() != nil {
		method := dunder.setAttr
		if value.IsZero() {
			method = dunder.delAttr
		}
		return Value{}, t.Raise(object.TypeError, "can't apply this %s to %s object", method, self.TypeName())
	}
	return slotNone(s.SetAttr(t, self, name, value))
}

func slotWrapGet(t *Thread, s *object.Slots, self, instance, owner Value) (Value, error) {
	switch {
	case instance == object.None && owner.IsNone():
		return Value{}, t.Raise(object.TypeError, "__get__(None, None) is invalid")
	case instance == object.None:
		instance = Value{}
	case owner.IsNone():
		owner = instance.Type().Value()
	}
	return s.Get(t, self, instance, owner)
}

// follow sets a heap type's slot from what its methods resolve to, and reports whether it changed.
func (group *slotGroup) follow(cls *object.Type) bool {
	source := group.source(cls)
	if cls.SameSlot(group.id, source) {
		return false
	}
	cls.CopySlot(group.id, source)
	return true
}

// source returns the Slots from which a heap type takes this slot.
func (group *slotGroup) source(cls *object.Type) *object.Slots {
	var source *object.Slots
	for _, method := range group.methods {
		found := slotResolve(cls, method.name)
		if found.IsZero() {
			continue
		}
		own := group.native(cls, method.name, found)
		if own == nil || source != nil && !source.SameSlot(group.id, own) {
			return &slotDispatchers
		}
		source = own
	}
	switch {
	case source != nil:
		return source
	case group.id == slotID(&slotDispatchers.Repr) || group.id == slotID(&slotDispatchers.Str):
		return &object.ObjectType.Slots // a custom MRO may leave object out
	}
	return &slotsAbsent
}

// slotResolve is Lookup, without leaving a binding behind.
func slotResolve(cls *object.Type, name *object.Str) Value {
	for _, base := range cls.MRO() {
		if v := base.Dict().GetStr(name); !v.IsZero() {
			return v
		}
	}
	return Value{}
}

// native returns the slots that hold the Go function behind a method, or nil if it must be called.
func (group *slotGroup) native(cls *object.Type, name *object.Str, method Value) *object.Slots {
	switch method.Type() {
	case object.NoneType:
		if group.id == slotIDHash {
			return &slotsAbsent
		}
	case object.BuiltinType:
		if group.id == slotIDNew && object.Cast[object.Builtin](method).Def == &slotNewDef {
			return &typeStaticBase(cls).Slots
		}
	case slotWrapperType, object.MethodDescriptorType:
		d := object.Cast[object.Descriptor](method)
		if d.Def.Name != name.String() || d.Class.Static == nil || !cls.IsSubtype(d.Class) {
			return nil
		}
		own := &d.Class.Static.Own
		if own.HasSlot(group.id) || method.Type() == slotWrapperType && !group.needsSequenceWrapper(cls) {
			return own
		}
	}
	return nil
}

// needsSequenceWrapper reports whether * must call a sequence's __mul__ or __rmul__, because the
// other of the two is overridden and Repeat is therefore absent.
func (group *slotGroup) needsSequenceWrapper(cls *object.Type) bool {
	if group.id != slotID(&slotDispatchers.Binary[bytecode.Mul]) && group.id != slotID(&slotDispatchers.Reflected[bytecode.Mul]) {
		return false
	}
	repeat := slotsKnown().byName["__mul__"][1]
	return !repeat.source(cls).HasSlot(slotIDRepeat)
}

// slotsFollowName updates a heap type's slots after a name has come to resolve differently.
func slotsFollowName(cls *object.Type, name string) (changed bool) {
	if len(name) < 6 || name[0] != '_' || name[1] != '_' {
		return false
	}
	table := slotsKnown()
	groups := table.byName[name]
	if name == "__mul__" || name == "__rmul__" {
		groups = []*slotGroup{table.byName["__mul__"][0], table.byName["__rmul__"][0], groups[1]}
	}
	for _, group := range groups {
		changed = group.follow(cls) || changed
	}
	if changed {
		slotsSettle(cls)
	}
	return changed
}

// slotsFollowAll updates every slot of a heap type.
func slotsFollowAll(cls *object.Type) {
	table := slotsKnown()
	for i := range table.groups {
		table.groups[i].follow(cls)
	}
	slotsSettle(cls)
}

// slotsInherit fills a new class's slots. It starts from its base's, and revisits only the names
// that the classes outside the base's MRO define.
func slotsInherit(cls *object.Type) {
	cls.Slots = cls.Base.Slots
	cls.Construct, cls.Send = nil, nil
	for _, each := range cls.MRO() {
		if each == cls || !cls.Base.IsSubtype(each) {
			for key := range each.Dict().All {
				if name := key.Str(); name != nil {
					slotsFollowName(cls, name.String())
				}
			}
		}
	}
	slotsSettle(cls)
}

// slotsSettle derives what depends on the other slots.
func slotsSettle(cls *object.Type) {
	if cls.InPlace[bytecode.Add] == nil {
		cls.InPlace[bytecode.Add] = cls.InPlaceConcat // an inherited += goes before a subclass's __add__
	}
	if cls.Finalize != nil {
		cls.Flags |= object.HasFinalizer
	} else if typeStaticBase(cls).Flags&object.HasFinalizer == 0 {
		cls.Flags &^= object.HasFinalizer
	}
}
