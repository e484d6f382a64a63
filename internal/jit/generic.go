package jit

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// callHelper builds a generic instruction as a call of the function that the interpreter uses.
func (b *builder) callHelper(op bytecode.Op) {
	g, in, act := b.g, b.instr(), b.act
	if b.shortCut(op) {
		return
	}
	args := []*uop.Value{g.Thread(), b.frame(act), b.pointer(b.site)}
	output := -1
	for _, operand := range op.Info().Operands {
		first, count := in.Registers(operand)
		single := operand.Fixed == 1 && operand.PerC == 0 && operand.PerX == 0
		switch {
		case operand.Role == bytecode.RoleValue || operand.Role == bytecode.RoleIn && single:
			args = append(args, b.box(b.operand(uint16(in.Get(operand.Field)))))
		case operand.Role == bytecode.RoleOut:
			if single {
				output = first
			}
		default:
			b.storeRange(first, count)
		}
	}
	results := b.callOut(helperFor(op), args...)
	if op == bytecode.YieldFrom {
		b.yieldIf(b.isSignal(results, vm.ErrYielding), boxedVal(results[0]))
	}
	if op.Info().Ends {
		b.raise(results)
		return
	}
	result := b.result(results)
	eachWritten(in, func(r int) {
		if r != output {
			b.drop(r)
		}
	})
	if target, jumps := in.Target(b.pc); jumps {
		b.jumpIf(g.IsZero(result.boxed), target)
	}
	if output >= 0 {
		result.shape = resultShapes[op]
		b.set(uint16(output), result)
	}
}

func (b *builder) storeRange(first, count int) {
	for r := first; r < first+count; r++ {
		b.store(b.act, r)
	}
}

// resultShapes are those that a generic instruction always gives.
var resultShapes = [bytecode.NumGeneric]*object.Shape{
	bytecode.BuildString: &object.StrType.Root,
	bytecode.BuildDict:   &object.DictType.Root,
	bytecode.BuildSet:    &object.SetType.Root,
	bytecode.Not:         &object.BoolType.Root,
	bytecode.In:          &object.BoolType.Root,
}

// shortCut builds a generic instruction without its helper, where what is known allows.
func (b *builder) shortCut(op bytecode.Op) bool {
	switch s := b.site; op {
	case bytecode.LeaveFor:
		first, third := b.get(s.B), b.get(s.B+2)
		if first.shape != nil && first.shape != &object.GeneratorType.Root || third.kind == intKind {
			return true
		}
		b.jumpIf(b.g.Compare(uop.Ne, b.box(third), b.g.Ptr(object.True.Pointer())), b.pc+1)
		return b.state == nil
	case bytecode.MakeCell:
		b.set(s.A, b.newCell(b.get(s.A)))
		return true
	case bytecode.MakeFunction:
		return b.makeFunction()
	case bytecode.BuildString:
		b.storeRange(int(s.B), int(s.C))
		text := b.g.CallGo(quiet(vm.JoinShort), b.g.Add(b.frame(b.act), b.g.Int(int64(registerOffset(int(s.B))))), b.g.Int(int64(s.C)))[0]
		return b.finishIf(text, objectVal(text, object.StrType))
	case bytecode.Format:
		if v := b.operand(s.B); (s.X == 0 || s.X == 's') && b.operand(s.C).known == object.None && b.failures == 0 {
			if v.shape == &object.StrType.Root {
				b.set(s.A, v)
				return true
			}
			text := b.g.CallGo(quiet(vm.PlainText), b.box(v))[0]
			return b.finishIf(text, objectVal(text, object.StrType))
		}
	case bytecode.GetSlice:
		v := b.solid(b.operand(s.B))
		part := b.g.CallGo(quiet(vm.PlainSlice), b.g.Thread(), b.box(v), b.box(b.get(s.C)), b.box(b.get(s.C+1)), b.box(b.get(s.C+2)))[0]
		return b.finishIf(part, &val{boxed: part, shape: v.shape})
	case bytecode.MatchException:
		if cls := b.operand(s.C); cls.isConst && cls.known.Class() != nil && cls.known.Class().IsSubtype(object.BaseException) {
			b.set(s.A, b.boolVal(b.g.CallGo(quiet(object.Value.IsInstance), b.get(s.B).boxed, cls.boxed)[0]))
			return true
		}
	case bytecode.BeginFor:
		if v := b.operand(s.B); s.X != 0 && v.shape != nil && v.shape.Type.Static != nil && v.shape.Type.Next != nil {
			b.beginLoop(s.A, v, b.Known(object.None), b.Known(object.None))
			return true
		}
	case bytecode.Intrinsic:
		return b.intrinsic(bytecode.IntrinsicID(s.X))
	}
	return false
}

// finishIf ends the instruction with a result if cond holds, and leaves the other case to be built.
func (b *builder) finishIf(cond *uop.Value, result *val) (finished bool) {
	done, otherwise := edge{b.g.NewBlock(), b.state.clone()}, edge{b.g.NewBlock(), b.state}
	otherwise.block.Cold = true
	b.g.Branch(cond, done.block, otherwise.block)
	b.follow(done)
	b.set(b.site.A, result)
	b.jump(b.pc + 1)
	b.follow(otherwise)
	return false
}

func (b *builder) intrinsic(id bytecode.IntrinsicID) bool {
	s := b.site
	switch id {
	case bytecode.IntrinsicYieldFromIter, bytecode.IntrinsicIter:
		if v := b.get(s.B); v.shape == &object.GeneratorType.Root {
			b.set(s.A, v)
			return true
		}
	case bytecode.IntrinsicListToTuple:
		if v := b.get(s.B); v.isPending(object.ListType) {
			b.set(s.A, b.tupleOf(v.fields...))
			return true
		}
	}
	return false
}
