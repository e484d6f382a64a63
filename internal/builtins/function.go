package builtins

import (
	"fmt"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

func functionFreeCount(code *object.Code) (n int) {
	for _, variable := range code.Variables {
		if variable.Kind&bytecode.Free != 0 {
			n++
		}
	}
	return n
}

//taipan:new object.FunctionType(code, globals, name=None, argdefs=None, closure=None, kwdefaults=None)
func functionNew(t *Thread, _ *object.Type, codeValue Value, globals *object.Dict, name, defaults, closure, kwDefaults Value) (*object.Function, error) {
	code := object.As[object.Code](codeValue, object.CodeType)
	if code == nil {
		return nil, t.Raise(object.TypeError, "function() argument 'code' must be code, not %s", codeValue.TypeName())
	}
	if err := code.Prepare(t); err != nil {
		return nil, err
	}
	free := functionFreeCount(code)
	switch {
	case name != object.None && name.Str() == nil:
		return nil, t.Raise(object.TypeError, "arg 3 (name) must be None or string")
	case defaults != object.None && defaults.Tuple() == nil:
		return nil, t.Raise(object.TypeError, "arg 4 (defaults) must be None or tuple")
	case closure == object.None && free > 0:
		return nil, t.Raise(object.TypeError, "arg 5 (closure) must be tuple")
	case closure != object.None && closure.Tuple() == nil:
		return nil, t.Raise(object.TypeError, "arg 5 (closure) must be None or tuple")
	case kwDefaults != object.None && kwDefaults.Dict() == nil:
		return nil, t.Raise(object.TypeError, "arg 6 (kwdefaults) must be None or dict")
	}
	cells := closure.Tuple()
	if cells != nil {
		if cells.Len() != free {
			return nil, t.Raise(object.ValueError, "%s requires closure of length %d, not %d", code.Name, free, cells.Len())
		}
		for _, cell := range cells.Items() {
			if !cell.IsExactly(object.CellType) {
				return nil, t.Raise(object.TypeError, "arg 5 (closure) expected cell, found %s", cell.TypeName())
			}
		}
	}
	if err := object.Hooks.Audit(t, "function.__new__", codeValue); err != nil {
		return nil, err
	}
	f := object.NewFunction(object.Hooks.NewUnit(t, code, globals))
	f.Name, f.Defaults, f.KwDefaults, f.Closure = propertyOptional(name), propertyOptional(defaults), propertyOptional(kwDefaults), cells
	return f, nil
}

//taipan:slot object.FunctionType.Repr
func functionRepr(f *object.Function) string {
	return fmt.Sprintf("<function %s at %#x>", f.QualifiedName(), f.Value().Bits())
}

// functionLazyText returns a field that is made from the code when first read.
func functionLazyText(field *Value, text string) Value {
	if field.Load().IsZero() {
		field.CompareAndSwap(Value{}, object.NewStr(text))
	}
	return field.Load()
}

func functionSetText(t *Thread, field *Value, name string, value Value) error {
	if value.Str() == nil {
		return t.Raise(object.TypeError, "%s must be set to a string object", name)
	}
	field.Store(value)
	return nil
}

//taipan:get object.FunctionType.__name__
func functionName(f *object.Function) Value {
	return functionLazyText(&f.Name, f.Unit.Load().Code.Name)
}

//taipan:set object.FunctionType.__name__
func functionSetName(t *Thread, f *object.Function, v Value) error {
	return functionSetText(t, &f.Name, "__name__", v)
}

//taipan:get object.FunctionType.__qualname__
func functionQualName(f *object.Function) Value {
	return functionLazyText(&f.QualName, f.Unit.Load().Code.QualName)
}

//taipan:set object.FunctionType.__qualname__
func functionSetQualName(t *Thread, f *object.Function, v Value) error {
	return functionSetText(t, &f.QualName, "__qualname__", v)
}

//taipan:member object.FunctionType.__doc__
func functionDoc(t *Thread, f *object.Function) (Value, error) {
	if f.Doc.Load().IsZero() {
		doc := object.None
		if code := f.Unit.Load().Code; code.Flags&bytecode.HasDocstring != 0 {
			if err := code.Prepare(t); err != nil {
				return Value{}, err
			}
			if len(code.Constants) > 0 && code.Constants[0].Str() != nil {
				doc = code.Constants[0]
			}
		}
		f.Doc.CompareAndSwap(Value{}, doc)
	}
	return f.Doc.Load(), nil
}

//taipan:set object.FunctionType.__doc__
func functionSetDoc(f *object.Function, v Value) { f.Doc.Store(v.OrNone()) }

//taipan:member object.FunctionType.__module__
func functionModule(f *object.Function) Value { return f.Module.Load() }

//taipan:set object.FunctionType.__module__
func functionSetModule(f *object.Function, v Value) { f.Module.Store(v) }

//taipan:member object.FunctionType.__globals__
func functionGlobals(f *object.Function) *object.Dict { return f.Unit.Load().Globals }

//taipan:member object.FunctionType.__builtins__
func functionBuiltins(f *object.Function) Value { return f.Unit.Load().Builtins }

//taipan:member object.FunctionType.__closure__
func functionClosure(f *object.Function) *object.Tuple { return f.Closure }

func functionAuditRead(t *Thread, f *object.Function, name string) error {
	return object.Hooks.Audit(t, "object.__getattr__", f.Value(), object.Intern(name).Value())
}

func functionAuditWrite(t *Thread, f *object.Function, name string, v Value) error {
	if v.IsZero() {
		return object.Hooks.Audit(t, "object.__delattr__", f.Value(), object.Intern(name).Value())
	}
	return object.Hooks.Audit(t, "object.__setattr__", f.Value(), object.Intern(name).Value(), v)
}

//taipan:get object.FunctionType.__code__
func functionCode(t *Thread, f *object.Function) (*object.Code, error) {
	return f.Unit.Load().Code, functionAuditRead(t, f, "__code__")
}

//taipan:set object.FunctionType.__code__
func functionSetCode(t *Thread, f *object.Function, v Value) error {
	code, old := object.As[object.Code](v, object.CodeType), f.Unit.Load()
	if code == nil {
		return t.Raise(object.TypeError, "__code__ must be set to a code object")
	}
	if err := functionAuditWrite(t, f, "__code__", v); err != nil {
		return err
	}
	if err := code.Prepare(t); err != nil {
		return err
	}
	cells := 0
	if f.Closure != nil {
		cells = f.Closure.Len()
	}
	name := functionName(f)
	if free := functionFreeCount(code); free != cells {
		return t.Raise(object.ValueError, "%s() requires a code object with %d free vars, not %d", name.Str(), cells, free)
	}
	if (code.Flags^old.Code.Flags)&bytecode.Suspends != 0 {
		if err := t.Warn(object.DeprecationWarning, 1, "Assigning a code object of non-matching type is deprecated (e.g., from a generator to a plain function)"); err != nil {
			return err
		}
	}
	functionQualName(f) // the names and the docstring stay those of the old code
	if _, err := functionDoc(t, f); err != nil {
		return err
	}
	f.Unit.Store(object.Hooks.NewUnit(t, code, old.Globals))
	old.Functions.Fire()
	return nil
}

//taipan:get object.FunctionType.__defaults__
func functionDefaults(t *Thread, f *object.Function) (Value, error) {
	return f.Defaults.Load(), functionAuditRead(t, f, "__defaults__")
}

//taipan:set object.FunctionType.__defaults__
func functionSetDefaults(t *Thread, f *object.Function, v Value) error {
	return functionReplaceDefaults(t, f, &f.Defaults, "__defaults__", object.TupleType, v)
}

//taipan:get object.FunctionType.__kwdefaults__
func functionKwDefaults(t *Thread, f *object.Function) (Value, error) {
	return f.KwDefaults.Load(), functionAuditRead(t, f, "__kwdefaults__")
}

//taipan:set object.FunctionType.__kwdefaults__
func functionSetKwDefaults(t *Thread, f *object.Function, v Value) error {
	return functionReplaceDefaults(t, f, &f.KwDefaults, "__kwdefaults__", object.DictType, v)
}

func functionReplaceDefaults(t *Thread, f *object.Function, field *Value, name string, want *object.Type, v Value) error {
	if v = propertyOptional(v); !v.IsZero() && v.Kind() != want.Root.Kind {
		return t.Raise(object.TypeError, "%s must be set to a %s object", name, want.Name())
	}
	if err := functionAuditWrite(t, f, name, v); err != nil {
		return err
	}
	field.Store(v)
	f.Unit.Load().Functions.Fire()
	return nil
}

// The function that computes the annotations, or None.
//
//taipan:get object.FunctionType.__annotate__
func functionAnnotate(f *object.Function) Value { return f.Annotate.Load() }

//taipan:set object.FunctionType.__annotate__
func functionSetAnnotate(t *Thread, f *object.Function, v Value) error {
	if err := annotationsCheckFunction(t, v, "__annotate__ cannot be deleted"); err != nil {
		return err
	}
	if f.Annotate.Store(v); v != object.None {
		f.Annotations.Store(Value{})
	}
	return nil
}

// The annotations, as a dict.
//
//taipan:get object.FunctionType.__annotations__
func functionAnnotations(t *Thread, f *object.Function) (Value, error) {
	if annotations := f.Annotations.Load(); !annotations.IsZero() {
		return annotations, nil
	}
	annotations, err := annotationsEvaluate(t, f.Annotate.Load())
	if err == nil {
		f.Annotations.Store(annotations)
	}
	return annotations, err
}

//taipan:set object.FunctionType.__annotations__
func functionSetAnnotations(t *Thread, f *object.Function, v Value) error {
	if v = propertyOptional(v); !v.IsZero() && v.Dict() == nil {
		return t.Raise(object.TypeError, "__annotations__ must be set to a dict object")
	}
	f.Annotations.Store(v)
	f.Annotate.Store(Value{})
	return nil
}

// The type parameters of a generic function.
//
//taipan:get object.FunctionType.__type_params__
func functionTypeParams(f *object.Function) Value {
	if params := f.TypeParams.Load(); !params.IsZero() {
		return params
	}
	return object.EmptyTuple.Value()
}

//taipan:set object.FunctionType.__type_params__
func functionSetTypeParams(t *Thread, f *object.Function, v Value) error {
	if v.Tuple() == nil {
		return t.Raise(object.TypeError, "__type_params__ must be set to a tuple")
	}
	f.TypeParams.Store(v)
	return nil
}

//taipan:new object.CellType(contents=?, /)
func cellNew(_ *object.Type, contents Value) *object.Cell { return object.NewCell(contents) }

//taipan:get object.CellType.cell_contents
func cellContents(t *Thread, c *object.Cell) (Value, error) {
	if v := c.Contents.Load(); !v.IsZero() {
		return v, nil
	}
	return Value{}, t.Raise(object.ValueError, "Cell is empty")
}

//taipan:set object.CellType.cell_contents
func cellSetContents(c *object.Cell, v Value) { c.Contents.Store(v) }

//taipan:slot object.CellType.Repr
func cellRepr(c *object.Cell) string {
	if v := c.Contents.Load(); !v.IsZero() {
		return fmt.Sprintf("<cell at %#x: %s object at %#x>", c.Value().Bits(), v.TypeName(), v.Bits())
	}
	return fmt.Sprintf("<cell at %#x: empty>", c.Value().Bits())
}

//taipan:slot object.CellType.Compare
func cellCompare(t *Thread, c *object.Cell, other Value, op bytecode.CompareOp) (Value, error) {
	if !other.IsExactly(object.CellType) {
		return object.NotImplemented, nil
	}
	switch a, b := c.Contents.Load(), object.Cast[object.Cell](other).Contents.Load(); {
	case a == b && a.IsZero():
		return object.NewBool(op.Holds(0)), nil
	case a.IsZero():
		return object.NewBool(op.Holds(-1)), nil
	case b.IsZero():
		return object.NewBool(op.Holds(1)), nil
	default:
		return t.Compare(op, a, b)
	}
}
