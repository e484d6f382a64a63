package interp

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/modules/imp"
	"github.com/taipan-py/taipan/internal/modules/sys"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/stdlib"
)

// setUpSite does what importing site does. That module needs os and much else, which is a third of
// start-up, so it is left unimported when all that it would do is extend sys.path and add built-ins.
func setUpSite(t *Thread, c *config.Config) error {
	path, plain := plainSitePath(c)
	if !plain {
		_, err := t.Import("site")
		return err
	}
	t.Interp.Sys.Add(t, "path", oscall.DecodeAll(t, path).Value())
	imp.MarkSiteDone(t)
	if !c.Isolated {
		t.Interp.Sys.Add(t, "__interactivehook__", object.NewNativeFunction("register_readline", func(t *Thread, _ object.Args) (Value, error) {
			return callFrom(t, "site", "register_readline")
		}))
	}
	s, list := object.NewStr, func(names ...string) Value { return oscall.DecodeAll(t, names).Value() }
	site, err := t.Import("_sitebuiltins")
	if err != nil {
		return err
	}
	add := func(name, class string, args ...Value) {
		var v Value
		if err == nil {
			v, err = t.CallMethod(site, object.Intern(class), args...)
			t.Interp.Builtins.Add(t, name, v.OrNone())
		}
	}
	add("quit", "Quitter", s("quit"), s("Ctrl-D (i.e. EOF)"))
	add("exit", "Quitter", s("exit"), s("Ctrl-D (i.e. EOF)"))
	add("help", "_Helper")
	// _Printer.__init__ imports os, so its instances are filled in here.
	addPrinter := func(name string, text Value, files ...string) {
		printer := object.NewInstance(t, site.Module().Dict.GetStr(object.Intern("_Printer")).Class())
		t.SetOwnAttribute(printer, object.Intern("_Printer__name"), s(name))
		t.SetOwnAttribute(printer, object.Intern("_Printer__data"), text)
		t.SetOwnAttribute(printer, object.Intern("_Printer__lines"), list())
		t.SetOwnAttribute(printer, object.Intern("_Printer__filenames"), list(files...))
		t.Interp.Builtins.Add(t, name, printer)
	}
	addPrinter("copyright", sys.Get(t, object.Intern("copyright")))
	addPrinter("credits", s("taipan runs the standard library that Python's developers wrote."))
	addPrinter("license", s("See https://www.python.org/psf/license/"), c.Installation.LibraryDir()+"/LICENSE.txt")
	return err
}

// plainSitePath returns what site would make sys.path, and whether that is all there is to do.
func plainSitePath(c *config.Config) (path []string, plain bool) {
	if c.Prefix != c.Installation.Prefix || c.Program.Kind == config.Stdin || c.Inspect > 0 || c.Verbose > 0 || c.NoFrozenModules {
		return nil, false
	}
	for _, dir := range c.Path() {
		if !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	for _, dir := range path {
		for _, name := range [...]string{"/sitecustomize", "/usercustomize"} {
			for _, suffix := range [...]string{"", ".py", ".pyc"} {
				if syscall.Access(dir+name+suffix, 0) != syscall.ENOENT {
					return nil, false
				}
			}
		}
	}
	packageDirs := []string{c.Installation.LibraryDir() + "/site-packages"}
	if !c.NoUserSite {
		userBase := cmp.Or(os.Getenv("PYTHONUSERBASE"), os.Getenv("HOME")+"/.local")
		if userBase == "/.local" || !filepath.IsAbs(userBase) || os.Getuid() != os.Geteuid() || os.Getgid() != os.Getegid() {
			return nil, false
		}
		packageDirs = slices.Insert(packageDirs, 0, filepath.Join(userBase, stdlib.Dir, "site-packages"))
	}
	for _, dir := range packageDirs {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".pth") || strings.Contains(entry.Name(), "customize") {
				return nil, false
			}
		}
		if err == nil && !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	return path, true
}
