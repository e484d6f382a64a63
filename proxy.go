package taipan

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var proxyType = object.NewType(object.TypeSpec{Name: "taipan.GoObject", Doc: "A value of the host program."})

// proxy shows Python a pointer to a Go struct, or an error.
type proxy struct {
	object.Header
	// target is a closure so that package reach, which follows fields, stays out of the host's data.
	target func() target
}

type target struct {
	in    *Interpreter
	value reflect.Value
}

func (in *Interpreter) newProxy(t *thread, x reflect.Value) value {
	x = reflect.ValueOf(x.Interface()) // x may be a variable, which could come to hold another pointer
	p := object.New[proxy](t, proxyType)
	p.target = func() target { return target{in, x} }
	return p.Value()
}

func asProxy(v value) *proxy { return object.As[proxy](v, proxyType) }

func isProxied(typ reflect.Type) bool {
	return typ.Kind() == reflect.Struct && typ != objectType && typ != timeType
}

// storeIn gives out the pointer, or a copy of the struct, if it can hold either.
func (g target) storeIn(out reflect.Value) bool {
	switch typ := g.value.Type(); {
	case typ.AssignableTo(out.Type()):
		out.Set(g.value)
	case typ.Kind() == reflect.Pointer && typ.Elem() == out.Type():
		g.in.fields.RLock()
		defer g.in.fields.RUnlock()
		out.Set(g.value.Elem())
	default:
		return false
	}
	return true
}

// members are what Python sees of a Go type.
type members struct {
	fields     map[string][]int
	fieldNames []string // in the order of declaration
	methods    map[string]int
}

var membersByType sync.Map

func membersOf(typ reflect.Type) *members {
	if found, ok := membersByType.Load(typ); ok {
		return found.(*members)
	}
	m := &members{fields: map[string][]int{}, methods: map[string]int{}}
	for i := range typ.NumMethod() {
		m.methods[typ.Method(i).Name] = i
	}
	if typ.Kind() == reflect.Pointer && typ.Elem().Kind() == reflect.Struct {
		var hidden []int // the last field with the tag "-", whose promoted fields follow it
		for _, field := range reflect.VisibleFields(typ.Elem()) {
			name := cmp.Or(field.Tag.Get("python"), field.Name)
			switch {
			case hidden != nil && len(field.Index) > len(hidden) && slices.Equal(field.Index[:len(hidden)], hidden):
			case name == "-":
				hidden = field.Index
			case field.IsExported() && m.fields[name] == nil && !(field.Anonymous && isProxied(field.Type)):
				m.fields[name], m.fieldNames = field.Index, append(m.fieldNames, name)
			}
		}
	}
	membersByType.Store(typ, m)
	return m
}

// field returns the zero Value if there is no such field. The caller holds in.fields.
func (g target) field(name string) (field reflect.Value) {
	if index, found := membersOf(g.value.Type()).fields[name]; found {
		field, _ = g.value.Elem().FieldByIndexErr(index) // behind a nil pointer, there is none
	}
	return field
}

// read is field, except that it copies all but a struct, which Python reaches in place.
func (g target) read(name string) reflect.Value {
	g.in.fields.RLock()
	defer g.in.fields.RUnlock()
	field := g.field(name)
	if !field.IsValid() || isProxied(field.Type()) {
		return field
	}
	clone := reflect.New(field.Type()).Elem()
	clone.Set(field)
	return clone
}

//taipan:slot proxyType.GetAttr
func (p *proxy) getAttr(t *object.Thread, name *object.Str) (object.Value, error) {
	g := p.target()
	if field := g.read(name.String()); field.IsValid() {
		return g.in.reflectedToPython(t, field)
	}
	if i, found := membersOf(g.value.Type()).methods[name.String()]; found {
		return g.in.reflectedFunction(name.String(), g.value.Method(i)), nil
	}
	return t.GenericGetAttr(p.Value(), name)
}

//taipan:slot proxyType.SetAttr
func (p *proxy) setAttr(t *object.Thread, name *object.Str, v object.Value) error {
	g := p.target()
	g.in.fields.RLock()
	field := g.field(name.String())
	g.in.fields.RUnlock()
	switch {
	case !field.CanSet():
		return t.Raise(object.AttributeError, "Go %s has no field '%s'", g.value.Type(), name)
	case v.IsZero():
		return t.Raise(object.AttributeError, "cannot delete a field of Go %s", g.value.Type())
	}
	converted := reflect.New(field.Type()).Elem()
	if err := g.in.toGo(t, v, converted); err != nil {
		return err
	}
	g.in.fields.Lock()
	defer g.in.fields.Unlock()
	field.Set(converted)
	return nil
}

//taipan:slot proxyType.Repr
func (p *proxy) repr() object.Value { return newStr("<Go " + p.target().value.Type().String() + ">") }

// address is zero for an error that is not a pointer.
func (p *proxy) address() uintptr {
	if x := p.target().value; x.Kind() == reflect.Pointer {
		return x.Pointer()
	}
	return 0
}

//taipan:slot proxyType.Hash
func (p *proxy) hash() int64 { return int64(p.address() >> 3) }

//taipan:slot proxyType.Compare
func (p *proxy) compare(v object.Value, op bytecode.CompareOp) object.Value {
	other := asProxy(v)
	if other == nil || p.address() == 0 || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented
	}
	same := p.address() == other.address() && p.target().value.Type() == other.target().value.Type()
	return object.NewBool(same == (op == bytecode.Eq))
}

// List the fields and methods.
//
//taipan:def proxyType.__dir__()
func proxyDir(t *object.Thread, p *proxy) *object.List {
	m := membersOf(p.target().value.Type())
	return oscall.DecodeAll(t, slices.AppendSeq(slices.Clone(m.fieldNames), maps.Keys(m.methods)))
}
