// Package builtins holds the methods of the built-in types, a file or more for each, and the
// builtins module. Package object declares the types; docs/native-code.md explains the directives.
package builtins

import "github.com/taipan-py/taipan/internal/object"

//go:generate go run ../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("builtins", "The functions, classes and constants that every module can use without importing them.")
