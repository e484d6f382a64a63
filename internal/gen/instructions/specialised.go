package main

import "strings"

// An instruction's micro-ops are statements, "results = Uop arguments", separated by semicolons.
// Lower-case names are temporaries. A, B and C, with an optional +n, are the instruction's operands,
// and "A = x" writes one. c is the site's cache. A micro-op that guards may miss, and the site then
// tries its next cache; every guard comes before the first effect. uops.go gives each micro-op's
// meaning in the interpreter, and package jit has a method of the same name.

// inline gives the micro-ops of the generic instructions that need no helper.
var inline = map[string]string{
	"Enter":        "Enter",
	"Nop":          "Nop",
	"Move":         "A = B",
	"Clear":        "x = Unbound; A = x",
	"LoadConst":    "x = Constant; A = x",
	"CheckBound":   "CheckBound A",
	"LoadCell":     "x = CellContents B; A = x",
	"StoreCell":    "FillCell B A",
	"Is":           "same = Identical B C; same = Sense same; x = BoxBool same; A = x",
	"JumpIfIs":     "same = Identical A B; same = Sense same; Branch same",
	"Jump":         "Jump",
	"Loop":         "Loop",
	"Return":       "Return A",
	"Yield":        "Yield B",
	"BuildTuple":   "x = NewTuple; A = x",
	"BuildList":    "x = NewList; A = x",
	"ListAppend":   "Append A B",
	"EnterHandler": "x = Handled; SetHandled B; A = x",
	"LeaveHandler": "SetHandled A",
	"Reraise":      "Reraise A",
}

func specialised() []instruction {
	var table []instruction
	add := func(family, name, uops, doc string) {
		table = append(table, instruction{Name: name, Family: family, Uops: uops, Doc: doc})
	}

	// Variables. A name at module level is a global.
	const found, builtin = "x = Binding c.Binding; A = x", "Absent c.Second; x = Binding c.Binding; A = x"
	add("LoadGlobal", "LoadGlobalModule", found, "a global")
	add("LoadGlobal", "LoadGlobalBuiltin", builtin, "a built-in")
	add("StoreGlobal", "StoreGlobalModule", "Rebind c.Binding A", "a global that has a value")
	add("LoadName", "LoadNameModule", "AtModuleLevel; "+found, "a global")
	add("LoadName", "LoadNameBuiltin", "AtModuleLevel; "+builtin, "a built-in")
	add("StoreName", "StoreNameModule", "AtModuleLevel; Rebind c.Binding A", "a global that has a value")

	// Attributes. What is not a method can be loaded for a call too, with no self.
	const receiver = "x = Shape B c.Shape; Unchanged c.Binding c.Expect; "
	const class = "Same B c.Value; Unchanged c.Second c.ExpectSecond; "
	const super = "Same B c.Value; Same B+1 c.ExpectSecond; x = Shape B+2 c.Shape; Unchanged c.Binding c.Expect; "
	for _, form := range [][3]string{
		{"Slot", receiver + "y = Slot x", "in the instance's slot"},
		{"Dict", receiver + "y = OwnAttribute x", "in the instance's dict"},
		{"Class", "x = Shape B c.Shape; NotOwn x; y = PlainBinding c.Binding", "in the class, and not a descriptor"},
		{"Descriptor", receiver + "NotOwn x; y = Describe x", "a native descriptor"},
		{"Module", "Same B c.Value; y = Binding c.Binding", "of a module"},
		{"OfClass", class + "y = PlainBinding c.Binding", "of a class, and not a descriptor"},
		{"Static", class + "Unchanged c.Binding c.Expect; y = Known c.Result", "of a class: a function or static method"},
	} {
		add("LoadAttr", "LoadAttr"+form[0], form[1]+"; A = y", form[2])
		add("LoadMethod", "LoadMethod"+form[0], form[1]+"; z = Unbound; A = y; A+1 = z", form[2])
	}
	add("LoadAttr", "LoadAttrProperty", receiver+"Invoke ToRegister x", "a property written in Python")
	add("LoadAttr", "LoadAttrField", receiver+"y = TupleField x; A = y", "a field of a named tuple")
	add("LoadMethod", "LoadMethodFunction", receiver+"NotOwn x; y = Known c.Result; A = y; A+1 = x", "a function in the class")
	add("LoadMethod", "LoadMethodViaInstance", receiver+"NotOwn x; y = Known c.Result; z = Known c.Value; A = y; A+1 = z", "a class or static method, through an instance")
	add("LoadMethod", "LoadMethodViaClass", class+"Unchanged c.Binding c.Expect; y = Known c.Result; z = Known c.Value; A = y; A+1 = z", "a class method")
	add("LoadSuperMethod", "LoadSuperFunction", super+"y = Known c.Result; A = y; A+1 = x", "a function further along the MRO")
	add("StoreAttr", "StoreAttrSlot", receiver+"SetSlot x A", "in the instance's slot")
	add("StoreAttr", "StoreAttrProperty", receiver+"Invoke ToNowhere x A", "a property written in Python")

	// Items.
	add("GetItem", "GetItemList", "x = Exact B ListType; i = Int C; y = ListItem x i; A = y", "list[int]")
	add("GetItem", "GetItemTuple", "x = Shape B c.Shape; NativeSlots; i = Int C; y = TupleItem x i; A = y", "tuple[int]")
	add("GetItem", "GetItemStr", "x = Exact B StrType; i = Int C; y = ASCIIItem x i; A = y", "ASCII str[int]")
	add("GetItem", "GetItemBytes", "x = Exact B BytesType; i = Int C; n = BytesItem x i; y = BoxInt n; A = y", "bytes[int]")
	add("GetItem", "GetItemPacked", "x = Shape B c.Shape; i = Int C; y = PackedItem x i; A = y", "array[int] or bytearray[int]")
	add("GetItem", "GetItemDict", "x = Shape B c.Shape; NativeSlots; y = DictItem x C; A = y", "dict[key], for a key that is present and needs no Python code")
	add("GetItem", "GetItemPython", receiver+"Invoke ToRegister x C", "__getitem__ written in Python")
	add("SetItem", "SetItemList", "x = Exact B ListType; i = Int C; SetListItem x i A", "list[int]")
	add("SetItem", "SetItemPacked", "x = Shape B c.Shape; i = Int C; SetPackedItem x i A", "array[int] or bytearray[int]")
	add("SetItem", "SetItemDict", "x = Shape B c.Shape; NativeSlots; SetDictItem x C A", "dict[key], for a key that needs no Python code")
	add("SetItem", "SetItemPython", receiver+"Invoke ToNowhere x C A", "__setitem__ written in Python")

	// Operators.
	for _, op := range strings.Fields("Add Sub Mul FloorDiv Mod LShift RShift And Or Xor") {
		add("Binary", op+"Int", "x = Int B; y = Int C; n = Int"+op+" x y; z = BoxInt n; A = z", "small ints, with a small result")
	}
	for _, op := range strings.Fields("Add Sub Mul TrueDiv") {
		add("Binary", op+"Float", "x = Float B; y = Float C; r = Float"+op+" x y; z = BoxFloat r; A = z", "floats")
	}
	const real = "r = FloatOperator x y; z = BoxFloat r; A = z"
	add("Binary", "BinaryWideInt", "x = WideInt B; y = WideInt C; n = IntOperator x y; z = BoxWideInt n; A = z", "ints of 64 bits")
	add("Binary", "BinaryIntBool", "x = Int B; ok = Bool C; y = BoolToInt ok; n = IntOperator x y; z = BoxWideInt n; A = z", "a small int and a bool")
	add("Binary", "BinaryHugeInt", "x = HugeInt B; y = HugeInt C; z = HugeOperator x y; A = z", "ints from 0 to 2**128, as hashes and random number generators use")
	add("Binary", "BinaryFloat", "x = Float B; y = Float C; "+real, "floats")
	add("Binary", "BinaryIntFloat", "i = Int B; x = ToFloat i; y = Float C; "+real, "an int and a float")
	add("Binary", "BinaryFloatInt", "x = Float B; i = Int C; y = ToFloat i; "+real, "a float and an int")
	add("Binary", "TrueDivInt", "i = Int B; j = Int C; x = ToFloat i; y = ToFloat j; r = FloatTrueDiv x y; z = BoxFloat r; A = z", "small ints")
	add("Binary", "AddStr", "x = Exact B StrType; y = Exact C StrType; z = Concat x y; A = z", "strs")
	add("Binary", "BinaryPython", receiver+"y = Shape C c.Other; Invoke ToOperator x y", "a method written in Python")
	add("Unary", "NegInt", "x = Int B; n = IntNeg x; z = BoxInt n; A = z", "a small int")
	add("Unary", "InvertInt", "x = Int B; n = IntInvert x; z = BoxInt n; A = z", "a small int")
	add("Unary", "NegFloat", "x = Float B; r = FloatNeg x; z = BoxFloat r; A = z", "a float")

	// Decisions. Each has a form that gives a bool and one that jumps, with their operands L and R.
	decision := func(valueFamily, jumpFamily, name, uops, doc string) {
		value := strings.NewReplacer(" L", " B", " R", " C").Replace(uops)
		jump := strings.NewReplacer(" L", " A", " R", " B").Replace(uops)
		if !strings.Contains(uops, "Invoke") {
			value += "; ok = Sense ok; z = BoxBool ok; A = z"
			jump += "; ok = Sense ok; Branch ok"
		}
		add(valueFamily, valueFamily+name, value, doc)
		add(jumpFamily, jumpFamily+name, jump, doc)
	}
	for _, form := range [][3]string{
		{"Int", "x = Int L; y = Int R; ok = IntCompare x y", "small ints"},
		{"WideInt", "x = WideInt L; y = WideInt R; ok = IntCompare x y", "ints of 64 bits"},
		{"Float", "x = Float L; y = Float R; ok = FloatCompare x y", "floats"},
		{"IntFloat", "i = Int L; x = ToFloat i; y = Float R; ok = FloatCompare x y", "an int and a float"},
		{"FloatInt", "x = Float L; i = Int R; y = ToFloat i; ok = FloatCompare x y", "a float and an int"},
		{"Str", "x = Exact L StrType; y = Exact R StrType; ok = StrCompare x y", "strs"},
		{"Identity", "x = Shape L c.Shape; y = Shape R c.Other; NativeSlots; ok = IdentityCompare x y", "== and != of objects that are equal only to themselves"},
		{"Python", "x = Shape L c.Shape; Unchanged c.Binding c.Expect; y = Shape R c.Other; Invoke ToOperator x y", "a method written in Python"},
	} {
		decision("Compare", "JumpIfCompare", form[0], form[1], form[2])
	}
	for _, form := range [][3]string{
		{"Bool", "ok = Bool L", "a bool"},
		{"Int", "x = Int L; ok = IntTruth x", "a small int"},
		{"Float", "x = Float L; ok = FloatTruth x", "a float"},
		{"Sized", "x = Shape L c.Shape; ok = NotEmpty x", "a str, bytes, tuple, list or dict"},
		{"Fixed", "x = Shape L c.Shape; NativeSlots; ok = FixedTruth x", "None, or an object that is always true"},
	} {
		decision("Not", "JumpIf", form[0], form[1], form[2])
	}
	decision("In", "JumpIfIn", "Table", "x = Shape R c.Shape; NativeSlots; ok = HasKey x L", "a dict or set, for a key that needs no Python code")
	decision("In", "JumpIfIn", "Sequence", "x = Shape R c.Shape; ok = HasItem x L", "a list, tuple or str, where no Python code need run")

	// Iteration; vm/iterate.go describes the states.
	add("BeginFor", "BeginForSequence", "x = Shape B c.Shape; BeginSequence x", "a list, tuple, str or bytes")
	add("BeginFor", "BeginForRange", "x = Exact B RangeType; BeginRange x", "a range of small ints")
	add("ForNext", "ForNextRange", "x = NextInRange; A = x", "a range")
	add("ForNext", "ForNextList", "l = Exact B ListType; x = NextInList l; A = x", "a list, from first to last")
	add("ForNext", "ForNextSequence", "l = Shape B c.Shape; x = NextInSequence l; A = x", "any other walk over a sequence")
	add("ForNext", "ForNextDict", "d = Exact B DictType; x = NextInDict d; A = x", "a dict's keys, values or items")
	add("ForNext", "ForNextGenerator", "g = Exact B GeneratorType; x = Known object.None; Resume ToLoop g x", "a generator")
	add("ForNext", "ForNextNative", "it = Shape B c.Shape; x = NextInIterator it; A = x", "an iterator of a static type")
	add("YieldFrom", "YieldFromGenerator", "g = Shape B c.Shape; Resume ToDelegation g B+1", "a generator or coroutine")
	add("GetAwaitable", "GetAwaitableCoroutine", "g = Exact B CoroutineType; Unstarted g; A = g", "a coroutine")
	add("Unpack", "UnpackTuple", "x = Shape B c.Shape; NativeSlots; SpreadTuple x", "a tuple")
	add("Unpack", "UnpackList", "x = Exact B ListType; SpreadList x", "a list")

	// Calls. All four generic calls use these; the cache says whether there is a self.
	const callee = "fn self = Callee; "
	add("Call", "CallPython", callee+"CallFunction fn self", "a Python function, with one argument for each parameter")
	add("Call", "CallPythonBinding", callee+"CallBinding fn self", "a Python function with defaults, keywords or a generator's body")
	add("Call", "CallPythonAny", callee+"CallAnyFunction fn self", "any Python function")
	add("Call", "CallClass", "fn _ = Callee; Same fn c.Value; Unchanged c.Binding c.Expect; Unchanged c.Second c.ExpectSecond; Construct", "a class whose __init__ is written in Python")
	add("Call", "CallClassNew", "fn _ = Callee; Same fn c.Value; Unchanged c.Binding c.Expect; Unchanged c.Second c.ExpectSecond; CallNew", "a class whose __new__ is written in Python, with no __init__")
	add("Call", "CallObject", "fn _ = Callee; x = Shape fn c.Shape; Unchanged c.Binding c.Expect; y = Known c.Result; CallBinding y x", "__call__ written in Python")
	add("Call", "CallNative", "fn _ = Callee; x = CallBuiltin fn; A = x", "a native function, with its arguments passed in registers")
	add("Call", "CallNativeMethod", callee+"Same fn c.Value; x = CallDescriptor self; A = x", "a native method, likewise")
	add("Call", "CallNativeType", "fn _ = Callee; Same fn c.Value; x = CallType; A = x", "a static type")
	add("Call", "CallLen", "Same B c.Value; x = Shape B+2 c.Shape; n = Length x; y = BoxInt n; A = y", "len of a str, bytes, tuple, list or dict")
	add("Call", "CallAppend", callee+"Same fn c.Value; x = Exact self ListType; Append x B+2; y = Known object.None; A = y", "list.append")
	add("Call", "CallIsInstance", "Same B c.Value; Same B+3 c.Result; _ = Shape B+2 c.Shape; NativeSlots; y = Known c.ExpectSecond; A = y", "isinstance, whose answer follows from the shape")
	add("Call", "CallForLoop", "Same B c.Value; BeginCalledLoop", "range, enumerate, zip, reversed or a dict view, joined with the BeginFor that follows")

	table = append(table, instruction{Name: "Trace", Family: "Nop", Uops: "Trace", Doc: "tell the tracer, then run the next cache"})
	return table
}
