package object

import (
	"math"
	"math/big"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/heap"
)

// Int is an int that is not held in the word: a wide one, a bool, or an instance of a subclass.
type Int struct {
	Header
	small int64
	big   *big.Int // nil if the number fits in small; never changed. See also wideInt.
}

// Float is a float that is not held in the word.
type Float struct {
	Header
	F float64
}

// Complex is a complex number.
type Complex struct {
	Header
	C complex128
}

//go:noinline
func newWideInt(n int64) Value {
	wide := (*Int)(intLayout.New())
	wide.shape, wide.small = &intType.Root, n
	return wide.Value()
}

var intLayout = heap.LayoutOf[Int]()

//go:noinline
func newHeapFloat(x float64) Value { return (&Float{Header{&floatType.Root}, x}).Value() }

// NewComplex returns c as a complex.
func NewComplex(c complex128) Value { return (&Complex{Header{&ComplexType.Root}, c}).Value() }

// NewBigInt returns n as an int. Nobody may change n afterwards.
func NewBigInt(n *big.Int) Value {
	if n.IsInt64() {
		return NewInt64(n.Int64())
	}
	return (&Int{Header: Header{&intType.Root}, big: n}).Value()
}

// NewUint64 returns n as an int.
func NewUint64(n uint64) Value { return NewWideInt(arith.Wide{Lo: n}) }

// NewIntOf returns an instance of cls, a subclass of int, with the value of the int v.
func NewIntOf(t *Thread, cls *Type, v Value) Value {
	if cls == &intType {
		return v.ExactInt()
	}
	n := New[Int](t, cls)
	var fits bool
	if n.small, fits = v.Int64(); !fits {
		n.big = v.BigInt()
	}
	return n.Value()
}

// IsInt reports whether v is an int, subclasses and bool included.
func (v Value) IsInt() bool { return v.IsSmallInt() || v.as(KindInt) != nil }

// Int64 returns v if it is an int, subclasses included, that fits.
func (v Value) Int64() (int64, bool) {
	if v.IsSmallInt() {
		return v.SmallInt(), true
	}
	if n := (*Int)(v.as(KindInt)); n != nil && n.big == nil {
		return n.small, true
	}
	return 0, false
}

// BigInt returns the value of v, for which IsInt holds. The caller must not change it.
func (v Value) BigInt() *big.Int {
	if n, ok := v.Int64(); ok {
		return big.NewInt(n)
	}
	if !Cast[Int](v).isWide() {
		return Cast[Int](v).big
	}
	both := new(struct {
		z     big.Int
		words IntScratch
	})
	both.z = both.words.View(v)
	return &both.z
}

// ExactInt returns v, for which IsInt holds, as an exact int.
func (v Value) ExactInt() Value {
	if v.IsExactly(&intType) {
		return v
	}
	if n, ok := v.Int64(); ok {
		return NewInt64(n)
	}
	return NewBigInt(Cast[Int](v).big)
}

// Float64 returns v if it is a float, subclasses included.
func (v Value) Float64() (float64, bool) {
	if v.IsSmallFloat() {
		return v.SmallFloat(), true
	}
	if x := (*Float)(v.as(KindFloat)); x != nil {
		return x.F, true
	}
	return 0, false
}

// Index returns operator.index(v), an exact int.
func (t *Thread) Index(v Value) (Value, error) {
	if v.IsInt() {
		return v.ExactInt(), nil
	}
	index := v.Type().Index
	if index == nil {
		return Value{}, t.Raise(TypeError, "'%s' object cannot be interpreted as an integer", v.TypeName())
	}
	n, err := index(t, v)
	if err != nil {
		return Value{}, err
	}
	if !n.IsInt() {
		return Value{}, t.Raise(TypeError, "__index__ returned non-int (type %s)", n.TypeName())
	}
	if !n.IsExactly(&intType) {
		if err := t.WarnSubclassResult("__index__", n, IntType); err != nil {
			return Value{}, err
		}
	}
	return n.ExactInt(), nil
}

// WarnSubclassResult warns that a conversion method returned an instance of a subclass of want.
func (t *Thread) WarnSubclassResult(method string, result Value, want *Type) error {
	return t.Warn(DeprecationWarning, 1, "%s returned non-%s (type %s).  The ability to return an instance of a strict subclass of %[2]s is deprecated, and may be removed in a future version of Python.",
		method, want.Name(), result.TypeName())
}

// HasIndex reports whether Index accepts v.
func (v Value) HasIndex() bool { return v.IsSmallInt() || v.Type().Index != nil }

// AsInt returns operator.index(v), and raises OverflowError if it does not fit.
func (t *Thread) AsInt(v Value) (int, error) {
	if v.IsSmallInt() {
		return int(v.SmallInt()), nil
	}
	n, fits, err := t.clampIndex(v)
	if err == nil && !fits {
		err = t.Raise(OverflowError, "Python int too large to convert to C ssize_t")
	}
	return n, err
}

// AsIndex is AsInt for a subscript or a count, with the exception to raise if it does not fit.
func (t *Thread) AsIndex(v Value, overflow *Type) (int, error) {
	n, fits, err := t.clampIndex(v)
	if err == nil && !fits {
		err = t.Raise(overflow, "cannot fit '%s' into an index-sized integer", v.TypeName())
	}
	return n, err
}

// AsClampedInt is AsInt, but gives the nearest int that fits.
func (t *Thread) AsClampedInt(v Value) (int, error) {
	n, _, err := t.clampIndex(v)
	return n, err
}

func (t *Thread) clampIndex(v Value) (n int, fits bool, err error) {
	if v.IsSmallInt() {
		return int(v.SmallInt()), true, nil
	}
	if v, err = t.Index(v); err != nil {
		return 0, false, err
	}
	if n, ok := v.Int64(); ok {
		return int(n), true, nil
	}
	if v.BigInt().Sign() < 0 {
		return math.MinInt, false, nil
	}
	return math.MaxInt, false, nil
}

// AsFloat returns a real number as a float, through __float__ or __index__.
func (t *Thread) AsFloat(v Value) (float64, error) {
	if x, ok := v.Float64(); ok {
		return x, nil
	}
	if v.IsSmallInt() {
		return float64(v.SmallInt()), nil
	}
	return t.CallFloat(v)
}

// CallFloat is AsFloat that calls __float__ even for a subclass of float.
func (t *Thread) CallFloat(v Value) (float64, error) {
	typ := v.Type()
	convert := typ.Float
	if convert == nil {
		if typ.Index == nil {
			return 0, t.Raise(TypeError, "must be real number, not %s", typ.Name())
		}
		n, err := t.Index(v)
		if err != nil {
			return 0, err
		}
		return t.AsFloat(n)
	}
	result, err := convert(t, v)
	if err != nil {
		return 0, err
	}
	x, ok := result.Float64()
	if !ok {
		return 0, t.Raise(TypeError, "%s.__float__ returned non-float (type %s)", typ.Name(), result.TypeName())
	}
	if !result.IsExactly(&floatType) {
		err = t.WarnSubclassResult(typ.Name()+".__float__", result, FloatType)
	}
	return x, err
}
