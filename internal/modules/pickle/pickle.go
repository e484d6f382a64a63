// Package pickle is the _pickle module. The library's pickletools module describes the format.
package pickle

import (
	"strings"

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
	module = object.DefineModule("_pickle", "The native pickler and unpickler.")

	pickleError     = errorType("PickleError", object.ExceptionType)
	picklingError   = errorType("PicklingError", pickleError)
	unpicklingError = errorType("UnpicklingError", pickleError)
)

func errorType(name string, base *object.Type) *object.Type {
	return object.NewType(object.TypeSpec{Name: "_pickle." + name, Base: base, SharesLayout: true, Flags: object.Subclassable | object.Weakrefable})
}

const (
	highestProtocol = 5
	defaultProtocol = 5
)

// The opcodes.
const (
	opMark           = '('
	opStop           = '.'
	opPop            = '0'
	opPopMark        = '1'
	opDup            = '2'
	opFloat          = 'F'
	opInt            = 'I'
	opBinInt         = 'J'
	opBinInt1        = 'K'
	opLong           = 'L'
	opBinInt2        = 'M'
	opNone           = 'N'
	opPersID         = 'P'
	opBinPersID      = 'Q'
	opReduce         = 'R'
	opString         = 'S'
	opBinString      = 'T'
	opShortBinString = 'U'
	opUnicode        = 'V'
	opBinUnicode     = 'X'
	opAppend         = 'a'
	opBuild          = 'b'
	opGlobal         = 'c'
	opDict           = 'd'
	opEmptyDict      = '}'
	opAppends        = 'e'
	opGet            = 'g'
	opBinGet         = 'h'
	opInst           = 'i'
	opLongBinGet     = 'j'
	opList           = 'l'
	opEmptyList      = ']'
	opObj            = 'o'
	opPut            = 'p'
	opBinPut         = 'q'
	opLongBinPut     = 'r'
	opSetItem        = 's'
	opTuple          = 't'
	opEmptyTuple     = ')'
	opSetItems       = 'u'
	opBinFloat       = 'G'
	opBinBytes       = 'B'
	opShortBinBytes  = 'C'
)

// The opcodes of protocol 2 and later.
const (
	opProto = 0x80 + iota
	opNewObj
	opExt1
	opExt2
	opExt4
	opTuple1
	opTuple2
	opTuple3
	opNewTrue
	opNewFalse
	opLong1
	opLong4
	opShortBinUnicode
	opBinUnicode8
	opBinBytes8
	opEmptySet
	opAddItems
	opFrozenSet
	opNewObjEx
	opStackGlobal
	opMemoize
	opFrame
	opByteArray8
	opNextBuffer
	opReadOnlyBuffer
)

var (
	nameReduceEx = object.Intern("__reduce_ex__")
	nameReduce   = object.Intern("__reduce__")
	nameName     = object.Intern("__name__")
	nameQualName = object.Intern("__qualname__")
	nameModule   = object.Intern("__module__")
	nameClass    = object.Intern("__class__")
	nameNew      = object.Intern("__new__")
	nameDict     = object.Intern("__dict__")
	nameSetState = object.Intern("__setstate__")
	nameExtend   = object.Intern("extend")
	nameAppend   = object.Intern("append")
	nameAdd      = object.Intern("add")
	nameWrite    = object.Intern("write")

	namePersistentID    = object.Intern("persistent_id")
	namePersistentLoad  = object.Intern("persistent_load")
	nameFindClass       = object.Intern("find_class")
	nameReducerOverride = object.Intern("reducer_override")
	nameDispatchTable   = object.Intern("dispatch_table")
)

// registries are copyreg's tables.
type registries struct{ dispatch, extensions, extensionNames, extensionCache Value }

//taipan:exec module
func exec(t *Thread, m *object.Module) (err error) {
	for _, typ := range [...]*object.Type{picklerType, unpicklerType, bufferType, pickleError, picklingError, unpicklingError} {
		m.AddType(t, typ)
	}
	r := object.State[registries](t)
	for name, table := range map[string]*Value{
		"dispatch_table": &r.dispatch, "_extension_registry": &r.extensions,
		"_inverted_registry": &r.extensionNames, "_extension_cache": &r.extensionCache,
	} {
		v, err := t.ImportFrom("copyreg", name)
		if err != nil {
			return err
		}
		table.Store(v)
	}
	return nil
}

// renameGlobal translates between the names of Python 2 and 3, by the tables with this prefix.
func renameGlobal(t *Thread, prefix string, module, name Value) (Value, Value, error) {
	lookUp := func(table string, key Value) (Value, error) {
		mapping, err := t.ImportFrom("_compat_pickle", prefix+table)
		if err != nil {
			return Value{}, err
		}
		return t.OptionalItem(mapping, key)
	}
	both, err := lookUp("NAME_MAPPING", object.NewPair(module, name))
	if pair := both.Tuple(); pair != nil && pair.Len() == 2 {
		return pair.Items()[0], pair.Items()[1], nil
	}
	if err != nil {
		return module, name, err
	}
	renamed, err := lookUp("IMPORT_MAPPING", module)
	if !renamed.IsZero() {
		module = renamed
	}
	return module, name, err
}

// followPath returns v.a.b.c for the name "a.b.c".
func followPath(t *Thread, v Value, path *object.Str) (_ Value, err error) {
	for part := range strings.SplitSeq(path.String(), ".") {
		if v, err = t.GetAttr(v, path.Part(part)); err != nil {
			break
		}
	}
	return v, err
}

func importModule(t *Thread, name Value) (Value, error) {
	switch s := name.Str(); {
	case s == nil:
		return Value{}, t.Raise(object.TypeError, "module name must be a string")
	case s.Len() == 0:
		return Value{}, t.Raise(object.ValueError, "Empty module name")
	}
	return object.Hooks.Import(t, name.Str())
}

// replaceError returns a new exception with cause as its context.
func replaceError(t *Thread, cause error, typ *object.Type, format string, args ...any) error {
	return object.Chain(t.Raise(typ, format, args...), t.AsException(cause).Value())
}

func typeOf(t *Thread, v Value) string { return t.FullTypeName(v.Type()) }

// Return the pickle of obj.
//
//taipan:def module.dumps(obj, protocol=None, *, fix_imports=True, buffer_callback=None)
func dumps(t *Thread, v, protocol Value, fixImports bool, bufferCallback Value) ([]byte, error) {
	p := object.New[pickler](t, picklerType)
	if err := p.configure(t, protocol, fixImports, bufferCallback); err != nil {
		return nil, err
	}
	return p.run(t, v, Value{}, Value{})
}

// Write the pickle of obj to a file.
//
//taipan:def module.dump(obj, file, protocol=None, *, fix_imports=True, buffer_callback=None)
func dump(t *Thread, v, file, protocol Value, fixImports bool, bufferCallback Value) error {
	p := object.New[pickler](t, picklerType)
	if err := p.init(t, file, protocol, fixImports, bufferCallback); err != nil {
		return err
	}
	return p.dump(t, v)
}

// Return the object that a pickle describes.
//
//taipan:def module.loads(data, /, *, fix_imports=True, encoding='ASCII', errors='strict', buffers=())
func loads(t *Thread, data []byte, fixImports bool, encoding, errors string, buffers Value) (Value, error) {
	u := object.New[unpickler](t, unpicklerType)
	if err := u.configure(t, source{}, fixImports, encoding, errors, buffers); err != nil {
		return Value{}, err
	}
	return u.run(t, input{data: data})
}

// Read a pickle from a file, and return the object that it describes.
//
//taipan:def module.load(file, *, fix_imports=True, encoding='ASCII', errors='strict', buffers=())
func load(t *Thread, file Value, fixImports bool, encoding, errors string, buffers Value) (Value, error) {
	u := object.New[unpickler](t, unpicklerType)
	if err := u.init(t, file, fixImports, encoding, errors, buffers); err != nil {
		return Value{}, err
	}
	return u.load(t)
}
