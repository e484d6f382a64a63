// Package codecs is the module _codecs. The registry is in package builtins, since str and bytes use
// it, and the conversions are in package codec.
package codecs

import (
	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_codecs", "The codec registry and the built-in codecs.")

// Register a function that returns the CodecInfo for an encoding's name, or None.
//
//taipan:def module.register(search_function, /)
func register(t *Thread, search Value) error {
	if !search.IsCallable() {
		return t.Raise(object.TypeError, "argument must be callable")
	}
	builtins.CodecsOf(t).Register(search)
	return nil
}

// Remove a search function, if it is registered.
//
//taipan:def module.unregister(search_function, /)
func unregister(t *Thread, search Value) { builtins.CodecsOf(t).Unregister(search) }

// Return the CodecInfo of an encoding.
//
//taipan:def module.lookup(encoding, /)
func lookup(t *Thread, encoding builtins.CodecName) (Value, error) {
	return builtins.LookupCodec(t, encoding.Name)
}

func convert(t *Thread, decode bool, input Value, encoding, errors builtins.CodecName) (Value, error) {
	info, err := builtins.LookupCodec(t, encoding.Or("utf-8"))
	if err != nil {
		return Value{}, err
	}
	return builtins.CallCodec(t, info, decode, input, encoding.Or("utf-8"), errors)
}

// Encode obj with the named codec.
//
//taipan:def module.encode(obj, encoding=?, errors=?)
func encode(t *Thread, input Value, encoding, errors builtins.CodecName) (Value, error) {
	return convert(t, false, input, encoding, errors)
}

// Decode obj with the named codec.
//
//taipan:def module.decode(obj, encoding=?, errors=?)
func decode(t *Thread, input Value, encoding, errors builtins.CodecName) (Value, error) {
	return convert(t, true, input, encoding, errors)
}

// Register an error handler, which takes a UnicodeError and returns a replacement and a position.
//
//taipan:def module.register_error(errors, handler, /)
func registerError(t *Thread, name builtins.CodecName, handler Value) error {
	if !handler.IsCallable() {
		return t.Raise(object.TypeError, "handler must be callable")
	}
	builtins.CodecsOf(t).SetErrorHandler(name.Name, handler)
	return nil
}

// Remove an error handler, and tell whether there was one.
//
//taipan:def module._unregister_error(errors, /)
func unregisterError(t *Thread, name builtins.CodecName) (bool, error) {
	if builtins.IsStandardErrorHandler(name.Name) {
		return false, t.Raise(object.ValueError, "cannot un-register built-in error handler '%s'", name.Name)
	}
	return builtins.CodecsOf(t).SetErrorHandler(name.Name, Value{}), nil
}

// Return the error handler with the given name.
//
//taipan:def module.lookup_error(name, /)
func lookupError(t *Thread, name builtins.CodecName) (Value, error) {
	return builtins.LookupErrorHandler(t, name.Name)
}
