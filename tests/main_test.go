// Package tests runs the taipan executable: on the programs in cases, whose expected output was
// made by CPython, and on the command-line scripts in commands.
package tests

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"

	_ "github.com/taipan-py/taipan/internal/interp" // so that go test notices changes to the interpreter
)

// workspace holds the executable and its library.
var workspace string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) (err error) {
	if workspace, err = os.MkdirTemp("", "taipan-tests"); err != nil {
		return err
	}
	defer os.RemoveAll(workspace)
	if output, err := exec.Command("go", "build", "-o", workspace, "../cmd/taipan").CombinedOutput(); err != nil {
		return fmt.Errorf("building taipan: %w\n%s", err, output)
	}
	m.Run()
	return nil
}

// environment keeps the user's settings out of the tests.
func environment() []string {
	return []string{"PATH=" + workspace + ":" + os.Getenv("PATH"), "TAIPANHOME=" + filepath.Join(workspace, "home"), "HOME=" + workspace, "LANG=C.UTF-8"}
}

// TestCases runs each NAME.py that has a NAME.out in every tier. Choose some with, for example,
// -run 'Cases/language/.*/eager'.
func TestCases(t *testing.T) {
	err := filepath.WalkDir("cases", func(path string, _ fs.DirEntry, err error) error {
		name, isCase := strings.CutSuffix(path, ".out")
		if err != nil || !isCase {
			return err
		}
		for _, mode := range []string{"off", "baseline", "eager", "on"} {
			t.Run(strings.TrimPrefix(name, "cases/")+"/"+mode, func(t *testing.T) {
				t.Parallel()
				runCase(t, name, mode)
			})
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func runCase(t *testing.T, name, mode string) {
	want, err := os.ReadFile(name + ".out")
	if err != nil {
		t.Fatal(err)
	}
	script, err := filepath.Abs(name + ".py")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stderr strings.Builder
	command := exec.CommandContext(ctx, filepath.Join(workspace, "taipan"), "-B", "-X", "jit="+mode, script)
	command.Dir, command.Env, command.Stderr, command.WaitDelay = t.TempDir(), environment(), &stderr, time.Second
	got, err := command.Output()
	if difference := diff.Diff(name+".out", want, "output", got); err != nil || difference != nil {
		t.Errorf("%v\n%s%s", command.ProcessState, difference, &stderr)
	}
}

func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "commands",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, environment()...)
			return nil
		},
	})
}
