// Package opcode is Python's _opcode module. It describes CPython's instructions, which taipan does
// not run, because the library's opcode and dis modules build their tables from it and read co_code
// with them.
package opcode

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is a Python value.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_opcode", "Facts about CPython's instructions.")

//taipan:exec module
func fillModule(t *Thread, m *object.Module) error {
	m.Add(t, "ENABLE_SPECIALIZATION", object.NewInt(0))
	m.Add(t, "ENABLE_SPECIALIZATION_FT", object.NewInt(0))
	return nil
}

// within reports whether op lies in one of the ranges, which include their ends.
func within(op int32, ranges ...[2]int32) bool {
	return slices.ContainsFunc(ranges, func(r [2]int32) bool { return r[0] <= op && op <= r[1] })
}

func among(op int32, ops ...int32) bool { return slices.Contains(ops, op) }

// Return whether a number is an opcode.
//
//taipan:def module.is_valid(opcode)
func isValid(op int32) bool {
	return within(op, [2]int32{0, 120}, [2]int32{128, 211}, [2]int32{234, 266})
}

// Return whether an opcode uses its argument.
//
//taipan:def module.has_arg(opcode)
func hasArg(op int32) bool {
	return within(op, [2]int32{44, 120}, [2]int32{143, 153}, [2]int32{155, 195}, [2]int32{241, 245}, [2]int32{247, 251}, [2]int32{257, 261}, [2]int32{263, 266}) ||
		among(op, 128, 197, 200, 209, 210, 211, 237, 239, 253, 255)
}

// Return whether an opcode refers to a constant.
//
//taipan:def module.has_const(opcode)
func hasConst(op int32) bool { return among(op, 82, 190, 191) }

// Return whether an opcode refers to a name.
//
//taipan:def module.has_name(opcode)
func hasName(op int32) bool {
	return among(op, 61, 64, 65, 72, 73, 80, 91, 92, 93, 96, 110, 115, 116, 179, 189, 194, 195, 200, 249)
}

// Return whether an opcode jumps.
//
//taipan:def module.has_jump(opcode)
func hasJump(op int32) bool {
	return within(op, [2]int32{75, 77}, [2]int32{100, 103}, [2]int32{172, 176}, [2]int32{257, 260}) || among(op, 68, 70, 106, 237, 248)
}

// Return whether an opcode refers to a cell.
//
//taipan:def module.has_free(opcode)
func hasFree(op int32) bool { return among(op, 62, 90, 97, 111) }

// Return whether an opcode refers to a local variable.
//
//taipan:def module.has_local(opcode)
func hasLocal(op int32) bool {
	return within(op, [2]int32{83, 89}, [2]int32{112, 114}) || among(op, 3, 63, 261, 266)
}

// Return whether an opcode sets up an exception handler.
//
//taipan:def module.has_exc(opcode)
func hasExc(op int32) bool { return among(op, 263, 264, 265) }

func names(t *Thread, prefix, words string) *object.List {
	list := object.NewList(t)
	for word := range strings.FieldsSeq(words) {
		list.Append(t, object.NewStr(prefix+word))
	}
	return list
}

// Return the names of the intrinsics that take one argument.
//
//taipan:def module.get_intrinsic1_descs()
func unaryIntrinsics(t *Thread) *object.List {
	return names(t, "INTRINSIC_", `1_INVALID PRINT IMPORT_STAR STOPITERATION_ERROR ASYNC_GEN_WRAP UNARY_POSITIVE
		LIST_TO_TUPLE TYPEVAR PARAMSPEC TYPEVARTUPLE SUBSCRIPT_GENERIC TYPEALIAS`)
}

// Return the names of the intrinsics that take two arguments.
//
//taipan:def module.get_intrinsic2_descs()
func binaryIntrinsics(t *Thread) *object.List {
	return names(t, "INTRINSIC_", `2_INVALID PREP_RERAISE_STAR TYPEVAR_WITH_BOUND TYPEVAR_WITH_CONSTRAINTS
		SET_FUNCTION_TYPE_PARAMS SET_TYPEPARAM_DEFAULT`)
}

// Return the names of the methods that LOAD_SPECIAL finds.
//
//taipan:def module.get_special_method_names()
func specialMethods(t *Thread) *object.List {
	return names(t, "", "__enter__ __exit__ __aenter__ __aexit__")
}

// Return the name and symbol of each operator of BINARY_OP.
//
//taipan:def module.get_nb_ops()
func binaryOperators(t *Thread) *object.List {
	operators := strings.Fields("ADD AND FLOOR_DIVIDE LSHIFT MATRIX_MULTIPLY MULTIPLY REMAINDER OR POWER RSHIFT SUBTRACT TRUE_DIVIDE XOR")
	symbols := strings.Fields("+ & // << @ * % | ** >> - / ^")
	list := object.NewList(t)
	add := func(name, symbol string) { list.Append(t, object.NewPair(object.NewStr(name), object.NewStr(symbol))) }
	for i, name := range operators {
		add("NB_"+name, symbols[i])
	}
	for i, name := range operators {
		add("NB_INPLACE_"+name, symbols[i]+"=")
	}
	add("NB_SUBSCR", "[]")
	return list
}

// Return None: no statistics are gathered.
//
//taipan:def module.get_specialization_stats()
func specializationStats() {}

// Raise RuntimeError: code has no executors.
//
//taipan:def module.get_executor(code, offset)
func executor(t *Thread, _ Value, _ int32) error {
	return t.Raise(object.RuntimeError, "Executors not available in this build")
}

// Raise NotImplementedError: taipan's instructions use registers, not a stack.
//
//taipan:def module.stack_effect(opcode, oparg=None, /, *, jump=None)
func stackEffect(t *Thread, _ int32, _, _ Value) error {
	return t.Raise(object.NotImplementedError, "taipan's bytecode has no stack")
}
