package taipan

import (
	"context"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/source"
	"github.com/taipan-py/taipan/internal/syntax"
	"github.com/taipan-py/taipan/internal/vm"
)

const (
	statements    = syntax.ModeExec
	oneExpression = syntax.ModeEval
)

// Program is compiled source. Any number of goroutines may run it at once.
type Program struct {
	in   *Interpreter
	code *object.Code
}

// Compile compiles statements. The filename appears in tracebacks.
func (in *Interpreter) Compile(filename, source string) (*Program, error) {
	return in.newProgram(filename, source, statements)
}

// CompileExpression compiles an expression, whose value [Program.Run] returns.
func (in *Interpreter) CompileExpression(filename, expression string) (*Program, error) {
	return in.newProgram(filename, expression, oneExpression)
}

func (in *Interpreter) newProgram(filename, text string, mode syntax.Mode) (*Program, error) {
	p := &Program{in: in}
	err := in.do(context.Background(), func(t *thread) (err error) {
		p.code, err = compile(t, filename, text, mode)
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Run runs the program, and returns an expression's value, or None.
//
// With nil variables it runs in __main__. Otherwise it runs in a copy of __main__'s variables with
// these added, so that concurrent runs do not see each other's assignments.
func (p *Program) Run(ctx context.Context, variables map[string]any) (Object, error) {
	return p.in.produce(ctx, func(t *thread) (value, error) {
		globals := p.in.globals
		if variables != nil {
			globals = globals.Copy(t)
			if err := p.in.setAll(t, globals, variables); err != nil {
				return value{}, err
			}
		}
		return runCode(t, p.code, globals)
	})
}

func (in *Interpreter) runSource(ctx context.Context, text string, mode syntax.Mode) (Object, error) {
	return in.produce(ctx, func(t *thread) (value, error) {
		code, err := compile(t, "<string>", text, mode)
		if err != nil {
			return value{}, err
		}
		return runCode(t, code, in.globals)
	})
}

func compile(t *thread, filename, text string, mode syntax.Mode) (*object.Code, error) {
	if mode == oneExpression {
		text = strings.TrimLeft(text, " \t")
	}
	return source.Compile(t, text, syntax.Options{Filename: newStr(filename).Str().String(), Mode: mode}, 0)
}

func runCode(t *thread, code *object.Code, globals *object.Dict) (value, error) {
	return vm.RunCode(t, code, globals, globals.Value(), nil)
}
