package compile

import (
	"math/big"

	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

// evidentType returns the name of the type that e has whatever its operands are, or "".
func evidentType(e syntax.Expr) string {
	switch n := e.(type) {
	case *syntax.Tuple:
		return "tuple"
	case *syntax.List, *syntax.ListComp:
		return "list"
	case *syntax.Dict, *syntax.DictComp:
		return "dict"
	case *syntax.Set, *syntax.SetComp:
		return "set"
	case *syntax.GeneratorExp:
		return "generator"
	case *syntax.Lambda:
		return "function"
	case *syntax.TemplateStr, *syntax.Interpolation:
		return "string.templatelib.Template"
	case *syntax.JoinedStr, *syntax.FormattedValue:
		return "str"
	case *syntax.Constant:
		return constantType(n.Value)
	}
	return ""
}

func constantType(value constant.Value) string {
	switch value.(type) {
	case bool:
		return "bool"
	case int64, *big.Int:
		return "int"
	case float64:
		return "float"
	case complex128:
		return "complex"
	case string:
		return "str"
	case constant.Bytes:
		return "bytes"
	case constant.Tuple:
		return "tuple"
	case constant.FrozenSet:
		return "frozenset"
	case constant.Ellipsis:
		return "ellipsis"
	}
	return "NoneType"
}

func (c *compiler) checkCallee(e syntax.Expr) {
	if name := evidentType(e); name != "" && name != "function" {
		c.warn(e.Span(), "'%s' object is not callable; perhaps you missed a comma?", name)
	}
}

func (c *compiler) checkSubscript(n *syntax.Subscript) {
	switch name := evidentType(n.Value); name {
	case "", "dict":
	case "str", "bytes", "tuple", "list":
		if key := evidentType(n.Slice); key != "" && key != "int" && key != "bool" {
			c.warn(n.Value.Span(), "%s indices must be integers or slices, not %s; perhaps you missed a comma?", name, key)
		}
	default:
		c.warn(n.Value.Span(), "'%s' object is not subscriptable; perhaps you missed a comma?", name)
	}
}

// lacksIdentity reports whether e is a literal whose identity a program cannot rely on.
func lacksIdentity(e syntax.Expr) bool {
	switch n := e.(type) {
	case *syntax.Constant:
		name := constantType(n.Value)
		return name != "NoneType" && name != "bool" && name != "ellipsis"
	case *syntax.Tuple:
		for _, item := range n.Elts {
			if _, literal := item.(*syntax.Constant); !literal {
				return false
			}
		}
		return true
	}
	return false
}

func (c *compiler) checkIdentityTests(n *syntax.Compare) {
	left := n.Left
	for i, op := range n.Ops {
		right := n.Comparators[i]
		if (op == syntax.Is || op == syntax.IsNot) && (lacksIdentity(left) || lacksIdentity(right)) {
			if !lacksIdentity(left) {
				left = right
			}
			if op == syntax.Is {
				c.warn(n.Range, `"is" with '%s' literal. Did you mean "=="?`, evidentType(left))
			} else {
				c.warn(n.Range, `"is not" with '%s' literal. Did you mean "!="?`, evidentType(left))
			}
			return
		}
		left = right
	}
}

func (c *compiler) checkAssertion(n *syntax.Assert) {
	length := 0
	switch test := n.Test.(type) {
	case *syntax.Tuple:
		length = len(test.Elts)
	case *syntax.Constant:
		items, _ := test.Value.(constant.Tuple)
		length = len(items)
	}
	if length > 0 {
		c.warn(n.Range, "assertion is always true, perhaps remove parentheses?")
	}
}
