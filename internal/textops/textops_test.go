package textops

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// On this alphabet package strings agrees with Python, and it reads no words.
func TestAgreesWithStrings(t *testing.T) {
	pieces := []string{" ", "        ", "\n", "\t", "\u2003", "a", "Z", "@[`{", "abcdefgh", "é", "\x00", "ab"}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var s string
		for range rng.IntN(12) {
			s += pieces[rng.IntN(len(pieces))]
		}
		var fields []string
		Unicode.Fields(s, -1, func(field string) { fields = append(fields, field) })
		old, limit := pieces[rng.IntN(len(pieces))], 1+rng.IntN(4)
		for name, agrees := range map[string]bool{
			"Fields":    slices.Equal(fields, strings.Fields(s)),
			"TrimSpace": Unicode.TrimSpace(s, Both) == strings.TrimSpace(s),
			"Lower":     string(Unicode.AppendCased(nil, s, Lower)) == strings.ToLower(s),
			"Upper":     string(Unicode.AppendCased(nil, s, Upper)) == strings.ToUpper(s),
			"LastIndex": LastIndex(s, old) == strings.LastIndex(s, old),
			"Replace":   string(Unicode.AppendReplaced(nil, s, old, "-+", limit)) == strings.Replace(s, old, "-+", limit),
		} {
			if !agrees {
				t.Fatalf("%s differs on %q (with %q)", name, s, old)
			}
		}
	}
}
