package object

// The hottest types are variables rather than pointers, so that their shapes' addresses are constants.
var objectType, typeType, intType, floatType, boolType, strType, bytesType, tupleType, listType, dictType, noneType, functionType Type

// The core types. Their methods and slots are attached by packages builtins and vm.
var (
	ObjectType = declare(&objectType, TypeSpec{Name: "object", Kind: KindInstance, Flags: Subclassable, Doc: "The root of every class hierarchy."})
	TypeType   = declare(&typeType, TypeSpec{Name: "type", Kind: KindType, Flags: Subclassable | Weakrefable, Doc: "type(object) -> the object's type\ntype(name, bases, dict, **kwds) -> a new type"})
	IntType    = declare(&intType, TypeSpec{Name: "int", Kind: KindInt, Flags: Subclassable | MatchSelf, Doc: "int([x]) -> integer\nint(x, base=10) -> integer\n\nA whole number of any size."})
	BoolType   = declare(&boolType, TypeSpec{Name: "bool", Base: IntType, SharesLayout: true, Doc: "The truth of a value: True or False."})
	FloatType  = declare(&floatType, TypeSpec{Name: "float", Kind: KindFloat, Flags: Subclassable | MatchSelf, Doc: "A double-precision floating-point number."})
	StrType    = declare(&strType, TypeSpec{Name: "str", Kind: KindStr, Flags: Subclassable | MatchSelf, Doc: "str(object='') -> str\nstr(bytes_or_buffer[, encoding[, errors]]) -> str\n\nImmutable Unicode text."})
	BytesType  = declare(&bytesType, TypeSpec{Name: "bytes", Kind: KindBytes, Flags: Subclassable | MatchSelf, Doc: "bytes(iterable_of_ints or buffer or size)\nbytes(string, encoding[, errors])\n\nAn immutable sequence of bytes."})
	TupleType  = declare(&tupleType, TypeSpec{Name: "tuple", Kind: KindTuple, Flags: Subclassable | MatchSelf | MatchSequence, Doc: "An immutable sequence."})
	ListType   = declare(&listType, TypeSpec{Name: "list", Kind: KindList, Flags: Subclassable | MatchSelf | MatchSequence, Doc: "A mutable sequence."})
	DictType   = declare(&dictType, TypeSpec{Name: "dict", Kind: KindDict, Flags: Subclassable | MatchSelf | MatchMapping, Doc: "A mutable mapping that keeps its keys in order of insertion."})
	NoneType   = declare(&noneType, TypeSpec{Name: "NoneType", Doc: "The type of None."})

	ComplexType        = NewType(TypeSpec{Name: "complex", Flags: Subclassable, Doc: "A complex number."})
	SetType            = NewType(TypeSpec{Name: "set", Kind: KindSet, Flags: Subclassable | MatchSelf | Weakrefable, Doc: "A mutable, unordered collection of distinct items."})
	FrozenSetType      = NewType(TypeSpec{Name: "frozenset", Kind: KindSet, Flags: Subclassable | MatchSelf | Weakrefable, Doc: "An immutable, unordered collection of distinct items."})
	SliceType          = NewType(TypeSpec{Name: "slice", Kind: KindSlice, Doc: "slice(stop)\nslice(start, stop[, step])\n\nThe bounds of a slice."})
	RangeType          = NewType(TypeSpec{Name: "range", Flags: MatchSequence, Doc: "range(stop) -> range object\nrange(start, stop[, step]) -> range object\n\nEvenly spaced integers from start up to, but not including, stop."})
	EllipsisType       = NewType(TypeSpec{Name: "ellipsis", Doc: "The type of Ellipsis."})
	NotImplementedType = NewType(TypeSpec{Name: "NotImplementedType", Doc: "The type of NotImplemented."})
	ModuleType         = NewType(TypeSpec{Name: "module", Kind: KindModule, Flags: Subclassable | HasDict | Weakrefable, Doc: "A namespace of code and data."})

	FunctionType       = declare(&functionType, TypeSpec{Name: "function", Kind: KindFunction, Flags: HasDict | Weakrefable | BindsLikeFunction, Doc: "A function written in Python."})
	MethodType         = NewType(TypeSpec{Name: "method", Flags: Weakrefable, Doc: "A function bound to an instance."})
	CodeType           = NewType(TypeSpec{Name: "code", Flags: Weakrefable, Doc: "Compiled code."})
	CellType           = NewType(TypeSpec{Name: "cell", Doc: "A variable that nested functions share."})
	FrameType          = NewType(TypeSpec{Name: "frame", Doc: "The state of one call."})
	TracebackType      = NewType(TypeSpec{Name: "traceback", Doc: "One step of the path that an exception took."})
	GeneratorType      = NewType(TypeSpec{Name: "generator", Kind: KindGenerator, Flags: Weakrefable})
	CoroutineType      = NewType(TypeSpec{Name: "coroutine", Kind: KindGenerator, Flags: Weakrefable})
	AsyncGeneratorType = NewType(TypeSpec{Name: "async_generator", Kind: KindGenerator, Flags: Weakrefable})

	BuiltinType          = NewType(TypeSpec{Name: "builtin_function_or_method", Flags: Weakrefable})
	MethodDescriptorType = NewType(TypeSpec{Name: "method_descriptor", Flags: BindsLikeFunction})
	GetSetType           = NewType(TypeSpec{Name: "getset_descriptor"})
	MemberType           = NewType(TypeSpec{Name: "member_descriptor"})
	PropertyType         = NewType(TypeSpec{Name: "property", Flags: Subclassable, Doc: "An attribute that functions get, set and delete."})
	ClassMethodType      = NewType(TypeSpec{Name: "classmethod", Flags: Subclassable | HasDict, Doc: "Make a function a method that is given the class."})
	StaticMethodType     = NewType(TypeSpec{Name: "staticmethod", Flags: Subclassable | HasDict, Doc: "Make a function a method that is given neither instance nor class."})
	SuperType            = NewType(TypeSpec{Name: "super", Flags: Subclassable, Doc: "A proxy that finds attributes further along the MRO."})
)

var (
	none        = Header{&noneType.Root}
	falseObject = Int{Header: Header{&boolType.Root}}
	trueObject  = Int{Header: Header{&boolType.Root}, small: 1}
)

// The singletons.
var (
	None           = none.Value()
	False          = falseObject.Value()
	True           = trueObject.Value()
	Ellipsis       = (&Header{&EllipsisType.Root}).Value()
	NotImplemented = (&Header{&NotImplementedType.Root}).Value()

	// Retired is the value of a Binding that is out of use. Python code never sees it.
	Retired = (&Header{&functionType.Root}).Value()
)

// Slice is a slice object. An omitted bound is None.
type Slice struct {
	Header
	Start, Stop, Step Value
}

// NewSlice returns slice(start, stop, step).
func NewSlice(start, stop, step Value) *Slice {
	s := (*Slice)(newWords(4))
	s.shape, s.Start, s.Stop, s.Step = &SliceType.Root, start, stop, step
	return s
}

// Range is a range object. Its fields are exact ints.
type Range struct {
	Header
	Start, Stop, Step, Len Value
}

// Cell is a variable shared with nested functions.
type Cell struct {
	Header
	Contents Value // zero when empty
}

// NewCell returns a cell that holds v.
func NewCell(v Value) *Cell {
	cell := (*Cell)(newWords(2))
	cell.shape, cell.Contents = &CellType.Root, v
	return cell
}
