package compile

import (
	"math"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

// maxUnpacked is how many targets are unpacked into registers. More go by way of a tuple.
const maxUnpacked = 256

// place is an attribute, item or slice whose object and key have been evaluated.
type place struct {
	at          syntax.Range
	load, store bytecode.Op
	object, key operand
}

// attributePlace evaluates the object of an attribute so that it outlasts later, which may be nil.
func (u *unit) attributePlace(n *syntax.Attribute, later syntax.Expr) place {
	object := u.held(n.Value, later)
	return place{atAttributeName(n.Range, n), bytecode.LoadAttr, bytecode.StoreAttr, object, u.attributeName(n.Attr)}
}

func (u *unit) subscriptPlace(n *syntax.Subscript, later syntax.Expr) place {
	object := u.held(n.Value, n.Slice, later)
	if slice, ok := n.Slice.(*syntax.Slice); ok {
		return place{n.Range, bytecode.GetSlice, bytecode.SetSlice, object, u.sliceBounds(slice)}
	}
	return place{n.Range, bytecode.GetItem, bytecode.SetItem, object, u.held(n.Slice, later)}
}

func (u *unit) loadPlace(p place, dst operand)  { u.emit(p.at, p.load, dst, p.object, p.key, 0) }
func (u *unit) storePlace(p place, src operand) { u.emit(p.at, p.store, src, p.object, p.key, 0) }

func (u *unit) assign(n *syntax.Assign) {
	if len(n.Targets) > 1 {
		value := u.value(n.Value)
		if value.isLocal() {
			value = u.copied(n.Value.Span(), value)
		}
		for _, target := range n.Targets {
			u.store(target, value)
		}
		return
	}
	targets, values := itemsOf(n.Targets[0]), itemsOf(n.Value)
	if len(targets) > 0 && len(targets) == len(values) && len(values) <= maxGathered && !hasStarred(targets) && !hasStarred(values) {
		u.assignPairwise(n, targets, values)
	} else {
		u.assignValue(n.Targets[0], n.Value)
	}
}

func itemsOf(e syntax.Expr) []syntax.Expr {
	switch n := e.(type) {
	case *syntax.Tuple:
		return n.Elts
	case *syntax.List:
		return n.Elts
	}
	return nil
}

// assignValue assigns e to a target, and returns where the value is if the target is a name.
func (u *unit) assignValue(target, e syntax.Expr) operand {
	at := target.Span()
	if !u.isLocalName(target) || at.Line != e.Span().Line {
		value := u.held(e, target)
		u.store(target, value)
		return value
	}
	// The value is computed straight into the variable. Variables are numbered in order of use, so
	// this one waits for its number until the expression has had its turn.
	start := len(u.instrs)
	standIn := tagPending | operand(start)
	u.into(e, standIn)
	register, _ := u.localRegister(target)
	for i := start; i < len(u.instrs); i++ {
		if in := &u.instrs[i]; in.a == standIn {
			in.a = register
		}
	}
	u.touch(at)
	return register
}

// assignPairwise compiles a, b = c, d without a tuple.
func (u *unit) assignPairwise(n *syntax.Assign, targets, values []syntax.Expr) {
	var operands [maxGathered]operand
	for i, e := range values {
		o := u.held(e, n.Value)
		if o.isLocal() && u.anyBinds(targets[:i], u.locals[o].Name) {
			o = u.copied(e.Span(), o)
		}
		operands[i] = o
	}
	u.touch(n.Value.Span())
	u.touch(n.Targets[0].Span())
	for i, target := range targets {
		u.store(target, operands[i])
	}
}

// anyBinds reports whether assigning to the targets binds a mangled name.
func (u *unit) anyBinds(targets []syntax.Expr, name string) bool {
	return slices.ContainsFunc(targets, func(target syntax.Expr) bool {
		if starred, ok := target.(*syntax.Starred); ok {
			target = starred.Value
		}
		if n, ok := target.(*syntax.Name); ok {
			return u.block.Mangle(n.ID) == name
		}
		return u.anyBinds(itemsOf(target), name)
	})
}

// store assigns an operand to a target.
func (u *unit) store(target syntax.Expr, src operand) {
	top := u.top
	switch n := target.(type) {
	case *syntax.Name:
		u.storeName(n.Range, n.ID, src)
	case *syntax.Attribute:
		u.noteStaticAttribute(n)
		u.storePlace(u.attributePlace(n, nil), src)
	case *syntax.Subscript:
		u.storePlace(u.subscriptPlace(n, nil), src)
	case *syntax.Starred:
		u.fail(n.Range, "starred assignment target must be in a list or tuple")
	default:
		u.unpack(target.Span(), itemsOf(target), src)
	}
	u.top = top
}

// noteStaticAttribute records an assignment to self.name for the enclosing class.
func (u *unit) noteStaticAttribute(n *syntax.Attribute) {
	if object, ok := n.Value.(*syntax.Name); !ok || object.ID != "self" {
		return
	}
	for outer := u.parent; outer != nil; outer = outer.parent {
		if outer.block.Kind == scope.ClassBlock {
			outer.staticAttributes[n.Attr] = true
			return
		}
	}
}

func (u *unit) unpack(at syntax.Range, targets []syntax.Expr, src operand) {
	star := slices.IndexFunc(targets, isStarred)
	if star > math.MaxUint8 {
		u.fail(at, "too many expressions in star-unpacking assignment")
	}
	if star >= 0 && hasStarred(targets[star+1:]) {
		u.fail(at, "multiple starred expressions in assignment")
	}
	if first, ok := u.consecutiveLocals(at, targets); ok {
		u.emit(at, bytecode.Unpack, first, src, operand(len(targets)), 0)
		return
	}
	u.unpackEach(at, src, len(targets), star, func(i int, item operand) {
		if i == star {
			u.store(targets[i].(*syntax.Starred).Value, item)
		} else {
			u.store(targets[i], item)
		}
	})
}

// consecutiveLocals returns the register of the first target, if the targets are neighbouring
// variables on one line.
func (u *unit) consecutiveLocals(at syntax.Range, targets []syntax.Expr) (first operand, ok bool) {
	for i, target := range targets {
		register, local := u.localRegister(target)
		if i == 0 {
			first = register
		}
		if !local || register != first+operand(i) || target.Span().Line != at.Line {
			return 0, false
		}
	}
	return first, len(targets) > 0
}

// unpackEach unpacks src into n items, and hands each to use. Star is the index of the item that
// is a list, or negative.
func (u *unit) unpackEach(at syntax.Range, src operand, n, star int, use func(i int, item operand)) {
	if n > maxUnpacked {
		before, after := int64(n), constant.Value(constant.None{})
		if star >= 0 {
			before, after = int64(star), int64(n-star-1)
		}
		items := u.callIntrinsic(at, bytecode.IntrinsicUnpack, src, u.constant(before), u.constant(after))
		for i := range n {
			item := u.temp()
			u.emit(nowhere, bytecode.GetItem, item, items, u.constant(int64(i)), 0)
			use(i, item)
			u.top = item
		}
		return
	}
	first := u.temps(max(n, 1))
	if star < 0 {
		u.emit(at, bytecode.Unpack, first, src, operand(n), 0)
	} else {
		u.emit(at, bytecode.UnpackStar, first, src, operand(n-star-1), uint8(star))
	}
	for i := range n {
		use(i, first+operand(i))
	}
}

func (u *unit) augmentedAssign(n *syntax.AugAssign) {
	op := uint8(binaryOps[n.Op] | bytecode.InPlace)
	var p place
	switch target := n.Target.(type) {
	case *syntax.Attribute:
		p = u.attributePlace(target, n.Value)
	case *syntax.Subscript:
		p = u.subscriptPlace(target, n.Value)
	case *syntax.Name:
		left := u.held(target, n.Value)
		result, local := u.localRegister(target)
		if !local {
			result = left
		}
		u.emit(n.Range, bytecode.Binary, result, left, u.value(n.Value), op)
		u.storeName(target.Range, target.ID, result)
		return
	}
	value := u.temp()
	u.loadPlace(p, value)
	u.emit(n.Range, bytecode.Binary, value, value, u.value(n.Value), op)
	u.storePlace(p, value)
}

func (u *unit) delete(target syntax.Expr) {
	top := u.top
	switch n := target.(type) {
	case *syntax.Name:
		u.deleteName(n.Range, n.ID)
	case *syntax.Attribute:
		p := u.attributePlace(n, nil)
		u.emit(p.at, bytecode.DeleteAttr, 0, p.object, p.key, 0)
	case *syntax.Subscript:
		object := u.held(n.Value, n.Slice)
		u.emit(n.Range, bytecode.DeleteItem, 0, object, u.value(n.Slice), 0)
	default:
		for _, item := range itemsOf(target) {
			u.delete(item)
		}
	}
	u.top = top
}
