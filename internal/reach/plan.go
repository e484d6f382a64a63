package reach

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/taipan-py/taipan/internal/object"
)

// plan follows the references in one Go type's memory. It is nil for a type that can hold none.
type plan func(w *Walk, p unsafe.Pointer)

func (follow plan) run(w *Walk, p unsafe.Pointer) {
	if follow != nil {
		follow(w, p)
	}
}

type structKey struct {
	address unsafe.Pointer
	goType  reflect.Type
}

// coreLayout returns the struct of a class whose instances do not all come from object.New.
func coreLayout(typ *object.Type) reflect.Type {
	switch typ {
	case object.ListType:
		return reflect.TypeFor[object.List]()
	case object.DictType:
		return reflect.TypeFor[object.Dict]()
	case object.SetType, object.FrozenSetType:
		return reflect.TypeFor[object.Set]()
	case object.FunctionType:
		return reflect.TypeFor[object.Function]()
	case object.MethodType:
		return reflect.TypeFor[object.Method]()
	case object.BuiltinType:
		return reflect.TypeFor[object.Builtin]()
	case object.CellType:
		return reflect.TypeFor[object.Cell]()
	case object.CodeType:
		return reflect.TypeFor[object.Code]()
	case object.FrameType:
		return reflect.TypeFor[object.FrameObject]()
	case object.SliceType:
		return reflect.TypeFor[object.Slice]()
	case object.ListIteratorType:
		return reflect.TypeFor[object.ListIterator]()
	case object.TupleIteratorType:
		return reflect.TypeFor[object.TupleIterator]()
	case object.SetIteratorType:
		return reflect.TypeFor[object.SetIterator]()
	case object.DictKeysType, object.DictValuesType, object.DictItemsType:
		return reflect.TypeFor[object.DictView]()
	case object.DictKeyIteratorType, object.DictValueIteratorType, object.DictItemIteratorType:
		return reflect.TypeFor[object.DictIterator]()
	}
	return typ.Layout()
}

func (w *Walk) layoutOf(typ *object.Type) plan {
	follow, known := w.layouts[typ]
	if !known {
		if layout := coreLayout(typ); layout != nil {
			follow = w.planFor(layout)
		}
		w.layouts[typ] = follow
	}
	return follow
}

func (w *Walk) planFor(goType reflect.Type) plan {
	follow, known := w.plans[goType]
	if !known {
		w.plans[goType] = func(w *Walk, p unsafe.Pointer) { w.plans[goType].run(w, p) } // for a type that refers to itself
		if follow, known = corePlan(goType); !known {
			follow = w.derivePlan(goType)
		}
		w.plans[goType] = follow
	}
	return follow
}

// corePlan covers the types whose memory reflection would misread.
func corePlan(goType reflect.Type) (follow plan, known bool) {
	switch goType {
	case reflect.TypeFor[Value]():
		return func(w *Walk, p unsafe.Pointer) { w.visit(*(*Value)(p)) }, true
	case reflect.TypeFor[object.List]():
		return func(w *Walk, p unsafe.Pointer) { w.visitAll((*object.List)(p).Locked()...) }, true
	case reflect.TypeFor[object.Dict]():
		return func(w *Walk, p unsafe.Pointer) {
			w.visit((*object.Dict)(p).Instance())
			for key, value := range (*object.Dict)(p).All {
				w.visitAll(key, value)
			}
		}, true
	case reflect.TypeFor[object.Set]():
		return func(w *Walk, p unsafe.Pointer) {
			for item := range (*object.Set)(p).All {
				w.visit(item)
			}
		}, true
	case reflect.TypeFor[object.Code]():
		return func(w *Walk, p unsafe.Pointer) { w.visitAll((*object.Code)(p).Constants...) }, true
	case reflect.TypeFor[object.Unit]():
		return func(w *Walk, p unsafe.Pointer) { w.followUnit((*object.Unit)(p)) }, true
	case reflect.TypeFor[object.FrameObject]():
		return followFrameObject, true
	case reflect.TypeFor[object.Header](), reflect.TypeFor[object.Thread](), reflect.TypeFor[object.Interpreter](), reflect.TypeFor[object.Frame](),
		reflect.TypeFor[object.Def](), reflect.TypeFor[object.ModuleDef](), reflect.TypeFor[object.Shape](), reflect.TypeFor[object.Watch]():
		return nil, true
	}
	return nil, false
}

func followFrameObject(w *Walk, p unsafe.Pointer) {
	fo := (*object.FrameObject)(p)
	w.visitAll(object.ValueOf(fo.Back), fo.Namespace, fo.Extra, fo.Trace, object.ValueOf(fo.Frame.Load().Func))
	w.followUnit(fo.Unit)
	if !fo.Ended {
		w.followOwner(fo.Frame.Load())
	}
	w.followWords(fo.Frame.Load().Registers(0, len(fo.Unit.Code.Variables)))
}

// isObject reports whether a struct starts with a Header.
func isObject(goType reflect.Type) bool {
	for goType.Kind() == reflect.Struct && goType.NumField() > 0 && goType != reflect.TypeFor[object.Header]() {
		goType = goType.Field(0).Type
	}
	return goType == reflect.TypeFor[object.Header]()
}

func (w *Walk) derivePlan(goType reflect.Type) plan {
	switch goType.Kind() {
	case reflect.Struct:
		return w.structPlan(goType)
	case reflect.Pointer:
		return w.pointerPlan(goType.Elem())
	case reflect.Array, reflect.Slice:
		return w.sequencePlan(goType)
	case reflect.Map:
		return w.mapPlan(goType)
	case reflect.Interface:
		return func(w *Walk, p unsafe.Pointer) { w.followAny(reflect.NewAt(goType, p).Elem().Interface()) }
	}
	return nil
}

var ourPackages = strings.TrimSuffix(reflect.TypeFor[Value]().PkgPath(), "object")

func (w *Walk) structPlan(goType reflect.Type) plan {
	path := goType.PkgPath()
	if strings.HasPrefix(goType.Name(), "Shared[") || path == "sync/atomic" && strings.HasPrefix(goType.Name(), "Pointer[") {
		return w.pointerPlan(goType.Field(0).Type.Elem().Elem()) // the first field is a [0]*T
	}
	// Other goroutines use the structs of other libraries, and those of the packages that hold objects weakly.
	if name, ours := strings.CutPrefix(path, ourPackages); path != "" && (!ours || name == "lifetime" && !isObject(goType) || strings.HasPrefix(name, "jit")) {
		return nil
	}
	var offsets []uintptr
	var plans []plan
	for field := range goType.Fields() {
		if follow := w.planFor(field.Type); follow != nil {
			offsets, plans = append(offsets, field.Offset), append(plans, follow)
		}
	}
	if plans == nil {
		return nil
	}
	return func(w *Walk, p unsafe.Pointer) {
		for i, follow := range plans {
			follow(w, unsafe.Add(p, offsets[i]))
		}
	}
}

func (w *Walk) pointerPlan(target reflect.Type) plan {
	if isObject(target) {
		return func(w *Walk, p unsafe.Pointer) {
			if v := *(*Value)(p); !v.IsZero() && v.HeapShape() != nil {
				w.visit(v)
			}
		}
	}
	follow := w.planFor(target)
	if follow == nil {
		return nil
	}
	shallow := target == reflect.TypeFor[object.Unit]()
	return func(w *Walk, p unsafe.Pointer) {
		if p = *(*unsafe.Pointer)(p); p != nil && shallow {
			follow(w, p)
		} else if p != nil {
			w.followOnce(structKey{p, target}, follow)
		}
	}
}

// followOnce follows Go memory that is not an object. It loops rather than recurses, since such
// memory may be a long linked list.
func (w *Walk) followOnce(key structKey, follow plan) {
	if w.structs[key] {
		return
	}
	if w.structs == nil {
		w.structs = map[structKey]bool{}
	}
	w.structs[key] = true
	if w.deferred = append(w.deferred, func() { follow(w, key.address) }); len(w.deferred) > 1 {
		return
	}
	for i := 0; i < len(w.deferred); i++ {
		w.deferred[i]()
	}
	w.deferred = nil
}

func (w *Walk) sequencePlan(goType reflect.Type) plan {
	follow, size := w.planFor(goType.Elem()), int(goType.Elem().Size())
	if follow == nil {
		return nil
	}
	return func(w *Walk, p unsafe.Pointer) {
		var n int
		if goType.Kind() == reflect.Slice {
			items := *(*[]struct{})(p)
			p, n = unsafe.Pointer(unsafe.SliceData(items)), len(items)
		} else {
			n = goType.Len()
		}
		for i := range n {
			follow(w, unsafe.Add(p, i*size))
		}
	}
}

func (w *Walk) mapPlan(goType reflect.Type) plan {
	followKey, followValue := w.planFor(goType.Key()), w.planFor(goType.Elem())
	if followKey == nil && followValue == nil {
		return nil
	}
	return func(w *Walk, p unsafe.Pointer) {
		for entries := reflect.NewAt(goType, p).Elem().MapRange(); entries.Next(); {
			followKey.run(w, copyOf(entries.Key()))
			followValue.run(w, copyOf(entries.Value()))
		}
	}
}

func copyOf(v reflect.Value) unsafe.Pointer {
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.UnsafePointer()
}

func (w *Walk) followAny(x any) {
	if x != nil {
		if follow := w.planFor(reflect.TypeOf(x)); follow != nil {
			follow(w, copyOf(reflect.ValueOf(x)))
		}
	}
}
