package csv

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var dialectType = object.NewType(object.TypeSpec{Name: "_csv.Dialect", Flags: object.Subclassable, Doc: "The conventions of a CSV file."})

// unset stands for a character that a dialect does without.
const unset = -1

type dialect struct {
	object.Header
	delimiter, quote, escape              rune
	terminator                            string
	quoting                               int
	doubleQuote, skipInitialSpace, strict bool
}

var optionNames = [...]string{"delimiter", "doublequote", "escapechar", "lineterminator", "quotechar", "quoting", "skipinitialspace", "strict"}

//taipan:new dialectType(dialect=?, delimiter=?, doublequote=?, escapechar=?, lineterminator=?, quotechar=?, quoting=?, skipinitialspace=?, strict=?)
func dialectNew(t *Thread, cls *object.Type, base, delimiter, doubleQuote, escape, terminator, quote, quoting, skip, strict Value) (_ Value, err error) {
	options := [...]Value{delimiter, doubleQuote, escape, terminator, quote, quoting, skip, strict}
	if !base.IsZero() {
		if base.Str() != nil {
			if base, err = getDialect(t, base); err != nil {
				return Value{}, err
			}
		}
		if base.IsInstance(dialectType) && options == [len(options)]Value{} {
			return base, nil
		}
		for i, name := range optionNames {
			if options[i].IsZero() {
				if options[i], err = t.OptionalAttr(base, object.Intern(name)); err != nil {
					return Value{}, err
				}
			}
		}
	}
	d := object.New[dialect](t, cls)
	d.delimiter, d.quote, d.escape, d.terminator, d.doubleQuote = ',', '"', unset, "\r\n", true
	for i, name := range optionNames {
		if err == nil && !options[i].IsZero() {
			err = d.set(t, name, options[i])
		}
	}
	if d.quote == unset && options[slices.Index(optionNames[:], "quoting")].IsZero() {
		d.quoting = quoteNone
	}
	if err == nil {
		err = d.check(t)
	}
	if err != nil {
		return Value{}, err
	}
	return d.Value(), nil
}

func (d *dialect) set(t *Thread, name string, v Value) (err error) {
	switch name {
	case "delimiter":
		d.delimiter, err = character(t, name, v, "")
	case "escapechar":
		d.escape, err = character(t, name, v, " or None")
	case "quotechar":
		d.quote, err = character(t, name, v, " or None")
	case "doublequote":
		d.doubleQuote, err = t.Truth(v)
	case "skipinitialspace":
		d.skipInitialSpace, err = t.Truth(v)
	case "strict":
		d.strict, err = t.Truth(v)
	case "lineterminator":
		if v.Str() == nil {
			return t.Raise(object.TypeError, `"%s" must be a string, not %s`, name, t.FullTypeName(v.Type()))
		}
		d.terminator = v.Str().String()
	case "quoting":
		if !v.IsExactly(object.IntType) {
			return t.Raise(object.TypeError, `"%s" must be an integer`, name)
		}
		d.quoting, err = t.AsInt(v)
	}
	return err
}

func character(t *Thread, name string, v Value, orNone string) (rune, error) {
	switch s := v.Str(); {
	case v == object.None && orNone != "":
		return unset, nil
	case s == nil:
		return 0, t.Raise(object.TypeError, `"%s" must be a unicode character%s, not %s`, name, orNone, t.FullTypeName(v.Type()))
	case s.Len() != 1:
		return 0, t.Raise(object.TypeError, `"%s" must be a unicode character%s, not a string of length %d`, name, orNone, s.Len())
	default:
		r, _ := wtf8.DecodeRune(s.String())
		return r, nil
	}
}

func (d *dialect) inTerminator(r rune) bool {
	return r != unset && strings.Contains(d.terminator, string(wtf8.AppendRune(make([]byte, 0, 4), r)))
}

func (d *dialect) check(t *Thread) error {
	switch {
	case d.quoting < quoteMinimal || d.quoting > quoteNotNull:
		return t.Raise(object.TypeError, `bad "quoting" value`)
	case d.quote == unset && d.quoting != quoteNone:
		return t.Raise(object.TypeError, "quotechar must be set if quoting enabled")
	}
	names, chars := [...]string{"delimiter", "escapechar", "quotechar"}, [...]rune{d.delimiter, d.escape, d.quote}
	for i, r := range chars {
		if isNewline(r) || r == ' ' && i > 0 && d.skipInitialSpace {
			return t.Raise(object.ValueError, "bad %s value", names[i])
		}
		if d.inTerminator(r) {
			return t.Raise(object.ValueError, "bad %s or lineterminator value", names[i])
		}
	}
	for i, r := range chars {
		if later := slices.Index(chars[i+1:], r); later >= 0 && r != unset {
			return t.Raise(object.ValueError, "bad %s or %s value", names[i], names[i+1+later])
		}
	}
	return nil
}

func isNewline(r rune) bool { return r == '\n' || r == '\r' }

// notable marks the bytes that start a character with a meaning in the dialect, or one of also.
func (d *dialect) notable(also string) (table [256]bool) {
	for _, r := range []rune{d.delimiter, d.escape, d.quote, '\n', '\r'} {
		if r != unset {
			table[wtf8.AppendRune(make([]byte, 0, 4), r)[0]] = true
		}
	}
	for i := range wtf8.Runes(also) {
		table[also[i]] = true
	}
	return table
}

// plainPrefix returns how many bytes at the start of s are not notable.
func plainPrefix(notable *[256]bool, s string) (n int) {
	for n < len(s) && !notable[s[n]] {
		n++
	}
	return n
}

func characterOrNone(r rune) Value {
	if r == unset {
		return object.None
	}
	return object.NewChar(r)
}

//taipan:get dialectType.delimiter
func dialectDelimiter(d *dialect) Value { return characterOrNone(d.delimiter) }

//taipan:get dialectType.escapechar
func dialectEscape(d *dialect) Value { return characterOrNone(d.escape) }

//taipan:get dialectType.quotechar
func dialectQuote(d *dialect) Value { return characterOrNone(d.quote) }

//taipan:get dialectType.lineterminator
func dialectTerminator(d *dialect) string { return d.terminator }

//taipan:get dialectType.quoting
func dialectQuoting(d *dialect) int { return d.quoting }

//taipan:member dialectType.doublequote
func dialectDoubleQuote(d *dialect) bool { return d.doubleQuote }

//taipan:member dialectType.skipinitialspace
func dialectSkipInitialSpace(d *dialect) bool { return d.skipInitialSpace }

//taipan:member dialectType.strict
func dialectStrict(d *dialect) bool { return d.strict }

// Refuse to be pickled.
//
//taipan:def dialectType.__reduce__(*args)
//taipan:def dialectType.__reduce_ex__(*args)
func dialectReduce(t *Thread, d *dialect, _ []Value) error {
	return t.Raise(object.TypeError, "cannot pickle '%s' instances", d.Type().ShortName())
}
