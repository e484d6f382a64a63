package bytecode

// IntrinsicID names an operation that is too rare to have an instruction.
type IntrinsicID uint8

// The intrinsics, each with its arguments. One that is run for its effect returns None.
const (
	IntrinsicIter          IntrinsicID = iota // (iterable): iter(iterable)
	IntrinsicAsyncIter                        // (iterable): the iterator of an async for
	IntrinsicAsyncNext                        // (iterator): the iterator of await iterator.__anext__()
	IntrinsicYieldFromIter                    // (iterable): iter(iterable), or a generator or coroutine itself
	IntrinsicListToTuple                      // (list): tuple(list)
	IntrinsicUnpack                           // (iterable, before, after): UnpackStar into a tuple, or Unpack if after is None

	IntrinsicImportName // (name, fromlist, level): __import__, with the frame's globals and namespace
	IntrinsicImportFrom // (module, name): from module import name
	IntrinsicImportStar // (module): from module import *, into the frame's namespace

	IntrinsicBuildClass       // (): __build_class__, from the frame's built-ins
	IntrinsicPrint            // (value): sys.displayhook(value)
	IntrinsicSetupAnnotations // (): give the frame's namespace an __annotations__ if it has none

	IntrinsicAssertionError      // (): the built-in class, whatever its name is bound to
	IntrinsicNotImplementedError // (): likewise
	IntrinsicStopAsyncIteration  // (): likewise

	IntrinsicExitWithException // (function, self, exception): call the __exit__ that LoadSpecial found; self may be unbound
	IntrinsicSplitGroup        // (exception, classes): the pair (rest, match) for except*; a match becomes the exception being handled
	IntrinsicMergeGroup        // (original, list): what except* raises, given what its clauses raised and left, or None

	IntrinsicIsSequence // (subject): whether a sequence pattern applies
	IntrinsicIsMapping  // (subject): whether a mapping pattern applies
	IntrinsicLen        // (subject): len(subject)
	IntrinsicMatchKeys  // (subject, keys): a tuple of the values, or None if a key is absent
	IntrinsicMatchClass // (subject, class, positional count, names): a tuple of the attributes, or None

	IntrinsicInterpolation // (value, source, conversion or None, specification): an Interpolation
	IntrinsicTemplate      // (strings, interpolations): a Template of the two tuples

	IntrinsicTypeVar                // (name): a TypeVar that infers its variance
	IntrinsicTypeVarWithBound       // (name, function): likewise, with a lazy bound
	IntrinsicTypeVarWithConstraints // (name, function): likewise, with lazy constraints
	IntrinsicParamSpec              // (name): a ParamSpec
	IntrinsicTypeVarTuple           // (name): a TypeVarTuple
	IntrinsicSetTypeParamDefault    // (parameter, function): the parameter, given a lazy default
	IntrinsicSetFunctionTypeParams  // (function, parameters): the function, given its __type_params__
	IntrinsicSubscriptGeneric       // (parameters): Generic[*parameters]
	IntrinsicTypeAlias              // (name, parameters or None, function): a TypeAliasType with a lazy value

	NumIntrinsics
)

var intrinsics = [NumIntrinsics]struct {
	name  string
	arity int
}{
	IntrinsicIter:                   {"Iter", 1},
	IntrinsicAsyncIter:              {"AsyncIter", 1},
	IntrinsicAsyncNext:              {"AsyncNext", 1},
	IntrinsicYieldFromIter:          {"YieldFromIter", 1},
	IntrinsicListToTuple:            {"ListToTuple", 1},
	IntrinsicUnpack:                 {"Unpack", 3},
	IntrinsicImportName:             {"ImportName", 3},
	IntrinsicImportFrom:             {"ImportFrom", 2},
	IntrinsicImportStar:             {"ImportStar", 1},
	IntrinsicBuildClass:             {"BuildClass", 0},
	IntrinsicPrint:                  {"Print", 1},
	IntrinsicSetupAnnotations:       {"SetupAnnotations", 0},
	IntrinsicAssertionError:         {"AssertionError", 0},
	IntrinsicNotImplementedError:    {"NotImplementedError", 0},
	IntrinsicStopAsyncIteration:     {"StopAsyncIteration", 0},
	IntrinsicExitWithException:      {"ExitWithException", 3},
	IntrinsicSplitGroup:             {"SplitGroup", 2},
	IntrinsicMergeGroup:             {"MergeGroup", 2},
	IntrinsicIsSequence:             {"IsSequence", 1},
	IntrinsicIsMapping:              {"IsMapping", 1},
	IntrinsicLen:                    {"Len", 1},
	IntrinsicMatchKeys:              {"MatchKeys", 2},
	IntrinsicMatchClass:             {"MatchClass", 4},
	IntrinsicInterpolation:          {"Interpolation", 4},
	IntrinsicTemplate:               {"Template", 2},
	IntrinsicTypeVar:                {"TypeVar", 1},
	IntrinsicTypeVarWithBound:       {"TypeVarWithBound", 2},
	IntrinsicTypeVarWithConstraints: {"TypeVarWithConstraints", 2},
	IntrinsicParamSpec:              {"ParamSpec", 1},
	IntrinsicTypeVarTuple:           {"TypeVarTuple", 1},
	IntrinsicSetTypeParamDefault:    {"SetTypeParamDefault", 2},
	IntrinsicSetFunctionTypeParams:  {"SetFunctionTypeParams", 2},
	IntrinsicSubscriptGeneric:       {"SubscriptGeneric", 1},
	IntrinsicTypeAlias:              {"TypeAlias", 3},
}

func (id IntrinsicID) String() string { return intrinsics[id].name }

// Arity returns how many arguments the intrinsic takes.
func (id IntrinsicID) Arity() int { return intrinsics[id].arity }
