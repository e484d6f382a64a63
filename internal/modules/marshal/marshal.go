// Package marshal is Python's marshal module. Values use CPython's format. Code objects use taipan's
// own, under a tag that CPython does not have, so each refuses the other's code.
package marshal

import (
	"bytes"

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is a Python value.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("marshal", "Write and read simple values and code in a binary format.")

// The versions of the format that brought each feature.
const (
	versionBinaryFloats = 2
	versionReferences   = 3
	versionShortForms   = 4
	versionSlices       = 5
	currentVersion      = 5
)

const (
	maxDepth = 2000

	// digitBits is the width of the digits of a long integer.
	digitBits = 15

	// flagRemembered is added to the tag of a value that a later tagReference may name.
	flagRemembered = 0x80
)

// The tags that open each value.
const (
	tagNull               = '0'
	tagNone               = 'N'
	tagFalse              = 'F'
	tagTrue               = 'T'
	tagStopIteration      = 'S'
	tagEllipsis           = '.'
	tagInt                = 'i'
	tagInt64              = 'I'
	tagLong               = 'l'
	tagTextFloat          = 'f'
	tagFloat              = 'g'
	tagTextComplex        = 'x'
	tagComplex            = 'y'
	tagBytes              = 's'
	tagStr                = 'u'
	tagInternedStr        = 't'
	tagASCII              = 'a'
	tagInternedASCII      = 'A'
	tagShortASCII         = 'z'
	tagShortInternedASCII = 'Z'
	tagTuple              = '('
	tagShortTuple         = ')'
	tagList               = '['
	tagDict               = '{'
	tagSet                = '<'
	tagFrozenSet          = '>'
	tagSlice              = ':'
	tagReference          = 'r'
	tagCode               = 'k'
	tagCPythonCode        = 'c'
)

var (
	nameRead     = object.Intern("read")
	nameReadInto = object.Intern("readinto")
	nameWrite    = object.Intern("write")
)

//taipan:exec module
func fillModule(t *Thread, m *object.Module) error {
	m.Add(t, "version", object.NewInt(currentVersion))
	return nil
}

// Return the bytes that stand for a value.
//
//taipan:def module.dumps(value, version=5, /, *, allow_code=True)
func dumps(t *Thread, value Value, version int32, allowCode bool) ([]byte, error) {
	if err := object.Hooks.Audit(t, "marshal.dumps", value, object.NewInt(int(version))); err != nil {
		return nil, err
	}
	w := writer{t: t, version: int(version), allowCode: allowCode}
	err := w.value(value)
	return w.out, err
}

// Write a value to a binary file.
//
//taipan:def module.dump(value, file, version=5, /, *, allow_code=True)
func dump(t *Thread, value, file Value, version int32, allowCode bool) (Value, error) {
	data, err := dumps(t, value, version, allowCode)
	if err != nil {
		return Value{}, err
	}
	return t.CallMethod(file, nameWrite, object.WrapBytes(data))
}

// Return the value at the start of a bytes-like object.
//
//taipan:def module.loads(bytes, /, *, allow_code=True)
func loads(t *Thread, data []byte, allowCode bool) (Value, error) {
	data = bytes.Clone(data) // the source may be mutable, and the audit hook may keep what it is given
	if err := object.Hooks.Audit(t, "marshal.loads", object.WrapBytes(data)); err != nil {
		return Value{}, err
	}
	r := reader{t: t, data: data, allowCode: allowCode}
	return r.required("object")
}

// Read one value from a binary file.
//
//taipan:def module.load(file, /, *, allow_code=True)
func load(t *Thread, file Value, allowCode bool) (Value, error) {
	probe, err := t.CallMethod(file, nameRead, object.NewInt(0))
	if err != nil {
		return Value{}, err
	}
	if probe.Bytes() == nil {
		return Value{}, t.Raise(object.TypeError, "file.read() returned not bytes but %s", probe.TypeName())
	}
	if err := object.Hooks.Audit(t, "marshal.load"); err != nil {
		return Value{}, err
	}
	r := reader{t: t, file: file, allowCode: allowCode}
	return r.required("object")
}
