// Package suggestions is the _suggestions module, with which tracebacks say "Did you mean".
package suggestions

import "github.com/taipan-py/taipan/internal/object"

//go:generate go run ../../gen/natives

var module = object.DefineModule("_suggestions", "Corrections for mistyped names.")

// Return the candidate that is closest to item, or None if none is close.
//
//taipan:def module._generate_suggestions(candidates, item, /)
func generate(t *object.Thread, candidates object.Value, item string) (object.Value, error) {
	if !candidates.IsExactly(object.ListType) {
		return object.Value{}, t.Raise(object.TypeError, "candidates must be a list")
	}
	items := candidates.List().Snapshot(t).Items()
	names := make([]string, len(items))
	for i, name := range items {
		if name.Str() == nil {
			return object.Value{}, t.Raise(object.TypeError, "all elements in 'candidates' must be strings")
		}
		names[i] = name.Str().String()
	}
	if best := object.Suggest(item, names); best != "" {
		return object.NewStr(best), nil
	}
	return object.None, nil
}
