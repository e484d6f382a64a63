package compile

import (
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

const (
	// maxGathered is how many items a display holds in registers. A longer one adds them one by
	// one. The figure is CPython's, because it decides when the items of a set are hashed.
	maxGathered = 30

	// minConstantItems is the length from which a display of constants is copied from one constant.
	minConstantItems = 3

	// maxJoined is how many pieces of an f-string are joined at a time.
	maxJoined = 1024
)

type sequenceOps struct{ build, add, extend bytecode.Op }

var (
	listOps = sequenceOps{bytecode.BuildList, bytecode.ListAppend, bytecode.ListExtend}
	setOps  = sequenceOps{bytecode.BuildSet, bytecode.SetAdd, bytecode.SetUpdate}
)

func isStarred(e syntax.Expr) bool {
	_, starred := e.(*syntax.Starred)
	return starred
}

func hasStarred(list []syntax.Expr) bool { return slices.ContainsFunc(list, isStarred) }

// pushAll evaluates expressions into consecutive new temporaries, and returns the first.
func (u *unit) pushAll(list []syntax.Expr) operand {
	first := u.top
	for _, e := range list {
		u.push(e)
	}
	return first
}

// build applies an instruction to every temporary from first, and frees them.
func (u *unit) build(at syntax.Range, op bytecode.Op, dst, first operand) {
	count := u.top - first
	if op == bytecode.BuildDict {
		count /= 2
	}
	u.top = first
	if count == 0 {
		first = 0
	}
	u.emit(at, op, dst, first, count, 0)
}

// collapse is build, with the result in place of the first temporary.
func (u *unit) collapse(at syntax.Range, op bytecode.Op, first operand) operand {
	u.build(at, op, first, first)
	return u.temp()
}

func (u *unit) tuple(at syntax.Range, items []syntax.Expr, dst operand) {
	if len(items) <= maxGathered && !hasStarred(items) {
		u.build(at, bytecode.BuildTuple, dst, u.pushAll(items))
		return
	}
	u.intrinsic(at, bytecode.IntrinsicListToTuple, dst, u.pushSequence(at, items, &listOps))
}

// pushTuple builds, in a new temporary, a tuple of the n values that push adds to the temporaries.
func (u *unit) pushTuple(at syntax.Range, n int, push func(i int)) operand {
	result := u.top
	if n <= maxGathered {
		for i := range n {
			push(i)
		}
		return u.collapse(at, bytecode.BuildTuple, result)
	}
	u.collapse(at, bytecode.BuildList, result)
	for i := range n {
		push(i)
		u.emit(at, bytecode.ListAppend, result, result+1, 0, 0)
		u.top = result + 1
	}
	u.intrinsic(at, bytecode.IntrinsicListToTuple, result, result)
	return result
}

// pushTupleOf evaluates expressions, none of them starred, to a tuple in a new temporary.
func (u *unit) pushTupleOf(at syntax.Range, items []syntax.Expr) operand {
	if values, ok := u.foldAll(items, 0); ok {
		return u.pushConstant(at, constant.Tuple(values))
	}
	return u.pushTuple(at, len(items), func(i int) { u.push(items[i]) })
}

func (u *unit) sequence(at syntax.Range, items []syntax.Expr, ops *sequenceOps, dst operand) {
	result := u.pushSequence(at, items, ops)
	if last := &u.instrs[len(u.instrs)-1]; last.op == ops.build {
		last.a = dst
	} else {
		u.deliver(dst, result)
	}
}

// pushSequence builds a list or a set in a new temporary.
func (u *unit) pushSequence(at syntax.Range, items []syntax.Expr, ops *sequenceOps) operand {
	if len(items) >= minConstantItems {
		if values, ok := u.foldAll(items, 0); ok {
			var source constant.Value = constant.Tuple(values)
			if ops == &setOps {
				source = constant.FrozenSet(values)
			}
			if len(items) > maxGathered {
				// CPython keeps the lines of a long display, though not of a short one.
				for _, item := range items {
					u.touch(at)
					u.touch(item.Span())
				}
			}
			result := u.collapse(at, ops.build, u.top)
			u.emit(at, ops.extend, result, u.constant(source), 0, 0)
			u.top = result + 1
			return result
		}
	}
	gathered := slices.IndexFunc(items, isStarred)
	if len(items) > maxGathered {
		gathered = 0
	} else if gathered < 0 {
		gathered = len(items)
	}
	result := u.collapse(at, ops.build, u.pushAll(items[:gathered]))
	for _, item := range items[gathered:] {
		if starred, ok := item.(*syntax.Starred); ok {
			u.emit(at, ops.extend, result, u.value(starred.Value), 0, 0)
		} else {
			u.emit(at, ops.add, result, u.value(item), 0, 0)
		}
		u.top = result + 1
	}
	return result
}

func (u *unit) dict(n *syntax.Dict, dst operand) {
	gathered := slices.Index(n.Keys, nil)
	if gathered < 0 {
		gathered = len(n.Keys)
	}
	if 2*gathered > maxGathered {
		gathered = 0
	}
	result := u.top
	for i, key := range n.Keys[:gathered] {
		u.push(key)
		u.push(n.Values[i])
	}
	if gathered == len(n.Keys) {
		u.build(n.Range, bytecode.BuildDict, dst, result)
		return
	}
	u.collapse(n.Range, bytecode.BuildDict, result)
	for i := gathered; i < len(n.Keys); i++ {
		if n.Keys[i] == nil {
			u.emit(n.Range, bytecode.DictUpdate, result, u.value(n.Values[i]), 0, 0)
		} else {
			key := u.held(n.Keys[i], n.Values[i])
			u.emit(n.Range, bytecode.DictAdd, result, key, u.value(n.Values[i]), 0)
		}
		u.top = result + 1
	}
	u.deliver(dst, result)
}

// entry is an item of a dict whose keys are known names.
type entry struct {
	key   string
	value syntax.Expr
}

// pushEntries builds a dict in a new temporary. Push adds one value to the temporaries.
func (u *unit) pushEntries(at syntax.Range, entries []entry, push func(syntax.Expr) operand) operand {
	result := u.top
	if 2*len(entries) <= maxGathered {
		for _, e := range entries {
			u.pushConstant(at, e.key)
			push(e.value)
		}
		return u.collapse(at, bytecode.BuildDict, result)
	}
	u.collapse(at, bytecode.BuildDict, result)
	for _, e := range entries {
		key := u.literal(at, e.key)
		u.emit(at, bytecode.DictAdd, result, key, push(e.value), 0)
		u.top = result + 1
	}
	return result
}

func (u *unit) joinedString(n *syntax.JoinedStr, dst operand) {
	switch len(n.Values) {
	case 0:
		u.loadConstant(n.Range, dst, "")
	case 1:
		u.into(n.Values[0], dst)
	default:
		first := u.top
		for pieces := range slices.Chunk(n.Values, maxJoined) {
			if start := u.pushAll(pieces); len(n.Values) > maxJoined {
				u.collapse(n.Range, bytecode.BuildString, start)
			}
		}
		u.build(n.Range, bytecode.BuildString, dst, first)
	}
}

func (u *unit) formattedValue(n *syntax.FormattedValue, dst operand) {
	value, conversion := u.held(n.Value, n.FormatSpec), uint8(max(n.Conversion, 0))
	if _, fixed := u.fold(n.FormatSpec); conversion != 0 && n.FormatSpec != nil && !fixed {
		// The conversion comes before the specification is evaluated.
		converted := u.temp()
		u.emit(n.Range, bytecode.Format, converted, value, u.none(), conversion)
		value, conversion = converted, 0
	}
	u.emit(n.Range, bytecode.Format, dst, value, u.valueOrNone(n.FormatSpec), conversion)
}

func (u *unit) template(n *syntax.TemplateStr, dst operand) {
	texts := constant.Tuple{""}
	var fields []syntax.Expr
	for _, part := range n.Values {
		if literal, ok := part.(*syntax.Constant); ok {
			text, _ := literal.Value.(string)
			texts[len(fields)] = texts[len(fields)].(string) + text
		} else {
			texts, fields = append(texts, ""), append(fields, part)
		}
	}
	first := u.pushConstant(n.Range, texts)
	u.pushTupleOf(n.Range, fields)
	u.intrinsic(n.Range, bytecode.IntrinsicTemplate, dst, first)
}

func (u *unit) interpolation(n *syntax.Interpolation, dst operand) {
	first := u.push(n.Value)
	u.pushConstant(n.Range, n.Str)
	if n.Conversion > 0 {
		u.pushConstant(n.Range, string(rune(n.Conversion)))
	} else {
		u.pushConstant(n.Range, constant.None{})
	}
	if n.FormatSpec != nil {
		u.push(n.FormatSpec)
	} else {
		u.pushConstant(n.Range, "")
	}
	u.intrinsic(n.Range, bytecode.IntrinsicInterpolation, dst, first)
}
