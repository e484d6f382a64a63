package contextvars

// node is an immutable map from variables to values, so that copying a context copies one pointer.
// It is a digital search tree: at depth d, bit d of a variable's serial number picks the child.
type node struct {
	key      *variable
	value    Value
	children [2]*node
}

func (n *node) get(key *variable) Value {
	for bits := key.serial; n != nil; n, bits = n.children[bits&1], bits>>1 {
		if n.key == key {
			return n.value
		}
	}
	return Value{}
}

// with returns the map with a value for key, or without the key if value is zero. bits is what
// remains of the key's serial number at this depth.
func (n *node) with(key *variable, bits uint64, value Value) *node {
	switch {
	case n == nil && value.IsZero():
		return nil
	case n == nil:
		return &node{key: key, value: value}
	case n.key == key && value.IsZero():
		return n.withoutRoot()
	}
	changed := *n
	if n.key == key {
		changed.value = value
	} else {
		changed.children[bits&1] = n.children[bits&1].with(key, bits>>1, value)
	}
	return &changed
}

// withoutRoot moves a child's entry up, which any descendant's may do.
func (n *node) withoutRoot() *node {
	for i, child := range n.children {
		if child != nil {
			changed := &node{child.key, child.value, n.children}
			changed.children[i] = child.withoutRoot()
			return changed
		}
	}
	return nil
}

// entries appends every node.
func (n *node) entries(all []*node) []*node {
	if n == nil {
		return all
	}
	return n.children[1].entries(n.children[0].entries(append(all, n)))
}
