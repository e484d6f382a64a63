// Package types is the module _types: the built-in classes that have no built-in name.
package types

import "github.com/taipan-py/taipan/internal/object"

//go:generate go run ../../gen/natives

var module = object.DefineModule("_types", "The built-in classes that the types module names.")

// CapsuleType is the class of pointers that C extensions share. It has no instances here.
var CapsuleType = object.NewType(object.TypeSpec{Name: "PyCapsule", Doc: "A pointer that one extension module gives another."})

// exported pairs each name in the module with the name of its class.
var exported = [...][2]string{
	{"AsyncGeneratorType", "async_generator"}, {"BuiltinFunctionType", "builtin_function_or_method"},
	{"BuiltinMethodType", "builtin_function_or_method"}, {"CapsuleType", "PyCapsule"}, {"CellType", "cell"},
	{"ClassMethodDescriptorType", "classmethod_descriptor"}, {"CodeType", "code"}, {"CoroutineType", "coroutine"},
	{"EllipsisType", "ellipsis"}, {"FrameType", "frame"}, {"FunctionType", "function"}, {"GeneratorType", "generator"},
	{"GenericAlias", "types.GenericAlias"}, {"GetSetDescriptorType", "getset_descriptor"}, {"LambdaType", "function"},
	{"MappingProxyType", "mappingproxy"}, {"MemberDescriptorType", "member_descriptor"},
	{"MethodDescriptorType", "method_descriptor"}, {"MethodType", "method"}, {"MethodWrapperType", "method-wrapper"},
	{"ModuleType", "module"}, {"NoneType", "NoneType"}, {"NotImplementedType", "NotImplementedType"},
	{"SimpleNamespace", "types.SimpleNamespace"}, {"TracebackType", "traceback"}, {"UnionType", "typing.Union"},
	{"WrapperDescriptorType", "wrapper_descriptor"},
}

//taipan:exec module
func execModule(t *object.Thread, m *object.Module) error {
	for _, pair := range exported {
		for _, typ := range object.StaticTypes() {
			if typ.Name() == pair[1] {
				m.Add(t, pair[0], typ.Value())
				break
			}
		}
	}
	return nil
}
