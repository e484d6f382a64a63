// Package sqlite is the module _sqlite3.
//
// Every use of a connection, or of its cursors and blobs, holds the lock of its database. The lock
// is re-entrant, since SQLite calls Python code that may use the connection again.
package sqlite

import (
	"strings"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/wtf8"
	lib "modernc.org/sqlite/lib"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module       = object.DefineModule("_sqlite3", "The DB-API 2.0 interface to SQLite.")
	protocolType = object.NewType(object.TypeSpec{Name: "sqlite3.PrepareProtocol", Flags: object.Subclassable, Doc: "The protocol to which parameters are adapted."})

	baseError         = errorClass("Error", object.ExceptionType)
	warning           = errorClass("Warning", object.ExceptionType)
	interfaceError    = errorClass("InterfaceError", baseError)
	databaseError     = errorClass("DatabaseError", baseError)
	internalError     = errorClass("InternalError", databaseError)
	operationalError  = errorClass("OperationalError", databaseError)
	programmingError  = errorClass("ProgrammingError", databaseError)
	integrityError    = errorClass("IntegrityError", databaseError)
	dataError         = errorClass("DataError", databaseError)
	notSupportedError = errorClass("NotSupportedError", databaseError)

	errorClasses = []*object.Type{baseError, warning, interfaceError, databaseError, internalError,
		operationalError, programmingError, integrityError, dataError, notSupportedError}
)

func errorClass(name string, base *object.Type) *object.Type {
	return object.NewType(object.TypeSpec{Name: "sqlite3." + name, Base: base, Flags: object.Subclassable, SharesLayout: true})
}

// The bits of detect_types.
const (
	parseDeclaredTypes = 1 << iota
	parseColumnNames
)

type moduleState struct {
	adapters, converters object.Shared[object.Dict]
	// basicAdapted is set once int, float, str or bytearray has an adapter.
	basicAdapted       atomic.Bool
	callbackTracebacks atomic.Bool
}

//taipan:exec module
func fill(t *Thread, m *object.Module) error {
	for _, typ := range append([]*object.Type{connectionType, cursorType, blobType, rowType, protocolType}, errorClasses...) {
		m.AddType(t, typ)
	}
	oscall.AddConstants(t, m, resultCodes)
	oscall.AddConstants(t, m, otherConstants)
	m.Add(t, "PARSE_DECLTYPES", object.NewInt(parseDeclaredTypes))
	m.Add(t, "PARSE_COLNAMES", object.NewInt(parseColumnNames))
	m.Add(t, "LEGACY_TRANSACTION_CONTROL", object.NewInt(int(legacyControl)))
	m.Add(t, "threadsafety", object.NewInt(3))
	m.Add(t, "sqlite_version", object.NewASCII(lib.SQLITE_VERSION))
	state := object.State[moduleState](t)
	state.adapters.Store(object.NewDict(t))
	state.converters.Store(object.NewDict(t))
	m.Add(t, "adapters", state.adapters.Load().Value())
	m.Add(t, "converters", state.converters.Load().Value())
	return nil
}

//taipan:new protocolType(*args, **kwargs)
func newProtocol(t *Thread, cls *object.Type, _ object.Args) Value {
	return object.New[object.Header](t, cls).Value()
}

// Open a database, and return a connection to it.
//
//taipan:def module.connect(database, timeout=5.0, detect_types=0, isolation_level='', check_same_thread=True, factory=?, cached_statements=128, uri=False, *, autocommit=-1)
func connect(t *Thread, args object.Args) (Value, error) {
	if args.Len() > 1 && args.Len() <= 8 {
		err := t.Warn(object.DeprecationWarning, 1, "Passing more than 1 positional argument to sqlite3.connect() is deprecated. "+
			"Parameters 'timeout', 'detect_types', 'isolation_level', 'check_same_thread', 'factory', 'cached_statements' and 'uri' "+
			"will become keyword-only parameters in Python 3.15.")
		if err != nil {
			return Value{}, err
		}
	}
	factory := args.At(5)
	names, values := args.Keywords()
	for i, name := range names {
		if name.Str().String() == "factory" {
			factory = values[i]
		}
	}
	if factory.IsZero() {
		factory = connectionType.Value()
	}
	return t.CallArgs(factory, args)
}

// Report whether the text ends with a complete SQL statement.
//
//taipan:def module.complete_statement(statement)
func completeStatement(statement cText) bool {
	d := newDatabase()
	defer d.Close()
	text := d.cString(string(statement))
	defer d.free(text)
	return lib.Xsqlite3_complete(&d.TLS, text) != 0
}

// Choose whether exceptions in callbacks are reported as unraisable.
//
//taipan:def module.enable_callback_tracebacks(enable, /)
func enableCallbackTracebacks(t *Thread, enable int32) {
	object.State[moduleState](t).callbackTracebacks.Store(enable != 0)
}

func isBasic(v Value) bool {
	typ := v.Class()
	return typ == object.IntType || typ == object.FloatType || typ == object.StrType || typ == builtins.ByteArrayType
}

// Register a function that turns instances of a class into SQLite values.
//
//taipan:def module.register_adapter(type, adapter, /)
func registerAdapter(t *Thread, typ, adapter Value) error {
	state := object.State[moduleState](t)
	if isBasic(typ) {
		state.basicAdapted.Store(true)
	}
	return state.adapters.Load().Set(t, object.NewPair(typ, protocolType.Value()), adapter)
}

var nameUpper, nameAdapt, nameConform = object.Intern("upper"), object.Intern("__adapt__"), object.Intern("__conform__")

// Register a function that turns the bytes of a column of the named type into an object.
//
//taipan:def module.register_converter(typename, converter, /)
func registerConverter(t *Thread, name *object.Str, converter Value) error {
	key, err := t.CallMethod(name.Value(), nameUpper)
	if err != nil {
		return err
	}
	return object.State[moduleState](t).converters.Load().Set(t, key, converter)
}

// converterNamed returns a registered converter, or zero.
func converterNamed(t *Thread, name string) (Value, error) {
	key, err := t.CallMethod(oscall.Decode(name), nameUpper)
	if err != nil {
		return Value{}, err
	}
	return object.State[moduleState](t).converters.Load().Get(t, key)
}

// Adapt an object to a protocol, or return alt if it cannot be.
//
//taipan:def module.adapt(obj, proto=?, alt=?, /)
func adapt(t *Thread, v, protocol, otherwise Value) (Value, error) {
	if protocol.IsZero() {
		protocol = protocolType.Value()
	}
	adapter, err := object.State[moduleState](t).adapters.Load().Get(t, object.NewPair(v.Type().Value(), protocol))
	if err != nil {
		return Value{}, err
	}
	if !adapter.IsZero() {
		return t.Call(adapter, v)
	}
	for _, way := range [...]struct {
		owner    Value
		name     *object.Str
		argument Value
	}{{protocol, nameAdapt, v}, {v, nameConform, protocol}} {
		method, err := t.OptionalAttr(way.owner, way.name)
		if err != nil {
			return Value{}, err
		}
		if method.IsZero() {
			continue
		}
		if adapted, err := t.Call(method, way.argument); err != nil && !object.IsError(err, object.TypeError) || !adapted.IsNone() {
			return adapted, err
		}
	}
	if otherwise.IsZero() {
		return Value{}, t.Raise(programmingError, "can't adapt")
	}
	return otherwise, nil
}

// utf8Of returns the text of s, unless it has surrogates.
func utf8Of(t *Thread, s *object.Str) (string, error) {
	if s.IsASCII() || wtf8.IndexSurrogate(s.String()) < 0 {
		return s.String(), nil
	}
	_, err := builtins.Encode(t, s, "utf-8", "strict")
	return "", err
}

// cText is a parameter that SQLite takes as a C string.
type cText string

func (c *cText) Convert(t *Thread, v Value, p object.Param) error {
	if v.Str() == nil {
		return p.Mismatch(t, "str", v)
	}
	text, err := utf8Of(t, v.Str())
	if strings.IndexByte(text, 0) >= 0 {
		return t.Raise(object.ValueError, "embedded null character")
	}
	*c = cText(text)
	return err
}

// raiseCode raises the exception for one of SQLite's extended result codes.
func raiseCode(t *Thread, code int32, message string) error {
	class := databaseError
	switch code & 0xff {
	case lib.SQLITE_NOMEM:
		return t.NoMemory()
	case lib.SQLITE_INTERNAL, lib.SQLITE_NOTFOUND:
		class = internalError
	case lib.SQLITE_ERROR, lib.SQLITE_PERM, lib.SQLITE_ABORT, lib.SQLITE_BUSY, lib.SQLITE_LOCKED, lib.SQLITE_READONLY, lib.SQLITE_INTERRUPT,
		lib.SQLITE_IOERR, lib.SQLITE_FULL, lib.SQLITE_CANTOPEN, lib.SQLITE_PROTOCOL, lib.SQLITE_EMPTY, lib.SQLITE_SCHEMA:
		class = operationalError
	case lib.SQLITE_TOOBIG:
		class = dataError
	case lib.SQLITE_CONSTRAINT, lib.SQLITE_MISMATCH:
		class = integrityError
	case lib.SQLITE_MISUSE, lib.SQLITE_RANGE:
		class = interfaceError
	}
	e, err := t.NewException(class, oscall.Decode(message))
	if err != nil {
		return err
	}
	name := "unknown"
	for _, c := range resultCodes {
		if c.Value == int64(code) {
			name = c.Name
		}
	}
	attributes := t.InstanceDict(e.Value())
	attributes.SetName(t, "sqlite_errorcode", object.NewInt(int(code)))
	attributes.SetName(t, "sqlite_errorname", object.NewASCII(name))
	return t.Throw(e)
}
