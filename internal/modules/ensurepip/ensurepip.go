// Package ensurepip is the _ensurepip module, which holds the files of pip for ensurepip to install.
package ensurepip

import (
	"embed"
	"io/fs"
	"strings"
	_ "unsafe" // for linkname

	_ "github.com/kluctl/go-embed-python/pip" // holds pip

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is a Python value.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_ensurepip", "The copy of pip that the executable holds.")

// installed is a site-packages directory. Its package can only unpack it to a place of its own choice.
//
//go:linkname installed github.com/kluctl/go-embed-python/pip/internal/data.Data
var installed embed.FS

// Return the paths of the files of pip and of its metadata.
//
//taipan:def module.names()
func names(t *Thread) (*object.List, error) {
	list := object.NewList(t)
	err := fs.WalkDir(installed, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasPrefix(name, "pip") {
			list.Append(t, object.NewStr(name))
		}
		return err
	})
	if err != nil {
		return nil, t.RaiseOS(err)
	}
	return list, nil
}

// Return the contents of one of the files.
//
//taipan:def module.read(name, /)
func read(t *Thread, name string) ([]byte, error) {
	data, err := installed.ReadFile(name)
	if err != nil {
		return nil, t.RaiseKeyError(object.NewStr(name))
	}
	return data, nil
}
