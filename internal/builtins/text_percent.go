package builtins

// The % operator of str, bytes and bytearray.

import (
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

type percentFormatter struct {
	template textView
	pos      int
	single   Value   // the one argument left, if it did not come in a tuple
	rest     []Value // or those of the tuple
	mapping  Value   // the operand, if it may be one

	// Of the conversion in hand.
	flags            numfmt.PercentFlags
	width, precision int // -1 if absent
}

//taipan:slot object.StrType.Reflected[Mod]
//taipan:slot object.BytesType.Reflected[Mod]
//taipan:slot ByteArrayType.Reflected[Mod]
func textReflectedMod(t *Thread, self, template Value) (Value, error) {
	if template.Type().Native != self.Type().Native {
		return object.NotImplemented, nil
	}
	return textMod(t, template, self)
}

//taipan:slot object.StrType.Binary[Mod]
//taipan:slot object.BytesType.Binary[Mod]
//taipan:slot ByteArrayType.Binary[Mod]
func textMod(t *Thread, self, operand Value) (_ Value, err error) {
	defer byteArrayPin(t, self)(t)
	f := percentFormatter{template: textOf(t, self), single: operand}
	if tuple := operand.Tuple(); tuple != nil {
		f.single, f.rest = Value{}, tuple.Items()
	} else if operand.Type().GetItem != nil && operand.Str() == nil && (f.template.isStr() || !isByteString(operand)) {
		f.mapping = operand
	}
	var room [2 * textSmall]byte
	out, s := room[:0], f.template.s
	for f.pos < len(s) {
		c := s[f.pos]
		if f.pos++; c != '%' || f.take('%') {
			out = append(out, c)
		} else if out, err = f.convert(t, out); err != nil {
			return Value{}, err
		} else if len(out) > object.MaxLength {
			return Value{}, t.NoMemory()
		}
	}
	if f.mapping.IsZero() && (!f.single.IsZero() || len(f.rest) > 0) {
		return Value{}, t.Raise(object.TypeError, "not all arguments converted during %s formatting", f.choose("string", "bytes"))
	}
	return f.template.copyOf(t, out)
}

func (f *percentFormatter) choose(forStr, forBytes string) string {
	if f.template.isStr() {
		return forStr
	}
	return forBytes
}

// peek returns the next byte of the template, or 0 at its end.
func (f *percentFormatter) peek() byte {
	if f.pos < len(f.template.s) {
		return f.template.s[f.pos]
	}
	return 0
}

func (f *percentFormatter) take(c byte) bool {
	found := f.peek() == c
	f.pos += textFlag(found)
	return found
}

func (f *percentFormatter) argument(t *Thread) (v Value, err error) {
	switch {
	case len(f.rest) > 0:
		v, f.rest = f.rest[0], f.rest[1:]
	case !f.single.IsZero():
		v, f.single = f.single, Value{}
	default:
		err = t.Raise(object.TypeError, "not enough arguments for format string")
	}
	return v, err
}

// lookUpKey reads a key up to its closing parenthesis, and makes its value the next argument.
func (f *percentFormatter) lookUpKey(t *Thread) (err error) {
	if f.mapping.IsZero() {
		return t.Raise(object.TypeError, "format requires a mapping")
	}
	start, depth := f.pos, 1
	for ; depth > 0; f.pos++ {
		if f.pos == len(f.template.s) {
			return t.Raise(object.ValueError, "incomplete format key")
		}
		depth += textFlag(f.peek() == '(') - textFlag(f.peek() == ')')
	}
	if key := f.template.s[start : f.pos-1]; f.template.isStr() {
		f.single, err = t.GetItem(f.mapping, f.template.part(t, key))
	} else {
		f.single, err = t.GetItem(f.mapping, object.NewBytes(object.ViewBytes(key)))
	}
	return err
}

// count reads a width or precision of at most limit. It returns absent if there is none.
func (f *percentFormatter) count(t *Thread, name string, absent, limit int) (n int, starred bool, err error) {
	if c := f.peek(); c != '*' && c-'0' >= 10 {
		return absent, false, nil
	}
	if f.take('*') {
		v, err := f.argument(t)
		switch {
		case err != nil:
		case !v.IsInt():
			err = t.Raise(object.TypeError, "* wants int")
		case limit == math.MaxInt32:
			small, err := t.AsInt32(v)
			return int(small), true, err
		default:
			n, err = t.AsInt(v)
		}
		return n, true, err
	}
	for n = absent; f.peek()-'0' < 10; f.pos++ {
		digit := int(f.peek() - '0')
		if n > (limit-digit)/10 {
			return 0, false, t.Raise(object.ValueError, "%s too big", name)
		}
		n = max(n, 0)*10 + digit
	}
	return n, false, nil
}

// parseOptions reads what comes between the % and the conversion's letter.
func (f *percentFormatter) parseOptions(t *Thread) (err error) {
	if f.take('(') {
		if err := f.lookUpKey(t); err != nil {
			return err
		}
	}
	for {
		if f.take('-') {
			f.flags.Left = true
		} else if f.take('+') {
			f.flags.Plus = true
		} else if f.take(' ') {
			f.flags.Space = true
		} else if f.take('#') {
			f.flags.Alt = true
		} else if f.take('0') {
			f.flags.Zero = true
		} else {
			break
		}
	}
	var starred bool
	if f.width, starred, err = f.count(t, "width", -1, math.MaxInt); err != nil {
		return err
	} else if starred && f.width < 0 {
		f.flags.Left, f.width = true, -f.width
	}
	if f.take('.') {
		f.precision, _, err = f.count(t, f.choose("precision", "prec"), 0, math.MaxInt32)
		f.precision = max(f.precision, 0)
	}
	_ = f.take('h') || f.take('l') || f.take('L')
	return err
}

func (f *percentFormatter) convert(t *Thread, out []byte) ([]byte, error) {
	f.flags, f.width, f.precision = numfmt.PercentFlags{}, -1, -1
	if c := f.peek(); c != 's' && c != 'd' {
		if err := f.parseOptions(t); err != nil {
			return nil, err
		}
	}
	if f.pos == len(f.template.s) {
		return nil, t.Raise(object.ValueError, "incomplete format")
	}
	v, err := f.argument(t)
	if err != nil {
		return nil, err
	}
	conversion, isStr := rune(f.peek()), f.template.isStr()
	f.pos++
	switch conversion {
	case 'd', 'i', 'u', 'o', 'x', 'X':
		if f.flags == (numfmt.PercentFlags{}) && f.width < 0 && f.precision < 0 && conversion == 'd' && v.IsSmallInt() {
			return strconv.AppendInt(out, v.SmallInt(), 10), nil
		}
		return f.appendInteger(t, out, v, conversion)
	case 'e', 'E', 'f', 'F', 'g', 'G':
		return f.appendFloat(t, out, v, conversion)
	case 'c':
		if f.precision = -1; isStr {
			v, err = percentChar(t, v)
		} else {
			v, err = percentByte(t, v)
		}
	case 'r', 'a':
		if !isStr {
			conversion = 'a'
		}
		v, err = strConvert(t, v, conversion)
	case 's', 'b':
		if !isStr {
			v, err = percentBytes(t, v)
		} else if conversion == 'b' {
			err = f.unsupported(t)
		} else if !v.IsExactly(object.StrType) {
			v, err = numberStr(t, v)
		}
	default:
		err = f.unsupported(t)
	}
	if err != nil {
		return nil, err
	}
	return f.appendText(t, out, textOf(t, v))
}

func (f *percentFormatter) unsupported(t *Thread) error {
	at := f.pos - 1
	r := rune(f.template.s[at])
	shown := r
	if f.template.isStr() {
		if r, _ = wtf8.DecodeRune(f.template.s[at:]); r < 31 || r > '~' {
			shown = '?'
		}
	}
	return t.Raise(object.ValueError, "unsupported format character '%c' (0x%x) at index %d", shown, r, f.template.position(at))
}

func (f *percentFormatter) appendText(t *Thread, out []byte, v textView) ([]byte, error) {
	s, length := v.s, v.length()
	if f.precision >= 0 && f.precision < length {
		if length, s = f.precision, s[:f.precision]; v.isStr() {
			s = v.s[:v.str().Offset(length)]
		}
	}
	switch {
	case f.width <= length:
		return append(out, s...), nil
	case f.width > object.MaxLength:
		return nil, t.NoMemory()
	case f.flags.Left:
		return textAppendRepeated(append(out, s...), " ", f.width-length), nil
	}
	return append(textAppendRepeated(out, " ", f.width-length), s...), nil
}

func (f *percentFormatter) appendInteger(t *Thread, out []byte, v Value, conversion rune) (_ []byte, err error) {
	decimal := conversion == 'd' || conversion == 'i' || conversion == 'u'
	n, typ := v, v.Type()
	switch {
	case v.IsInt():
	case decimal && (typ.Int != nil || typ.Index != nil):
		n, err = IntOf(t, v)
	default:
		n, err = t.Index(v)
	}
	switch {
	case err == nil && f.precision > math.MaxInt32-3:
		return nil, t.Raise(object.OverflowError, "precision too large")
	case err == nil:
	case !object.IsError(err, object.TypeError):
		return nil, err
	case decimal:
		return nil, t.Raise(object.TypeError, "%%%c format: a real number is required, not %s", conversion, v.TypeName())
	default:
		return nil, t.Raise(object.TypeError, "%%%c format: an integer is required, not %s", conversion, v.TypeName())
	}
	spec, err := numfmt.PercentSpec(f.flags, f.width, f.precision, conversion)
	if err != nil {
		return nil, NumberError(t, err)
	}
	return AppendPercentInt(t, out, &spec, n)
}

func (f *percentFormatter) appendFloat(t *Thread, out []byte, v Value, conversion rune) ([]byte, error) {
	x, err := t.AsFloat(v)
	if err != nil {
		if !f.template.isStr() {
			err = t.Raise(object.TypeError, "float argument required, not %s", v.TypeName())
		}
		return nil, err
	}
	spec, err := numfmt.PercentSpec(f.flags, f.width, f.precision, conversion)
	if err != nil {
		return nil, NumberError(t, err)
	}
	if err := numberCheckPrecision(t, &spec); err != nil {
		return nil, err
	}
	return spec.AppendFloat(out, x), nil
}

func percentChar(t *Thread, v Value) (Value, error) {
	const complaint = "%%c requires an int or a unicode character, not %s"
	if s := v.Str(); s != nil {
		if s.Len() != 1 {
			return Value{}, t.Raise(object.TypeError, complaint, "a string of length "+strconv.Itoa(s.Len()))
		}
		return v, nil
	}
	switch n, err := t.AsClampedInt(v); {
	case object.IsError(err, object.TypeError):
		return Value{}, t.Raise(object.TypeError, complaint, t.FullTypeName(v.Type()))
	case err != nil:
		return Value{}, err
	case uint(n) > utf8.MaxRune:
		return Value{}, t.Raise(object.OverflowError, "%s", "%c arg not in range(0x110000)")
	default:
		return object.NewChar(rune(n)), nil
	}
}

func percentByte(t *Thread, v Value) (Value, error) {
	const complaint = "%%c requires an integer in range(256) or a single byte, not %s"
	if isByteString(v) {
		if n := len(textOf(t, v).s); n != 1 {
			return Value{}, t.Raise(object.TypeError, complaint, "a "+v.Type().Native.Name()+" object of length "+strconv.Itoa(n))
		}
		return v, nil
	}
	if !v.HasIndex() {
		return Value{}, t.Raise(object.TypeError, complaint, t.FullTypeName(v.Type()))
	}
	n, err := t.AsClampedInt(v)
	if err == nil && uint(n) > math.MaxUint8 {
		err = t.Raise(object.OverflowError, "%s", "%c arg not in range(256)")
	}
	return object.NewBytes([]byte{byte(n)}), err
}

func percentBytes(t *Thread, v Value) (Value, error) {
	if isByteString(v) {
		return v, nil
	}
	if b, err := bytesFromSpecial(t, v); err != nil || !b.IsZero() {
		return b, err
	}
	if v.Type().Buffer == nil {
		return Value{}, t.Raise(object.TypeError, "%%b requires a bytes-like object, or an object that implements __bytes__, not '%s'", v.TypeName())
	}
	return BytesFromObject(t, v)
}
