package regex

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/taipan-py/taipan/internal/wtf8"
)

type testCase struct {
	Source string
	Groups int
	Code   []uint32
	Trials []struct {
		Text string
		Pos  int
		Mode Mode
		Want []int // the last group, then the spans
	}
}

func readCases(t *testing.T) (cases []testCase) {
	f, err := os.Open("testdata/cases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for d := json.NewDecoder(f); d.More(); {
		var c testCase
		if err := d.Decode(&c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func TestAgreesWithCPython(t *testing.T) {
	var m Matcher
	for _, c := range readCases(t) {
		re, err := Compile(c.Code, c.Groups)
		if err != nil {
			t.Fatalf("%s: %v", c.Source, err)
		}
		for _, trial := range c.Trials {
			for _, encoding := range []Encoding{Bytes, Text} {
				if encoding == Bytes && !wtf8.IsASCII(trial.Text) {
					continue
				}
				var got []int
				found, err := m.Run(re, trial.Text, encoding, trial.Pos, trial.Mode)
				if found {
					got = append(got, m.LastGroup())
					for group := range c.Groups + 1 {
						start, end := m.Span(group)
						got = append(got, start, end)
					}
				}
				if err != nil || !slices.Equal(got, trial.Want) {
					t.Errorf("%s on %#v: got %v, %v", c.Source, trial, got, err)
					break
				}
			}
		}
	}
}

type impatient struct{}

var errImpatient = errors.New("interrupted")

func (impatient) Interrupted() error { return errImpatient }

// Damaged code is either refused or runs without a panic.
func TestDamagedCode(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	refused := 0
	for _, c := range readCases(t) {
		for range 10 {
			code := slices.Clone(c.Code)
			code[rng.IntN(len(code))] = []uint32{rng.Uint32N(45), rng.Uint32N(4), MaxRepeat}[rng.IntN(3)]
			re, err := Compile(code, c.Groups)
			if err != nil {
				refused++
				continue
			}
			m := Matcher{Interrupter: impatient{}, stepsToPause: pauseInterval}
			for _, trial := range c.Trials {
				if _, err := m.Run(re, trial.Text, Text, trial.Pos, trial.Mode); err != nil && err != errImpatient {
					t.Fatal(err)
				}
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

// nestedRuns is (a+)+$, which takes exponential time to fail.
var nestedRuns = []uint32{sreRepeat, 14, 1, MaxRepeat, sreMark, 0, sreRepeatOne, 6, 1, MaxRepeat, sreLiteral, 'a', sreSuccess,
	sreMark, 1, sreMaxUntil, sreAt, atEnd, sreSuccess}

func TestInterruptAndAllocation(t *testing.T) {
	re, err := Compile(nestedRuns, 1)
	if err != nil {
		t.Fatal(err)
	}
	m := Matcher{Interrupter: impatient{}}
	if _, err := m.Run(re, strings.Repeat("a", 60)+"b", Bytes, 0, Match); err != errImpatient {
		t.Errorf("got %v, want the interrupter's error", err)
	}
	m.Interrupter = nil
	allocations := testing.AllocsPerRun(10, func() {
		if found, _ := m.Run(re, "aaabaaa", Bytes, 0, Search); !found {
			t.Error("no match")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations per match", allocations)
	}
}
