// Package imp is the module _imp, on which importlib stands, and the native side of importing:
// starting importlib, the short cut for loaded modules, and the code of the library's modules.
package imp

//go:generate go run ../../gen/natives

import (
	"encoding/binary"
	"hash/fnv"
	"sync"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/stdlib"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var module = object.DefineModule("_imp", "The native support for importlib.")

type state struct {
	importlib      Value // _frozen_importlib
	importFunction Value // the original builtins.__import__
	frozenOverride int32
	siteDone       bool
	awaited        Value // a tuple of a module's name and what to call with that module, or zero

	lock      sync.Mutex
	lockOwner object.Shared[Thread]
	lockDepth int
}

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	// The format of bytecode may change with any build, so each has its own magic number.
	m.Add(t, "pyc_magic_number_token", object.NewUint64(0x0a0d<<16|0x8000|stdlib.BuildID()&0x7fff))
	m.Add(t, "check_hash_based_pycs", object.NewStr(config.Of(t).CheckHashPycs))
	return nil
}

// Take the import lock, which the thread may already hold.
//
//taipan:def module.acquire_lock()
func acquireLock(t *Thread) {
	s := object.State[state](t)
	if s.lockOwner.Load() != t {
		if !s.lock.TryLock() {
			t.Blocking(s.lock.Lock)
		}
		s.lockOwner.Store(t)
	}
	s.lockDepth++
}

// Release the import lock once.
//
//taipan:def module.release_lock()
func releaseLock(t *Thread) error {
	s := object.State[state](t)
	if s.lockOwner.Load() != t {
		return t.Raise(object.RuntimeError, "not holding the import lock")
	}
	if s.lockDepth--; s.lockDepth == 0 {
		s.lockOwner.Store(nil)
		s.lock.Unlock()
	}
	return nil
}

// Say whether any thread holds the import lock.
//
//taipan:def module.lock_held()
func lockHeld(t *Thread) bool { return object.State[state](t).lockOwner.Load() != nil }

// Return 1 for a native module, -1 for one that cannot be made again, and otherwise 0.
//
//taipan:def module.is_builtin(name, /)
func isBuiltin(name string) int {
	switch {
	case name == "sys" || name == "builtins":
		return -1
	case object.NativeModules[name] != nil:
		return 1
	}
	return 0
}

// Make the empty native module that a spec names.
//
//taipan:def module.create_builtin(spec, /)
func createBuiltin(t *Thread, spec Value) (*object.Module, error) {
	name, err := t.GetAttr(spec, object.Intern("name"))
	if err != nil {
		return nil, err
	}
	if name.Str() == nil {
		return nil, t.Raise(object.TypeError, "name must be string, not %s", name.TypeName())
	}
	switch text := name.Str().String(); {
	case text == "sys":
		return t.Interp.Sys, nil
	case text == "builtins":
		return t.Interp.Builtins, nil
	case object.NativeModules[text] == nil:
		return nil, nil
	}
	return object.NewModule(t, name.Str()), nil
}

// Fill a module that create_builtin() made.
//
//taipan:def module.exec_builtin(mod, /)
func execBuiltin(t *Thread, v Value) (int, error) {
	if m := v.Module(); m != nil && m.Def == nil {
		if name := m.Dict.GetStr(nameName).Str(); name != nil && object.NativeModules[name.String()] != nil {
			return 0, object.NativeModules[name.String()].Fill(t, m)
		}
	}
	return 0, nil
}

// Return the suffixes of extension modules. There are none.
//
//taipan:def module.extension_suffixes()
func extensionSuffixes(t *Thread) *object.List { return object.NewList(t) }

// Raise ImportError.
//
//taipan:def module.create_dynamic(spec, file=?, /)
//taipan:def module.exec_dynamic(mod, file=?, /)
func loadDynamic(t *Thread, _, _ Value) error {
	return t.Raise(object.ImportError, "taipan cannot load C extension modules")
}

// Return the hash by which a cached file knows its source.
//
//taipan:def module.source_hash(key, source)
func sourceHash(key int64, source []byte) []byte {
	hash := fnv.New64a()
	hash.Write(binary.LittleEndian.AppendUint64(nil, uint64(key)))
	hash.Write(source)
	return hash.Sum(nil)
}

// Give code that has just been loaded the name of its source file.
//
//taipan:def module._fix_co_filename(code, path, /)
func fixFilename(t *Thread, v Value, path string) error {
	code := object.As[object.Code](v, object.CodeType)
	if code == nil {
		return t.Raise(object.TypeError, "_fix_co_filename() argument 1 must be code, not %s", v.TypeName())
	}
	if code.Filename != path {
		code.Code = code.Renamed(path)
	}
	return nil
}
