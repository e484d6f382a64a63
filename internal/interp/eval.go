package interp

import (
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile"
	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/modules/ast"
	"github.com/taipan-py/taipan/internal/modules/imp"
	"github.com/taipan-py/taipan/internal/modules/sys"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/source"
	"github.com/taipan-py/taipan/internal/syntax"
	"github.com/taipan-py/taipan/internal/vm"
)

// The flags of compile() that neither the parser nor the compiler sees.
const (
	flagNested       = 0x10 // obsolete, and still accepted
	flagOnlyTree     = 0x400
	flagSimplifyTree = 0x8000

	knownFlags = flagNested | flagOnlyTree | flagSimplifyTree | int32(compile.FutureFlags|compile.AllowTopLevelAwait) |
		int32(syntax.DontImplyDedent|syntax.TypeComments|syntax.AllowIncompleteInput)
)

// inheritedFlags returns the future features of the calling code.
func inheritedFlags(t *Thread) syntax.Flags {
	if t.Frame == nil {
		return 0
	}
	return syntax.Flags(t.Frame.Unit.Code.Flags) & syntax.Flags(compile.FutureFlags)
}

func parseMode(t *Thread, name string, onlyTree bool) (syntax.Mode, error) {
	switch {
	case name == "exec":
		return syntax.ModeExec, nil
	case name == "eval":
		return syntax.ModeEval, nil
	case name == "single":
		return syntax.ModeSingle, nil
	case name == "func_type" && onlyTree:
		return syntax.ModeFuncType, nil
	case name == "func_type":
		return 0, t.Raise(object.ValueError, "compile() mode 'func_type' requires flag PyCF_ONLY_AST")
	case onlyTree:
		return 0, t.Raise(object.ValueError, "compile() mode must be 'exec', 'eval', 'single' or 'func_type'")
	}
	return 0, t.Raise(object.ValueError, "compile() mode must be 'exec', 'eval' or 'single'")
}

// Compile source or a syntax tree to code for exec() or eval().
//
// The mode is 'exec' for a module, 'eval' for an expression, or 'single' for an interactive statement.
//
//taipan:def builtinsModule.compile(source, filename, mode, flags=0, dont_inherit=False, optimize=-1, *, _feature_version=-1)
func builtinCompile(t *Thread, given Value, path oscall.Name, modeName string, flags int32, dontInherit bool, optimize, featureVersion int32) (Value, error) {
	if flags&^knownFlags != 0 {
		return Value{}, t.Raise(object.ValueError, "compile(): unrecognised flags")
	}
	if optimize < -1 || optimize > 2 {
		return Value{}, t.Raise(object.ValueError, "compile(): invalid optimize value")
	}
	onlyTree, simplify := flags&flagOnlyTree != 0, flags&flagSimplifyTree != 0
	mode, err := parseMode(t, modeName, onlyTree)
	if err != nil {
		return Value{}, err
	}
	filename := oscall.Decode(string(path))
	parsing := syntax.Options{Filename: filename.Str().String(), Mode: mode, Flags: syntax.Flags(flags)}
	if !dontInherit {
		parsing.Flags |= inheritedFlags(t)
	}
	if onlyTree && featureVersion >= 0 {
		parsing.FeatureVersion = max(int(featureVersion), 1)
	}
	options := compile.Options{Filename: parsing.Filename, Flags: compile.Flags(parsing.Flags), Optimize: int(optimize), Warn: source.Warn(t)}
	if optimize < 0 {
		options.Optimize = config.Of(t).Optimize
	}
	var tree syntax.Root
	if given.Str() == nil && given.Bytes() == nil && ast.IsNode(t, given) {
		if err = sys.Audit(t, "compile", given, object.None); err == nil {
			tree, err = ast.FromObject(t, given, mode)
		}
	} else {
		tree, err = parseObject(t, given, "compile", parsing)
	}
	if err != nil {
		return Value{}, source.Error(t, err)
	}
	if !onlyTree {
		code, err := source.CompileTree(t, tree, options)
		return object.ValueOf(code), err
	}
	if err := compile.Preprocess(tree, options, simplify); err != nil {
		return Value{}, source.Error(t, err)
	}
	return ast.ToObject(t, tree)
}

func parseObject(t *Thread, given Value, function string, options syntax.Options) (syntax.Root, error) {
	text, flags, err := source.Text(t, given, function)
	if err != nil {
		return nil, err
	}
	if options.Flags |= flags; function == "eval" {
		text = strings.TrimLeft(text, " \t")
	}
	if err := sys.Audit(t, "compile", object.NewBytesFromString(text), object.NewStr(options.Filename)); err != nil {
		return nil, err
	}
	return source.Parse(t, text, options)
}

// Evaluate an expression, given as source or code, and return its value.
//
//taipan:def builtinsModule.eval(source, /, globals=None, locals=None)
func builtinEval(t *Thread, given, globals, locals Value) (Value, error) {
	switch {
	case locals != object.None && locals.Type().GetItem == nil:
		return Value{}, t.Raise(object.TypeError, "locals must be a mapping")
	case globals == object.None || globals.Dict() != nil:
	case globals.Type().GetItem != nil:
		return Value{}, t.Raise(object.TypeError, "globals must be a real dict; try eval(expr, {}, mapping)")
	default:
		return Value{}, t.Raise(object.TypeError, "globals must be a dict")
	}
	code := object.As[object.Code](given, object.CodeType)
	if code != nil && countFree(code) > 0 {
		return Value{}, t.Raise(object.TypeError, "code object passed to eval() may not contain free variables")
	}
	return run(t, given, "eval", syntax.ModeEval, globals.Dict(), locals, nil)
}

// Run statements, given as source or code.
//
//taipan:def builtinsModule.exec(source, /, globals=None, locals=None, *, closure=None)
func builtinExec(t *Thread, given, globals, locals, closure Value) error {
	code := object.As[object.Code](given, object.CodeType)
	switch {
	case globals != object.None && globals.Dict() == nil:
		return t.Raise(object.TypeError, "exec() globals must be a dict, not %s", globals.TypeName())
	case locals != object.None && locals.Type().GetItem == nil:
		return t.Raise(object.TypeError, "locals must be a mapping or None, not %s", locals.TypeName())
	case code == nil && closure != object.None:
		return t.Raise(object.TypeError, "closure can only be used when source is a code object")
	case code == nil:
	case countFree(code) == 0 && closure != object.None:
		return t.Raise(object.TypeError, "cannot use a closure with this code object")
	case countFree(code) > 0 && !isClosure(closure, countFree(code)):
		return t.Raise(object.TypeError, "code object requires a closure of exactly length %d", countFree(code))
	}
	_, err := run(t, given, "exec", syntax.ModeExec, globals.Dict(), locals, closure.Tuple())
	return err
}

func countFree(code *object.Code) (n int) {
	for _, variable := range code.Variables {
		if variable.Kind&bytecode.Free != 0 {
			n++
		}
	}
	return n
}

func isClosure(v Value, size int) bool {
	if !v.IsExactly(object.TupleType) || v.Tuple().Len() != size {
		return false
	}
	for _, cell := range v.Tuple().Items() {
		if !cell.IsExactly(object.CellType) {
			return false
		}
	}
	return true
}

// run is exec and eval. globals is nil, and locals None, for the caller's.
func run(t *Thread, given Value, function string, mode syntax.Mode, globals *object.Dict, locals Value, closure *object.Tuple) (_ Value, err error) {
	caller := t.Frame
	switch {
	case globals == nil && caller == nil:
		return Value{}, t.Raise(object.SystemError, "globals and locals cannot be NULL")
	case globals == nil && locals == object.None:
		if locals, err = builtins.FrameLocals(t, caller); err != nil {
			return Value{}, err
		}
		fallthrough
	case globals == nil:
		globals = caller.Unit.Globals
	case locals == object.None:
		locals = globals.Value()
	}
	if globals.GetStr(nameBuiltins).IsZero() {
		inherited := t.Interp.Builtins.Dict.Value()
		if caller != nil {
			inherited = caller.Unit.Builtins
		}
		globals.SetStr(t, nameBuiltins, inherited)
	}
	code := object.As[object.Code](given, object.CodeType)
	if code == nil {
		options := syntax.Options{Filename: "<string>", Mode: mode, Flags: inheritedFlags(t)}
		tree, err := parseObject(t, given, function, options)
		if err == nil {
			code, err = source.CompileTree(t, tree, compile.Options{Filename: options.Filename, Flags: compile.Flags(options.Flags), Optimize: config.Of(t).Optimize})
		}
		if err != nil {
			return Value{}, err
		}
	}
	if err := sys.Audit(t, "exec", code.Value()); err != nil {
		return Value{}, err
	}
	return vm.RunCode(t, code, globals, locals, closure)
}

// Return the dict of the caller's global variables.
//
//taipan:def builtinsModule.globals()
func builtinGlobals(t *Thread) (*object.Dict, error) {
	if t.Frame == nil {
		return nil, t.Raise(object.SystemError, "frame does not exist")
	}
	return t.Frame.Unit.Globals, nil
}

// Import a module, as the import statement does.
//
//taipan:def builtinsModule.__import__(name, globals=?, locals=None, fromlist=(), level=0)
func builtinImport(t *Thread, name, globals, _, fromlist Value, level int32) (Value, error) {
	return imp.Import(t, name, globals, fromlist, int(level))
}
