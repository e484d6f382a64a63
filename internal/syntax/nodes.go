package syntax

// nodes allocates the commonest nodes and lists in batches. A tree lives and
// dies as a whole, so that a batch wastes little.
type nodes struct {
	names      slab[Name]
	attributes slab[Attribute]
	constants  slab[Constant]
	calls      slab[Call]
	assigns    slab[Assign]
	exprStmts  slab[ExprStmt]
	args       slab[Arg]

	exprs listBuilder[Expr]
	stmts listBuilder[Stmt]
}

// slab hands out elements from batches that double in size, so that a short source stays cheap.
type slab[T any] struct {
	free []T
	size int
}

const maxBatch = 128

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.size = min(2*s.size+2, maxBatch)
		if n > s.size/2 {
			return make([]T, n)
		}
		s.free = make([]T, s.size)
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) new() *T { return &s.take(1)[0] }

// listBuilder collects the items of nested lists on one stack.
type listBuilder[T any] struct {
	stack []T
	slab  slab[T]
}

// mark starts a list.
func (b *listBuilder[T]) mark() int { return len(b.stack) }

func (b *listBuilder[T]) push(item T) { b.stack = append(b.stack, item) }

// drop abandons the list that starts at mark.
func (b *listBuilder[T]) drop(mark int) { b.stack = b.stack[:mark] }

// take finishes the list that starts at mark.
func (b *listBuilder[T]) take(mark int) []T {
	if mark == len(b.stack) {
		return nil
	}
	list := b.slab.take(len(b.stack) - mark)
	copy(list, b.stack[mark:])
	b.drop(mark)
	return list
}

// single returns a list of one item.
func (b *listBuilder[T]) single(item T) []T {
	list := b.slab.take(1)
	list[0] = item
	return list
}
