// Package dis is the _dis module, from which the library's dis module gets the real instructions.
package dis

import (
	"fmt"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

//go:generate go run ../../gen/natives

type (
	// Value is a Python value.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_dis", "The register instructions that taipan runs.")

func preparedCode(t *Thread, v Value) (*object.Code, error) {
	code := object.As[object.Code](v, object.CodeType)
	if code == nil {
		return nil, t.Raise(object.TypeError, "expected a code object, not '%s'", v.TypeName())
	}
	return code, code.Prepare(t)
}

// Return the text of each instruction, and the name and contents of each of its caches, in the order
// in which they are tried. The caches are those of the globals that the code last ran with.
//
//taipan:def module.instructions(code, /)
func instructions(t *Thread, v Value) (*object.List, error) {
	code, err := preparedCode(t, v)
	if err != nil {
		return nil, err
	}
	list, unit := object.NewList(t), code.LastUnit.Load()
	for pc, in := range code.Instrs {
		caches := object.NewList(t)
		if unit != nil && vm.UnitOf(unit).Ready() {
			chain := vm.UnitOf(unit).Chain(pc, nil)
			for _, c := range chain[:len(chain)-1] {
				caches.Append(t, object.NewPair(object.NewStr(c.Op.String()), object.NewStr(describeCache(c))))
			}
		}
		list.Append(t, object.NewPair(object.NewStr(code.Describe(pc, in)), caches.Value()))
	}
	return list, nil
}

// describeCache runs no Python code, so that looking at a function cannot change it.
func describeCache(c *vm.Cache) string {
	var parts []string
	for _, shape := range [...]*object.Shape{c.Shape, c.Other} {
		if shape != nil {
			parts = append(parts, "shape of "+shape.Type.Name())
		}
	}
	if c.Offset != 0 {
		parts = append(parts, fmt.Sprint("offset ", c.Offset))
	}
	if !c.Value.IsZero() && c.Value.Class() != nil {
		parts = append(parts, "class "+c.Value.Class().Name())
	}
	if c.Unit != nil {
		parts = append(parts, "calls "+c.Unit.Code.QualName)
	}
	if c.Def != nil {
		parts = append(parts, "calls native "+c.Def.Name)
	}
	if c.Binding != nil {
		parts = append(parts, "binding")
	}
	if c.Stale() {
		parts = append(parts, "stale")
	}
	return strings.Join(parts, ", ")
}

// Return the first and last instruction that each exception handler covers, and where it starts.
//
//taipan:def module.handlers(code, /)
func handlers(t *Thread, v Value) (*object.List, error) {
	code, err := preparedCode(t, v)
	if err != nil {
		return nil, err
	}
	list := object.NewList(t)
	for _, h := range code.Handlers {
		list.Append(t, object.NewTuple(object.NewInt(int(h.Start)), object.NewInt(int(h.End)-1), object.NewInt(int(h.Target))).Value())
	}
	return list, nil
}
