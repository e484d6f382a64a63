package jit

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Limits on inlining, in instructions.
const (
	maxInlineDepth = 8
	maxInlineSize  = 160
	// A callee with a loop pays for its own call, unless it is small.
	maxInlineSizeWithLoop = 40
	inliningBudget        = 900
	// A tiny callee is smaller than its call.
	tinySize   = 16
	tinyBudget = 2500
	// maxSelfInlining is how many frames of one function may be open.
	maxSelfInlining = 2
)

// Callee returns what a call instruction calls, and self, which is nil if there is none.
func (b *builder) Callee() (fn, self *val) {
	c, s := b.cache, b.site
	fn = b.get(s.B)
	switch {
	case !c.Method:
	case c.HasSelf && !c.Bound:
		return fn, b.present(b.get(s.B + 1))
	default:
		b.Same(b.get(s.B+1), object.Value{})
	}
	if !c.Bound || b.state == nil {
		return fn, nil
	}
	switch method := b.Exact(fn, object.MethodType); {
	case method == nil:
		return nil, nil
	case method.virtual:
		return method.fields[0], method.fields[1]
	case method.isConst:
		known := object.Cast[object.Method](method.known)
		return b.Known(known.Func), b.Known(known.Self)
	default:
		field := func(i int) *val {
			return boxedVal(b.g.Load(uop.Ptr, uop.At(method.boxed, fieldOffset(method.shape, i), uop.Immutable)))
		}
		return field(0), field(1)
	}
}

// arguments returns a call instruction's arguments, keywords included.
func (b *builder) arguments() []*val { return b.window(b.site.B+2, int(b.site.X)) }

func (b *builder) argumentsAfter(self *val) []*val {
	if self == nil {
		return b.arguments()
	}
	return append([]*val{self}, b.arguments()...)
}

func functionField(fn *val, offset uintptr) uop.Mem { return uop.At(fn.boxed, offset, classFunction) }

// functionOf passes a function that runs the unit.
func (b *builder) functionOf(fn *val, unit *vm.Unit) *val {
	if fn = b.Exact(fn, object.FunctionType); fn == nil {
		return nil
	}
	if fn.isConst && b.assume(&unit.Functions) {
		if fn.known.Function().Unit.Load() != &unit.Unit {
			return b.miss()
		}
		return fn
	}
	b.guard(b.g.Compare(uop.Eq, b.g.Load(uop.Ptr, functionField(fn, unsafe.Offsetof(object.Function{}.Unit))), b.pointer(unit)))
	return fn
}

func (b *builder) Invoke(link vm.Link, args ...*val) {
	if fn := b.functionOf(b.Known(b.cache.Result), b.cache.Unit); fn != nil {
		b.callPython(fn, b.cache.Unit, args, link)
	}
}

func (b *builder) CallFunction(fn, self *val) { b.CallBinding(fn, self) }

func (b *builder) CallBinding(fn, self *val) {
	b.callBinding(fn, b.cache.Unit, b.argumentsAfter(self), b.cache.Names)
}

func (b *builder) callBinding(fn *val, unit *vm.Unit, args []*val, names *object.Tuple) {
	if fn = b.functionOf(fn, unit); fn == nil {
		return
	}
	switch params, ok := b.bind(fn, unit, args, names); {
	case b.state == nil:
	case !ok:
		b.callHelper(b.instr().Op)
	case unit.Suspends:
		b.set(b.site.A, b.newGenerator(fn, unit, params))
	default:
		b.callPython(fn, unit, params, vm.ToRegister)
	}
}

// CallAnyFunction calls a function that is not known, directly if it takes just these arguments.
func (b *builder) CallAnyFunction(fn, self *val) {
	if fn = b.Exact(fn, object.FunctionType); fn == nil {
		return
	}
	g, args := b.g, b.argumentsAfter(self)
	if b.cache.Names == nil {
		unit := g.Load(uop.Ptr, functionField(fn, unsafe.Offsetof(object.Function{}.Unit)))
		field := func(offset uintptr) *uop.Value { return g.Load(uop.Int, uop.At(unit, offset, uop.Volatile)) }
		other := edge{g.NewBlock(), b.state.clone()}
		b.branchUnless(g.Compare(uop.Eq, field(unsafe.Offsetof(vm.Unit{}.Arity)), g.Int(int64(len(args)))), other.block)
		b.branchUnless(g.Compare(uop.Le, field(unsafe.Offsetof(vm.Unit{}.FrameWords)), g.Int(vm.AreaHeadroom)), other.block)
		b.set(b.site.A, b.callDirectly(fn, unit, g.Load(uop.Ptr, uop.At(unit, unsafe.Offsetof(vm.Unit{}.Start), uop.Volatile)), vm.AreaHeadroom, args))
		b.jump(b.pc + 1)
		b.follow(other)
	}
	b.callHelper(b.instr().Op)
}

// Construct makes an instance, which stays virtual if it can, and calls its __init__.
func (b *builder) Construct() {
	c := b.cache
	cls, init := c.Value.Class(), b.functionOf(b.Known(c.Result), c.Unit)
	if init == nil {
		return
	}
	instance := &val{virtual: true, shape: cls.InstanceShape()}
	instance.fields = make([]*val, instance.shape.Inline)
	if cls.Flags&object.HasFinalizer != 0 || !b.assume(&cls.Reshaped) {
		instance = boxedVal(nil) // made below, after the last guard
	}
	params, ok := b.bind(init, c.Unit, b.argumentsAfter(instance), c.Names)
	switch {
	case b.state == nil:
		return
	case !ok || !instance.virtual && c.Unit.Code.ArgCount == 0:
		b.callHelper(b.instr().Op)
		return
	case !instance.virtual:
		instance.boxed = b.g.CallGo(quiet(object.NewInstance), b.g.Thread(), b.pointer(cls))[0]
	}
	b.set(b.site.B+1, instance)
	b.callPython(init, c.Unit, params, vm.ToInstance)
}

func (b *builder) CallNew() {
	c := b.cache
	fn := b.functionOf(b.Known(c.Result), c.Unit)
	if fn == nil {
		return
	}
	if params, ok := b.bind(fn, c.Unit, b.argumentsAfter(b.Known(c.Value)), c.Names); ok {
		b.callPython(fn, c.Unit, params, vm.ToNew)
	} else if b.state != nil {
		b.callHelper(b.instr().Op)
	}
}

func keywordDefault(fn *object.Function, name *object.Str) object.Value {
	if defaults := fn.KwDefaults.Load().Dict(); defaults != nil {
		return defaults.GetStr(name)
	}
	return object.Value{}
}

// bind matches arguments to parameters. It reports false for a call that would raise TypeError.
func (b *builder) bind(fn *val, unit *vm.Unit, args []*val, names *object.Tuple) (params []*val, ok bool) {
	g, code := b.g, unit.Code
	var keywords []object.Value
	if names != nil {
		keywords = names.Items()
	}
	given, named := len(args)-len(keywords), code.ArgCount+code.KwOnlyCount
	if given > code.ArgCount && code.Flags&bytecode.VarArgs == 0 {
		return nil, false
	}
	params = make([]*val, unit.NumParams)
	filled := copy(params[:code.ArgCount], args[:given])
	var extra []int
	for i, keyword := range keywords {
		switch at := vm.ParameterIndex(unit, keyword.Str()); {
		case at >= 0 && params[at] == nil:
			params[at] = args[given+i]
		case at < 0 && code.Flags&bytecode.VarKeywords != 0:
			extra = append(extra, i)
		default:
			return nil, false
		}
	}

	for i := filled; i < named && b.state != nil; i++ {
		switch {
		case params[i] != nil:
		case i >= code.ArgCount: // the dict of defaults may change in place
			params[i] = b.present(boxedVal(g.CallGo(quiet(keywordDefault), fn.boxed, b.pointer(code.VariableNames[i]))[0]))
		default:
			var defaults *val
			if fn.isConst && b.assume(&unit.Functions) {
				defaults = b.Known(fn.known.Function().Defaults.Load())
			} else {
				defaults = boxedVal(g.Load(uop.Ptr, functionField(fn, unsafe.Offsetof(object.Function{}.Defaults))))
			}
			if b.present(defaults) != nil {
				params[i] = b.TupleItem(defaults, b.intConst(int64(i-code.ArgCount)))
			}
		}
	}
	if b.state == nil {
		return nil, false
	}
	if code.Flags&bytecode.VarArgs != 0 {
		params[named] = b.tupleOf(args[filled:given]...)
	}
	if code.Flags&bytecode.VarKeywords != 0 {
		var items []*val
		for _, i := range extra {
			items = append(items, b.Known(keywords[i]), args[given+i])
		}
		params[len(params)-1] = b.newVirtual(&object.DictType.Root, items)
	}
	return params, true
}

func (b *builder) shouldInline(unit *vm.Unit) bool {
	size := len(unit.Sites)
	if b.job.tier != optimisedTier || b.act.depth >= maxInlineDepth || size > maxInlineSize || !unit.Warm() ||
		unit.Code.Flags&bytecode.Optimized == 0 || b.failures >= hopeless {
		return false
	}
	open := 0
	for act := b.act; act != nil; act = act.parent {
		if act.unit == unit {
			open++
		}
	}
	switch {
	case open >= maxSelfInlining || size > maxInlineSizeWithLoop && len(infoOf(unit).loops) > 0:
		return false
	case size <= tinySize:
		return b.size < tinyBudget
	}
	return b.size+size < inliningBudget
}

// callPython calls a function whose parameters are bound, and finishes the instruction as link says.
func (b *builder) callPython(fn *val, unit *vm.Unit, params []*val, link vm.Link) {
	b.dropArguments(link)
	switch {
	case b.shouldInline(unit):
		b.inline(fn, unit, params, link)
	case unit.FrameWords > vm.AreaHeadroom || unit.Code.Flags&bytecode.Optimized == 0:
		b.complete(link, b.callThroughGo(fn, params))
	default:
		b.complete(link, b.callDirectly(fn, b.pointer(unit), b.pointer(unit.Start), unit.FrameWords, params))
	}
}

// dropArguments forgets the registers that the instruction no longer needs once its callee runs.
func (b *builder) dropArguments(link vm.Link) {
	s, act := b.site, b.act
	instance := b.state.registers[min(act.first+int(s.B)+1, len(b.state.registers)-1)]
	b.dropDead(b.state, b.pc)
	if !isCall(b.instr().Op) || link == vm.ToNew {
		return
	}
	first, count := b.instr().Registers(b.instr().Op.Info().Operands[1])
	for r := first; r < first+count; r++ {
		if r == int(s.A) || !act.info.live.Live(b.pc+1, r) {
			b.drop(r)
		}
	}
	if link == vm.ToInstance {
		b.state.registers[act.first+int(s.B)+1] = instance
	}
}

func (b *builder) callThroughGo(fn *val, params []*val) *val {
	return b.result(b.callOut(loud(vm.CallWithParameters), b.g.Thread(), fn.boxed, b.box(b.tupleOf(params...))))
}

// callDirectly pushes a frame beyond the area and calls the unit's code.
func (b *builder) callDirectly(fn *val, unit, start *uop.Value, frameWords int, params []*val) *val {
	g, words := b.g, make([]*uop.Value, len(params))
	for i, param := range params {
		words[i] = b.box(param)
	}
	b.writeFrames()
	frame := g.AreaEnd()
	b.writeHeader(frame, b.act, fn, unit, vm.ToNative)
	for i, word := range words {
		g.Store(uop.At(frame, registerOffset(i), uop.Volatile), word)
	}
	b.headroom = max(b.headroom, 8*frameWords)
	return b.result(b.callEntry(start, g.AsPtr(frame), g.Ptr(nil)))
}

// callEntry calls an entry's code, or the interpreter if it has none.
func (b *builder) callEntry(entry, frame, sent *uop.Value) uop.Results {
	g := b.g
	address := g.Load(uop.Int, uop.At(entry, unsafe.Offsetof(vm.Entry{}.Address), uop.Volatile))
	address = g.Select(address, address, g.Int(int64(helpers().interpret.Entry())))
	b.state.current, b.state.seen, b.state.unchecked = nil, true, true
	return g.CallNative(address, g.AreaEnd(), frame, sent)
}

func (b *builder) inline(fn *val, unit *vm.Unit, params []*val, link vm.Link) {
	caller, place := b.act, b.instruction
	act := b.activate(unit, caller.end)
	act.fn, act.link, act.caller = fn, link, place
	b.frameBytes = max(b.frameBytes, act.end)
	for i, param := range params {
		b.set(uint16(i), param)
	}
	b.unbindLocals()
	b.walk(0, len(unit.Sites), -1)
	b.act, b.instruction = caller, place
}

// returnToCaller ends an inlined frame. Each return finishes the caller's instruction for itself,
// with what is known of its own result.
func (b *builder) returnToCaller(result *val) {
	callee, place := b.act, b.instruction
	b.state.registers, b.state.frames = b.state.registers[:callee.first], b.state.frames[:callee.depth]
	b.act, b.instruction = callee.parent, callee.caller
	if b.complete(callee.link, result); b.state != nil {
		b.jump(b.pc + 1)
	}
	b.act, b.instruction = callee, place
}

// complete is vm.Complete, which it leaves the unusual cases to.
func (b *builder) complete(link vm.Link, result *val) {
	g, s := b.g, b.site
	expect := func(cond *uop.Value) {
		if n, ok := cond.Const(); !ok || n == 0 {
			e := b.newExit(exitComplete, b.box(result))
			e.Data.(*exit).link = link
			g.Guard(cond, e)
		}
	}
	switch op := b.instr().Op; {
	case link == vm.ToInstance:
		expect(b.raw(b.Identical(result, b.Known(object.None))))
		b.set(s.A, b.get(s.B+1))
	case link == vm.ToOperator && op == bytecode.JumpIfCompare:
		if result.kind != boolKind {
			word := b.box(result)
			expect(b.isBool(word))
			result = &val{boxed: word, kind: boolKind}
		}
		b.Branch(b.Sense(result, bytecode.CompareOp(s.X)&bytecode.WhenTrue != 0))
	case link == vm.ToOperator:
		expect(g.IsZero(b.raw(b.Identical(result, b.Known(object.NotImplemented)))))
		b.set(s.A, result)
	case link == vm.ToNew:
		if result.shape == nil || result.shape.Type.Value() != b.cache.Value {
			made := g.Load(uop.Ptr, uop.At(b.shapeOf(b.solid(result)), unsafe.Offsetof(object.Shape{}.Type), uop.Immutable))
			expect(g.Compare(uop.Eq, made, g.Ptr(b.cache.Value.Pointer())))
		}
		b.set(s.A, result)
	case link == vm.ToRegister:
		b.set(s.A, result)
	}
}
