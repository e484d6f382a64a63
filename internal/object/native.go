package object

import "unsafe"

// DefKind says how a native function is reached.
type DefKind uint8

// The kinds of Def.
const (
	DefFunction DefKind = iota // of a module, or a method of instances
	DefClassMethod
	DefStaticMethod
	DefGetSet // a computed attribute
	DefMember // the same, shown as a member_descriptor
)

// Def declares a native function or attribute. internal/gen/natives writes them.
type Def struct {
	Name, Doc string
	Kind      DefKind

	TextSignature string
	Signature     *Signature // nil if Call binds its own arguments

	// Call takes any arguments. self is the instance, the class or the module.
	Call CallFunc
	// Fast, if it is not nil, does the same for MinArgs to MaxArgs positional arguments, at most
	// three, and no keywords. Absent arguments are zero. The interpreter and the JIT call it directly.
	Fast             FastFunc
	MinArgs, MaxArgs uint8

	Get UnaryFunc
	Set func(t *Thread, self, value Value) error // value is zero to delete; nil if read-only
}

// Builtin is a native function, with the module, instance or class that it is bound to.
type Builtin struct {
	Header
	Def    *Def
	Self   Value // zero for a static method
	Class  *Type // that declares it, or nil
	Module Value // __module__
}

// Descriptor is a native method or attribute in a class's dict.
type Descriptor struct {
	Header
	Def   *Def
	Class *Type
}

// NewBuiltin returns the function def, bound to self. class is the type that declares it, or nil.
func NewBuiltin(def *Def, self Value, class *Type) *Builtin {
	builtin := (*Builtin)(newWords(int(unsafe.Sizeof(Builtin{}) / 8)))
	builtin.shape, builtin.Def, builtin.Self, builtin.Class = &BuiltinType.Root, def, self, class
	return builtin
}

// NewNativeFunction returns a built-in function that runs a Go closure.
func NewNativeFunction(name string, call func(t *Thread, args Args) (Value, error)) Value {
	def := &Def{Name: name, Call: func(t *Thread, _ Value, args Args) (Value, error) { return call(t, args) }}
	return NewBuiltin(def, Value{}, nil).Value()
}

// AddDefs attaches methods and attributes to a static type. Generated init functions call it.
func (typ *Type) AddDefs(defs []Def) {
	for i := range defs {
		if s := defs[i].Signature; s != nil {
			s.class = typ
		}
		typ.Static.Defs = append(typ.Static.Defs, &defs[i])
	}
}

// AddConstructor records the signature of a static type's New or Init slot. s may be nil.
func (typ *Type) AddConstructor(s *Signature, text string) {
	if s != nil {
		s.class, s.constructor = typ, true
	}
	if old := typ.Static.TextSignature; old == "" || old == "(*args, **kwargs)" {
		typ.Static.TextSignature = text
	}
}

// AddDefs attaches functions to a module. Generated init functions call it.
func (def *ModuleDef) AddDefs(defs []Def) {
	for i := range defs {
		if s := defs[i].Signature; s != nil {
			s.module = def
		}
		def.Defs = append(def.Defs, &defs[i])
	}
}

// AddExec has Exec run exec after what it already does.
func (def *ModuleDef) AddExec(exec func(t *Thread, m *Module) error) {
	first := def.Exec
	def.Exec = func(t *Thread, m *Module) error {
		if first != nil {
			if err := first(t, m); err != nil {
				return err
			}
		}
		return exec(t, m)
	}
}

// Fill gives a new module the definition's functions, and runs Exec.
func (def *ModuleDef) Fill(t *Thread, m *Module) error {
	m.Def = def
	name := Intern(def.Name).Value()
	for _, each := range def.Defs {
		function := NewBuiltin(each, m.Value(), nil)
		function.Module = name
		m.Add(t, each.Name, function.Value())
	}
	if def.Doc != "" {
		m.Add(t, "__doc__", NewStr(def.Doc))
	}
	if def.Exec == nil {
		return nil
	}
	return def.Exec(t, m)
}

// NewModule returns a module with only the attributes that every module has.
func NewModule(t *Thread, name *Str) *Module {
	m := NewModuleOf(t, ModuleType)
	m.Dict.SetStr(t, nameName, name.Value())
	for _, name := range [...]string{"__doc__", "__package__", "__loader__", "__spec__"} {
		m.Add(t, name, None)
	}
	return m
}

// New returns a filled module, without importing it.
func (def *ModuleDef) New(t *Thread) (*Module, error) {
	m := NewModule(t, Intern(def.Name))
	return m, def.Fill(t, m)
}
