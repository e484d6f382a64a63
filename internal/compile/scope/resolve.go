package scope

import "slices"

// resolve gives a scope to every name in b and below, and returns the names that they take from
// outer blocks, perhaps with repeats. If b can see a class, class is that block.
func (a *analyzer) resolve(b, class *Block) (free []string) {
	for _, symbol := range b.Symbols {
		a.resolveSymbol(b, symbol, class)
		if symbol.Scope == Free {
			free = append(free, symbol.Name)
		}
	}
	if b.Kind == ClassBlock {
		class = b
	}

	var wanted []string
	inlined := false
	for _, child := range b.Children {
		var visible *Block
		if child.SeesClass {
			visible = class
		}
		childFree := a.resolve(child, visible)
		if child.isComprehension() && !child.Generator && !b.SeesClass {
			childFree = a.inline(b, child, childFree)
			inlined = true
		}
		wanted = append(wanted, childFree...)
	}
	if inlined {
		b.adoptGrandchildren()
	}

	for _, name := range wanted {
		if b.Kind == ClassBlock && IsClassCell(name) {
			b.NeedsClassCell = b.NeedsClassCell || name == ClassCell
			b.NeedsClassDict = b.NeedsClassDict || name == ClassDictCell
			continue
		}
		switch symbol := b.Lookup(name); {
		case symbol == nil:
			a.symbol(b, name).Scope = Free
			free = append(free, name)
		case b.FunctionLike() && (symbol.Scope == Local || symbol.Scope == Cell):
			symbol.Scope = Cell
		case b.Kind == ClassBlock || b.SeesClass:
			if symbol.Flags != 0 {
				symbol.Flags |= DefFreeClass
			}
			free = append(free, name)
		default:
			free = append(free, name)
		}
	}
	return free
}

func (a *analyzer) resolveSymbol(b *Block, symbol *Symbol, class *Block) {
	name, flags := symbol.Name, symbol.Flags
	var classFlags Flags
	// The compiler needs its own cells, even if the class binds their names.
	if class != nil && name != ClassDictCell && name != ConditionalAnnotations {
		classFlags = class.flags(name)
	}
	switch {
	case flags&DefGlobal != 0:
		if flags&DefNonlocal != 0 {
			a.fail(b.directives[name], "name '%s' is nonlocal and global", name)
		}
		symbol.Scope = GlobalExplicit
	case flags&DefNonlocal != 0:
		switch at := b.directives[name]; {
		case b == a.Top:
			a.fail(at, "nonlocal declaration not allowed at module level")
		case !b.enclosed(name):
			a.fail(at, "no binding for nonlocal '%s' found", name)
		case b.enclosedByTypeParam(name):
			a.fail(at, "nonlocal binding not allowed for type parameter '%s'", name)
		}
		symbol.Scope = Free
	case flags&DefBound != 0:
		symbol.Scope, symbol.Binds = Local, true
	case classFlags&DefGlobal != 0:
		symbol.Scope = GlobalExplicit
	case classFlags&DefBound != 0 && classFlags&DefNonlocal == 0:
		// The class's namespace is searched first, and then the globals.
		symbol.Scope = GlobalImplicit
	case b.enclosed(name):
		symbol.Scope = Free
	default:
		symbol.Scope = GlobalImplicit
	}
}

// enclosed reports whether a block around b has a variable that b can capture.
func (b *Block) enclosed(name string) bool {
	for outer := b.parent; outer != nil; outer = outer.parent {
		if outer.Kind == ClassBlock && IsClassCell(name) {
			return true
		}
		if !outer.FunctionLike() {
			continue
		}
		if symbol := outer.Lookup(name); symbol != nil && (symbol.Binds || symbol.Flags&DefGlobal != 0) {
			return symbol.Binds
		}
	}
	return false
}

func (b *Block) enclosedByTypeParam(name string) bool {
	for outer := b.parent; outer != nil; outer = outer.parent {
		if symbol := outer.Lookup(name); symbol != nil && symbol.Binds {
			return symbol.Flags&DefTypeParam != 0
		}
	}
	return false
}

// inline gives b the symbols of a comprehension that will run in its frame. Of the comprehension's
// free names, it returns those that still need a cell.
func (a *analyzer) inline(b, comprehension *Block, free []string) []string {
	comprehension.Inlined = true
	direct := map[string]bool{}
	for _, inner := range comprehension.Symbols {
		if inner.Flags&DefParam != 0 {
			continue
		}
		classCell := inner.Scope == Free && b.Kind == ClassBlock && IsClassCell(inner.Name)
		if classCell {
			inner.Scope = GlobalImplicit
		}
		outer := b.Lookup(inner.Name)
		bound := outer != nil && outer.Flags&DefBound != 0 && b.Kind != ClassBlock
		if (classCell || bound && inner.Scope == Free) && !comprehension.childCaptures(inner.Name) {
			direct[inner.Name] = true
		}
		if outer == nil {
			outer = a.symbol(b, inner.Name)
			outer.Flags, outer.Scope = inner.Flags, inner.Scope
		}
		outer.BoundInlined = outer.BoundInlined || inner.Binds || inner.BoundInlined
		if inner.Scope == Cell || inner.Flags&DefCompCell != 0 {
			outer.Flags |= DefCompCell
			if outer.Scope == Local && b.FunctionLike() {
				outer.Scope = Cell
			}
		}
	}
	return slices.DeleteFunc(free, func(name string) bool { return direct[name] })
}

func (b *Block) childCaptures(name string) bool {
	return slices.ContainsFunc(b.Children, func(child *Block) bool {
		symbol := child.Lookup(name)
		return symbol != nil && symbol.Scope == Free
	})
}

func (b *Block) adoptGrandchildren() {
	var children []*Block
	for _, child := range b.Children {
		if child.Inlined {
			children = append(children, child.Children...)
		} else {
			children = append(children, child)
		}
	}
	b.Children = children
}
