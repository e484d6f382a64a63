package object

import "slices"

var (
	nameStaticAttributes = Intern("__static_attributes__")
	nameAnnotations      = Intern("__annotations__")
	nameAnnotateFunc     = Intern("__annotate_func__")
)

// expectedAttributes guesses how many attributes the class's instances will get: those that its
// methods assign and those that it annotates.
func (typ *Type) expectedAttributes() int {
	names := make([]string, 0, 16)
	add := func(name string) {
		if len(names) < maxKeys && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, base := range typ.MRO() {
		if base.Heap == nil || base.Flags&HasDict == 0 {
			continue
		}
		dict := base.Dict()
		if assigned := dict.GetStr(nameStaticAttributes).Tuple(); assigned != nil {
			for _, item := range assigned.Items() {
				if name := item.Str(); name != nil && !typ.intercepts(name) {
					add(name.s)
				}
			}
		}
		if annotations := dict.GetStr(nameAnnotations).Dict(); annotations != nil {
			for key := range annotations.All {
				if name := key.Str(); name != nil {
					add(name.s)
				}
			}
		} else if annotate := dict.GetStr(nameAnnotateFunc).Function(); annotate != nil {
			if code := annotate.Unit.Load().Code; code.Load() == nil {
				for _, constant := range code.Consts {
					if name, ok := constant.(string); ok {
						add(name)
					}
				}
			}
		}
	}
	if len(names) == 0 && typ.Root.Kind == KindInstance {
		return 6 // with the two other words, a cache line
	}
	return len(names)
}

// intercepts reports whether assigning the name goes to a property or a member.
func (typ *Type) intercepts(name *Str) bool {
	attribute := typ.resolve(name)
	return !attribute.IsZero() && attribute.Type().Set != nil
}
