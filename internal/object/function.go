package object

import (
	"math/big"
	"sync"
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/constant"
)

// Code is a code object.
type Code struct {
	Header
	*bytecode.Code
	// LastUnit is the unit that a function of this code was last given, which the next is likely to share.
	LastUnit Shared[Unit]

	// Projection is co_code, or zero until that is first read.
	Projection Value

	once sync.Once
	err  error
	// These are set by Prepare.
	Constants     []Value
	InternedNames []*Str
	VariableNames []*Str
}

// NewCode returns a code object for verified code. Its Consts may also hold Values.
func NewCode(code *bytecode.Code) *Code { return &Code{Header: Header{&CodeType.Root}, Code: code} }

// Prepare decodes the body and makes objects of its constants and names, the first time.
func (c *Code) Prepare(t *Thread) error {
	c.once.Do(func() {
		if c.err = c.Load(); c.err != nil {
			return
		}
		c.Constants = make([]Value, len(c.Consts))
		for i, k := range c.Consts {
			c.Constants[i] = t.ConstantValue(k)
		}
		names := make([]*Str, len(c.Names)+len(c.Variables))
		c.InternedNames, c.VariableNames = names[:len(c.Names)], names[len(c.Names):]
		for i, name := range c.Names {
			c.InternedNames[i] = Intern(name)
		}
		for i, variable := range c.Variables {
			c.VariableNames[i] = Intern(variable.Name)
		}
	})
	if c.err != nil {
		return t.Raise(ValueError, "bad marshal data (%v)", c.err)
	}
	return nil
}

// ConstantValue returns the object for a constant of the compiler's.
func (t *Thread) ConstantValue(k any) Value {
	switch k := k.(type) {
	case Value:
		return k
	case string:
		if looksLikeName(k) {
			return Intern(k).Value()
		}
		return NewStr(k)
	case bool:
		return NewBool(k)
	case int64:
		return NewInt64(k)
	case *big.Int:
		return NewBigInt(k)
	case float64:
		return NewFloat(k)
	case complex128:
		return NewComplex(k)
	case constant.Bytes:
		return NewBytesFromString(string(k))
	case constant.Ellipsis:
		return Ellipsis
	case constant.Tuple:
		tuple := AllocTuple(len(k))
		for i, item := range k {
			tuple.Items()[i] = t.ConstantValue(item)
		}
		return tuple.Value()
	case constant.FrozenSet:
		return Hooks.ConstantSet(t, t.ConstantValue(constant.Tuple(k)).Tuple().Items())
	case *bytecode.Code:
		return NewCode(k).Value()
	}
	return None
}

func looksLikeName(s string) bool {
	for i := range len(s) {
		if c := s[i]; c|0x20-'a' >= 26 && c-'0' >= 10 && c != '_' {
			return false
		}
	}
	return len(s) <= 64
}

// Function is a function written in Python. After changing Unit, Defaults or KwDefaults, fire the
// Functions watch of the unit that it had.
type Function struct {
	Header
	Unit       Shared[Unit]
	Closure    *Tuple // of cells, or nil; never changed
	Defaults   Value  // a tuple, or zero
	KwDefaults Value  // a dict, or zero
	Module     Value  // __module__, or zero
	// The rest are zero until they are set or first read. Names and Doc then come from the code.
	Name, QualName, Doc, Annotate, Annotations, TypeParams Value
}

var nameName = Intern("__name__")

// NewFunction returns a function that runs a unit.
func NewFunction(unit *Unit) *Function {
	type prefixed struct {
		extra Value
		Function
	}
	f := &(*prefixed)(newWords(int(unsafe.Sizeof(prefixed{}) / 8))).Function
	f.shape, f.Module = &functionType.Root, unit.Globals.GetStr(nameName)
	f.Unit.Store(unit)
	return f
}

// QualifiedName returns __qualname__.
func (f *Function) QualifiedName() string {
	if name := f.QualName.Load().Str(); name != nil {
		return name.s
	}
	return f.Unit.Load().Code.QualName
}

// Method is a bound method.
type Method struct {
	Header
	Func, Self Value
}

// NewMethod binds a callable to self.
func NewMethod(callable, self Value) *Method {
	m := (*Method)(newWords(3))
	m.shape, m.Func, m.Self = &MethodType.Root, callable, self
	return m
}

// Property is a property. Its functions are zero where it has none.
type Property struct {
	Header
	Getter, Setter, Deleter, Doc, Name Value
	DocFromGetter                      bool
}

// WrappedFunction is a classmethod or a staticmethod.
type WrappedFunction struct {
	Header
	Func Value
}

// Member is the descriptor of a name in __slots__, or of a field of a native struct.
type Member struct {
	Header
	Class *Type
	Name  *Str
	Slot  int  // for __slots__: the argument of Value.Slot
	Def   *Def // for a native field; otherwise nil
}

// Module is a module. Its namespace is its instance dict.
type Module struct {
	Header
	Dict *Dict
	Def  *ModuleDef // nil unless it is native
}

// NewModuleOf returns a module of class cls with an empty namespace.
func NewModuleOf(t *Thread, cls *Type) *Module {
	m := New[Module](t, cls)
	m.Dict = t.InstanceDict(m.Value())
	return m
}

// Add sets a name in the module.
func (m *Module) Add(t *Thread, name string, v Value) { m.Dict.SetName(t, name, v) }

// AddType adds a class under its own name.
func (m *Module) AddType(t *Thread, typ *Type) { m.Add(t, typ.ShortName(), typ.Value()) }

// ModuleDef declares a native module.
type ModuleDef struct {
	Name, Doc string
	Defs      []*Def
	// Exec adds what is not a function: classes and constants. It may be nil.
	Exec func(t *Thread, m *Module) error
}

// NativeModules holds every native module that is linked in, by name.
var NativeModules = map[string]*ModuleDef{}

// DefineModule declares a native module. Call it only to initialise a package-level variable.
func DefineModule(name, doc string) *ModuleDef {
	def := &ModuleDef{Name: name, Doc: doc}
	NativeModules[name] = def
	return def
}
