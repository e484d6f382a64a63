// Package constant describes Python's compile-time constants as plain Go
// values, so that the parser and the compiler need no Python objects.
package constant

// Value is a constant. It holds one of the types of this package, or one of:
//
//	bool
//	int64
//	*big.Int    only for a number that does not fit int64
//	float64
//	complex128
//	string      UTF-8, extended to lone surrogates
type Value = any

// None is the type of Python's None.
type None struct{}

// Ellipsis is the type of Python's "...".
type Ellipsis struct{}

// Bytes is a bytes constant.
type Bytes string

// Tuple is a tuple of constants.
type Tuple []Value

// FrozenSet is a frozenset of constants.
type FrozenSet []Value
