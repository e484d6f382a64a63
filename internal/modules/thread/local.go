package thread

import (
	"slices"
	"sync"
	"weak"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	localType = object.NewType(object.TypeSpec{Name: "_thread._local", Flags: object.Subclassable | object.Weakrefable, Doc: "An object whose attributes differ from thread to thread."})

	nameInit = object.Intern("__init__")
)

// local owns its dicts, so that they die with it. A thread that ends removes its own.
type local struct {
	object.Header
	args   *object.Tuple // for __init__, which runs once in each thread
	kwargs *object.Dict
	dicts  sync.Map // *Thread to *object.Dict
}

type usedLocals struct{ locals []weak.Pointer[local] }

func dropLocals(t *Thread) {
	for _, used := range object.ThreadState[usedLocals](t).locals {
		if l := used.Value(); l != nil {
			l.dicts.Delete(t)
		}
	}
}

//taipan:slot localType.New
func newLocal(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	if (args.Len() > 0 || args.HasKeywords()) && cls.Lookup(nameInit) == object.ObjectType.Lookup(nameInit) {
		return Value{}, t.Raise(object.TypeError, "Initialization arguments are not supported")
	}
	l := object.New[local](t, cls)
	l.args, l.kwargs = object.NewTuple(args.Positional()...), args.KeywordDict(t)
	l.addDict(t)
	return l.Value(), nil
}

func (l *local) addDict(t *Thread) *object.Dict {
	used := object.ThreadState[usedLocals](t)
	if len(used.locals) == cap(used.locals) {
		used.locals = slices.DeleteFunc(used.locals, func(p weak.Pointer[local]) bool { return p.Value() == nil })
		used.locals = slices.Grow(used.locals, len(used.locals))
	}
	used.locals = append(used.locals, weak.Make(l))
	dict := object.NewDict(t)
	l.dicts.Store(t, dict)
	return dict
}

func (l *local) dict(t *Thread) (*object.Dict, error) {
	if dict, ok := l.dicts.Load(t); ok {
		return dict.(*object.Dict), nil
	}
	dict := l.addDict(t)
	if l.Type().Lookup(nameInit) == object.ObjectType.Lookup(nameInit) {
		return dict, nil
	}
	initialise, err := t.Bind(l.Type().Lookup(nameInit), l.Value(), l.Type())
	if err == nil {
		_, err = t.CallStar(initialise, l.args.Items(), l.kwargs)
	}
	if err != nil {
		l.dicts.Delete(t) // the next use tries again
	}
	return dict, err
}

//taipan:slot localType.GetAttr
func (l *local) getAttr(t *Thread, name *object.Str) (Value, error) {
	dict, err := l.dict(t)
	if err != nil {
		return Value{}, err
	}
	if name.String() == "__dict__" {
		return dict.Value(), nil
	}
	inClass := l.Type().Lookup(name)
	if inClass.IsZero() || inClass.Type().Get == nil || inClass.Type().Set == nil {
		if own := dict.GetStr(name); !own.IsZero() || inClass.IsZero() {
			return own, nil
		}
	}
	return t.Bind(inClass, l.Value(), l.Type())
}

//taipan:slot localType.SetAttr
func (l *local) setAttr(t *Thread, name *object.Str, value Value) error {
	dict, err := l.dict(t)
	if err != nil {
		return err
	}
	switch inClass := l.Type().Lookup(name); {
	case name.String() == "__dict__":
		return t.Raise(object.AttributeError, "'%s' object attribute '__dict__' is read-only", l.Type().Name())
	case !inClass.IsZero() && inClass.Type().Set != nil:
		return inClass.Type().Set(t, inClass, l.Value(), value)
	case !value.IsZero():
		dict.SetStr(t, name, value)
	case dict.PopStr(t, name).IsZero():
		return t.NoAttribute(l.Value(), name)
	}
	return nil
}
