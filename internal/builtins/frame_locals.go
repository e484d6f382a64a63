package builtins

import (
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// frameLocalsType is the f_locals of a function: a mapping that reads and writes its variables.
var frameLocalsType = object.NewType(object.TypeSpec{Name: "FrameLocalsProxy", Flags: object.MatchMapping, Doc: "A view of a frame's variables that writes through to them."})

type frameLocals struct {
	object.Header
	frame *object.FrameObject
}

func frameIsOptimized(fo *object.FrameObject) bool { return fo.Unit.Code.Flags&bytecode.Optimized != 0 }

// frameNamespace returns the mapping of a module or class body, or zero while variables hold some of the names.
func frameNamespace(t *Thread, fo *object.FrameObject) Value {
	hidden := frameIsOptimized(fo)
	frameUse(t, fo, func(f *object.Frame) {
		for i, variable := range f.Unit.Code.Variables {
			hidden = hidden || variable.Kind&bytecode.Hidden != 0 && !frameVariable(f, i).Load().IsZero()
		}
	})
	if hidden {
		return Value{}
	}
	return fo.Namespace.Load()
}

// The local variables.
//
//taipan:get object.FrameType.f_locals
func frameLocalsOf(t *Thread, fo *object.FrameObject) Value {
	if namespace := frameNamespace(t, fo); !namespace.IsZero() {
		return namespace
	}
	p := object.New[frameLocals](t, frameLocalsType)
	p.frame = fo
	return p.Value()
}

// FrameLocals returns locals() for a frame of this thread.
func FrameLocals(t *Thread, f *object.Frame) (Value, error) {
	fo := t.FrameObject(f)
	if namespace := frameNamespace(t, fo); !namespace.IsZero() {
		return namespace, nil
	}
	variables, err := (&frameLocals{frame: fo}).copy(t)
	if namespace := fo.Namespace.Load(); err == nil && !frameIsOptimized(fo) && !namespace.IsZero() {
		all := object.NewDict(t)
		if _, err = all.MergeMapping(t, namespace, true); err == nil {
			_, err = all.Merge(t, variables, true)
		}
		variables = all
	}
	return object.ValueOf(variables), err
}

//taipan:new frameLocalsType(frame, /)
func frameLocalsNew(t *Thread, cls *object.Type, frame Value) (*frameLocals, error) {
	if !frame.IsExactly(object.FrameType) {
		return nil, t.Raise(object.TypeError, "expect frame, not %s", t.FullTypeName(frame.Type()))
	}
	p := object.New[frameLocals](t, cls)
	p.frame = object.Cast[object.FrameObject](frame)
	return p, nil
}

// extra returns the dict of the names that are not the code's variables, or nil.
func (p *frameLocals) extra() *object.Dict { return p.frame.Extra.Load().Dict() }

// find returns the index of the variable that a key names, or -1. A variable to be read must be
// bound, and one to be written must not be hidden.
func (p *frameLocals) find(t *Thread, key Value, reading bool) (index int, value Value, err error) {
	hash, err := t.Hash(key)
	if err != nil {
		return -1, Value{}, err
	}
	code := p.frame.Unit.Code
	for i, name := range code.VariableNames {
		if int64(name.Hash()) != hash || !reading && code.Variables[i].Kind&bytecode.Hidden != 0 {
			continue
		}
		if equal, err := t.Equal(name.Value(), key); err != nil {
			return -1, Value{}, err
		} else if equal {
			if frameUse(t, p.frame, func(f *object.Frame) { value = frameVariable(f, i).Load() }); !reading || !value.IsZero() {
				return i, value, nil
			}
		}
	}
	return -1, Value{}, nil
}

func (p *frameLocals) lookUp(t *Thread, key Value) (Value, error) {
	i, value, err := p.find(t, key, true)
	if extra := p.extra(); i < 0 && err == nil && extra != nil {
		return extra.Get(t, key)
	}
	return value, err
}

//taipan:slot frameLocalsType.GetItem
func (p *frameLocals) item(t *Thread, key Value) (Value, error) {
	value, err := p.lookUp(t, key)
	if value.IsZero() && err == nil {
		err = t.Raise(object.KeyError, "local variable '%s' is not defined", t.ReprText(key))
	}
	return value, err
}

//taipan:slot frameLocalsType.Contains
func (p *frameLocals) contains(t *Thread, key Value) (bool, error) {
	value, err := p.lookUp(t, key)
	return !value.IsZero(), err
}

//taipan:slot frameLocalsType.SetItem
func (p *frameLocals) store(t *Thread, key, value Value) error {
	if value.IsZero() {
		_, err := p.pop(t, key, Value{})
		return err
	}
	i, old, err := p.find(t, key, false)
	switch {
	case err != nil || old == value:
		return err
	case i >= 0:
		frameUse(t, p.frame, func(f *object.Frame) { frameVariable(f, i).Store(value) })
		p.frame.Unit.Frames.Fire()
		return nil
	}
	p.frame.Extra.CompareAndSwap(Value{}, object.NewDict(t).Value())
	return p.extra().Set(t, key, value)
}

// Remove a name that is not a variable of the code, and return its value.
//
//taipan:def frameLocalsType.pop(key, default=?, /)
func (p *frameLocals) pop(t *Thread, key, fallback Value) (value Value, err error) {
	i, _, err := p.find(t, key, false)
	if i >= 0 {
		return Value{}, t.Raise(object.ValueError, "cannot remove local variables from FrameLocalsProxy")
	}
	if extra := p.extra(); extra != nil && err == nil {
		value, err = extra.Pop(t, key)
	}
	switch {
	case !value.IsZero() || err != nil:
		return value, err
	case fallback.IsZero():
		return Value{}, t.RaiseValue(object.KeyError, key)
	}
	return fallback, nil
}

// Return the value for key, or default.
//
//taipan:def frameLocalsType.get(key, default=None, /)
func (p *frameLocals) get(t *Thread, key, fallback Value) (Value, error) {
	value, err := p.lookUp(t, key)
	if value.IsZero() {
		value = fallback
	}
	return value, err
}

// Return the value for key, after setting it to default if there is none.
//
//taipan:def frameLocalsType.setdefault(key, default=None, /)
func (p *frameLocals) setDefault(t *Thread, key, fallback Value) (Value, error) {
	if value, err := p.lookUp(t, key); !value.IsZero() || err != nil {
		return value, err
	}
	return fallback, p.store(t, key, fallback)
}

// Return the variables as a dict.
//
//taipan:def frameLocalsType.copy()
func (p *frameLocals) copy(t *Thread) (result *object.Dict, err error) {
	names := p.frame.Unit.Code.VariableNames
	result = object.NewDictSized(t, len(names))
	frameUse(t, p.frame, func(f *object.Frame) {
		for i, name := range names {
			if value := frameVariable(f, i).Load(); !value.IsZero() && result.GetStr(name).IsZero() {
				result.SetStr(t, name, value)
			}
		}
	})
	if extra := p.extra(); extra != nil {
		_, err = result.Merge(t, extra, true)
	}
	return result, err
}

func (p *frameLocals) list(t *Thread, item func(key, value Value) Value) (*object.List, error) {
	all, err := p.copy(t)
	list := object.AllocList(t, all.Len())
	for key, value := range all.All {
		list.Append(t, item(key, value))
	}
	return list, err
}

// Return a list of the names.
//
//taipan:def frameLocalsType.keys()
func (p *frameLocals) keys(t *Thread) (*object.List, error) {
	return p.list(t, func(key, _ Value) Value { return key })
}

// Return a list of the values.
//
//taipan:def frameLocalsType.values()
func (p *frameLocals) values(t *Thread) (*object.List, error) {
	return p.list(t, func(_, value Value) Value { return value })
}

// Return a list of pairs of name and value.
//
//taipan:def frameLocalsType.items()
func (p *frameLocals) items(t *Thread) (*object.List, error) {
	return p.list(t, func(key, value Value) Value { return object.NewTuple(key, value).Value() })
}

// Return a list of the names in reverse.
//
//taipan:def frameLocalsType.__reversed__()
func (p *frameLocals) reversed(t *Thread) (*object.List, error) {
	keys, err := p.keys(t)
	slices.Reverse(keys.Locked())
	return keys, err
}

//taipan:slot frameLocalsType.Iter
func (p *frameLocals) iter(t *Thread) (Value, error) {
	keys, err := p.keys(t)
	if err != nil {
		return Value{}, err
	}
	return t.Iter(keys.Value())
}

//taipan:slot frameLocalsType.Len
func (p *frameLocals) length(t *Thread) (int, error) {
	all, err := p.copy(t)
	return all.Len(), err
}

//taipan:slot frameLocalsType.Repr
func (p *frameLocals) repr(t *Thread) (string, error) {
	if !t.EnterRepr(p.Value()) {
		return "{...}", nil
	}
	defer t.LeaveRepr()
	all, err := p.copy(t)
	if err != nil {
		return "", err
	}
	return objectReprAround(t, "", all.Value(), "")
}

//taipan:slot frameLocalsType.Compare
func (p *frameLocals) compare(t *Thread, other Value, op bytecode.CompareOp) (Value, error) {
	if q := object.As[frameLocals](other, frameLocalsType); q != nil && (op == bytecode.Eq || op == bytecode.Ne) {
		return object.NewBool((p.frame == q.frame) == (op == bytecode.Eq)), nil
	}
	if other.Dict() == nil {
		return object.NotImplemented, nil
	}
	all, err := p.copy(t)
	if err != nil {
		return Value{}, err
	}
	return t.Compare(op, all.Value(), other)
}

func frameLocalsAccepts(v Value) bool { return v.Dict() != nil || v.IsExactly(frameLocalsType) }

// Set the names that a dict or another proxy has.
//
//taipan:def frameLocalsType.update(other, /)
func (p *frameLocals) update(t *Thread, other Value) error {
	if !frameLocalsAccepts(other) {
		return t.Raise(object.TypeError, "update() argument must be dict or another FrameLocalsProxy")
	}
	incoming := object.NewDict(t)
	_, err := incoming.MergeMapping(t, other, true)
	for key, value := range incoming.All {
		if err == nil {
			err = p.store(t, key, value)
		}
	}
	return err
}

//taipan:slot frameLocalsType.InPlace[Or]
func (p *frameLocals) inPlaceOr(t *Thread, other Value) (Value, error) {
	if !frameLocalsAccepts(other) {
		return object.NotImplemented, nil
	}
	if err := p.update(t, other); err != nil {
		return Value{}, err
	}
	return p.Value(), nil
}

//taipan:slot frameLocalsType.Binary[Or]
func frameLocalsOr(t *Thread, left, right Value) (Value, error) {
	if !frameLocalsAccepts(left) || !frameLocalsAccepts(right) {
		return object.NotImplemented, nil
	}
	union := object.NewDict(t)
	for _, side := range [...]Value{left, right} {
		if _, err := union.MergeMapping(t, side, true); err != nil {
			return Value{}, err
		}
	}
	return union.Value(), nil
}

//taipan:slot frameLocalsType.Reflected[Or]
func frameLocalsReflectedOr(t *Thread, right, left Value) (Value, error) {
	return frameLocalsOr(t, left, right)
}
