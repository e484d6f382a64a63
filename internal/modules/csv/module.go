// Package csv is the module _csv.
package csv

import (
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_csv", "Reading and writing of comma-separated values.")

	errorType = object.NewType(object.TypeSpec{Name: "_csv.Error", Base: object.ExceptionType, Flags: object.Subclassable, SharesLayout: true})
)

// The values of a dialect's quoting.
const (
	quoteMinimal = iota
	quoteAll
	quoteNonNumeric
	quoteNone
	quoteStrings
	quoteNotNull
)

type state struct {
	dialects   object.Shared[object.Dict]
	fieldLimit atomic.Int64
}

func dialects(t *Thread) *object.Dict { return object.State[state](t).dialects.Load() }

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	s := object.State[state](t)
	s.dialects.Store(object.NewDict(t))
	s.fieldLimit.Store(128 << 10)
	for value, name := range []string{"MINIMAL", "ALL", "NONNUMERIC", "NONE", "STRINGS", "NOTNULL"} {
		m.Add(t, "QUOTE_"+name, object.NewInt(value))
	}
	m.Add(t, "_dialects", dialects(t).Value())
	m.AddType(t, dialectType)
	m.AddType(t, errorType)
	m.Add(t, "Reader", readerType.Value())
	m.Add(t, "Writer", writerType.Value())
	return nil
}

// Return the most characters that a field may have, and set it if a new limit is given.
//
//taipan:def module.field_size_limit(new_limit=?)
func fieldSizeLimit(t *Thread, limit Value) (int64, error) {
	current := &object.State[state](t).fieldLimit
	if limit.IsZero() {
		return current.Load(), nil
	}
	if !limit.IsExactly(object.IntType) {
		return 0, t.Raise(object.TypeError, "limit must be an integer")
	}
	n, err := t.AsInt64(limit)
	if err != nil {
		return 0, err
	}
	return current.Swap(n), nil
}

// dialectFrom reads the arguments (first, dialect, /, **fmtparams) of the named function.
func dialectFrom(t *Thread, function string, args object.Args) (*dialect, error) {
	if err := t.CheckCount(function, args.Len(), 1, 2); err != nil {
		return nil, err
	}
	d, err := t.CallArgs(dialectType.Value(), args.Shift())
	if err != nil {
		return nil, err
	}
	return object.Cast[dialect](d), nil
}

// Register a dialect under a name.
//
//taipan:def module.register_dialect(name, dialect='excel', /, **fmtparams)
func registerDialect(t *Thread, args object.Args) error {
	if args.Len() > 0 && args.At(0).Str() == nil {
		return t.Raise(object.TypeError, "dialect name must be a string")
	}
	d, err := dialectFrom(t, "register_dialect", args)
	if err != nil {
		return err
	}
	return dialects(t).Set(t, args.At(0), d.Value())
}

func known(t *Thread, d Value, err error) error {
	if d.IsZero() && err == nil {
		return t.Raise(errorType, "unknown dialect")
	}
	return err
}

// Forget the dialect with the given name.
//
//taipan:def module.unregister_dialect(name)
func unregisterDialect(t *Thread, name Value) error {
	d, err := dialects(t).Pop(t, name)
	return known(t, d, err)
}

// Return the dialect with the given name.
//
//taipan:def module.get_dialect(name)
func getDialect(t *Thread, name Value) (Value, error) {
	d, err := dialects(t).Get(t, name)
	return d, known(t, d, err)
}

// Return the names of the registered dialects.
//
//taipan:def module.list_dialects()
func listDialects(t *Thread) (*object.List, error) { return t.ToList(dialects(t).Value()) }
