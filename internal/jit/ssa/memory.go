package ssa

import (
	"slices"

	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// memory gives each alias class a version, which changes whenever its contents may. Loads
// of one address from one version are the same value.
type memory struct {
	states   []memoryState // by block, at its end
	current  *memoryState
	versions []version
	nest     loops
	written  []classSet // by loop
}

type memoryState struct {
	versions [uop.NumClasses]int32
	valid    bool // a GuardValid has passed since the last call
}

// version is the result of a store to the previous version, or else of something unknown.
type version struct {
	store    *uop.Value
	previous int32
}

type classSet uint64

const allClasses = ^classSet(0)

// maxStoresSkipped bounds the search past stores to other addresses.
const maxStoresSkipped = 8

func (m *memory) begin(g *uop.Graph) {
	m.states = machine.Fit(m.states, len(g.Blocks))
	m.versions = append(m.versions[:0], version{})
	m.nest.find(g)
	m.written = machine.Fit(m.written, len(g.Blocks))
	for _, b := range slices.Backward(g.Blocks) {
		l := m.nest.of[b.ID]
		if l == 0 {
			continue
		}
		for _, v := range b.Values {
			if v.Op.IsStore() {
				m.written[l] |= 1 << v.Class
			} else if v.Clobbers {
				m.written[l] = allClasses
			}
		}
		if l == b.ID {
			m.written[m.nest.info[l].outer] |= m.written[l]
		}
	}
}

func (m *memory) enter(b *uop.Block) {
	state := &m.states[b.ID]
	m.current = state
	changed, first := classSet(0), true
	for _, p := range b.Preds {
		switch other := &m.states[p.ID]; {
		case isBackEdge(p, b):
			changed |= m.written[b.ID]
		case first:
			*state, first = *other, false
		default:
			state.valid = state.valid && other.valid
			if state.versions != other.versions {
				for class := range state.versions {
					if state.versions[class] != other.versions[class] {
						changed |= 1 << class
					}
				}
			}
		}
	}
	state.valid = state.valid && !isHeader(b)
	m.forget(changed)
}

func (m *memory) forget(classes classSet) {
	if classes == 0 {
		return
	}
	unknown := m.newVersion(version{})
	for class := uop.FirstClass; class < uop.NumClasses; class++ {
		if classes>>class&1 != 0 {
			m.current.versions[class] = unknown
		}
	}
}

func (m *memory) newVersion(v version) int32 {
	m.versions = append(m.versions, v)
	return int32(len(m.versions) - 1)
}

func (m *memory) call(v *uop.Value) {
	m.current.valid = false
	if v.Clobbers {
		m.forget(allClasses)
	}
}

// numberAccess is number for a load or a store.
func (o *optimiser) numberAccess(v *uop.Value) *uop.Value {
	if v.Class == uop.Volatile {
		return v
	}
	latest := &o.current.versions[v.Class]
	base, index := v.Address()
	k := key{op: uop.OpLoad, typ: v.Type, variant: uint8(v.Width)<<2 | v.Scale, class: v.Class, a: base.ID, b: -1, c: *latest, aux: v.Aux}
	if index != nil {
		k.b = index.ID
	}
	if v.Op == uop.OpLoad {
		if known := o.contents(v, &k); known != nil {
			return known
		}
		o.record(&k, v.ID)
		return v
	}
	stored := v.Args[0]
	k.typ = stored.Type
	if v.Width == uop.W64 && o.contents(v, &k) == stored {
		return nil
	}
	if v.Class != uop.Immutable {
		*latest = o.newVersion(version{v, *latest})
	}
	if k.c = *latest; v.Width == uop.W64 {
		o.record(&k, stored.ID)
	}
	return v
}

// contents returns what is known to be at the address that v accesses, or nil. It leaves
// in k the oldest version that is sure to hold the same there.
func (o *optimiser) contents(v *uop.Value, k *key) *uop.Value {
	for skipped := 0; ; skipped++ {
		if id, ok := o.find(k); ok {
			return o.graph.Values[id]
		}
		made := o.versions[k.c]
		if made.store == nil || skipped == maxStoresSkipped || mayOverlap(v, made.store) {
			return nil
		}
		k.c = made.previous
	}
}

func mayOverlap(v, w *uop.Value) bool {
	vBase, vIndex := v.Address()
	wBase, wIndex := w.Address()
	distance := w.Aux - v.Aux
	switch {
	case vIndex != wIndex || v.Scale != w.Scale:
		return true
	case vBase.Op == uop.OpConst && wBase.Op == uop.OpConst:
		distance += wBase.Aux - vBase.Aux
	case vBase != wBase:
		return true
	}
	return distance < v.Width.Bytes() && -distance < w.Width.Bytes()
}
