package compile

import (
	"math"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

func (u *unit) call(n *syntax.Call, dst operand) {
	u.checkKeywords(n.Keywords)
	if method, ok := n.Func.(*syntax.Attribute); ok && u.fitsRegisters(0, n.Args, n.Keywords) && !u.isImported(method.Value) {
		window := u.top
		u.attribute(method, window, bytecode.LoadMethod, bytecode.LoadSuperMethod)
		u.top = window
		u.temps(2)
		u.plainCall(atAttributeName(n.Range, method), dst, window, n.Args, n.Keywords, true)
		return
	}
	u.checkCallee(n.Func)
	window := u.push(n.Func)
	u.temp()
	u.finishCall(n.Range, dst, window, n.Args, n.Keywords)
}

// isImported reports whether e is a name that the module imports, and so is probably a module.
func (u *unit) isImported(e syntax.Expr) bool {
	name, ok := e.(*syntax.Name)
	if !ok {
		return false
	}
	symbol := u.scopes.Top.Lookup(name.ID)
	return symbol != nil && symbol.Flags&scope.DefImport != 0
}

func isDoubleStarred(keyword *syntax.Keyword) bool { return keyword.Arg == "" }

// fitsRegisters reports whether the arguments can be passed one to a register.
func (u *unit) fitsRegisters(pushed int, args []syntax.Expr, keywords []*syntax.Keyword) bool {
	if len(keywords) > 0 && len(u.consts) > bytecode.ConstBit {
		return false // the tuple of names might be out of the instruction's reach
	}
	return pushed+len(args)+len(keywords) <= math.MaxUint8 && !hasStarred(args) && !slices.ContainsFunc(keywords, isDoubleStarred)
}

func (u *unit) checkKeywords(keywords []*syntax.Keyword) {
	if len(keywords) < 2 {
		return
	}
	seen := make(map[string]bool, 8)
	for _, keyword := range keywords {
		if seen[keyword.Arg] {
			u.fail(keyword.Range, "keyword argument repeated: %s", keyword.Arg)
		}
		seen[keyword.Arg] = !isDoubleStarred(keyword)
	}
}

// finishCall evaluates arguments and calls. The temporaries from window hold the callee, a spare
// register, and any arguments that come first.
func (u *unit) finishCall(at syntax.Range, dst, window operand, args []syntax.Expr, keywords []*syntax.Keyword) {
	pushed := int(u.top - window - 2)
	if u.fitsRegisters(pushed, args, keywords) {
		u.plainCall(at, dst, window, args, keywords, false)
		return
	}
	positional := window + 1
	if pushed > 0 {
		u.build(at, bytecode.BuildList, positional, window+2)
		u.emit(at, bytecode.ListExtend, positional, u.pushSequence(at, args, &listOps), 0, 0)
	} else if u.top = positional; len(args) == 1 && isStarred(args[0]) {
		u.push(args[0].(*syntax.Starred).Value)
	} else if hasStarred(args) {
		u.pushSequence(at, args, &listOps)
	} else {
		u.pushTupleOf(at, args)
	}
	u.top = window + 2
	u.pushKeywords(at, window, keywords)
	u.emit(at, bytecode.CallStar, dst, window, 0, 0)
}

// pushKeywords puts the keyword arguments of a CallStar in a new temporary.
func (u *unit) pushKeywords(at syntax.Range, callee operand, keywords []*syntax.Keyword) {
	if len(keywords) == 0 {
		u.pushConstant(at, constant.None{})
		return
	}
	pushNamed := func() operand {
		var entries []entry
		for ; len(keywords) > 0 && !isDoubleStarred(keywords[0]); keywords = keywords[1:] {
			entries = append(entries, entry{keywords[0].Arg, keywords[0].Value})
		}
		return u.pushEntries(at, entries, u.push)
	}
	merged := pushNamed()
	for len(keywords) > 0 {
		if isDoubleStarred(keywords[0]) {
			u.emit(at, bytecode.DictMerge, merged, u.value(keywords[0].Value), callee, 0)
			keywords = keywords[1:]
		} else {
			u.emit(at, bytecode.DictMerge, merged, pushNamed(), callee, 0)
		}
		u.top = merged + 1
	}
}

func (u *unit) plainCall(at syntax.Range, dst, window operand, args []syntax.Expr, keywords []*syntax.Keyword, method bool) {
	plain, withKeywords := bytecode.Call, bytecode.CallKw
	if method {
		plain, withKeywords = bytecode.CallMethod, bytecode.CallMethodKw
	}
	u.pushAll(args)
	if len(keywords) == 0 {
		u.emit(at, plain, dst, window, 0, uint8(u.top-window-2))
		return
	}
	names := make(constant.Tuple, len(keywords))
	for i, keyword := range keywords {
		names[i] = keyword.Arg
		u.push(keyword.Value)
	}
	u.emit(at, withKeywords, dst, window, u.constantIndex(names), uint8(u.top-window-2))
}
