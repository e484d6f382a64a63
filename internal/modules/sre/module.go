// Package sre is the module _sre: patterns and matches on top of package regex.
package sre

import (
	"math"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/regex"
	"github.com/taipan-py/taipan/internal/ucd"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_sre", "The regular expression engine behind re.")

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	m.Add(t, "MAGIC", object.NewInt(regex.Magic))
	m.Add(t, "CODESIZE", object.NewInt(regex.CodeSize))
	m.Add(t, "MAXREPEAT", object.NewInt(regex.MaxRepeat))
	m.Add(t, "MAXGROUPS", object.NewInt(regex.MaxGroups))
	return nil
}

// Return the size in bytes of a word of compiled code.
//
//taipan:def module.getcodesize()
func getCodeSize() int { return regex.CodeSize }

// Tell whether a code point is an ASCII letter.
//
//taipan:def module.ascii_iscased(character, /)
func asciiIsCased(r int32) bool { return uint32(regex.LowerASCII(r)-'a') < 26 }

// Return a code point in lower case, if it is an ASCII letter.
//
//taipan:def module.ascii_tolower(character, /)
func asciiToLower(r int32) int { return int(regex.LowerASCII(r)) }

func isCodePoint(r int32) bool { return uint32(r) <= 0x10FFFF }

// Tell whether a code point has another case.
//
//taipan:def module.unicode_iscased(character, /)
func unicodeIsCased(r int32) bool {
	return isCodePoint(r) && (regex.LowerUnicode(r) != r || ucd.To(ucd.UpperCase, r) != r)
}

// Return a code point in lower case.
//
//taipan:def module.unicode_tolower(character, /)
func unicodeToLower(r int32) int {
	if isCodePoint(r) {
		r = regex.LowerUnicode(r)
	}
	return int(r)
}

// Make a Pattern from the code that re._compiler has written for it.
//
//taipan:def module.compile(pattern, flags, code, groups, groupindex, indexgroup)
func compile(t *Thread, source Value, flags int32, code *object.List, groups int, byName *object.Dict, names *object.Tuple) (*pattern, error) {
	items := code.Snapshot(t).Items()
	words := make([]uint32, len(items))
	for i, item := range items {
		n, fits := item.Int64()
		if !item.IsInt() {
			return nil, t.Raise(object.TypeError, "an integer is required")
		} else if !fits || uint64(n) > math.MaxUint32 {
			return nil, t.Raise(object.OverflowError, "regular expression code size limit exceeded")
		}
		words[i] = uint32(n)
	}
	if !source.IsNone() && source.Str() == nil && source.Type().Buffer == nil {
		return nil, notText(t, source)
	}
	re, err := regex.Compile(words, groups)
	if err != nil {
		return nil, t.Raise(object.RuntimeError, "%v", err)
	}
	if err := t.CheckSize(groups, 16); err != nil {
		return nil, err
	}
	p := object.New[pattern](t, patternType)
	p.re, p.source, p.flags, p.groups, p.byName, p.names = re, source, int(flags), groups, byName, names
	return p, nil
}

// Return a generic alias, as in Pattern[str].
//
//taipan:classmethod patternType.__class_getitem__(object, /)
//taipan:classmethod matchType.__class_getitem__(object, /)
func classGetItem(t *Thread, cls *object.Type, args Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls.Value(), args)
}

// Return this same object, which cannot change.
//
//taipan:def patternType.__copy__()
//taipan:def matchType.__copy__()
func shallowCopy(self Value) Value { return self }

// Return this same object, which cannot change.
//
//taipan:def patternType.__deepcopy__(memo, /)
//taipan:def matchType.__deepcopy__(memo, /)
func deepCopy(self, _ Value) Value { return self }
