// Package intrinsics implements the operations that compiled code reaches through the Intrinsic
// instruction. Their arguments are documented with bytecode.IntrinsicID, and the frame that runs
// one is t.Frame.
package intrinsics

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/typing"
	"github.com/taipan-py/taipan/internal/vm"
)

//go:generate go run ../gen/natives

type (
	// Value is a Python value.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

func init() { vm.Intrinsics = &table }

// table holds the intrinsics by their IDs. The arguments are valid only during the call.
var table = [bytecode.NumIntrinsics]func(t *Thread, args []Value) (Value, error){
	bytecode.IntrinsicIter:          func(t *Thread, args []Value) (Value, error) { return t.Iter(args[0]) },
	bytecode.IntrinsicAsyncIter:     asyncIter,
	bytecode.IntrinsicAsyncNext:     asyncNext,
	bytecode.IntrinsicYieldFromIter: yieldFromIter,
	bytecode.IntrinsicListToTuple:   listToTuple,
	bytecode.IntrinsicUnpack:        unpack,

	bytecode.IntrinsicImportName: importName,
	bytecode.IntrinsicImportFrom: importFrom,
	bytecode.IntrinsicImportStar: importStar,

	bytecode.IntrinsicBuildClass:       buildClass,
	bytecode.IntrinsicPrint:            display,
	bytecode.IntrinsicSetupAnnotations: setupAnnotations,

	bytecode.IntrinsicAssertionError:      func(*Thread, []Value) (Value, error) { return object.AssertionError.Value(), nil },
	bytecode.IntrinsicNotImplementedError: func(*Thread, []Value) (Value, error) { return object.NotImplementedError.Value(), nil },
	bytecode.IntrinsicStopAsyncIteration:  func(*Thread, []Value) (Value, error) { return object.StopAsyncIteration.Value(), nil },

	bytecode.IntrinsicExitWithException: exitWithException,
	bytecode.IntrinsicSplitGroup:        splitGroup,
	bytecode.IntrinsicMergeGroup:        mergeGroup,

	bytecode.IntrinsicIsSequence: isSequence,
	bytecode.IntrinsicIsMapping:  isMapping,
	bytecode.IntrinsicLen:        length,
	bytecode.IntrinsicMatchKeys:  matchKeys,
	bytecode.IntrinsicMatchClass: matchClass,

	bytecode.IntrinsicInterpolation: buildInterpolation,
	bytecode.IntrinsicTemplate:      buildTemplate,

	bytecode.IntrinsicTypeVar: func(t *Thread, args []Value) (Value, error) {
		return typing.DeclareTypeVar(t, args[0], Value{}, Value{}), nil
	},
	bytecode.IntrinsicTypeVarWithBound: func(t *Thread, args []Value) (Value, error) {
		return typing.DeclareTypeVar(t, args[0], args[1], Value{}), nil
	},
	bytecode.IntrinsicTypeVarWithConstraints: func(t *Thread, args []Value) (Value, error) {
		return typing.DeclareTypeVar(t, args[0], Value{}, args[1]), nil
	},
	bytecode.IntrinsicParamSpec: func(t *Thread, args []Value) (Value, error) {
		return typing.DeclareParamSpec(t, args[0]), nil
	},
	bytecode.IntrinsicTypeVarTuple: func(t *Thread, args []Value) (Value, error) {
		return typing.DeclareTypeVarTuple(t, args[0]), nil
	},
	bytecode.IntrinsicSetTypeParamDefault: func(t *Thread, args []Value) (Value, error) {
		return typing.DeclareDefault(t, args[0], args[1])
	},
	bytecode.IntrinsicSetFunctionTypeParams: func(_ *Thread, args []Value) (Value, error) {
		args[0].Function().TypeParams.Store(args[1])
		return args[0], nil
	},
	bytecode.IntrinsicSubscriptGeneric: func(t *Thread, args []Value) (Value, error) {
		return typing.SubscriptGeneric(t, args[0].Tuple())
	},
	bytecode.IntrinsicTypeAlias: func(_ *Thread, args []Value) (Value, error) {
		return typing.DeclareAlias(args[0], args[1].Tuple(), args[2]), nil
	},
}

var (
	nameBuildClass  = object.Intern("__build_class__")
	nameDisplayHook = object.Intern("displayhook")
	nameAnnotations = object.Intern("__annotations__")
)

// namespace returns the mapping that holds the names of the running module or class body, or zero.
func namespace(t *Thread) Value {
	if f := t.Frame; f.Object != nil && f.Unit.Code.Flags&bytecode.Optimized == 0 {
		return f.Object.Namespace
	}
	return Value{}
}

func buildClass(t *Thread, _ []Value) (Value, error) {
	function, err := t.OptionalItem(t.Frame.Unit.Builtins, nameBuildClass.Value())
	if function.IsZero() && err == nil {
		err = t.Raise(object.NameError, "__build_class__ not found")
	}
	return function, err
}

func display(t *Thread, args []Value) (Value, error) {
	hook := t.Interp.Sys.Dict.GetStr(nameDisplayHook)
	if hook.IsZero() {
		return Value{}, t.Raise(object.RuntimeError, "lost sys.displayhook")
	}
	return t.Call(hook, args[0])
}

func setupAnnotations(t *Thread, _ []Value) (Value, error) {
	names := namespace(t)
	if names.IsZero() {
		return Value{}, t.Raise(object.SystemError, "no locals found when setting up annotations")
	}
	existing, err := t.OptionalItem(names, nameAnnotations.Value())
	if existing.IsZero() && err == nil {
		err = t.SetItem(names, nameAnnotations.Value(), object.NewDict(t).Value())
	}
	return noneUnless(err)
}

func noneUnless(err error) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	return object.None, nil
}
