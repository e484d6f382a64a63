package stdlib

import (
	"os"
	"path/filepath"
	"testing"
)

func TestInstallUnpacksOnlyTheLibrary(t *testing.T) {
	in := Install(t.TempDir())
	for name, want := range map[string]bool{
		"json/decoder.py": true, "LICENSE.txt": true, "site-packages": true, "venv/scripts/common/activate": true,
		"lib-dynload": false, "build-details.json": false, "../../bin": false,
	} {
		if _, err := os.Stat(filepath.Join(in.LibraryDir(), name)); (err == nil) != want {
			t.Errorf("%s: present is %v, want %v", name, err == nil, want)
		}
	}

	in.Cache("a/b.py", 7, []byte("code"))
	if got := string(in.Cached("a/b.py", 7)); got != "code" {
		t.Errorf("cached entry is %q", got)
	}
	if in.Cached("a/b.py", 8) != nil {
		t.Error("an entry for other source was used")
	}
}
