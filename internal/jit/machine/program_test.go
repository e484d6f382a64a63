package machine_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/uop"
)

// A program is a random tree of statements over mutable variables. It can be evaluated, and
// built into a graph; so a comparison checks the builder's folding as well as a back end.
type program struct {
	*rand.Rand
	types []uop.Type // of the variables
	body  []statement
	exits int
}

type statement struct {
	run   func(*evaluator) flow
	build func(*builder)
}

// expression gives an Int or a Float, as bits.
type expression struct {
	run   func(*evaluator) int64
	build func(*builder) *uop.Value
}

type flow int

const (
	onward flow = iota
	breaking
	continuing
	exiting
)

type evaluator struct {
	*world
	bits    []int64
	nodes   []*node
	frame   [frameWords]*node
	outcome outcome
}

type builder struct {
	*uop.Graph
	*linked
	vars        []*uop.Value
	head, after *join // of the innermost loop
}

// join is a block with a phi for every variable.
type join struct {
	block *uop.Block
	phis  []*uop.Value
}

func (b *builder) newJoin() *join {
	j := &join{block: b.NewBlock()}
	for _, v := range b.vars {
		j.phis = append(j.phis, b.Phi(j.block, v.Type))
	}
	return j
}

func (b *builder) feed(j *join) *uop.Block {
	for i, phi := range j.phis {
		phi.AddInput(b.vars[i])
	}
	return j.block
}

func (b *builder) start(j *join) {
	b.Start(j.block)
	b.vars = slices.Clone(j.phis)
}

func (b *builder) all(body []statement) {
	for _, s := range body {
		s.build(b)
	}
}

func (e *evaluator) all(body []statement) flow {
	for _, s := range body {
		if f := s.run(e); f != onward {
			return f
		}
	}
	return onward
}

func pick[T any](p *program, from ...T) T { return from[p.IntN(len(from))] }

func newProgram(seed uint64) *program {
	p := &program{Rand: rand.New(rand.NewPCG(seed, 1))}
	for _, t := range []uop.Type{uop.Int, uop.Float, uop.Ptr} {
		for range pick(p, 1, 2, 4, 9, 18) {
			p.types = append(p.types, t)
		}
	}
	for i, t := range p.types {
		if t != uop.Ptr {
			p.body = append(p.body, assign(i, p.load(t, constant(uop.Int, int64(i)))))
		} else if p.IntN(2) == 0 {
			p.body = append(p.body, p.allocate(i))
		}
	}
	p.body = append(p.body, p.block(0, false, 5+p.IntN(25))...)
	p.body = append(p.body, p.guard(constant(uop.Int, 0), 1))
	return p
}

func (p *program) variable(t uop.Type) int {
	for {
		if i := p.IntN(len(p.types)); p.types[i] == t {
			return i
		}
	}
}

func constant(t uop.Type, n int64) expression {
	return expression{
		func(*evaluator) int64 { return n },
		func(b *builder) *uop.Value {
			if t == uop.Float {
				return b.Float(toFloat(n))
			}
			return b.Int(n)
		},
	}
}

func read(i int) expression {
	return expression{func(e *evaluator) int64 { return e.bits[i] }, func(b *builder) *uop.Value { return b.vars[i] }}
}

func toFloat(n int64) float64   { return math.Float64frombits(uint64(n)) }
func fromFloat(f float64) int64 { return int64(math.Float64bits(f)) }

func apply1(x expression, run func(int64) int64, build func(*uop.Graph, *uop.Value) *uop.Value) expression {
	return expression{
		func(e *evaluator) int64 { return run(x.run(e)) },
		func(b *builder) *uop.Value { return build(b.Graph, x.build(b)) },
	}
}

func apply2(x, y expression, run func(a, b int64) int64, build func(g *uop.Graph, a, b *uop.Value) *uop.Value) expression {
	return expression{
		func(e *evaluator) int64 { return run(x.run(e), y.run(e)) },
		func(b *builder) *uop.Value { return build(b.Graph, x.build(b), y.build(b)) },
	}
}

var (
	binaries = map[uop.Op]func(*uop.Graph, *uop.Value, *uop.Value) *uop.Value{
		uop.OpAdd: (*uop.Graph).Add, uop.OpSub: (*uop.Graph).Sub, uop.OpMul: (*uop.Graph).Mul,
		uop.OpMulHigh: (*uop.Graph).MulHigh, uop.OpMulHighUnsigned: (*uop.Graph).MulHighUnsigned,
		uop.OpDiv: (*uop.Graph).Div, uop.OpRem: (*uop.Graph).Rem,
		uop.OpAnd: (*uop.Graph).And, uop.OpOr: (*uop.Graph).Or, uop.OpXor: (*uop.Graph).Xor,
		uop.OpShl: (*uop.Graph).Shl, uop.OpShr: (*uop.Graph).Shr, uop.OpSar: (*uop.Graph).Sar,
		uop.OpFAdd: (*uop.Graph).FAdd, uop.OpFSub: (*uop.Graph).FSub, uop.OpFMul: (*uop.Graph).FMul, uop.OpFDiv: (*uop.Graph).FDiv,
	}
	unaries = map[uop.Op]func(*uop.Graph, *uop.Value) *uop.Value{
		uop.OpNeg: (*uop.Graph).Neg, uop.OpNot: (*uop.Graph).Not,
		uop.OpFSqrt: (*uop.Graph).FSqrt, uop.OpFNeg: (*uop.Graph).FNeg, uop.OpFAbs: (*uop.Graph).FAbs, uop.OpFFloor: (*uop.Graph).FFloor,
		uop.OpIntToFloat: (*uop.Graph).IntToFloat, uop.OpFloatToInt: (*uop.Graph).FloatToInt,
	}
)

func binary(op uop.Op, x, y expression) expression {
	return apply2(x, y, func(a, b int64) int64 { n, _ := uop.Compute(op, a, b); return n }, binaries[op])
}

func unary(op uop.Op, x expression) expression {
	return apply1(x, func(a int64) int64 { n, _ := uop.Compute(op, a, a); return n }, unaries[op])
}

func with(op uop.Op, x expression, n int64) expression { return binary(op, x, constant(uop.Int, n)) }

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func compare(c uop.Cond, x, y expression) expression {
	return apply2(x, y, func(a, b int64) int64 { return truth(c.Holds(a, b)) },
		func(g *uop.Graph, a, b *uop.Value) *uop.Value { return g.Compare(c, a, b) })
}

func choose(cond, yes, no expression) expression {
	return expression{
		func(e *evaluator) int64 {
			if cond.run(e) != 0 {
				return yes.run(e)
			}
			return no.run(e)
		},
		func(b *builder) *uop.Value { return b.Select(cond.build(b), yes.build(b), no.build(b)) },
	}
}

// oneNaN replaces any NaN by the same one: their bits depend on the order of operands.
func oneNaN(x expression) expression {
	return choose(compare(uop.FEq, x, x), x, constant(uop.Float, fromFloat(math.NaN())))
}

func same(n int64) int64 { return n }

const tag = -1 << 50

func (p *program) number() int64 {
	return pick(p, 0, 1, -1, 2, 3, 5, 8, 9, 10, 63, 64, 127, 128, -128, -129, 1000003, math.MaxInt32, math.MaxUint32,
		math.MinInt32, 1<<31, tag, -tag, math.MaxInt64, math.MinInt64, p.Int64(), p.Int64N(1000))
}

func (p *program) condition(depth int) expression {
	switch p.IntN(8) {
	case 0:
		return with(uop.OpAnd, p.integer(depth), pick[int64](p, 1, 6, 256, tag))
	case 1, 2:
		return compare(uop.FEq+uop.Cond(p.IntN(6)), p.float(depth), p.float(depth))
	case 3:
		return apply1(p.condition(depth), func(n int64) int64 { return truth(n == 0) }, (*uop.Graph).IsZero)
	}
	return compare(uop.Cond(p.IntN(int(uop.FEq))), p.integer(depth), p.integer(depth))
}

func (p *program) integer(depth int) expression {
	if depth == 0 || p.IntN(6) == 0 {
		if p.IntN(4) == 0 {
			return constant(uop.Int, p.number())
		}
		return read(p.variable(uop.Int))
	}
	x := p.integer(depth - 1)
	switch p.IntN(16) {
	case 0:
		return unary(pick(p, uop.OpNeg, uop.OpNot), x)
	case 1:
		w := uop.Width(p.IntN(7))
		return apply1(x, w.Extend, func(g *uop.Graph, v *uop.Value) *uop.Value { return g.Extend(w, v) })
	case 2:
		return p.divide(x, p.integer(depth-1))
	case 3:
		return p.condition(depth - 1)
	case 4:
		return choose(p.condition(depth-1), x, p.integer(depth-1))
	case 5:
		return unary(uop.OpFloatToInt, p.float(depth-1))
	case 6:
		return apply1(oneNaN(p.float(depth-1)), same, (*uop.Graph).AsInt)
	case 7, 8:
		return p.load(uop.Int, x)
	case 9:
		boxed := apply1(with(uop.OpAdd, with(uop.OpSar, x, 16), tag), same, (*uop.Graph).AsPtr)
		return with(uop.OpSub, boxed, tag)
	case 10:
		i := p.variable(uop.Ptr)
		return expression{
			func(e *evaluator) int64 { return e.nodes[i].id },
			func(b *builder) *uop.Value {
				return b.Load(uop.Int, uop.At(b.Add(b.vars[i], b.Int(int64(idOffset))), 0, uop.Immutable))
			},
		}
	}
	return binary(pick(p, uop.OpAdd, uop.OpAdd, uop.OpAdd, uop.OpSub, uop.OpMul, uop.OpMulHigh, uop.OpMulHighUnsigned,
		uop.OpAnd, uop.OpOr, uop.OpXor, uop.OpXor, uop.OpShl, uop.OpShr, uop.OpSar), x, p.integer(depth-1))
}

func (p *program) divide(x, y expression) expression {
	y = choose(compare(uop.BelowEq, with(uop.OpAdd, y, 1), constant(uop.Int, 1)), constant(uop.Int, 7), y) // neither 0 nor -1
	floor := func(a, b int64) int64 { return a/b - truth(a%b != 0 && a^b < 0) }
	switch p.IntN(3) {
	case 0:
		return apply2(x, y, floor, (*uop.Graph).FloorDiv)
	case 1:
		return apply2(x, y, func(a, b int64) int64 { return a - floor(a, b)*b }, (*uop.Graph).FloorMod)
	}
	return binary(pick(p, uop.OpDiv, uop.OpRem), x, y)
}

func (p *program) float(depth int) expression {
	if depth == 0 || p.IntN(6) == 0 {
		if p.IntN(4) == 0 {
			return constant(uop.Float, fromFloat(pick(p, 0, 1, -2, 0.25, 3.5, 1e300, math.Inf(1), math.NaN(), math.Copysign(0, -1))))
		}
		return read(p.variable(uop.Float))
	}
	switch p.IntN(10) {
	case 0, 1:
		return unary(pick(p, uop.OpFSqrt, uop.OpFNeg, uop.OpFAbs, uop.OpFFloor), p.float(depth-1))
	case 2:
		return unary(uop.OpIntToFloat, p.integer(depth-1))
	case 3:
		return apply1(p.integer(depth-1), same, (*uop.Graph).AsFloat)
	case 4:
		return choose(p.condition(depth-1), p.float(depth-1), p.float(depth-1))
	case 5:
		return p.load(uop.Float, p.integer(depth-1))
	}
	return binary(uop.OpFAdd+uop.Op(p.IntN(4)), p.float(depth-1), p.float(depth-1))
}

func (p *program) value(t uop.Type, depth int) expression {
	if t == uop.Float {
		return p.float(depth)
	}
	return p.integer(depth)
}

// location is a place in one of the world's tables, each of which is an alias class.
type location struct {
	width uop.Width
	bytes func(*evaluator) []byte
	mem   func(*builder) uop.Mem
}

func (p *program) location(t uop.Type, index expression) location {
	table, scale, offset := p.IntN(numTables), uint8(pick(p, 3, 3, 3, 0, 1, 2)), pick(p, 0, 0, 8, 8, 16, 4, 7)
	width := uop.W64
	if t == uop.Int && p.IntN(3) == 0 {
		width = uop.Width(p.IntN(7))
	}
	if index = with(uop.OpAdd, with(uop.OpAnd, index, 3), p.Int64N(2)); p.IntN(2) == 0 {
		index = constant(uop.Int, p.Int64N(2))
	}
	form := p.IntN(4)
	offset += table * tableBytes
	return location{
		width,
		func(e *evaluator) []byte { return e.tables[offset+int(index.run(e))<<scale:][:width.Bytes()] },
		func(b *builder) uop.Mem {
			m := uop.Mem{Base: b.Param(0), Index: index.build(b), Scale: scale, Offset: int32(offset), Width: width}
			m.Class = uop.Class(table) * (uop.NumClasses - 1) / (numTables - 1) // the first is Volatile
			switch form {
			case 0:
				m.Base = b.Ptr(unsafe.Pointer(b.world))
			case 1:
				m.Base, m.Index = b.AsPtr(b.Add(m.Base, b.Shl(m.Index, b.Int(int64(scale))))), nil
			case 2:
				m.Base, m.Index = b.Add(m.Base, b.Shl(m.Index, b.Int(int64(scale)))), nil
			}
			return m
		},
	}
}

func (p *program) load(t uop.Type, index expression) expression {
	l := p.location(t, index)
	return expression{
		func(e *evaluator) (n int64) {
			for i, b := range l.bytes(e) {
				n |= int64(b) << (8 * i)
			}
			return l.width.Extend(n)
		},
		func(b *builder) *uop.Value { return b.Load(t, l.mem(b)) },
	}
}

func simple(run func(*evaluator), build func(*builder)) statement {
	return statement{func(e *evaluator) flow { run(e); return onward }, build}
}

func assign(i int, x expression) statement {
	return simple(func(e *evaluator) { e.bits[i] = x.run(e) }, func(b *builder) { b.vars[i] = x.build(b) })
}

func (p *program) store(t uop.Type) statement {
	l, x := p.location(t, p.integer(1)), p.value(t, 1)
	if t == uop.Float {
		x = oneNaN(x)
	}
	return simple(
		func(e *evaluator) {
			n, to := x.run(e), l.bytes(e)
			for i := range to {
				to[i] = byte(n >> (8 * i))
			}
		},
		func(b *builder) { b.Store(l.mem(b), x.build(b)) })
}

func (p *program) block(depth int, inLoop bool, length int) (body []statement) {
	for range length {
		body = append(body, p.statement(depth, inLoop))
	}
	return body
}

func (p *program) statement(depth int, inLoop bool) statement {
	t := pick(p, uop.Int, uop.Int, uop.Float)
	switch n := p.IntN(24); {
	case n < 2 && depth < 4:
		return p.conditional(depth+1, inLoop)
	case n < 4 && depth < 3:
		return p.loop(depth + 1)
	case n < 5 && inLoop:
		return p.escape()
	case n < 8:
		return p.store(t)
	case n < 10:
		return p.call()
	case n < 13:
		return p.pointers()
	case n < 14:
		return p.guard(p.condition(1), 0).unless(with(uop.OpAnd, with(uop.OpMulHigh, p.integer(0), p.Int64()), 7))
	case n < 15:
		return p.guard(compare(uop.Ne, p.integer(1), constant(uop.Int, p.number()|1<<20)), 0)
	case n < 16:
		return p.checked()
	case n < 17:
		i, j := p.variable(t), p.variable(t)
		return simple(
			func(e *evaluator) { e.bits[i], e.bits[j] = e.bits[j], e.bits[i] },
			func(b *builder) { b.vars[i], b.vars[j] = b.vars[j], b.vars[i] })
	}
	return assign(p.variable(t), p.value(t, 1+p.IntN(3)))
}

// exit returns the two sides of an exit that has some of the variables, or all.
func (p *program) exit(share float64) (take func(*evaluator) flow, build func(*builder) *uop.Exit) {
	p.exits++
	data := &exitData{number: p.exits}
	var vars []int
	for i, t := range p.types {
		if p.Float64() < max(share, 0.4) {
			vars, data.types = append(vars, i), append(data.types, t)
		}
	}
	take = func(e *evaluator) flow {
		e.outcome.exit = data.number
		for _, i := range vars {
			e.outcome.add(p.types[i], e.bits[i], e.nodes[i])
		}
		return exiting
	}
	return take, func(b *builder) *uop.Exit {
		var values []*uop.Value
		for _, i := range vars {
			values = append(values, b.vars[i])
		}
		return b.NewExit(data, values...)
	}
}

func (p *program) guard(cond expression, share float64) statement {
	take, exit := p.exit(share)
	return statement{
		func(e *evaluator) flow {
			if cond.run(e) == 0 {
				return take(e)
			}
			return onward
		},
		func(b *builder) {
			e := exit(b)
			b.GuardValid(e)
			b.Guard(cond.build(b), e)
		},
	}
}

func (p *program) checked() statement {
	take, exit := p.exit(0)
	which, to := p.IntN(3), p.variable(uop.Int)
	x, y := with(uop.OpSar, p.integer(1), pick[int64](p, 0, 33, 33)), with(uop.OpSar, p.integer(0), pick[int64](p, 0, 33, 33))
	build := [...]func(*uop.Graph, *uop.Value, *uop.Value, *uop.Exit) *uop.Value{
		(*uop.Graph).AddChecked, (*uop.Graph).SubChecked, (*uop.Graph).MulChecked,
	}[which]
	return statement{
		func(e *evaluator) flow {
			n, ok := uop.Compute(uop.OpAddChecked+uop.Op(which), x.run(e), y.run(e))
			if !ok {
				return take(e)
			}
			e.bits[to] = n
			return onward
		},
		func(b *builder) { b.vars[to] = build(b.Graph, x.build(b), y.build(b), exit(b)) },
	}
}

func (s statement) unless(cond expression) statement { return either(cond, nil, []statement{s}, false) }

func (p *program) conditional(depth int, inLoop bool) statement {
	return either(p.condition(1), p.block(depth, inLoop, p.IntN(4)), p.block(depth, inLoop, p.IntN(4)), p.IntN(3) == 0)
}

func either(cond expression, yes, no []statement, cold bool) statement {
	return statement{
		func(e *evaluator) flow {
			if cond.run(e) != 0 {
				return e.all(yes)
			}
			return e.all(no)
		},
		func(b *builder) {
			first, second, done, before := b.NewBlock(), b.NewBlock(), b.newJoin(), slices.Clone(b.vars)
			if len(yes) == 0 {
				first = b.feed(done)
			}
			second.Cold = cold
			b.Branch(cond.build(b), first, second)
			if len(yes) > 0 {
				b.Start(first)
				b.all(yes)
				b.Jump(b.feed(done))
			}
			b.Start(second)
			b.vars = before
			b.all(no)
			b.Jump(b.feed(done))
			b.start(done)
		},
	}
}

func (p *program) loop(depth int) statement {
	times, body, poll := p.Int64N(6), p.block(depth, true, 1+p.IntN(7)), p.IntN(2) == 0
	_, exit := p.exit(0)
	return statement{
		func(e *evaluator) flow {
			for range times {
				if f := e.all(body); f == exiting {
					return f
				} else if f == breaking {
					break
				}
			}
			return onward
		},
		func(b *builder) {
			outerHead, outerAfter, counter := b.head, b.after, len(b.vars)
			b.vars = append(b.vars, b.Int(0))
			b.head, b.after = b.newJoin(), b.newJoin()
			b.Jump(b.feed(b.head))
			b.start(b.head)
			inside := b.NewBlock()
			b.Branch(b.Compare(uop.Lt, b.vars[counter], b.Int(times)), inside, b.feed(b.after))
			b.Start(inside)
			b.vars[counter] = b.Add(b.vars[counter], b.Int(1))
			if poll {
				b.Poll(exit(b))
			}
			b.all(body)
			b.Jump(b.feed(b.head))
			b.start(b.after)
			b.vars, b.head, b.after = b.vars[:counter], outerHead, outerAfter
		},
	}
}

func (p *program) escape() statement {
	cond, how := p.condition(1), pick(p, breaking, continuing)
	return statement{
		func(e *evaluator) flow { return how * flow(truth(cond.run(e) != 0)) },
		func(b *builder) {
			target, rest := b.head, b.NewBlock()
			if how == breaking {
				target = b.after
			}
			b.Branch(cond.build(b), b.feed(target), rest)
			b.Start(rest)
		},
	}
}

func (p *program) allocate(to int) statement {
	id, next := p.integer(0), p.variable(uop.Ptr)
	return simple(
		func(e *evaluator) { e.nodes[to] = newNode(id.run(e), e.nodes[next]) },
		func(b *builder) { b.vars[to] = b.CallGo(b.newNode, id.build(b), b.vars[next])[0] })
}

func (p *program) pointers() statement {
	to, from, slot := p.variable(uop.Ptr), p.variable(uop.Ptr), p.IntN(frameWords)
	inFrame := func(b *builder) uop.Mem { return uop.At(b.Add(b.Area(), b.Int(8*int64(slot))), 0, frameClass) }
	switch p.IntN(6) {
	case 0:
		return p.allocate(to)
	case 1:
		return simple(
			func(e *evaluator) { e.nodes[to] = e.nodes[from].next },
			func(b *builder) { b.vars[to] = b.Load(uop.Ptr, uop.At(b.vars[from], nextOffset, nextClass)) })
	case 2:
		return simple(
			func(e *evaluator) { e.nodes[to].next = e.nodes[from] },
			func(b *builder) { b.StoreBarrier(uop.At(b.vars[to], nextOffset, nextClass), b.vars[from]) })
	case 3:
		return simple(func(e *evaluator) { e.frame[slot] = e.nodes[from] }, func(b *builder) { b.Store(inFrame(b), b.vars[from]) })
	case 4:
		return simple(func(e *evaluator) { e.nodes[to] = e.frame[slot] }, func(b *builder) { b.vars[to] = b.Load(uop.Ptr, inFrame(b)) })
	}
	cond, id := p.condition(1), p.integer(0)
	return simple(
		func(e *evaluator) {
			if cond.run(e) != 0 {
				e.nodes[to] = newNode(id.run(e), e.nodes[from])
			}
		},
		func(b *builder) {
			b.vars[to] = b.CallIf(cond.build(b), b.vars[to], b.newNode, id.build(b), b.vars[from])
		})
}

func (p *program) call() statement {
	switch to := p.variable(uop.Int); p.IntN(3) {
	case 0:
		x, other := p.integer(1), p.variable(uop.Int)
		return simple(
			func(e *evaluator) {
				narrow, wide := scribble(e.world, x.run(e))
				e.bits[to] = int64(narrow)
				e.bits[other] = wide
			},
			func(b *builder) {
				results := b.CallGo(b.scribble, b.Param(0), x.build(b))
				b.vars[to] = results[0]
				b.vars[other] = results[1]
			})
	case 1:
		to, x, y, form := p.variable(uop.Ptr), p.variable(uop.Ptr), p.variable(uop.Ptr), p.IntN(2)
		return simple(
			func(e *evaluator) { e.nodes[to], _ = combine(nil, nil, e.nodes[x], e.nodes[y]) },
			func(b *builder) {
				area := b.AreaEnd()
				if form == 0 {
					area = b.Add(area, b.And(b.vars[0], b.Int(8)))
				}
				b.vars[to] = b.CallNative(b.Int(int64(b.combine.Entry())), area, b.vars[x], b.vars[y])[0]
			})
	}
	var args []expression
	for i := range uop.MaxIntArgs + uop.MaxFloatArgs {
		args = append(args, p.value([...]uop.Type{uop.Int, uop.Int, uop.Float}[i%3], 0))
	}
	to := p.variable(uop.Float)
	return simple(
		func(e *evaluator) {
			n := func(i int) int64 { return args[i].run(e) }
			f := func(i int) float64 { return toFloat(n(i)) }
			e.bits[to] = fromFloat(blend(n(0), n(1), f(2), n(3), n(4), f(5), n(6), n(7), f(8), n(9), n(10), f(11)))
		},
		func(b *builder) {
			var values []*uop.Value
			for _, a := range args {
				values = append(values, a.build(b))
			}
			b.vars[to] = b.CallGo(b.blend, values...)[0]
		})
}
