package structs

import (
	"math"
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/packing"
)

// field is a run of values with one format character.
type field struct {
	offset, size, count int // size is that of each value
	scalar              packing.Scalar
	code                byte
}

// layout is a compiled format. It never changes.
type layout struct {
	format       string
	fields       []field
	size, values int
}

func raise(t *Thread, format string, args ...any) error { return t.Raise(errorType, format, args...) }

// scalarFor returns the scalar of a format character, which for a complex is that of each part.
func scalarFor(code, mode byte) packing.Scalar {
	switch {
	case code == 'x' || code == 's' || code == 'p':
		code = 'c'
	case code == 'F' || code == 'D':
		code += 'a' - 'A'
	case mode == '@':
	case code == 'l' || code == 'L':
		code -= 'l' - 'i'
	case code == 'n' || code == 'N' || code == 'P':
		return packing.Scalar{}
	}
	scalar := packing.Native(code)
	scalar.BigEndian = mode == '>' || mode == '!'
	return scalar
}

func compile(t *Thread, format string) (*layout, error) {
	const tooLong = "total struct size too long"
	if strings.IndexByte(format, 0) >= 0 {
		return nil, raise(t, "embedded null character")
	}
	l, mode := &layout{format: format}, byte('@')
	if format != "" && strings.IndexByte("@=<>!", format[0]) >= 0 {
		mode, format = format[0], format[1:]
	}
	for i := 0; i < len(format); i++ {
		if strings.IndexByte(" \t\n\v\f\r", format[i]) >= 0 {
			continue
		}
		count := 1
		if format[i]-'0' < 10 {
			for count = 0; i < len(format) && format[i]-'0' < 10; i++ {
				digit := int(format[i] - '0')
				if count > (math.MaxInt-digit)/10 {
					return nil, raise(t, tooLong)
				}
				count = 10*count + digit
			}
			if i == len(format) {
				return nil, raise(t, "repeat count given without format specifier")
			}
		}
		f := field{code: format[i], scalar: scalarFor(format[i], mode), offset: l.size, count: count}
		if f.size = int(f.scalar.Size); f.size == 0 {
			return nil, raise(t, "bad char in struct format")
		}
		if mode == '@' {
			f.offset += -f.offset & (f.size - 1)
		}
		if f.code == 'F' || f.code == 'D' {
			f.size *= 2
		}
		if f.offset < 0 || count > (math.MaxInt-f.offset)/f.size {
			return nil, raise(t, tooLong)
		}
		l.size = f.offset + count*f.size
		if f.code == 's' || f.code == 'p' {
			f.size, f.count = count, 1
		}
		if f.code != 'x' && f.count > 0 {
			if l.fields, l.values = append(l.fields, f), l.values+f.count; l.values < 0 {
				return nil, raise(t, tooLong)
			}
		}
	}
	return l, nil
}

// unpack reads from data, which is at least l.size long.
func (l *layout) unpack(t *Thread, data []byte) (*object.Tuple, error) {
	if err := t.CheckSize(l.values, 8); err != nil {
		return nil, err
	}
	tuple := object.AllocTuple(l.values)
	items := tuple.Items()
	for i := range l.fields {
		f := &l.fields[i]
		for n := range f.count {
			switch p := data[f.offset+n*f.size:][:f.size]; f.code {
			case 'p':
				if len(p) > 0 {
					p = p[1:min(1+int(p[0]), len(p))]
				}
				items[n] = object.NewBytes(p)
			case 's':
				items[n] = object.NewBytes(p)
			case 'F', 'D':
				s := f.scalar
				items[n] = object.NewComplex(complex(s.Float(s.Load(p)), s.Float(s.Load(p[s.Size:]))))
			default:
				items[n] = f.scalar.Unpack(p)
			}
		}
		items = items[f.count:]
	}
	return tuple, nil
}

// pack writes l.values values into zeroed data.
func (l *layout) pack(t *Thread, data []byte, values []Value) error {
	for i := range l.fields {
		f := &l.fields[i]
		for n, v := range values[:f.count] {
			if err := f.pack(t, data[f.offset+n*f.size:][:f.size], v); err != nil {
				return err
			}
		}
		values = values[f.count:]
	}
	return nil
}

func (f *field) pack(t *Thread, p []byte, v Value) error {
	switch f.scalar.Kind {
	case packing.Char:
		return f.packBytes(t, p, v)
	case packing.Bool:
		truth, err := t.Truth(v)
		if truth {
			p[0] = 1
		}
		return err
	case packing.Float:
		if f.code == 'F' || f.code == 'D' {
			z, err := builtins.AsComplex(t, v)
			if err != nil {
				return raise(t, "required argument is not a complex")
			}
			if err := f.packFloat(t, p, real(z)); err != nil {
				return err
			}
			return f.packFloat(t, p[f.scalar.Size:], imag(z))
		}
		x, err := t.AsFloat(v)
		if err != nil {
			return raise(t, "required argument is not a float")
		}
		if err = f.packFloat(t, p, x); err != nil && v.IsInt() {
			return raise(t, "int too large to convert")
		}
		return err
	}
	word, ok := f.scalar.IntBits(v)
	if !ok {
		if !v.HasIndex() {
			return raise(t, "required argument is not an integer")
		}
		v, err := t.Index(v)
		if err != nil {
			return err
		}
		if word, ok = f.scalar.IntBits(v); !ok && f.code == 'P' {
			if word, ok = packing.Native('q').IntBits(v); !ok {
				return raise(t, "int too large to convert")
			}
		}
		if lowest, highest := f.scalar.Range(); !ok {
			return raise(t, "'%c' format requires %d <= number <= %d", f.code, lowest, highest)
		}
	}
	f.scalar.Store(p, word)
	return nil
}

func (f *field) packFloat(t *Thread, p []byte, x float64) error {
	word, ok := f.scalar.FloatBits(x)
	if !ok {
		return t.Raise(object.OverflowError, "float too large to pack with %c format", f.code|0x20)
	}
	f.scalar.Store(p, word)
	return nil
}

func (f *field) packBytes(t *Thread, p []byte, v Value) error {
	if b := v.Bytes(); f.code == 'c' && (b == nil || b.Len() != 1) {
		return raise(t, "char format requires a bytes object of length 1")
	} else if b == nil && !v.IsInstance(builtins.ByteArrayType) {
		return raise(t, "argument for '%c' must be a bytes object", f.code)
	}
	data, err := t.ReadBytes(v)
	if f.code == 'p' && len(p) > 0 {
		p[0] = byte(min(copy(p[1:], data), 255))
	} else {
		copy(p, data)
	}
	return err
}
