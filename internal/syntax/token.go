package syntax

// kind is the type of a token. Up to the keywords, the values are those of Python's token module.
type kind uint8

const (
	tEnd kind = iota
	tName
	tNumber
	tString
	tNewline
	tIndent
	tDedent
	tLParen
	tRParen
	tLBracket
	tRBracket
	tColon
	tComma
	tSemicolon
	tPlus
	tMinus
	tStar
	tSlash
	tBar
	tAmpersand
	tLess
	tGreater
	tEqual
	tDot
	tPercent
	tLBrace
	tRBrace
	tEqualEqual
	tNotEqual
	tLessEqual
	tGreaterEqual
	tTilde
	tCaret
	tLeftShift
	tRightShift
	tDoubleStar
	tPlusEqual
	tMinusEqual
	tStarEqual
	tSlashEqual
	tPercentEqual
	tAmpersandEqual
	tBarEqual
	tCaretEqual
	tLeftShiftEqual
	tRightShiftEqual
	tDoubleStarEqual
	tDoubleSlash
	tDoubleSlashEqual
	tAt
	tAtEqual
	tArrow
	tEllipsis
	tWalrus
	tExclamation
	tOperator // a character that no rule uses, such as $
	tTypeIgnore
	tTypeComment
	_
	tFStringStart
	tFStringMiddle
	tFStringEnd
	tTStringStart
	tTStringMiddle
	tTStringEnd
	tComment
	tBlankNewline // a line break that ends no statement
	tError

	kFalse
	kNone
	kTrue
	kAnd
	kAs
	kAssert
	kAsync
	kAwait
	kBreak
	kClass
	kContinue
	kDef
	kDel
	kElif
	kElse
	kExcept
	kFinally
	kFor
	kFrom
	kGlobal
	kIf
	kImport
	kIn
	kIs
	kLambda
	kNonlocal
	kNot
	kOr
	kPass
	kRaise
	kReturn
	kTry
	kWhile
	kWith
	kYield
)

// noColumn is the column of a token that has no text: an indent, a dedent or the end.
const noColumn = -1

type token struct {
	Range
	start, end int32 // the token's text in the source
	kind       kind
	depth      uint8 // how many brackets are open after it
}

// wordKind returns the keyword that word spells, or tName.
func wordKind(word string) kind {
	switch word {
	case "False":
		return kFalse
	case "None":
		return kNone
	case "True":
		return kTrue
	case "and":
		return kAnd
	case "as":
		return kAs
	case "assert":
		return kAssert
	case "async":
		return kAsync
	case "await":
		return kAwait
	case "break":
		return kBreak
	case "class":
		return kClass
	case "continue":
		return kContinue
	case "def":
		return kDef
	case "del":
		return kDel
	case "elif":
		return kElif
	case "else":
		return kElse
	case "except":
		return kExcept
	case "finally":
		return kFinally
	case "for":
		return kFor
	case "from":
		return kFrom
	case "global":
		return kGlobal
	case "if":
		return kIf
	case "import":
		return kImport
	case "in":
		return kIn
	case "is":
		return kIs
	case "lambda":
		return kLambda
	case "nonlocal":
		return kNonlocal
	case "not":
		return kNot
	case "or":
		return kOr
	case "pass":
		return kPass
	case "raise":
		return kRaise
	case "return":
		return kReturn
	case "try":
		return kTry
	case "while":
		return kWhile
	case "with":
		return kWith
	case "yield":
		return kYield
	}
	return tName
}

// operatorKinds gives, for an operator's first character, the token that it is alone,
// followed by "=", doubled, and doubled and followed by "=". Zero means that there is none.
var operatorKinds = [128]struct{ alone, withEqual, doubled, doubledWithEqual kind }{
	'!': {tExclamation, tNotEqual, 0, 0},
	'%': {tPercent, tPercentEqual, 0, 0},
	'&': {tAmpersand, tAmpersandEqual, 0, 0},
	'*': {tStar, tStarEqual, tDoubleStar, tDoubleStarEqual},
	'+': {tPlus, tPlusEqual, 0, 0},
	'-': {tMinus, tMinusEqual, 0, 0},
	'/': {tSlash, tSlashEqual, tDoubleSlash, tDoubleSlashEqual},
	':': {tColon, tWalrus, 0, 0},
	';': {tSemicolon, 0, 0, 0},
	'<': {tLess, tLessEqual, tLeftShift, tLeftShiftEqual},
	'=': {tEqual, tEqualEqual, 0, 0},
	'>': {tGreater, tGreaterEqual, tRightShift, tRightShiftEqual},
	'@': {tAt, tAtEqual, 0, 0},
	'^': {tCaret, tCaretEqual, 0, 0},
	'|': {tBar, tBarEqual, 0, 0},
	'~': {tTilde, 0, 0, 0},
	'$': {tOperator, 0, 0, 0},
	'?': {tOperator, 0, 0, 0},
	'`': {tOperator, 0, 0, 0},
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isHexDigit(c byte) bool { return isDigit(c) || c|0x20-'a' < 6 }

// isWordByte reports whether c can be part of a name. Bytes beyond ASCII are checked later.
func isWordByte(c byte) bool {
	const digits, letters = 0x03ff000000000000, 0x07fffffe87fffffe
	bits := [4]uint64{digits, letters, 1<<64 - 1, 1<<64 - 1}
	return bits[c>>6]>>(c&63)&1 != 0
}
