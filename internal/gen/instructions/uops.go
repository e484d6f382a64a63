package main

// uops gives each micro-op's meaning in the interpreter, as text, since Go inlines almost nothing
// into a function as large as the loop. $0 and $r are the results, and $1 onward the arguments.
// $sense, $target and $A are the instruction's sense, jump target and output register.
//
// In scope are t, the frame f, the site s and the cache c, and the loop's result and err.
var uops = map[string]string{
	// Guards.
	"Int":     "if !$1.IsSmallInt() { goto miss }; $0 := $1.SmallInt()",
	"WideInt": "$0, fits$0 := wideInt($1); if !fits$0 { goto miss }",
	"HugeInt": "$0 := $1; if _, _, fits := HugeInt($0); !fits { goto miss }",
	"Float":   "if !$1.IsSmallFloat() { goto miss }; $0 := $1.SmallFloat()",
	"Bool":    "$0 := $1 == object.True; if !$0 && $1 != object.False { goto miss }",
	"Shape":   "$0 := $1; if $0.IsPointer() { if $0.HeapShape() != $2 { goto miss } } else if $0.Shape() != $2 { goto miss }",
	"Exact":   "$0 := $1; if $0.Bits()-1 >= object.FloatBias-1 || $0.HeapShape() != &object.$2.Root { goto miss }",
	"Same":    "if $1 != $2 { goto miss }",

	"Unchanged":     "if $1.Value.Load() != $2 { goto miss }",
	"Absent":        "if !$1.Value.Load().IsZero() { goto miss }",
	"NativeSlots":   "if c.Binding != nil && c.Binding.Value.Load() != c.Expect || c.Second != nil && c.Second.Value.Load() == object.Retired { goto miss }",
	"AtModuleLevel": "if f.Object.Namespace != f.Unit.Globals.Value() { goto miss }",
	"Unstarted":     "if object.Cast[object.Generator]($1).State != object.GeneratorCreated { goto miss }",
	"NotOwn":        "if c.Offset != 0 && !field($1, c.Offset).Load().IsZero() || c.InDict && HasOwnInDict($1, c.Binding.Name) { goto miss }",

	// Values.
	"Nop":        "",
	"Unbound":    "var $0 Value",
	"Known":      "$0 := $1",
	"Constant":   "$0 := f.Unit.Code.Constants[s.BC()]",
	"BoxInt":     "if uint64($1)+object.IntBias < object.IntMin { goto miss }; $0 := object.FromBits(uint64($1) + object.IntBias)",
	"BoxWideInt": "$0 := object.NewInt64($1)",
	"BoxFloat":   "var $0 Value; if bits := math.Float64bits($1); $1 == $1 && uint32(bits) != object.PoisonedHalf { $0 = object.FromBits(bits + object.FloatBias) } else { $0 = object.NewFloat($1) }",
	"BoxBool":    "$0 := object.False; if $1 { $0 = object.True }",
	"BoolToInt":  "var $0 int64; if $1 { $0 = 1 }",
	"ToFloat":    "$0 := float64($1)",
	"NewTuple":   "$0 := object.NewTuple(f.Registers(int(s.B), int(s.C))...).Value()",
	"NewList":    "$0 := object.NewList(t, f.Registers(int(s.B), int(s.C))...).Value()",

	// Variables.
	"CheckBound":   "if $1.IsZero() { err = Unbound(t, f, int(s.A)); goto raise }",
	"CellContents": "$0 := object.Cast[object.Cell]($1).Contents.Load(); if $0.IsZero() { err = Unbound(t, f, int(s.B)); goto raise }",
	"FillCell":     "object.Cast[object.Cell]($1).Contents.Store($2)",
	"Binding":      "$0 := $1.Value.Load(); if $0.IsZero() { goto miss }",
	"PlainBinding": "$0 := $1.Value.Load(); if $0 != c.Expect && !IsPlainData($0) { goto miss }",
	"Rebind":       "if $1.Value.Load().IsZero() { goto miss }; $1.Set($2)",

	// Attributes.
	"Slot":         "$0 := field($1, c.Offset).Load(); if $0.IsZero() { goto miss }",
	"OwnAttribute": "$0 := OwnInDict($1, c.Binding.Name); if $0.IsZero() { goto miss }",
	"TupleField":   "if int(c.Offset) >= object.Cast[object.Tuple]($1).Len() { goto miss }; $0 := *field($1, 16+8*c.Offset)",
	"Describe":     "var $0 Value; if $0, err = Describe(t, c, $1); err != nil { goto raise }",
	"SetSlot": `slot := field($1, c.Offset)
		if c.Extra != 0 && slot.Load().IsZero() && (!field($1, c.Extra).Load().IsZero() || c.Before != 0 && field($1, c.Before).Load().IsZero()) { goto miss }
		slot.Store($2)`,

	// Containers.
	"ListItem":      "if $2 < 0 { $2 += int64(object.Cast[object.List]($1).Len()) }; $0 := object.Cast[object.List]($1).At(int($2)); if $0.IsZero() { goto miss }",
	"SetListItem":   "if $2 < 0 { $2 += int64(object.Cast[object.List]($1).Len()) }; if !object.Cast[object.List]($1).Set(t, int($2), $3) { goto miss }",
	"TupleItem":     "size := int64(object.Cast[object.Tuple]($1).Len()); " + wrapIndex + "$0 := *field($1, 16+8*int32($2))",
	"ASCIIItem":     "text := object.Cast[object.Str]($1).String(); size := int64(len(text)); " + wrapIndex + "if !object.Cast[object.Str]($1).IsASCII() { goto miss }; $0 := object.ASCIIChar(text[$2]).Value()",
	"BytesItem":     "data := object.Cast[object.Bytes]($1).String(); size := int64(len(data)); " + wrapIndex + "$0 := int64(data[$2])",
	"PackedItem":    sameItemCode + "var $0 Value; if $0, err = c.Shape.Type.GetItem(t, $1, object.NewInt64($2)); err != nil { goto raise }",
	"SetPackedItem": sameItemCode + "if err = c.Shape.Type.SetItem(t, $1, object.NewInt64($2), $3); err != nil { goto raise }",
	"DictItem":      "$0, _ := object.Cast[object.Dict]($1).GetPlain($2); if $0.IsZero() { goto miss }",
	"SetDictItem":   "if !object.Cast[object.Dict]($1).SetPlain(t, $2, $3) { goto miss }",
	"HasKey":        "$0, sure := HasPlainKey($1, $2); if !sure { goto miss }",
	"HasItem":       "$0, sure := object.SequenceContainsPlain($1, $2); if !sure { goto miss }",
	"Append":        "object.Cast[object.List]($1).Append(t, $2)",
	"Length":        "$0 := int64(length($1))",
	"NotEmpty":      "$0 := length($1) != 0",
	"Concat":        "var $0 Value; if $0, err = t.ConcatStr(object.Cast[object.Str]($1), object.Cast[object.Str]($2)); err != nil { goto raise }",
	"SpreadTuple":   "if object.Cast[object.Tuple]($1).Len() != int(s.C) { goto miss }; for i := range s.C { *register(f, s.A+i) = *field($1, 16+8*int32(i)) }",
	"SpreadList":    "if !spreadList(t, object.Cast[object.List]($1), f.Registers(int(s.A), int(s.C))) { goto miss }",

	// Arithmetic. Small ints have 51 bits, so only products and shifts can overflow 64.
	"IntAdd":        "$0 := $1 + $2",
	"IntSub":        "$0 := $1 - $2",
	"IntMul":        "if product := float64($1) * float64($2); product > 1<<62 || product < -1<<62 { goto miss }; $0 := $1 * $2",
	"IntFloorDiv":   "if $2 == 0 { goto miss }; $0 := $1 / $2; if $1%$2 != 0 && $1^$2 < 0 { $0-- }",
	"IntMod":        "if $2 == 0 { goto miss }; $0 := $1 % $2; if $0 != 0 && $0^$2 < 0 { $0 += $2 }",
	"IntLShift":     "if uint64($2) > 62 || $1<<$2>>$2 != $1 { goto miss }; $0 := $1 << $2",
	"IntRShift":     "if $2 < 0 { goto miss }; $0 := $1 >> $2",
	"IntAnd":        "$0 := $1 & $2",
	"IntOr":         "$0 := $1 | $2",
	"IntXor":        "$0 := $1 ^ $2",
	"IntNeg":        "$0 := -$1",
	"IntInvert":     "$0 := ^$1",
	"IntOperator":   "$0, fits := IntOperator(bytecode.BinaryOp(s.X), $1, $2); if !fits { goto miss }",
	"HugeOperator":  "var $0 Value; if $0, err = t.Binary(bytecode.BinaryOp(s.X), $1, $2); err != nil { goto raise }",
	"FloatAdd":      "$0 := $1 + $2",
	"FloatSub":      "$0 := $1 - $2",
	"FloatMul":      "$0 := $1 * $2",
	"FloatTrueDiv":  "if $2 == 0 { goto miss }; $0 := $1 / $2",
	"FloatNeg":      "$0 := -$1",
	"FloatOperator": "$0 := FloatOperator(bytecode.BinaryOp(s.X), $1, $2); if $0 != $0 { goto miss }",

	// Decisions. c.Mask has a bit for each of less, equal and greater.
	"IntCompare":      "order := uint8(1); if $1 == $2 { order = 2 }; if $1 > $2 { order = 4 }; $0 := c.Mask&order != 0",
	"FloatCompare":    "order := uint8(1); if $1 == $2 { order = 2 }; if $1 > $2 { order = 4 }; $0 := c.Mask&order != 0",
	"StrCompare":      "$0 := CompareStrs(object.Cast[object.Str]($1), object.Cast[object.Str]($2), c.Mask)",
	"IdentityCompare": "$0 := ($1 == $2) == (c.Mask == 2)",
	"Identical":       "$0 := $1 == $2",
	"IntTruth":        "$0 := $1 != 0",
	"FloatTruth":      "$0 := $1 != 0",
	"FixedTruth":      "$0 := $1 != object.None",
	"Sense":           "$0 = $1 == $sense",

	// Control.
	"Branch":     "if $1 { s = $target; goto next }",
	"Jump":       "s = $target; goto next",
	"Enter":      "goto enter",
	"Loop":       "s = advance(s, 1-s.BC()); goto loop",
	"Return":     "result = $1; goto leave",
	"Yield":      "result = $1; goto yield",
	"Reraise":    "err = $1.Exception(); goto unwind",
	"Handled":    "$0 := t.Handled.OrNone()",
	"SetHandled": "t.Handled = object.ValueOf($1.Exception())",
	"Trace":      "if result, err = traceInstruction(t, f, s); err != nil { if err == ErrYielding { goto yield }; goto raise }; if f.IP != address(s) { s = siteOf(f); goto next }; goto miss",

	// Iteration.
	"BeginSequence":   "beginLoop(f, s.A, $1, zero, Forward)",
	"BeginRange":      "if r := object.Cast[object.Range]($1); !beginRange(f, s.A, r.Start, r.Stop, r.Step) { goto miss }",
	"BeginCalledLoop": "if !beginCalledLoop(f, s, c) { goto miss }; s = advance(s, 2); goto next",
	"NextInRange": `step, $0, stop := *register(f, s.B), *register(f, s.B+1), *register(f, s.B+2)
		if !step.IsSmallInt() { goto miss }
		if step.SmallInt() > 0 && $0.Bits() >= stop.Bits() || step.SmallInt() < 0 && $0.Bits() <= stop.Bits() { s = $target; goto next }
		*register(f, s.B+1) = object.FromBits($0.Bits() + uint64(step.SmallInt()))`,
	"NextInList": `index := *register(f, s.B+1)
		if *register(f, s.B+2) != Forward { goto miss }
		$0 := object.Cast[object.List]($1).At(int(index.SmallInt()))
		if $0.IsZero() { s = $target; goto next }
		*register(f, s.B+1) = object.FromBits(index.Bits() + 1)`,
	"NextInSequence": "if !c.matchesWalk(*register(f, s.B+2)) { goto miss }; $0 := nextInSequence(f, s.B); if $0.IsZero() { s = $target; goto next }",
	"NextInDict":     "var $0 Value; if !c.matchesDictWalk(*register(f, s.B+2)) { goto miss }; if $0, err = nextInDict(t, f, s.B); err != nil { goto raise }; if $0.IsZero() { s = $target; goto next }",
	"NextInIterator": "var $0 Value; if $0, err = c.Shape.Type.Next(t, $1); $0.IsZero() { if err != nil && !object.IsError(err, object.StopIteration) { goto raise }; s = $target; goto next }",
	"Resume":         "if !claim(t, object.Cast[object.Generator]($2), $3) { goto miss }; f, result = link(f, object.Cast[object.Generator]($2), $1), $3; goto resume",

	// Calls.
	"Callee": `$0, $r := *register(f, s.B), Value{}
		if c.Method { $r = *register(f, s.B+1) }
		if c.Bound {
			if !$r.IsZero() || !$0.IsPointer() || $0.HeapShape() != &object.MethodType.Root { goto miss }
			$0, $r = object.Cast[object.Method]($0).Func, object.Cast[object.Method]($0).Self
		}
		if $r.IsZero() == c.HasSelf { goto miss }`,
	"Invoke":          "if object.Cast[object.Function](c.Result).Unit.Load() != &c.Unit.Unit { goto miss }; f = pushSpecial(t, f, c, $1, $2, $3, $4); goto start",
	"CallFunction":    isFunctionOfUnit + "f = pushExact(t, f, s, object.Cast[object.Function]($1), c.Unit, $2); goto start",
	"CallBinding":     isFunctionOfUnit + pushBound,
	"CallAnyFunction": "if !$1.IsPointer() || $1.HeapShape() != &object.FunctionType.Root { goto miss }; " + pushBound,
	"Construct":       "var pushed *Frame; if pushed, err = pushConstructor(t, f, s, c); err != nil { goto raise }; if pushed == nil { goto miss }; f = pushed; goto start",
	"CallNew": `if object.Cast[object.Function](c.Result).Unit.Load() != &c.Unit.Unit { goto miss }
		var pushed *Frame
		if pushed, _, err = pushCall(t, f, s, c.Names, object.Cast[object.Function](c.Result), c.Value, ToNew); err != nil { goto raise }
		f = pushed; goto start`,
	"CallBuiltin": `if !$1.IsPointer() || $1.HeapShape() != &object.BuiltinType.Root || object.Cast[object.Builtin]($1).Def != c.Def { goto miss }
		var $0 Value; if $0, err = callNative(t, f, s, c, object.Cast[object.Builtin]($1).Self); err != nil { goto raise }`,
	"CallDescriptor": "if $1.Shape() != c.Shape { goto miss }; var $0 Value; if $0, err = callNative(t, f, s, c, $1); err != nil { goto raise }",
	"CallType":       "var $0 Value; if $0, err = CallType(t, f, s, c); err != nil { goto raise }",
}

const (
	sameItemCode     = "if c.Shape.Type.Static.Packed.ItemCode($1) != c.Mask { goto miss }; "
	wrapIndex        = "if $2 < 0 { $2 += size }; if uint64($2) >= uint64(size) { goto miss }; "
	isFunctionOfUnit = "if !$1.IsPointer() || $1.HeapShape() != &object.FunctionType.Root || object.Cast[object.Function]($1).Unit.Load() != &c.Unit.Unit { goto miss }; "
	pushBound        = `var pushed *Frame
		if pushed, result, err = pushCall(t, f, s, c.Names, object.Cast[object.Function]($1), $2, ToRegister); err != nil { goto raise }
		if pushed != nil { f = pushed; goto start }
		*register(f, s.A) = result`
)
