package contextvars

import (
	"fmt"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	variableType = object.NewType(object.TypeSpec{Name: "_contextvars.ContextVar", Doc: "A variable that has a value in each context."})
	tokenType    = object.NewType(object.TypeSpec{Name: "_contextvars.Token", Doc: "What undoes one setting of a context variable."})
	missingType  = object.NewType(object.TypeSpec{Name: "Token.MISSING"})

	missing = object.New[object.Header](nil, missingType).Value()

	lastSerial atomic.Uint64
)

func init() {
	tokenType.Static.Fill = func(t *Thread, dict *object.Dict) {
		dict.SetName(t, "MISSING", missing)
		dict.SetName(t, "__hash__", object.None)
	}
}

type variable struct {
	object.Header
	name, fallback Value
	serial         uint64
}

type token struct {
	object.Header
	context  *Context
	variable *variable
	old      Value
	used     atomic.Bool
}

//taipan:new variableType(name, /, *, default=?)
func newVariable(t *Thread, cls *object.Type, name, fallback Value) (*variable, error) {
	if name.Str() == nil {
		return nil, t.Raise(object.TypeError, "context variable name must be a str")
	}
	v := object.New[variable](t, cls)
	v.name, v.fallback, v.serial = name, fallback, lastSerial.Add(1)
	_, err := t.Hash(name)
	return v, err
}

//taipan:member variableType.name
func (v *variable) getName() Value { return v.name }

// Return the value in the current context, or else a default, or else raise LookupError.
//
//taipan:def variableType.get(default=?, /)
func (v *variable) get(t *Thread, fallback Value) (Value, error) {
	for _, value := range [...]Value{current(t).values.Load().get(v), fallback, v.fallback} {
		if !value.IsZero() {
			return value, nil
		}
	}
	return Value{}, t.RaiseValue(object.LookupError, v.Value())
}

// Set the value in the current context, and return a token that undoes it.
//
//taipan:def variableType.set(value, /)
func (v *variable) set(t *Thread, value Value) *token {
	c, undo := current(t), object.New[token](t, tokenType)
	undo.context, undo.variable, undo.old = c, v, c.values.Load().get(v)
	c.values.Store(c.values.Load().with(v, v.serial, value))
	return undo
}

// Undo the set() that returned the token.
//
//taipan:def variableType.reset(token, /)
func (v *variable) reset(t *Thread, given Value) error {
	switch undo, c := object.As[token](given, tokenType), current(t); {
	case undo == nil:
		return t.Raise(object.TypeError, "expected an instance of Token, got %s", t.ReprText(given))
	case undo.used.Load():
		return t.Raise(object.RuntimeError, "%s has already been used once", t.ReprText(given))
	case undo.variable != v:
		return t.Raise(object.ValueError, "%s was created by a different ContextVar", t.ReprText(given))
	case undo.context != c:
		return t.Raise(object.ValueError, "%s was created in a different Context", t.ReprText(given))
	default:
		undo.used.Store(true)
		c.values.Store(c.values.Load().with(v, v.serial, undo.old))
		return nil
	}
}

//taipan:slot variableType.Repr
func (v *variable) repr(t *Thread) (string, error) {
	text := "<ContextVar"
	for i, part := range [...]Value{v.name, v.fallback} {
		if part.IsZero() {
			break
		}
		shown, err := t.Repr(part)
		if err != nil {
			return "", err
		}
		text += [...]string{" name=", " default="}[i] + shown.String()
	}
	return fmt.Sprintf("%s at %#x>", text, v.Value().Bits()), nil
}

// Return a generic alias of the class.
//
//taipan:classmethod variableType.__class_getitem__(object, /)
//taipan:classmethod tokenType.__class_getitem__(object, /)
func genericAlias(t *Thread, cls, args Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls, args)
}

//taipan:slot tokenType.New
func newToken(t *Thread, _ *object.Type, _ object.Args) (Value, error) {
	return Value{}, t.Raise(object.RuntimeError, "Tokens can only be created by ContextVars")
}

//taipan:slot tokenType.Hash
func (k *token) hash(t *Thread) (int64, error) {
	return 0, t.Raise(object.TypeError, "unhashable type: '%s'", tokenType.Name())
}

//taipan:get tokenType.var
func (k *token) getVariable() *variable { return k.variable }

//taipan:get tokenType.old_value
func (k *token) oldValue() Value {
	if k.old.IsZero() {
		return missing
	}
	return k.old
}

// Return the token.
//
//taipan:def tokenType.__enter__()
func (k *token) enter() *token { return k }

// Undo the set() that returned the token.
//
//taipan:def tokenType.__exit__(type, val, tb, /)
func (k *token) exit(t *Thread, _, _, _ Value) error { return k.variable.reset(t, k.Value()) }

//taipan:slot tokenType.Repr
func (k *token) repr(t *Thread) (string, error) {
	variable, err := k.variable.repr(t)
	if k.used.Load() {
		return fmt.Sprintf("<Token used var=%s at %#x>", variable, k.Value().Bits()), err
	}
	return fmt.Sprintf("<Token var=%s at %#x>", variable, k.Value().Bits()), err
}

//taipan:slot missingType.Repr
func missingRepr(Value) string { return "<Token.MISSING>" }
