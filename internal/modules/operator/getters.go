package operator

import (
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	attrGetterType   = object.NewType(object.TypeSpec{Name: "operator.attrgetter", Doc: "A function that returns one attribute of its argument, or a tuple of several. Names may have dots."})
	itemGetterType   = object.NewType(object.TypeSpec{Name: "operator.itemgetter", Doc: "A function that returns one item of its argument, or a tuple of several."})
	methodCallerType = object.NewType(object.TypeSpec{Name: "operator.methodcaller", Doc: "A function that calls a method of its argument, with these arguments."})
)

// getter is any of the three.
type getter struct {
	object.Header
	args  *object.Tuple   // as given; for a methodcaller, the keywords' values follow
	names *object.Tuple   // of a methodcaller's keywords, or nil
	paths [][]*object.Str // an attrgetter's names, split at the dots
}

func newGetter(t *Thread, cls *object.Type, first Value, rest []Value) *getter {
	g := object.New[getter](t, cls)
	g.args = object.AllocTuple(1 + len(rest))
	g.args.Items()[0] = first
	copy(g.args.Items()[1:], rest)
	return g
}

//taipan:new itemGetterType(item, /, *items)
func newItemGetter(t *Thread, cls *object.Type, first Value, rest []Value) *getter {
	return newGetter(t, cls, first, rest)
}

//taipan:new attrGetterType(attr, /, *attrs)
func newAttrGetter(t *Thread, cls *object.Type, first Value, rest []Value) (*getter, error) {
	g := newGetter(t, cls, first, rest)
	g.paths = make([][]*object.Str, g.args.Len())
	for i, name := range g.args.Items() {
		if name.Str() == nil {
			return nil, t.Raise(object.TypeError, "attribute name must be a string")
		}
		for part := range strings.SplitSeq(name.Str().String(), ".") {
			g.paths[i] = append(g.paths[i], name.Str().Part(part))
		}
	}
	return g, nil
}

//taipan:new methodCallerType(name, /, *args, **kwargs)
func newMethodCaller(t *Thread, cls *object.Type, args object.Args) (*getter, error) {
	if args.Len() == 0 {
		return nil, t.Raise(object.TypeError, "methodcaller needs at least one argument, the method name")
	}
	if args.At(0).Str() == nil {
		return nil, t.Raise(object.TypeError, "method name must be a string")
	}
	_, values := args.Keywords()
	g := newGetter(t, cls, args.At(0), append(append([]Value(nil), args.From(1)...), values...))
	g.names = args.Names()
	return g, nil
}

//taipan:slot itemGetterType.Call
//taipan:slot attrGetterType.Call
//taipan:slot methodCallerType.Call
func (g *getter) call(t *Thread, args object.Args) (_ Value, err error) {
	if args.Len() != 1 || args.HasKeywords() {
		return Value{}, t.CheckPositional(g.Type().ShortName(), args, 1, 1)
	}
	target, given := args.At(0), g.args.Items()
	if g.Type() == methodCallerType {
		method, err := t.GetAttr(target, given[0].Str())
		if err != nil {
			return Value{}, err
		}
		return t.CallKw(method, g.names, given[1:]...)
	}
	if len(given) == 1 {
		return g.fetch(t, target, 0)
	}
	results := object.AllocTuple(len(given))
	for i := range given {
		if results.Items()[i], err = g.fetch(t, target, i); err != nil {
			return Value{}, err
		}
	}
	return results.Value(), nil
}

func (g *getter) fetch(t *Thread, target Value, i int) (_ Value, err error) {
	if g.paths == nil {
		return t.GetItem(target, g.args.Items()[i])
	}
	for _, name := range g.paths[i] {
		if target, err = t.GetAttr(target, name); err != nil {
			break
		}
	}
	return target, err
}

// split returns the positional arguments, and the keywords or nil.
func (g *getter) split(t *Thread) ([]Value, *object.Dict) {
	given := g.args.Items()
	if g.names == nil {
		return given, nil
	}
	positional, keywords := len(given)-g.names.Len(), object.NewDict(t)
	for i, name := range g.names.Items() {
		keywords.SetStr(t, name.Str(), given[positional+i])
	}
	return given[:positional], keywords
}

//taipan:slot itemGetterType.Repr
//taipan:slot attrGetterType.Repr
//taipan:slot methodCallerType.Repr
func (g *getter) repr(t *Thread) (Value, error) {
	if !t.EnterRepr(g.Value()) {
		return object.NewStr(g.Type().Name() + "(...)"), nil
	}
	defer t.LeaveRepr()
	positional, keywords := g.split(t)
	return t.ReprCall(g.Type().Name(), positional, keywords)
}

// Return the state for pickling.
//
//taipan:def itemGetterType.__reduce__()
//taipan:def attrGetterType.__reduce__()
//taipan:def methodCallerType.__reduce__()
func (g *getter) reduce(t *Thread) (Value, error) {
	positional, keywords := g.split(t)
	if keywords == nil {
		return object.Reduction(g.Type().Value(), Value{}, positional...), nil
	}
	partial, err := t.ImportFrom("functools", "partial")
	if err == nil {
		partial, err = t.CallStar(partial, []Value{g.Type().Value(), positional[0]}, keywords)
	}
	return object.Reduction(partial, Value{}, positional[1:]...), err
}

//taipan:get itemGetterType.__text_signature__
//taipan:get attrGetterType.__text_signature__
//taipan:get methodCallerType.__text_signature__
func (g *getter) signature() string { return "(obj, /)" }
