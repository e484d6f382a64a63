package builtins

// What only str has. See text.go for the rest.

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

func init() {
	object.StrType.Static.Own.Construct = func(t *Thread, _ Value, args object.Args) (Value, error) {
		if args.Len() == 1 && !args.HasKeywords() {
			return numberStr(t, args.At(0))
		}
		if !args.HasKeywords() {
			if err := t.CheckCount("str", args.Len(), 0, 3); err != nil {
				return Value{}, err
			}
		}
		return object.StrType.New(t, object.StrType, args)
	}
}

//taipan:new object.StrType(object='', encoding=?, errors=?)
func strNew(t *Thread, cls *object.Type, v Value, encoding, errors CodecName) (result Value, err error) {
	switch {
	case v == object.EmptyStr:
		result = v
	case !encoding.Given && !errors.Given:
		result, err = numberStr(t, v)
	case v.Str() != nil:
		err = t.Raise(object.TypeError, "decoding str is not supported")
	case v.Type().Buffer == nil:
		err = t.Raise(object.TypeError, "decoding to str: need a bytes-like object, %s found", v.TypeName())
	default:
		result, err = Decode(t, v, encoding.Or("utf-8"), errors.Or("strict"))
	}
	if err != nil || cls == object.StrType {
		return result, err
	}
	return object.NewStrOf(t, cls, result.Str()), nil
}

//taipan:slot object.StrType.Str
func strStr(s *object.Str) Value { return s.Exact().Value() }

//taipan:slot object.StrType.Repr
func strRepr(t *Thread, s *object.Str) (Value, error) {
	var room [textSmall]byte
	return textOf(t, s.Value()).copyOf(t, textops.Unicode.AppendQuoted(room[:0], s.String()))
}

//taipan:slot object.StrType.Hash
func strHash(s *object.Str) int64 { return int64(s.Hash()) }

//taipan:slot object.StrType.Len
func strLen(s *object.Str) int { return s.Len() }

//taipan:slot object.StrType.Compare
func strCompare(s *object.Str, other Value, op bytecode.CompareOp) Value {
	if o := other.Str(); o != nil {
		return textCompare(s.String(), o.String(), op)
	}
	return object.NotImplemented
}

func textCompare(a, b string, op bytecode.CompareOp) Value {
	if op == bytecode.Eq || op == bytecode.Ne {
		return object.NewBool((a == b) == (op == bytecode.Eq))
	}
	return object.NewBool(op.Holds(strings.Compare(a, b)))
}

//taipan:slot object.StrType.Contains
func strContains(t *Thread, s *object.Str, item Value) (bool, error) {
	if sub := item.Str(); sub != nil {
		return strings.Contains(s.String(), sub.String()), nil
	}
	return false, t.Raise(object.TypeError, "'in <string>' requires string as left operand, not %s", item.TypeName())
}

//taipan:slot object.StrType.Concat
func strConcat(t *Thread, s *object.Str, other Value) (Value, error) {
	if o := other.Str(); o != nil {
		return t.ConcatStr(s, o)
	}
	return Value{}, t.Raise(object.TypeError, `can only concatenate str (not "%s") to str`, other.TypeName())
}

//taipan:slot object.StrType.GetItem
func strGetItem(t *Thread, s *object.Str, key Value) (Value, error) {
	if slice := key.Slice(); slice != nil {
		return strSlice(t, s, slice)
	}
	if !key.HasIndex() {
		return Value{}, t.Raise(object.TypeError, "string indices must be integers, not '%s'", key.TypeName())
	}
	i, err := t.AsIndex(key, object.IndexError)
	if err != nil {
		return Value{}, err
	}
	if i, ok := textItemIndex(i, s.Len()); ok {
		return s.At(i), nil
	}
	return Value{}, t.Raise(object.IndexError, "string index out of range")
}

// textItemIndex counts a negative index from the end, and reports whether the result is in range.
func textItemIndex(i, length int) (int, bool) {
	if i < 0 {
		i += length
	}
	return i, uint(i) < uint(length)
}

func strSlice(t *Thread, s *object.Str, slice *object.Slice) (Value, error) {
	b, count, err := slice.Resolve(t, s.Len())
	switch {
	case err != nil:
		return Value{}, err
	case count == 0:
		return object.EmptyStr, nil
	case b.Step == 1 || count == 1:
		return s.Sub(b.Start, b.Start+count).Value(), nil
	case s.IsASCII():
		result, data := object.AllocStr(count, count)
		object.Gather(data, object.ViewBytes(s.String()), b)
		return result.Value(), nil
	}
	out := make([]byte, 0, textSmall)
	cursor := wtf8.NewCursor(s.String(), s.Offset(b.Start), b.Start)
	for i := range count {
		r, _ := wtf8.DecodeRune(s.String()[cursor.Offset(b.Start+i*b.Step):])
		out = wtf8.AppendRune(out, r)
	}
	return object.NewStrFromBytes(out), nil
}

// Return the arguments that rebuild the object.
//
//taipan:def object.StrType.__getnewargs__()
//taipan:def object.BytesType.__getnewargs__()
func textGetNewArgs(t *Thread, self Value) *object.Tuple {
	if s := self.Str(); s != nil {
		return object.NewTuple(object.MakeStr(s.String(), s.Len()).Value())
	}
	return object.NewTuple(object.NewBytesFromString(self.Bytes().String()))
}

// Return the size in memory, in bytes.
//
//taipan:def object.StrType.__sizeof__()
//taipan:def object.BytesType.__sizeof__()
func textSizeOf(t *Thread, self Value) int {
	const header = 32
	return header + len(textOf(t, self).s)
}

// Return a copy fit for comparing without regard to case.
//
//taipan:def object.StrType.casefold()
func strCaseFold(t *Thread, self Value) (Value, error) { return textRecase(t, self, textops.CaseFold) }

// Tell whether there are characters and all are decimal digits.
//
//taipan:def object.StrType.isdecimal()
func strIsDecimal(t *Thread, self Value) bool { return textIsAll(t, self, ucd.Decimal) }

// Tell whether there are characters and all have a numeric value.
//
//taipan:def object.StrType.isnumeric()
func strIsNumeric(t *Thread, self Value) bool { return textIsAll(t, self, ucd.Numeric) }

// Tell whether repr needs no escape for any character but quotes and backslashes.
//
//taipan:def object.StrType.isprintable()
func strIsPrintable(s *object.Str) bool { return textops.Unicode.All(s.String(), ucd.Printable) }

// Tell whether this is a Python name or keyword.
//
//taipan:def object.StrType.isidentifier()
func strIsIdentifier(s *object.Str) bool { return textops.IsIdentifier(s.String()) }

// Return the text as bytes in the given encoding.
//
//taipan:def object.StrType.encode(encoding='utf-8', errors='strict')
func strEncode(t *Thread, s *object.Str, encoding, errors CodecName) (Value, error) {
	return Encode(t, s, encoding.Or("utf-8"), errors.Or("strict"))
}

// Return a table for translate: from a dict, or from two strings of equal length and a third of
// characters to delete.
//
//taipan:staticmethod object.StrType.maketrans(x, y=?, z=?, /)
func strMakeTrans(t *Thread, x Value, to, deleted *object.Str) (*object.Dict, error) {
	table, from := object.NewDict(t), x.Str()
	switch {
	case to == nil:
		return table, strTableFromDict(t, table, x)
	case from == nil:
		return nil, t.Raise(object.TypeError, "first maketrans argument must be a string if there is a second argument")
	case from.Len() != to.Len():
		return nil, t.Raise(object.ValueError, "the first two maketrans arguments must have equal length")
	}
	rest := to.String()
	for _, r := range wtf8.Runes(from.String()) {
		target, size := wtf8.DecodeRune(rest)
		if rest = rest[size:]; table.Set(t, object.NewInt(int(r)), object.NewInt(int(target))) != nil {
			return nil, t.NoMemory()
		}
	}
	if deleted != nil {
		for _, r := range wtf8.Runes(deleted.String()) {
			if err := table.Set(t, object.NewInt(int(r)), object.None); err != nil {
				return nil, err
			}
		}
	}
	return table, nil
}

func strTableFromDict(t *Thread, table *object.Dict, source Value) error {
	if !source.IsExactly(object.DictType) {
		return t.Raise(object.TypeError, "if you give only one argument to maketrans it must be a dict")
	}
	for key, value := range source.Dict().All {
		switch s := key.Str(); {
		case s != nil && s.Len() == 1:
			r, _ := wtf8.DecodeRune(s.String())
			key = object.NewInt(int(r))
		case s != nil:
			return t.Raise(object.ValueError, "string keys in translate table must be of length 1")
		case !key.IsInt():
			return t.Raise(object.TypeError, "keys in translate table must be strings or integers")
		}
		if err := table.Set(t, key, value); err != nil {
			return err
		}
	}
	return nil
}

// LookupCharacter returns mapping[ord(r)], or zero after a LookupError.
func LookupCharacter(t *Thread, mapping Value, r rune) (Value, error) {
	if mapping.IsExactly(object.DictType) {
		return mapping.Dict().Get(t, object.NewInt(int(r)))
	}
	v, err := t.GetItem(mapping, object.NewInt(int(r)))
	if err != nil && object.IsError(err, object.LookupError) {
		return Value{}, nil
	}
	return v, err
}

// Return a copy in which each character c has become table[ord(c)]: a code point, a string, or None
// to delete it. A LookupError leaves it as it is.
//
//taipan:def object.StrType.translate(table, /)
func strTranslate(t *Thread, s *object.Str, table Value) (Value, error) {
	var known [utf8.RuneSelf]Value
	var simple [256]byte // the ASCII that a byte is known to become, or 0
	text := s.String()
	out := slices.Grow(make([]byte, 0, textSmall), len(text))
	for i := 0; i < len(text); {
		if b := simple[text[i]]; b != 0 {
			out, i = append(out, b), i+1
			continue
		}
		r, size := wtf8.DecodeRune(text[i:])
		var target Value
		if i += size; r < utf8.RuneSelf {
			target = known[r]
		}
		if target.IsZero() {
			var err error
			if target, err = strTranslation(t, table, r); err != nil {
				return Value{}, err
			}
			if r < utf8.RuneSelf {
				if known[r] = target; target.IsSmallInt() && target.SmallInt() < utf8.RuneSelf {
					simple[r] = byte(target.SmallInt())
				}
			}
		}
		if target.IsSmallInt() {
			out = wtf8.AppendRune(out, rune(target.SmallInt()))
		} else if out = append(out, target.Str().String()...); len(out) > object.MaxLength {
			return Value{}, t.NoMemory()
		}
	}
	return textOf(t, s.Value()).copyOf(t, out)
}

// strTranslation returns what r becomes: a small int or a str.
func strTranslation(t *Thread, table Value, r rune) (Value, error) {
	switch target, err := LookupCharacter(t, table, r); {
	case target.IsZero():
		return object.NewInt(int(r)), err
	case target == object.None:
		return object.EmptyStr, nil
	case target.Str() != nil && len(target.Str().String()) == 1:
		return object.NewInt(int(target.Str().String()[0])), nil
	case target.Str() != nil:
		return target, nil
	case !target.IsInt():
		return Value{}, t.Raise(object.TypeError, "character mapping must return integer, None or str")
	default:
		if n, ok := target.Int64(); ok && uint64(n) <= utf8.MaxRune {
			return object.NewInt64(n), nil
		}
		return Value{}, t.Raise(object.ValueError, "character mapping must be in range(0x110000)")
	}
}
