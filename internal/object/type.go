package object

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"
)

// Kind names a core layout.
type Kind uint8

// The kinds. Every other native type is KindOther.
const (
	KindOther    Kind = iota
	KindInstance      // object, and classes with no other native base
	KindInt           // bool too
	KindFloat
	KindStr
	KindBytes
	KindTuple
	KindList
	KindDict
	KindSet // frozenset too
	KindType
	KindException
	KindFunction
	KindModule
	KindSlice
	KindGenerator // coroutines and async generators too
)

// Shape is what an object's first word points to: its class, and where it keeps its attributes
// (see instance.go). It is immutable.
type Shape struct {
	Type *Type
	Kind Kind
	// Keyed means that the instance's attributes are all among its class's keys. Otherwise they are
	// in its dict alone, if its class gives it one.
	Keyed bool
	// Inline counts the slots in the instance itself: the members of __slots__, then keys.
	Inline int32
	made   Shared[maker] // how New last allocated an instance
}

// TypeFlags are the properties of a class.
type TypeFlags uint32

// The properties. Those from HasDict on pass to subclasses.
const (
	Subclassable TypeFlags = 1 << iota
	HeapType               // made at run time; mutable unless Immutable
	Immutable
	Abstract
	// BindsLikeFunction means that calling the result of __get__ is calling the descriptor with the
	// instance first.
	BindsLikeFunction
	HasDict
	Weakrefable
	HasFinalizer // instances are given to Hooks.TrackFinalizer
	MatchSequence
	MatchMapping
	MatchSelf
	// NotSequence means that a static type's subscripts are not indexes, so they cannot be iterated.
	NotSequence

	InheritedFlags = HasDict | Weakrefable | HasFinalizer | MatchSequence | MatchMapping | MatchSelf
)

// Type is a class. Static types are declared in Go, are immutable, and are shared by all
// interpreters. A heap type belongs to the interpreter that made it.
type Type struct {
	Header
	// Root is the shape of a static type's instances, and of a heap type's that are not Keyed.
	Root  Shape
	Flags TypeFlags
	// NumMembers counts the slots that __slots__ declares here and in the bases.
	NumMembers int32
	Slots

	Base *Type // the base that gives the layout; nil for object
	// Native is the nearest static type, this one included, that has a Go struct of its own.
	Native *Type
	layout Shared[byte] // the type word of a pointer to that struct
	name   Shared[string]
	mro    Shared[[]*Type]
	dict   Shared[Dict]
	weak   Shared[weak.Pointer[Type]]

	bindings Shared[bindingTable]
	keys     Shared[[]*Str] // names of the instances' attributes, in order of first use
	shape    Shared[Shape]  // for new instances

	// Changed fires when the MRO or the flags change, or a slot does.
	Changed Watch
	// Reshaped fires when an instance is given another shape.
	Reshaped Watch

	Static *StaticType // nil for a heap type
	Heap   *HeapInfo   // nil for a static type
}

// TypeSpec declares a static type.
type TypeSpec struct {
	Name  string // with its module, unless that is builtins: "collections.deque"
	Doc   string
	Base  *Type   // nil means object
	Bases []*Type // all the bases, if there are several
	Flags TypeFlags
	Kind  Kind
	// SharesLayout means that instances are the base's Go struct, rather than one of their own.
	SharesLayout bool
}

// StaticType is what is known of a static type beyond its slots.
type StaticType struct {
	// Packed is set if instances hold numbers in a []byte, which machine code then reads and writes.
	Packed *Packed

	Spec          TypeSpec
	Defs          []*Def
	TextSignature string // of its constructor
	Own           Slots  // the slots that it defines rather than inherits
	// Fill, if set, runs before the class's dict is filled, and may add constants to it. Its thread cannot run code.
	Fill func(t *Thread, dict *Dict)
	// NoInstances stops the class from inheriting New.
	NoInstances  bool
	mixedLayouts atomic.Bool
	once         sync.Once
}

// Packed gives the offsets of an instance's Mutex, of the []byte that it guards, and of the array
// type code of the items. Without a code, they are unsigned bytes.
type Packed struct{ Mutex, Data, Code uintptr }

// ItemCode returns the type code of an instance.
func (p *Packed) ItemCode(v Value) byte {
	if p.Code == 0 {
		return 'B'
	}
	return *(*byte)(unsafe.Add(v.p, p.Code))
}

var staticTypes []*Type

// NewType declares a static type. Call it only to initialise a package-level variable.
func NewType(spec TypeSpec) *Type { return declare(new(Type), spec) }

func declare(typ *Type, spec TypeSpec) *Type {
	typ.Header.shape = &typeType.Root
	typ.Static = &StaticType{Spec: spec}
	typ.name.Store(&typ.Static.Spec.Name)
	typ.Flags = spec.Flags | Immutable
	typ.Root = Shape{Type: typ, Kind: spec.Kind}
	typ.Native = typ
	if typ.Base = spec.Base; typ.Base == nil && typ != &objectType {
		typ.Base = &objectType
	}
	if spec.Base == nil && spec.SharesLayout {
		typ.Root.Kind, typ.Native = KindInstance, &objectType
	} else if spec.Base != nil {
		typ.Flags |= typ.Base.Flags & InheritedFlags
		if spec.Kind == KindOther && (typ.Base != &objectType || spec.SharesLayout) {
			typ.Root.Kind = typ.Base.Root.Kind
		}
		if spec.SharesLayout {
			typ.Native = typ.Base.Native
		}
	}
	staticTypes = append(staticTypes, typ)
	return typ
}

// StaticTypes returns every static type, each after its bases.
func StaticTypes() []*Type { return staticTypes }

// readyStaticTypes runs once, after every package has attached its slots.
var readyStaticTypes = sync.OnceFunc(func() {
	for _, typ := range staticTypes {
		typ.ready()
	}
})

func (typ *Type) ready() {
	if typ.mro.Load() != nil {
		return
	}
	mro := []*Type{typ}
	typ.Slots = typ.Static.Own
	if typ.Base != nil {
		typ.Base.ready()
		mro = append(mro, typ.Base.MRO()...)
		for _, base := range typ.Static.Spec.Bases {
			if !slices.Contains(mro, base) { // it goes before the ancestor that it shares
				mro = slices.Insert(mro, slices.Index(mro, base.Base), base)
			}
		}
		typ.Slots.inherit(&typ.Base.Slots)
		if typ.Static.NoInstances || typ.Base == &objectType && typ.Native == typ && typ.Static.Own.New == nil {
			typ.New = nil // object.__new__ cannot make another layout
		}
	}
	typ.mro.Store(&mro)
}

// Name returns the name that error messages use. A static type's includes its module.
func (typ *Type) Name() string { return *typ.name.Load() }

// SetName renames a heap type.
func (typ *Type) SetName(name string) { typ.name.Store(&name) }

// ShortName returns __name__.
func (typ *Type) ShortName() string {
	name := typ.Name()
	if typ.Static == nil {
		return name
	}
	return name[strings.LastIndexByte(name, '.')+1:]
}

// MRO returns the method resolution order, which the caller must not change.
func (typ *Type) MRO() []*Type {
	if mro := typ.mro.Load(); mro != nil {
		return *mro
	}
	return nil
}

// IsSubtype reports whether base is in the MRO.
func (typ *Type) IsSubtype(base *Type) bool {
	if typ == base {
		return true
	}
	for _, each := range typ.MRO() {
		if each == base {
			return true
		}
	}
	return false
}

// Dict returns the class's own namespace. Whoever changes it calls Rebind afterwards.
func (typ *Type) Dict() *Dict {
	if typ.Static != nil {
		typ.Static.once.Do(func() {
			t := newDetachedThread()
			defer t.release()
			dict := NewDict(t)
			Hooks.FillStaticType(t, typ, dict)
			typ.dict.Store(dict)
		})
	}
	return typ.dict.Load()
}

// HeapInfo is what is known of a heap type beyond its slots.
type HeapInfo struct {
	Name, QualName Value // str
	Bases          Value // tuple
	SlotNames      Value // the sorted tuple of its own __slots__, or zero
	Subclasses     SubclassList
}

// NewHeapType makes a class with its layout settled. The caller gives it an MRO and slots.
// It has numMembers members of its own.
func NewHeapType(t *Thread, meta, base *Type, name *Str, dict *Dict, flags TypeFlags, numMembers int) *Type {
	typ := New[Type](t, meta)
	typ.Heap = &HeapInfo{Name: name.Value(), QualName: name.Value()}
	typ.SetName(name.String())
	typ.Base, typ.Native = base, base.Native
	typ.Flags = flags | HeapType | base.Flags&InheritedFlags
	typ.NumMembers = base.NumMembers + int32(numMembers)
	typ.Root = Shape{Type: typ, Kind: base.Root.Kind, Inline: typ.NumMembers}
	typ.dict.Store(dict)
	return typ
}

// SetMRO installs a heap type's method resolution order. It does not touch subclasses.
func (typ *Type) SetMRO(mro []*Type) {
	typ.mro.Store(&mro)
	typ.RetireBindings()
}
