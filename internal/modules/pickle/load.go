package pickle

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
)

// decoder is the stack machine of one load.
type decoder struct {
	input
	t        *Thread
	u        *unpickler
	settings *settings
	stack    []Value
	marks    []int
}

func (u *unpickler) run(t *Thread, in input) (Value, error) {
	d := decoder{input: in, t: t, u: u, settings: u.settings.Load(), stack: make([]Value, 0, 32)}
	u.protocol = 0
	for {
		if len(d.data) == 0 {
			if ok, err := d.fill(t, 1); err != nil {
				return Value{}, err
			} else if !ok {
				return Value{}, t.Raise(object.EOFError, "Ran out of input")
			}
		}
		code := d.data[0]
		if d.data = d.data[1:]; code == opStop {
			break
		}
		result, err := d.step(code)
		if err != nil {
			return Value{}, err
		}
		if !result.IsZero() {
			d.stack = append(d.stack, result)
		}
	}
	if err := d.settle(t); err != nil {
		return Value{}, err
	}
	return d.top()
}

func (d *decoder) fail(format string, args ...any) error {
	return d.t.Raise(unpicklingError, format, args...)
}

// need fails unless there are n items above the last mark.
func (d *decoder) need(n int) error {
	switch {
	case len(d.marks) > 0 && len(d.stack)-n < d.marks[len(d.marks)-1]:
		return d.fail("unexpected MARK found")
	case len(d.stack) < n:
		return d.fail("unpickling stack underflow")
	}
	return nil
}

func (d *decoder) top() (Value, error) {
	if err := d.need(1); err != nil {
		return Value{}, err
	}
	return d.stack[len(d.stack)-1], nil
}

// pop removes n items, or all above the last mark if n is toMark. They are valid until the next push.
func (d *decoder) pop(n int) ([]Value, error) {
	if n == toMark {
		if len(d.marks) == 0 {
			return nil, d.fail("could not find MARK")
		}
		n, d.marks = len(d.stack)-d.marks[len(d.marks)-1], d.marks[:len(d.marks)-1]
	} else if err := d.need(n); err != nil {
		return nil, err
	}
	items := d.stack[len(d.stack)-n:]
	d.stack = d.stack[:len(d.stack)-n]
	return items, nil
}

const toMark = -1

// argumentSize is how many bytes follow an opcode: its argument, or the count of its data.
var argumentSize = [256]uint8{
	opBinInt1: 1, opBinInt2: 2, opBinInt: 4, opLong1: 1, opLong4: 4,
	opShortBinString: 1, opBinString: 4, opShortBinBytes: 1, opBinBytes: 4, opBinBytes8: 8, opByteArray8: 8,
	opShortBinUnicode: 1, opBinUnicode: 4, opBinUnicode8: 8,
	opBinGet: 1, opLongBinGet: 4, opBinPut: 1, opLongBinPut: 4,
	opExt1: 1, opExt2: 2, opExt4: 4, opProto: 1, opFrame: 8,
}

// operandCount is how many items an opcode takes from the stack.
var operandCount = [256]int8{
	opTuple1: 1, opTuple2: 2, opTuple3: 3, opAppend: 1, opSetItem: 2, opBuild: 1, opBinPersID: 1, opReadOnlyBuffer: 1,
	opReduce: 2, opNewObj: 2, opNewObjEx: 3, opStackGlobal: 2,
	opTuple: toMark, opList: toMark, opDict: toMark, opFrozenSet: toMark, opPopMark: toMark,
	opAppends: toMark, opSetItems: toMark, opAddItems: toMark, opInst: toMark, opObj: toMark,
}

// step runs one opcode, and returns what to push, or zero.
func (d *decoder) step(code byte) (Value, error) {
	t := d.t
	if size := argumentSize[code]; size > 0 {
		n, err := d.number(t, int(size))
		if err != nil {
			return Value{}, err
		}
		return d.withNumber(code, n)
	}
	if count := operandCount[code]; count != 0 {
		items, err := d.pop(int(count))
		if err != nil {
			return Value{}, err
		}
		return d.withOperands(code, items)
	}
	switch code {
	case opMemoize:
		return Value{}, d.memoize(d.u.memo.Load().size())
	case opMark:
		d.marks = append(d.marks, len(d.stack))
		return Value{}, t.Poll()
	case opNone:
		return object.None, nil
	case opNewTrue, opNewFalse:
		return object.NewBool(code == opNewTrue), nil
	case opEmptyTuple:
		return object.EmptyTuple.Value(), nil
	case opEmptyList:
		return object.NewList(t).Value(), nil
	case opEmptyDict:
		return object.NewDict(t).Value(), nil
	case opEmptySet:
		return object.NewSet(t).Value(), nil
	case opBinFloat:
		data, err := d.take(t, 8)
		if err != nil {
			return Value{}, err
		}
		return object.NewFloat(math.Float64frombits(binary.BigEndian.Uint64(data))), nil
	case opDup:
		return d.top()
	case opPop:
		count := 1
		if len(d.marks) > 0 && d.marks[len(d.marks)-1] == len(d.stack) {
			count = toMark
		}
		_, err := d.pop(count)
		return Value{}, err
	case opGlobal:
		return d.global("utf-8")
	case opNextBuffer:
		return d.nextBuffer()
	case opInt, opLong, opFloat, opGet, opPut, opString, opUnicode, opPersID:
		least := 1
		if code == opString || code == opUnicode || code == opPersID {
			least = 0
		}
		line, err := d.line(t, least)
		if err != nil {
			return Value{}, err
		}
		return d.withLine(code, line)
	}
	if code >= ' ' && code <= '~' && code != '\'' && code != '\\' {
		return Value{}, d.fail("invalid load key, '%c'.", code)
	}
	return Value{}, d.fail(`invalid load key, '\x%02x'.`, code)
}

func (d *decoder) memoize(index int) error {
	v, err := d.top()
	if err != nil {
		return err
	}
	return d.u.memo.Load().put(d.t, index, v)
}

func (d *decoder) withNumber(code byte, n int) (Value, error) {
	t := d.t
	switch code {
	case opBinInt1, opBinInt2:
		return object.NewInt(n), nil
	case opBinInt:
		return object.NewInt(int(int32(n))), nil
	case opBinGet, opLongBinGet:
		v, err := d.u.memo.Load().get(t, n)
		if v.IsZero() && err == nil {
			err = d.fail("Memo value not found at index %d", n)
		}
		return v, err
	case opBinPut, opLongBinPut:
		return Value{}, d.memoize(n)
	case opExt1, opExt2, opExt4:
		return d.extension(int(int32(n)))
	case opProto:
		if d.u.protocol = n; n > highestProtocol {
			return Value{}, t.Raise(object.ValueError, "unsupported pickle protocol: %d", n)
		}
		return Value{}, nil
	case opFrame:
		return Value{}, d.require(t, n)
	case opLong4:
		if n > math.MaxInt32 {
			return Value{}, d.fail("LONG pickle has negative byte count")
		}
	case opBinString:
		if n > math.MaxInt32 {
			return Value{}, d.fail("BINSTRING pickle has negative byte count")
		}
	}
	data, err := d.take(t, n)
	if err != nil {
		return Value{}, err
	}
	switch code {
	case opLong1, opLong4:
		return builtins.IntFromBytes(data, true, true), nil
	case opShortBinString, opBinString:
		return d.oldString(object.NewBytes(data))
	case opShortBinBytes, opBinBytes, opBinBytes8:
		return object.NewBytes(data), nil
	case opByteArray8:
		return builtins.NewByteArray(t, bytes.Clone(data)).Value(), nil
	}
	return builtins.DecodeUTF8(t, string(data), "surrogatepass")
}

// oldString converts a Python 2 str.
func (d *decoder) oldString(data Value) (Value, error) {
	if d.settings.encoding == "bytes" {
		return data, nil
	}
	return builtins.Decode(d.t, data, d.settings.encoding, d.settings.errors)
}

func (d *decoder) withLine(code byte, line string) (Value, error) {
	t, raw := d.t, object.NewBytesFromString(line)
	switch code {
	case opInt:
		if line == "00" || line == "01" {
			return object.NewBool(line == "01"), nil
		}
		n, err := builtins.IntOf(t, raw)
		if object.IsError(err, object.ValueError) {
			err = t.Raise(object.ValueError, "could not convert string to int")
		}
		return n, err
	case opLong:
		return builtins.IntOf(t, object.NewBytesFromString(strings.TrimSuffix(line, "L")))
	case opFloat:
		x, err := builtins.FloatOf(t, raw)
		return object.NewFloat(x), err
	case opUnicode:
		return builtins.Decode(t, raw, "raw-unicode-escape", "strict")
	case opString:
		return d.quotedString(line)
	case opPersID:
		id, err := builtins.Decode(t, raw, "ascii", "strict")
		if err != nil {
			return Value{}, d.fail("persistent IDs in protocol 0 must be ASCII strings")
		}
		return t.CallMethod(d.u.Value(), namePersistentLoad, id)
	}
	number, err := builtins.IntOf(t, raw)
	if err != nil {
		return Value{}, err
	}
	switch index, err := t.AsInt(number); {
	case err != nil:
		return Value{}, err
	case code == opGet:
		return d.withNumber(opBinGet, index)
	case index < 0:
		return Value{}, t.Raise(object.ValueError, "negative PUT argument")
	default:
		return Value{}, d.memoize(index)
	}
}

func (d *decoder) quotedString(line string) (Value, error) {
	if n := len(line); n < 2 || line[0] != line[n-1] || line[0] != '\'' && line[0] != '"' {
		return Value{}, d.fail("the STRING opcode argument must be quoted")
	}
	unescape, err := d.t.ImportFrom("_codecs", "escape_decode")
	if err != nil {
		return Value{}, err
	}
	result, err := d.t.Call(unescape, object.NewBytesFromString(line[1:len(line)-1]))
	if err == nil {
		result, err = d.t.GetItem(result, object.NewInt(0))
	}
	if err != nil {
		return Value{}, err
	}
	return d.oldString(result)
}

// global reads the names of a module and of something in it.
func (d *decoder) global(encoding string) (Value, error) {
	var names [2]Value
	for i := range names {
		line, err := d.line(d.t, 1)
		if err == nil {
			names[i], err = builtins.Decode(d.t, object.NewBytesFromString(line), encoding, "strict")
		}
		if err != nil {
			return Value{}, err
		}
	}
	return d.t.CallMethod(d.u.Value(), nameFindClass, names[:]...)
}

func (d *decoder) extension(number int) (Value, error) {
	if number <= 0 {
		return Value{}, d.fail("EXT specifies code <= 0")
	}
	t, r, code := d.t, object.State[registries](d.t), object.NewInt(number)
	if v, err := t.OptionalItem(r.extensionCache.Load(), code); !v.IsZero() || err != nil {
		return v, err
	}
	names, err := t.OptionalItem(r.extensionNames.Load(), code)
	switch pair := names.Tuple(); {
	case err != nil:
		return Value{}, err
	case names.IsZero():
		return Value{}, t.Raise(object.ValueError, "unregistered extension code %d", number)
	case pair == nil || pair.Len() != 2 || pair.Items()[0].Str() == nil || pair.Items()[1].Str() == nil:
		return Value{}, t.Raise(object.ValueError, "_inverted_registry[%d] isn't a 2-tuple of strings", number)
	}
	v, err := t.CallMethod(d.u.Value(), nameFindClass, names.Tuple().Items()...)
	if err != nil {
		return Value{}, err
	}
	return v, t.SetItem(r.extensionCache.Load(), code, v)
}

func (d *decoder) nextBuffer() (Value, error) {
	if d.settings.buffers.IsZero() {
		return Value{}, d.fail("pickle stream refers to out-of-band data but no *buffers* argument was given")
	}
	buffer, err := d.t.Next(d.settings.buffers)
	if buffer.IsZero() && err == nil {
		err = d.fail("not enough out-of-band buffers")
	}
	return buffer, err
}

func (d *decoder) withOperands(code byte, items []Value) (Value, error) {
	t := d.t
	switch code {
	case opPopMark:
		return Value{}, nil
	case opTuple, opTuple1, opTuple2, opTuple3:
		return object.NewTuple(items...).Value(), nil
	case opList:
		return object.NewList(t, items...).Value(), nil
	case opDict:
		result := object.NewDict(t).Value()
		return result, d.setItems(result, items, "DICT")
	case opFrozenSet:
		result := object.NewFrozenSet(t).Value()
		return result, result.Set().Update(t, object.NewTuple(items...).Value())
	case opReduce:
		if items[1].Tuple() == nil {
			return Value{}, t.Raise(object.TypeError, "argument list must be a tuple")
		}
		return t.Call(items[0], items[1].Tuple().Items()...)
	case opNewObj:
		return d.newObject("NEWOBJ", items[0], items[1], Value{})
	case opNewObjEx:
		return d.newObject("NEWOBJ_EX", items[0], items[1], items[2])
	case opStackGlobal:
		if !items[0].IsExactly(object.StrType) || !items[1].IsExactly(object.StrType) {
			return Value{}, d.fail("STACK_GLOBAL requires str")
		}
		return t.CallMethod(d.u.Value(), nameFindClass, items...)
	case opBinPersID:
		return t.CallMethod(d.u.Value(), namePersistentLoad, items[0])
	case opInst:
		class, err := d.global("ascii")
		if err != nil {
			return Value{}, err
		}
		return instantiate(t, class, items)
	case opObj:
		if len(items) == 0 {
			return Value{}, d.need(len(d.stack) + 1)
		}
		return instantiate(t, items[0], items[1:])
	case opReadOnlyBuffer:
		return readOnly(t, items[0])
	}
	target, err := d.top()
	switch {
	case err != nil || len(items) == 0:
	case code == opBuild:
		err = d.build(target, items[0])
	case code == opSetItem || code == opSetItems:
		err = d.setItems(target, items, "SETITEMS")
	case code == opAddItems:
		err = addItems(t, target, items)
	default:
		err = appendItems(t, target, items)
	}
	return Value{}, err
}

func (d *decoder) setItems(target Value, items []Value, opcode string) (err error) {
	if len(items)%2 != 0 {
		return d.fail("odd number of items for %s", opcode)
	}
	if target.IsExactly(object.DictType) {
		target.Dict().Presize(d.t, len(items)/2)
	}
	for i := 0; i < len(items) && err == nil; i += 2 {
		err = d.t.SetItem(target, items[i], items[i+1])
	}
	return err
}

func appendItems(t *Thread, target Value, items []Value) error {
	if target.IsExactly(object.ListType) {
		target.List().AppendAll(t, items)
		return nil
	}
	extend, err := t.OptionalAttr(target, nameExtend)
	if !extend.IsZero() {
		_, err = t.Call(extend, object.NewList(t, items...).Value())
	}
	for i := 0; extend.IsZero() && i < len(items) && err == nil; i++ {
		_, err = t.CallMethod(target, nameAppend, items[i])
	}
	return err
}

func addItems(t *Thread, target Value, items []Value) (err error) {
	for i := 0; i < len(items) && err == nil; i++ {
		if target.IsInstance(object.SetType) {
			err = target.Set().Add(t, items[i])
		} else {
			_, err = t.CallMethod(target, nameAdd, items[i])
		}
	}
	return err
}

func (d *decoder) newObject(opcode string, class, args, keywords Value) (Value, error) {
	switch {
	case class.Class() == nil:
		return Value{}, d.fail("%s class argument must be a type, not %s", opcode, class.TypeName())
	case class.Class().New == nil:
		return Value{}, d.fail("%s class argument '%s' doesn't have __new__", opcode, class.Class().Name())
	case args.Tuple() == nil:
		return Value{}, d.fail("%s args argument must be a tuple, not %s", opcode, args.TypeName())
	case !keywords.IsZero() && keywords.Dict() == nil:
		return Value{}, d.fail("%s kwargs argument must be a dict, not %s", opcode, keywords.TypeName())
	case keywords.IsZero() && args.Tuple().Len() == 0:
		return class.Class().New(d.t, class.Class(), object.Args{})
	}
	maker, err := d.t.GetAttr(class, nameNew)
	if err != nil {
		return Value{}, err
	}
	return d.t.CallStar(maker, append([]Value{class}, args.Tuple().Items()...), keywords.Dict())
}

// instantiate makes an instance as Python 2's classic classes did.
func instantiate(t *Thread, class Value, args []Value) (Value, error) {
	if len(args) == 0 && class.Class() != nil {
		if initArgs, err := t.OptionalAttr(class, object.Intern("__getinitargs__")); err != nil {
			return Value{}, err
		} else if initArgs.IsZero() {
			return t.CallMethod(class, nameNew, class)
		}
	}
	return t.Call(class, args...)
}

func readOnly(t *Thread, v Value) (Value, error) {
	export, err := t.GetBuffer(v, object.BufferFullRead)
	if err != nil {
		return Value{}, err
	}
	if export.ReadOnly {
		export.Release(t)
		return v, nil
	}
	export.ReadOnly = true
	return builtins.NewMemoryViewOfBuffer(t, export), nil
}

func (d *decoder) build(target, state Value) error {
	t := d.t
	setState, err := t.OptionalAttr(target, nameSetState)
	if !setState.IsZero() {
		_, err = t.Call(setState, state)
	}
	if !setState.IsZero() || err != nil {
		return err
	}
	var slots Value
	if pair := state.Tuple(); pair != nil && pair.Len() == 2 {
		state, slots = pair.Items()[0], pair.Items()[1]
	}
	if state != object.None {
		if state.Dict() == nil {
			return d.fail("state is not a dictionary")
		}
		if err := setAttributes(t, target, state.Dict()); err != nil {
			return err
		}
	}
	if slots.IsZero() {
		return nil
	}
	if slots.Dict() == nil {
		return d.fail("slot state is not a dictionary")
	}
	for name, value := range slots.Dict().All {
		if name.Str() == nil {
			return t.Raise(object.TypeError, "attribute name must be string, not '%s'", name.TypeName())
		}
		if err := t.SetAttr(target, name.Str(), value); err != nil {
			return err
		}
	}
	return nil
}

// setAttributes updates target.__dict__. An ordinary instance need not make that dict.
func setAttributes(t *Thread, target Value, attributes *object.Dict) (err error) {
	shape := target.Shape()
	ordinary := shape.Keyed && shape.Type.GetAttr == nil && shape.Type.Lookup(nameDict).OrNone().IsExactly(object.GetSetType)
	var dict Value
	for name, value := range attributes.All {
		if ordinary && name.IsExactly(object.StrType) {
			t.SetOwnAttribute(target, name.Str(), value)
			continue
		}
		if dict.IsZero() {
			if dict, err = t.GetAttr(target, nameDict); err != nil {
				return err
			}
		}
		if err := t.SetItem(dict, name, value); err != nil {
			return err
		}
	}
	return nil
}
