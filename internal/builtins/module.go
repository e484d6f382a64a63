package builtins

import (
	"math"
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var (
	builtinNamePow   = object.Intern("__pow__")
	builtinNameRound = object.Intern("__round__")
)

//taipan:exec module
func builtinsExec(t *Thread, m *object.Module) error {
	m.Add(t, "None", object.None)
	m.Add(t, "Ellipsis", object.Ellipsis)
	m.Add(t, "NotImplemented", object.NotImplemented)
	m.Add(t, "False", object.False)
	m.Add(t, "True", object.True)
	m.Add(t, "__debug__", object.True)
	for _, typ := range object.StaticTypes() {
		switch name := typ.Name(); name {
		case "bool", "bytearray", "bytes", "classmethod", "complex", "dict", "enumerate", "filter", "float",
			"frozenset", "int", "list", "map", "memoryview", "object", "property", "range", "reversed", "set",
			"slice", "staticmethod", "str", "super", "tuple", "type", "zip":
			m.AddType(t, typ)
		default:
			if typ.Root.Kind == object.KindException && !strings.Contains(name, ".") {
				m.AddType(t, typ)
			}
		}
	}
	m.Add(t, "EnvironmentError", object.OSError.Value())
	m.Add(t, "IOError", object.OSError.Value())
	return nil
}

// Return the absolute value.
//
//taipan:def module.abs(x, /)
func builtinAbs(t *Thread, x Value) (Value, error) {
	if x.IsSmallInt() {
		return object.NewInt64(max(x.SmallInt(), -x.SmallInt())), nil
	}
	return t.Unary(bytecode.Abs, x)
}

// Return repr(obj), with what is not ASCII escaped.
//
//taipan:def module.ascii(obj, /)
func builtinASCII(t *Thread, v Value) (*object.Str, error) {
	s, err := t.Repr(v)
	if err != nil || s.IsASCII() {
		return s, err
	}
	return object.NewStrFromBytes(textops.AppendASCII(nil, s.String())).Str(), nil
}

// Return an integer in binary, as in '0b101'.
//
//taipan:def module.bin(number, /)
func builtinBin(t *Thread, n Value) (string, error) { return builtinInBase(t, n, 2) }

// Return an integer in octal, as in '0o17'.
//
//taipan:def module.oct(number, /)
func builtinOct(t *Thread, n Value) (string, error) { return builtinInBase(t, n, 8) }

// Return an integer in hexadecimal, as in '0xff'.
//
//taipan:def module.hex(number, /)
func builtinHex(t *Thread, n Value) (string, error) { return builtinInBase(t, n, 16) }

func builtinInBase(t *Thread, n Value, base int) (string, error) {
	n, err := t.Index(n)
	if err != nil {
		return "", err
	}
	return IntText(t, n, base)
}

// Report whether the object can be called.
//
//taipan:def module.callable(obj, /)
func builtinCallable(v Value) bool { return v.IsCallable() }

// Return the string of one code point.
//
//taipan:def module.chr(i, /)
func builtinChr(t *Thread, i object.ClampedInt) (Value, error) {
	if i < 0 || i > 0x10ffff {
		return Value{}, t.Raise(object.ValueError, "chr() arg not in range(0x110000)")
	}
	return object.NewChar(rune(i)), nil
}

// Return the code point of a string of one character, or the value of a single byte.
//
//taipan:def module.ord(character, /)
func builtinOrd(t *Thread, v Value) (int, error) {
	var length int
	if s := v.Str(); s != nil {
		if length = s.Len(); length == 1 {
			r, _ := wtf8.DecodeRune(s.String())
			return int(r), nil
		}
	} else if v.Bytes() != nil || AsByteArray(v) != nil {
		data, err := t.ReadBytes(v)
		if err != nil {
			return 0, err
		}
		if length = len(data); length == 1 {
			return int(data[0]), nil
		}
	} else {
		return 0, t.Raise(object.TypeError, "ord() expected string of length 1, but %s found", v.TypeName())
	}
	return 0, t.Raise(object.TypeError, "ord() expected a character, but string of length %d found", length)
}

// Return (x // y, x % y).
//
//taipan:def module.divmod(x, y, /)
func builtinDivMod(t *Thread, x, y Value) (Value, error) { return t.Binary(bytecode.DivMod, x, y) }

// Return the value as text, as format_spec directs.
//
//taipan:def module.format(value, format_spec='', /)
func builtinFormat(t *Thread, v Value, spec *object.Str) (*object.Str, error) {
	return t.Format(v, spec)
}

func builtinAttributeName(t *Thread, name Value) (*object.Str, error) {
	if s := name.Str(); s != nil {
		return s, nil
	}
	return nil, t.Raise(object.TypeError, "attribute name must be string, not '%s'", name.TypeName())
}

// Return an attribute. If there is none, return default or raise AttributeError.
//
//taipan:def module.getattr(object, name, default=?, /)
func builtinGetAttr(t *Thread, v, name, fallback Value) (Value, error) {
	s, err := builtinAttributeName(t, name)
	if err != nil {
		return Value{}, err
	}
	if fallback.IsZero() {
		return t.GetAttr(v, s)
	}
	result, err := t.OptionalAttr(v, s)
	if result.IsZero() && err == nil {
		return fallback, nil
	}
	return result, err
}

// Report whether the object has the attribute.
//
//taipan:def module.hasattr(obj, name, /)
func builtinHasAttr(t *Thread, v, name Value) (bool, error) {
	s, err := builtinAttributeName(t, name)
	if err != nil {
		return false, err
	}
	result, err := t.OptionalAttr(v, s)
	return !result.IsZero(), err
}

// Set an attribute.
//
//taipan:def module.setattr(obj, name, value, /)
func builtinSetAttr(t *Thread, v, name, value Value) error {
	s, err := builtinAttributeName(t, name)
	if err != nil {
		return err
	}
	return t.SetAttr(v, s, value)
}

// Delete an attribute.
//
//taipan:def module.delattr(obj, name, /)
func builtinDelAttr(t *Thread, v, name Value) error { return builtinSetAttr(t, v, name, Value{}) }

// Return the object's hash. Objects that are equal have the same one.
//
//taipan:def module.hash(obj, /)
func builtinHash(t *Thread, v Value) (int64, error) { return t.Hash(v) }

// Return a number that no other live object has.
//
//taipan:def module.id(obj, /)
func builtinID(v Value) uint64 { return v.Bits() }

// Return the number of items.
//
//taipan:def module.len(obj, /)
func builtinLen(t *Thread, v Value) (int, error) { return t.Len(v) }

// Return the text that describes the object to a programmer.
//
//taipan:def module.repr(obj, /)
func builtinRepr(t *Thread, v Value) (*object.Str, error) { return t.Repr(v) }

// Return base ** exp, or, given mod, base ** exp % mod computed efficiently.
//
//taipan:def module.pow(base, exp, mod=None)
func builtinPow(t *Thread, base, exp, mod Value) (Value, error) {
	if mod.IsNone() {
		return t.Binary(bytecode.Pow, base, exp)
	}
	type attempt struct {
		self, other Value
		name        *object.Str
	}
	left, right, reflected := base.Type(), exp.Type(), object.ReflectedNames[bytecode.Pow]
	attempts := append(make([]attempt, 0, 2), attempt{base, exp, builtinNamePow})
	if left != right {
		if attempts = append(attempts, attempt{exp, base, reflected}); right.IsSubtype(left) && right.Lookup(reflected) != left.Lookup(reflected) {
			attempts[0], attempts[1] = attempts[1], attempts[0]
		}
	}
	for _, each := range attempts {
		if result, err := t.CallSpecial(each.self, each.name, each.other, mod); err != nil || !result.IsZero() && result != object.NotImplemented {
			return result, err
		}
	}
	// A native type gets a turn when it is only the modulus, by converting the base.
	if native := mod.Type().Native; native != object.IntType && native.Binary[bytecode.Pow] != nil && base.IsInt() && exp.IsInt() {
		converted, err := t.Call(native.Value(), base)
		if err != nil {
			return Value{}, err
		}
		return builtinPow(t, converted, exp, mod)
	}
	return Value{}, t.Raise(object.TypeError, "unsupported operand type(s) for ** or pow(): '%s', '%s', '%s'", left.Name(), right.Name(), mod.TypeName())
}

// Round a number to an integer, or to ndigits places after the point.
//
//taipan:def module.round(number, ndigits=None)
func builtinRound(t *Thread, number, digits Value) (result Value, err error) {
	if digits.IsNone() {
		if number.IsSmallFloat() && math.Abs(number.SmallFloat()) < object.MaxSmallInt {
			return object.NewInt64(int64(math.RoundToEven(number.SmallFloat()))), nil
		}
		result, err = t.CallSpecial(number, builtinNameRound)
	} else {
		result, err = t.CallSpecial(number, builtinNameRound, digits)
	}
	if result.IsZero() && err == nil {
		err = t.Raise(object.TypeError, "type %s doesn't define __round__ method", number.TypeName())
	}
	return result, err
}
