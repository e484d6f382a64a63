package tests

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// TestImportsRunOneWay checks the layers that docs/architecture.md describes.
func TestImportsRunOneWay(t *testing.T) {
	const prefix = "github.com/taipan-py/taipan/internal/"
	mustNotReach := map[string][]string{
		"syntax":      {"object", "bytecode"},
		"compile":     {"object"},
		"bytecode":    {"object", "syntax"},
		"object":      {"vm", "builtins", "syntax", "compile"},
		"vm":          {"builtins", "jit", "syntax", "compile"},
		"jit":         {"builtins", "interp"},
		"builtins":    {"jit", "modules", "interp"},
		"jit/ssa":     {"object"},
		"jit/stencil": {"object"},
		"jit/amd64":   {"object"},
		"regex":       {"object"},
		"libm":        {"object"},
		"ucd":         {"object"},
		"heap":        {"object"},
	}
	for name, forbidden := range mustNotReach {
		output, err := exec.Command("go", "list", "-deps", prefix+name).Output()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, other := range forbidden {
			if slices.Contains(strings.Fields(string(output)), prefix+other) {
				t.Errorf("%s imports %s", name, other)
			}
		}
	}
}
