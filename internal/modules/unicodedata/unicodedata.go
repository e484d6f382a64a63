// Package unicodedata is the module unicodedata, on top of package ucd. Each function is also a method
// of ucd_3_2_0, which answers from the older database.
package unicodedata

import (
	"slices"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("unicodedata", "The Unicode Character Database.")

	databaseType = object.NewType(object.TypeSpec{Name: "unicodedata.UCD"})

	current = &database{version: ucd.Current}
)

type database struct {
	object.Header
	version ucd.Version
}

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	old := object.New[database](t, databaseType)
	old.version = ucd.V3_2
	m.AddType(t, databaseType)
	m.Add(t, "ucd_3_2_0", old.Value())
	m.Add(t, "unidata_version", object.NewASCII(current.versionName()))
	return nil
}

// The version of the database.
//
//taipan:member databaseType.unidata_version
func (db *database) versionName() string { return db.version.String() }

// char is a str of one character.
type char rune

func (c *char) Convert(t *Thread, v Value, p object.Param) error {
	s := v.Str()
	if s == nil {
		return p.Mismatch(t, "a unicode character", v)
	}
	if s.Len() != 1 {
		which := "argument"
		if slices.Contains([]string{"decimal", "digit", "numeric", "name"}, p.Function()) { // these take a default too
			which += " 1"
		}
		return t.Raise(object.TypeError, "%s(): %s must be a unicode character, not a string of length %d", p.Function(), which, s.Len())
	}
	r, _ := wtf8.DecodeRune(s.String())
	*c = char(r)
	return nil
}

func (db *database) of(c char) *ucd.Properties { return db.version.Properties(rune(c)) }

// answer returns v if it is known, or else the caller's default, or else a ValueError.
func answer(t *Thread, v Value, known bool, fallback Value, complaint string) (Value, error) {
	switch {
	case known:
		return v, nil
	case fallback.IsZero():
		return Value{}, t.Raise(object.ValueError, "%s", complaint)
	}
	return fallback, nil
}

// Return a character's general category.
//
//taipan:def databaseType.category(chr, /)
func (db *database) category(c char) string {
	return db.of(c).Category
}

// Return a character's general category.
//
//taipan:def module.category(chr, /)
func category(c char) string { return current.category(c) }

// Return a character's bidirectional class.
//
//taipan:def databaseType.bidirectional(chr, /)
func (db *database) bidirectional(c char) string {
	return db.of(c).Bidirectional
}

// Return a character's bidirectional class.
//
//taipan:def module.bidirectional(chr, /)
func bidirectional(c char) string { return current.bidirectional(c) }

// Return a character's East Asian width.
//
//taipan:def databaseType.east_asian_width(chr, /)
func (db *database) eastAsianWidth(c char) string {
	return db.of(c).EastAsianWidth
}

// Return a character's East Asian width.
//
//taipan:def module.east_asian_width(chr, /)
func eastAsianWidth(c char) string { return current.eastAsianWidth(c) }

// Return a character's canonical combining class.
//
//taipan:def databaseType.combining(chr, /)
func (db *database) combining(c char) int {
	return int(db.of(c).Combining)
}

// Return a character's canonical combining class.
//
//taipan:def module.combining(chr, /)
func combining(c char) int { return current.combining(c) }

// Return a character's decomposition mapping.
//
//taipan:def databaseType.decomposition(chr, /)
func (db *database) decomposition(c char) string {
	return db.version.Decomposition(rune(c))
}

// Return a character's decomposition mapping.
//
//taipan:def module.decomposition(chr, /)
func decomposition(c char) string { return current.decomposition(c) }

// Return 1 if a character is mirrored in right-to-left text, and 0 otherwise.
//
//taipan:def databaseType.mirrored(chr, /)
func (db *database) mirrored(c char) int {
	if db.of(c).Mirrored {
		return 1
	}
	return 0
}

// Return 1 if a character is mirrored in right-to-left text, and 0 otherwise.
//
//taipan:def module.mirrored(chr, /)
func mirrored(c char) int { return current.mirrored(c) }

// Return a character's value as a decimal digit. Without one, return default or raise ValueError.
//
//taipan:def databaseType.decimal(chr, default=?, /)
func (db *database) decimal(t *Thread, c char, fallback Value) (Value, error) {
	n := int(db.of(c).Decimal)
	return answer(t, object.NewInt(n), n >= 0, fallback, "not a decimal")
}

// Return a character's value as a decimal digit. Without one, return default or raise ValueError.
//
//taipan:def module.decimal(chr, default=?, /)
func decimal(t *Thread, c char, fallback Value) (Value, error) {
	return current.decimal(t, c, fallback)
}

// Return a character's value as a digit. Without one, return default or raise ValueError.
//
//taipan:def databaseType.digit(chr, default=?, /)
func (db *database) digit(t *Thread, c char, fallback Value) (Value, error) {
	n := int(db.of(c).Digit)
	return answer(t, object.NewInt(n), n >= 0, fallback, "not a digit")
}

// Return a character's value as a digit. Without one, return default or raise ValueError.
//
//taipan:def module.digit(chr, default=?, /)
func digit(t *Thread, c char, fallback Value) (Value, error) { return current.digit(t, c, fallback) }

// Return a character's numeric value. Without one, return default or raise ValueError.
//
//taipan:def databaseType.numeric(chr, default=?, /)
func (db *database) numeric(t *Thread, c char, fallback Value) (Value, error) {
	p := db.of(c)
	return answer(t, object.NewFloat(p.Numeric), p.IsNumeric, fallback, "not a numeric character")
}

// Return a character's numeric value. Without one, return default or raise ValueError.
//
//taipan:def module.numeric(chr, default=?, /)
func numeric(t *Thread, c char, fallback Value) (Value, error) {
	return current.numeric(t, c, fallback)
}

// Return a character's name. Without one, return default or raise ValueError.
//
//taipan:def databaseType.name(chr, default=?, /)
func (db *database) name(t *Thread, c char, fallback Value) (Value, error) {
	text := db.version.Name(rune(c))
	return answer(t, object.NewASCII(text), text != "", fallback, "no such name")
}

// Return a character's name. Without one, return default or raise ValueError.
//
//taipan:def module.name(chr, default=?, /)
func name(t *Thread, c char, fallback Value) (Value, error) { return current.name(t, c, fallback) }

// Return the character or named sequence with the given name, or raise KeyError.
//
//taipan:def databaseType.lookup(name, /)
func (db *database) lookup(t *Thread, key Value) (string, error) {
	const longestName = 256
	var err error
	if s := key.Str(); s != nil {
		if key, err = builtins.EncodeUTF8(t, s, "strict"); err != nil {
			return "", err
		}
	}
	data, err := t.ReadBytes(key)
	switch text, found := db.version.Lookup(string(data)); {
	case err != nil || found:
		return text, err
	case len(data) > longestName:
		return "", t.Raise(object.KeyError, "name too long")
	}
	return "", t.Raise(object.KeyError, "undefined character name '%s'", string([]rune(string(data))))
}

// Return the character or named sequence with the given name, or raise KeyError.
//
//taipan:def module.lookup(name, /)
func lookup(t *Thread, key Value) (string, error) { return current.lookup(t, key) }

// Return unistr in the normal form NFC, NFD, NFKC or NFKD.
//
//taipan:def databaseType.normalize(form, unistr, /)
func (db *database) normalize(t *Thread, formName string, s *object.Str) (Value, error) {
	form := slices.Index([]string{ucd.NFC: "NFC", ucd.NFD: "NFD", ucd.NFKC: "NFKC", ucd.NFKD: "NFKD"}, formName)
	if form < 0 && s.Len() > 0 {
		return Value{}, t.Raise(object.ValueError, "invalid normalization form")
	}
	if text := db.version.Normalize(ucd.Form(form), s.String()); text != s.String() {
		return builtins.DecodedStr(t, object.ViewBytes(text), nil)
	}
	return s.Exact().Value(), nil
}

// Return unistr in the normal form NFC, NFD, NFKC or NFKD.
//
//taipan:def module.normalize(form, unistr, /)
func normalize(t *Thread, formName string, s *object.Str) (Value, error) {
	return current.normalize(t, formName, s)
}

// Tell whether unistr is in the normal form NFC, NFD, NFKC or NFKD.
//
//taipan:def databaseType.is_normalized(form, unistr, /)
func (db *database) isNormalized(t *Thread, formName string, s *object.Str) (bool, error) {
	normal, err := db.normalize(t, formName, s)
	return err == nil && normal.Str().String() == s.String(), err
}

// Tell whether unistr is in the normal form NFC, NFD, NFKC or NFKD.
//
//taipan:def module.is_normalized(form, unistr, /)
func isNormalized(t *Thread, formName string, s *object.Str) (bool, error) {
	return current.isNormalized(t, formName, s)
}
