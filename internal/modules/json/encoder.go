package json

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	encoderType = object.NewType(object.TypeSpec{Name: "_json.Encoder", Doc: "A function that returns a value's JSON, as a tuple of pieces."})

	nameItems = object.Intern("items")
	nameSort  = object.Intern("sort")
)

type quoting uint8

const (
	quoteByCalling quoting = iota
	quoteUnicode
	quoteASCII
)

type encoder struct {
	object.Header
	fallback, quote, indent      Value
	keySeparator, itemSeparator  string
	quoting                      quoting
	checkCycles                  bool
	sortKeys, skipKeys, allowNaN bool
}

//taipan:new encoderType(markers, default, encoder, indent, key_separator, item_separator, sort_keys, skipkeys, allow_nan)
func encoderNew(t *Thread, cls *object.Type, markers, fallback, quote, indent Value, keySeparator, itemSeparator string,
	sortKeys, skipKeys, allowNaN bool) (Value, error) {
	if !markers.IsNone() && markers.Dict() == nil {
		return Value{}, t.Raise(object.TypeError, "make_encoder() argument 1 must be dict or None, not %s", markers.TypeName())
	}
	e := object.New[encoder](t, cls)
	e.fallback, e.quote, e.indent, e.keySeparator, e.itemSeparator = fallback, quote, indent, keySeparator, itemSeparator
	e.checkCycles, e.sortKeys, e.skipKeys, e.allowNaN = !markers.IsNone(), sortKeys, skipKeys, allowNaN
	if f := object.As[object.Builtin](quote, object.BuiltinType); f != nil && slices.Contains(module.Defs, f.Def) {
		switch f.Def.Name {
		case "encode_basestring":
			e.quoting = quoteUnicode
		case "encode_basestring_ascii":
			e.quoting = quoteASCII
		}
	}
	return e.Value(), nil
}

//taipan:slot encoderType.Call
func encoderCall(t *Thread, e *encoder, args object.Args) (_ Value, err error) {
	w := writer{encoder: e, t: t, out: make([]byte, 0, 256)}
	if err = t.CheckPositional("_iterencode", args, 2, 2); err == nil {
		w.level, err = t.AsInt(args.At(1))
	}
	if err == nil && !e.indent.IsNone() && e.indent.Str() == nil {
		err = t.Raise(object.TypeError, "indent must be str or None, not %s", e.indent.TypeName())
	}
	if err == nil {
		w.level = min(max(w.level, 0), object.MaxLength)
		err = w.value(args.At(0))
	}
	text, err := builtins.DecodedStr(t, w.out, err)
	if err != nil {
		return Value{}, err
	}
	return object.NewTuple(text).Value(), nil
}

// A writer is one call of an encoder.
type writer struct {
	*encoder
	t     *Thread
	out   []byte
	level int // of indentation

	// The objects that are being written: the outermost in an array, and any more in a map.
	depth   int
	shallow [32]Value
	deep    map[Value]bool
}

func (w *writer) write(s string) { w.out = append(w.out, s...) }

func (w *writer) string(v Value) error {
	if w.quoting != quoteByCalling {
		w.out = appendQuoted(w.out, v.Str().String(), w.quoting == quoteASCII)
		return nil
	}
	quoted, err := w.t.Call(w.quote, v)
	switch {
	case err != nil:
		return err
	case quoted.Str() == nil:
		return w.t.Raise(object.TypeError, "encoder() must return a string, not %s", quoted.TypeName())
	}
	w.write(quoted.Str().String())
	return nil
}

// scalar writes a number, a bool or None, and reports false for anything else.
func (w *writer) scalar(v Value) (bool, error) {
	switch {
	case v.IsSmallInt():
		w.out = strconv.AppendInt(w.out, v.SmallInt(), 10)
	case v == object.None:
		w.write("null")
	case v == object.True:
		w.write("true")
	case v == object.False:
		w.write("false")
	case v.IsInt():
		text, err := builtins.IntText(w.t, v, 10)
		w.write(text)
		return true, err
	case v.Kind() == object.KindFloat:
		return true, w.float(v)
	default:
		return false, nil
	}
	return true, nil
}

func (w *writer) float(v Value) error {
	switch x, _ := v.Float64(); {
	case !math.IsInf(x, 0) && !math.IsNaN(x):
		w.out = numfmt.AppendRepr(w.out, x)
	case !w.allowNaN:
		return w.t.Raise(object.ValueError, "Out of range float values are not JSON compliant: %s", w.t.ReprText(v))
	case x > 0:
		w.write("Infinity")
	case x < 0:
		w.write("-Infinity")
	default:
		w.write("NaN")
	}
	return nil
}

func (w *writer) value(v Value) error {
	if len(w.out) > object.MaxLength {
		return w.t.NoMemory()
	}
	kind := v.Kind()
	if kind == object.KindStr {
		return w.string(v)
	}
	if done, err := w.scalar(v); done {
		return err
	}
	if w.checkCycles && (slices.Contains(w.shallow[:min(w.depth, len(w.shallow))], v) || w.deep != nil && w.deep[v]) {
		return w.t.Raise(object.ValueError, "Circular reference detected")
	}
	err := w.t.Enter(" while encoding a JSON object")
	if err != nil {
		return err
	}
	if w.depth < len(w.shallow) {
		w.shallow[w.depth] = v
	} else if w.deep == nil {
		w.deep = map[Value]bool{v: true}
	} else {
		w.deep[v] = true
	}
	switch w.depth++; kind {
	case object.KindList, object.KindTuple:
		err = w.array(v)
	case object.KindDict:
		err = w.object(v)
	default:
		err = w.other(v)
	}
	if w.depth--; w.depth >= len(w.shallow) {
		delete(w.deep, v)
	}
	w.t.Leave()
	return err
}

// note says where in the value an error arose.
func (w *writer) note(err error, container Value, what string) error {
	return builtins.ExceptionWithNote(w.t, err, fmt.Sprintf("when serializing %s %s", w.t.FullTypeName(container.Type()), what))
}

func (w *writer) other(v Value) error {
	replacement, err := w.t.Call(w.fallback, v)
	if err != nil {
		return err
	}
	if err := w.value(replacement); err != nil {
		return w.note(err, v, "object")
	}
	return nil
}

func (w *writer) newline() error {
	if w.indent == object.None {
		return nil
	}
	indent := w.indent.Str().String()
	if err := w.t.CheckSize(len(w.out)+w.level*len(indent), 1); err != nil {
		return err
	}
	w.write("\n")
	for range w.level {
		w.write(indent)
	}
	return nil
}

// startItem writes what precedes the item with the given index.
func (w *writer) startItem(index int) error {
	if index == 0 {
		w.level++
	} else {
		w.write(w.itemSeparator)
	}
	return w.newline()
}

func (w *writer) close(count int, bracket string) (err error) {
	if count > 0 {
		w.level--
		err = w.newline()
	}
	w.write(bracket)
	return err
}

func (w *writer) array(v Value) error {
	w.write("[")
	items, err := w.t.Cursor(v)
	for count := 0; err == nil; count++ {
		var item Value
		if item, err = items.Next(w.t); err != nil {
			break
		} else if item.IsZero() {
			return w.close(count, "]")
		} else if err = w.startItem(count); err != nil {
			break
		} else if err = w.value(item); err != nil {
			err = w.note(err, v, "item "+strconv.Itoa(count))
		}
	}
	return err
}

func (w *writer) object(v Value) (err error) {
	w.write("{")
	count := 0
	if d := v.Dict(); d.Len() == 0 || !w.sortKeys && v.IsExactly(object.DictType) {
		for key, value, at := d.Next(0); !key.IsZero() && err == nil; key, value, at = d.Next(at) {
			err = w.member(v, key, value, &count)
		}
	} else {
		err = w.itemsOf(v, &count)
	}
	if err != nil {
		return err
	}
	return w.close(count, "}")
}

func (w *writer) itemsOf(v Value, count *int) error {
	view, err := w.t.CallMethod(v, nameItems)
	if err != nil {
		return err
	}
	items, err := w.t.ToList(view)
	if err == nil && w.sortKeys {
		_, err = w.t.CallMethod(items.Value(), nameSort)
	}
	for i := 0; err == nil && i < items.Len(); i++ {
		pair := items.At(i).OrNone().Tuple()
		if pair == nil || pair.Len() != 2 {
			return w.t.Raise(object.ValueError, "items must return 2-tuples")
		}
		err = w.member(v, pair.Items()[0], pair.Items()[1], count)
	}
	return err
}

func (w *writer) member(container, key, value Value, count *int) error {
	name := key
	if key.Str() == nil {
		start := len(w.out)
		switch isScalar, err := w.scalar(key); {
		case err != nil, !isScalar && w.skipKeys:
			return err
		case !isScalar:
			return w.t.Raise(object.TypeError, "keys must be str, int, float, bool or None, not %s", key.Type().ShortName())
		}
		name, w.out = object.NewStrFromBytes(w.out[start:]), w.out[:start]
	}
	if err := w.startItem(*count); err != nil {
		return err
	}
	*count++
	if err := w.string(name); err != nil {
		return err
	}
	w.write(w.keySeparator)
	if err := w.value(value); err != nil {
		return w.note(err, container, "item "+w.t.ReprText(key))
	}
	return nil
}
