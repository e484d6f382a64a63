// Command bench times the programs in bench/programs as whole processes, on taipan and on whichever
// other Pythons are installed or are named as arguments. Run it from the repository's root:
//
//	go run ./bench [-runs N] [python ...]
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

var runs = flag.Int("runs", 3, "how many runs to take the best of")

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := compare(peers()); err != nil {
		log.Fatal(err)
	}
}

func peers() []string {
	if flag.NArg() > 0 {
		return flag.Args()
	}
	var found []string
	for _, name := range []string{"python3.14", "python3.14t", "python3.15", "pypy3"} {
		if path, err := exec.LookPath(name); err == nil {
			found = append(found, path)
		}
	}
	return found
}

func compare(peers []string) error {
	programs, _ := filepath.Glob("bench/programs/*.py")
	if len(programs) == 0 {
		return fmt.Errorf("there is no bench/programs here: run from the repository's root")
	}
	directory, err := os.MkdirTemp("", "taipan-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	taipan := filepath.Join(directory, "taipan")
	if output, err := exec.Command("go", "build", "-o", taipan, "./cmd/taipan").CombinedOutput(); err != nil {
		return fmt.Errorf("building taipan: %w\n%s", err, output)
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprint(table, "program\ttaipan")
	for _, peer := range peers {
		fmt.Fprintf(table, "\t%s\tspeed-up", filepath.Base(peer))
	}
	logSums := make([]float64, len(peers))
	for _, program := range programs {
		ours, err := measure(taipan, program)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "\n%s\t%s", strings.TrimSuffix(filepath.Base(program), ".py"), ours)
		for i, peer := range peers {
			theirs, err := measure(peer, program)
			if err != nil {
				return err
			}
			if !bytes.Equal(ours.output, theirs.output) {
				return fmt.Errorf("%s prints\n%s\non taipan, and\n%s\non %s", program, ours.output, theirs.output, peer)
			}
			speedUp := theirs.wall.Seconds() / ours.wall.Seconds()
			logSums[i] += math.Log(speedUp)
			fmt.Fprintf(table, "\t%s\t%.2fx", theirs, speedUp)
		}
	}
	fmt.Fprint(table, "\ngeometric mean\t")
	for _, sum := range logSums {
		fmt.Fprintf(table, "\t\t%.2fx", math.Exp(sum/float64(len(programs))))
	}
	fmt.Fprintln(table)
	return nil
}

type measurement struct {
	wall, cpu time.Duration
	peakKiB   int64
	output    []byte
}

func (m measurement) String() string {
	return fmt.Sprintf("%.2f s (%.2f CPU) %d MiB", m.wall.Seconds(), m.cpu.Seconds(), m.peakKiB>>10)
}

func measure(python, program string) (best measurement, err error) {
	for run := range *runs {
		command := exec.Command(python, program)
		command.Stderr = os.Stderr
		start := time.Now()
		output, err := command.Output()
		if err != nil {
			return best, fmt.Errorf("%s %s: %w", python, program, err)
		}
		if wall, state := time.Since(start), command.ProcessState; run == 0 || wall < best.wall {
			best = measurement{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss, output}
		}
	}
	return best, nil
}
