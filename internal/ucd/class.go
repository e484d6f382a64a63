package ucd

// A Class is a set of the character classes that str methods and the scanner test.
type Class uint16

// The classes, each as Python defines it.
const (
	Alpha Class = 1 << iota
	Decimal
	Digit
	Numeric
	Lower
	Upper
	Title
	Space
	LineBreak
	Printable
	XIDStart
	XIDContinue
	caseIgnorable
	expands // some case mapping gives several code points

	Alnum = Alpha | Decimal | Digit | Numeric
	Cased = Lower | Upper | Title
)

type classRecord struct {
	class Class
	delta [4]int32 // by Case: from the code point to the first one of its mapping
}

// ClassOf returns the classes that r belongs to.
func ClassOf(r rune) Class {
	if uint32(r) < uint32(len(latin1Classes)) {
		return latin1Classes[r]
	}
	return wideClass(r)
}

func wideClass(r rune) Class {
	if uint32(r) > maxRune {
		return 0
	}
	return classRecords[classTrie.get(r)].class
}

// Is reports whether r belongs to any of the classes in c.
func Is(c Class, r rune) bool { return ClassOf(r)&c != 0 }

// IsXIDStart reports whether r has the XID_Start property. The underscore does not.
func IsXIDStart(r rune) bool { return Is(XIDStart, r) }

// IsXIDContinue reports whether r has the XID_Continue property.
func IsXIDContinue(r rune) bool { return Is(XIDContinue, r) }

// IsPrintable reports whether repr shows r without an escape.
func IsPrintable(r rune) bool { return Is(Printable, r) }

// IsSpace reports whether str.isspace accepts r.
func IsSpace(r rune) bool { return Is(Space, r) }

// DecimalValue returns the value of a decimal digit of any script, or -1.
func DecimalValue(r rune) int { return int(Current.Properties(r).Decimal) }
