package tests

import (
	"flag"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var (
	firstSeed = flag.Int("first-seed", 0, "the first seed of TestGeneratedPrograms")
	seeds     = flag.Int("seeds", 60, "how many programs TestGeneratedPrograms runs")
)

// TestGeneratedPrograms checks that every tier computes what the interpreter does.
func TestGeneratedPrograms(t *testing.T) {
	t.Parallel()
	digests := func(t *testing.T, mode, debug string) []byte {
		command := exec.CommandContext(t.Context(), filepath.Join(workspace, "taipan"), "-X", "jit="+mode,
			"programs/generate.py", strconv.Itoa(*firstSeed), strconv.Itoa(*seeds))
		command.Env = append(environment(), "TAIPAN_JIT_DEBUG=strict,"+debug)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return output
	}
	want := digests(t, "off", "")
	for _, name := range []string{"baseline", "eager", "on", "eager,leave"} {
		t.Run(name, func(t *testing.T) {
			mode, debug, _ := strings.Cut(name, ",")
			if difference := diff.Diff("off", want, name, digests(t, mode, debug)); difference != nil {
				t.Errorf("generate.py --show SEED prints a program\n%s", difference)
			}
		})
	}
}
