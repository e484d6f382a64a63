package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	checked := 0
	err := filepath.WalkDir("../..", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		outputs, err := generate(dir)
		for path, want := range outputs {
			got, _ := os.ReadFile(path)
			if want == nil && !bytes.HasPrefix(got, []byte(header)) {
				continue
			}
			if checked++; !bytes.Equal(got, want) {
				t.Errorf("%s is stale: run go generate", path)
			}
		}
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func TestMistakesAreReported(t *testing.T) {
	for source, want := range map[string]string{
		"//taipan:def module.f(a, b)\nfunc f(a int) {}":       "the signature has 2 parameters and the Go function 1",
		"//taipan:def module.f(a)\nfunc f(a uint8) {}":        "there is no converter to uint8",
		"//taipan:def module.f(a=os.sep)\nfunc f(a Value) {}": "the default os.sep is not a literal",
		"//taipan:def module.f\nfunc f() {}":                  "expected a signature",
		"//taipan:def module.f()\nfunc f() []int { return }":  "cannot return []int",
		"//taipan:def someType.f()\nfunc f() {}":              "lacks self",
		"//taipan:set someType.x\nfunc f(self, v Value) {}":   "there is no getter",
		"//taipan:slot someType.Len\nfunc f(a, b int) {}":     "slot Len takes self",
		"//taipan:define module.f()\nfunc f() {}":             "unknown directive",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "x.go"), []byte("package x\n\n"+source+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := generate(dir); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "x.go:3") {
			t.Errorf("%s\ngot %v, want %q at x.go:3", source, err, want)
		}
	}
}
