package object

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

	// Call takes any arguments. self is the instance, the class or the module.
	Call CallFunc
	// Fast, if it is not nil, does the same for MinArgs to MaxArgs positional arguments, at most
	// three, and no keywords. Absent arguments are zero. The interpreter and the JIT call it directly.
	Fast             func(t *Thread, self, a, b, c Value) (Value, error)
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
