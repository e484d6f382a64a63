package oscall

import (
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/codec"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var (
	nameEncode = object.Intern("encode")
	nameFileno = object.Intern("fileno")
	nameFspath = object.Intern("__fspath__")
)

// Decode is os.fsdecode. The file system's encoding is always UTF-8.
func Decode(name string) Value {
	if utf8.ValidString(name) {
		return object.NewStr(name)
	}
	var text []byte
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			r = 0xDC00 + rune(name[0])
		}
		text, name = wtf8.AppendRune(text, r), name[size:]
	}
	return object.NewStrFromBytes(text)
}

// DecodeAll returns a list of decoded names.
func DecodeAll(t *Thread, names []string) *object.List {
	list := object.AllocList(t, len(names))
	for _, name := range names {
		list.Append(t, Decode(name))
	}
	return list
}

// Encode is os.fsencode for a str.
func Encode(t *Thread, s *object.Str) (string, error) {
	text := s.String()
	if s.IsASCII() {
		return text, nil
	}
	var out []byte
	for {
		i := wtf8.IndexSurrogate(text)
		if i < 0 {
			return string(append(out, text...)), nil
		}
		var used int
		if out, used = codec.AppendUnescaped(append(out, text[:i]...), text[i:]); used == 0 {
			// The codec words the error.
			_, err := t.CallMethod(s.Exact().Value(), nameEncode, object.NewStr("utf-8"), object.NewStr("surrogateescape"))
			return "", err
		}
		text = text[i+used:]
	}
}

// tryFSPath is FSPath, but returns zero for what is not a path.
func tryFSPath(t *Thread, v Value) (Value, error) {
	if v.Str() != nil || v.Bytes() != nil {
		return v, nil
	}
	if v.Type().Lookup(nameFspath).IsNone() {
		return Value{}, nil
	}
	path, err := t.CallSpecial(v, nameFspath)
	if !path.IsZero() && path.Str() == nil && path.Bytes() == nil {
		return Value{}, t.Raise(object.TypeError, "expected %s.__fspath__() to return str or bytes, not %s", v.Type().ShortName(), path.Type().ShortName())
	}
	return path, err
}

// FSPath is os.fspath.
func FSPath(t *Thread, v Value) (Value, error) {
	path, err := tryFSPath(t, v)
	if path.IsZero() && err == nil {
		err = t.Raise(object.TypeError, "expected str, bytes or os.PathLike object, not %s", v.Type().ShortName())
	}
	return path, err
}

func encodeEither(t *Thread, path Value) (string, error) {
	if b := path.Bytes(); b != nil {
		return b.String(), nil
	}
	return Encode(t, path.Str())
}

// ToName returns a str, bytes or path-like object as the kernel takes it.
func ToName(t *Thread, v Value) (string, error) {
	path, err := FSPath(t, v)
	if err != nil {
		return "", err
	}
	name, err := encodeEither(t, path)
	if strings.IndexByte(name, 0) >= 0 {
		return "", t.Raise(object.ValueError, "embedded null byte")
	}
	return name, err
}

// Name is a parameter that ToName converts.
type Name string

// Convert implements the natives' converter.
func (n *Name) Convert(t *Thread, v Value, _ object.Param) error {
	name, err := ToName(t, v)
	*n = Name(name)
	return err
}

// Path is a parameter that names a file.
type Path struct {
	Name    string
	Object  Value // for an error's filename
	IsBytes bool
	IsFD    bool
	FD      int
}

// PathOrFD is a Path that may be a descriptor.
type PathOrFD struct{ Path }

// OptionalPath is a PathOrFD that may be None, for the current directory.
type OptionalPath struct{ Path }

// Convert implements the natives' converter.
func (p *Path) Convert(t *Thread, v Value, param object.Param) error {
	return p.convert(t, v, param, "string, bytes or os.PathLike")
}

// Convert implements the natives' converter.
func (p *PathOrFD) Convert(t *Thread, v Value, param object.Param) error {
	return p.convertOrFD(t, v, param, "string, bytes, os.PathLike or integer")
}

// Convert implements the natives' converter.
func (p *OptionalPath) Convert(t *Thread, v Value, param object.Param) error {
	if v.IsNone() {
		p.Name = "."
		return nil
	}
	return p.convertOrFD(t, v, param, "string, bytes, os.PathLike, integer or None")
}

func (p *Path) convertOrFD(t *Thread, v Value, param object.Param, expected string) (err error) {
	if !v.HasIndex() {
		return p.convert(t, v, param, expected)
	}
	p.Object, p.IsFD = v, true
	p.FD, err = ToFD(t, v)
	return err
}

func (p *Path) convert(t *Thread, v Value, param object.Param, expected string) (err error) {
	if p.Object, err = tryFSPath(t, v); err != nil {
		return err
	}
	if p.Object.IsZero() {
		return t.Raise(object.TypeError, "%s: %s should be %s, not %s", param.Function(), param.Name(), expected, v.Type().ShortName())
	}
	p.IsBytes = p.Object.Bytes() != nil
	if p.Name, err = encodeEither(t, p.Object); strings.IndexByte(p.Name, 0) >= 0 {
		return t.Raise(object.ValueError, "%s: embedded null character in %s", param.Function(), param.Name())
	}
	return err
}

// Result returns a name as the type that the path was given as.
func (p *Path) Result(name string) Value {
	if p.IsBytes {
		return object.NewBytesFromString(name)
	}
	return Decode(name)
}

// WarnIfBool warns of a bool that is used as a descriptor.
func WarnIfBool(t *Thread, v Value) error {
	if v.IsExactly(object.BoolType) {
		return t.Warn(object.RuntimeWarning, 1, "bool is used as a file descriptor")
	}
	return nil
}

// ToFD converts an integer to a descriptor.
func ToFD(t *Thread, v Value) (int, error) {
	if err := WarnIfBool(t, v); err != nil {
		return 0, err
	}
	fd, err := t.AsClampedInt(v)
	switch {
	case fd > math.MaxInt32:
		err = t.Raise(object.OverflowError, "fd is greater than maximum")
	case fd < math.MinInt32:
		err = t.Raise(object.OverflowError, "fd is less than minimum")
	}
	return fd, err
}

// Fileno returns the descriptor of an int, or of an object with fileno().
func Fileno(t *Thread, v Value) (int, error) {
	if err := WarnIfBool(t, v); err != nil {
		return 0, err
	}
	if !v.IsInt() {
		method, err := t.OptionalAttr(v, nameFileno)
		if err != nil {
			return 0, err
		}
		if method.IsZero() {
			return 0, t.Raise(object.TypeError, "argument must be an int, or have a fileno() method.")
		}
		if v, err = t.Call(method); err != nil {
			return 0, err
		}
		if !v.IsInt() {
			return 0, t.Raise(object.TypeError, "fileno() returned a non-integer")
		}
	}
	fd, err := t.AsInt32(v)
	if fd < 0 {
		err = t.Raise(object.ValueError, "file descriptor cannot be a negative integer (%d)", fd)
	}
	return int(fd), err
}

// File is a parameter that Fileno converts.
type File int

// Convert implements the natives' converter.
func (f *File) Convert(t *Thread, v Value, _ object.Param) error {
	fd, err := Fileno(t, v)
	*f = File(fd)
	return err
}

// WritableBuffer exports the memory of a parameter that a call fills. The caller releases it.
func WritableBuffer(t *Thread, function string, v Value) (*object.Buffer, error) {
	buffer, err := t.GetBuffer(v, object.BufferWritable)
	if object.IsError(err, object.TypeError) || object.IsError(err, object.BufferError) {
		err = t.Raise(object.TypeError, "%s() argument must be read-write bytes-like object, not %s", function, v.TypeName())
	}
	return buffer, err
}

// ToDuration converts a number of units, rounding away from zero so that a wait is never short.
func ToDuration(t *Thread, v Value, unit time.Duration) (time.Duration, error) {
	count, isFloat := v.Float64()
	if !isFloat {
		n, err := t.AsClampedInt(v)
		if err != nil {
			return 0, err
		}
		count = float64(n)
	}
	nanoseconds := math.Ceil(math.Abs(count) * float64(unit))
	switch {
	case math.IsNaN(count):
		return 0, t.Raise(object.ValueError, "Invalid value NaN (not a number)")
	case nanoseconds >= math.MaxInt64:
		return 0, t.Raise(object.OverflowError, "timestamp out of range for C PyTime_t")
	}
	return time.Duration(math.Copysign(nanoseconds, count)), nil
}

// Vector exports the memory of each of an iterable's items. The caller calls release, even on failure.
func Vector(t *Thread, items Value, flags int) (vector [][]byte, release func(), err error) {
	var buffers []*object.Buffer
	err = t.Each(items, func(item Value) error {
		buffer, err := t.GetBuffer(item, flags)
		if err == nil {
			buffers, vector = append(buffers, buffer), append(vector, buffer.Data)
		}
		return err
	})
	return vector, func() {
		for _, buffer := range buffers {
			buffer.Release(t)
		}
	}, err
}
