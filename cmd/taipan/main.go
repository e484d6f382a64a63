// Command taipan runs Python programs. It takes CPython's options; taipan -h lists them.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/interp"
	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/modules/sys"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/stdlib"
)

//go:embed usage.txt
var usage string

func main() {
	oscall.PlaceRuntimeDescriptors()
	status := run()
	if status == interp.StatusInterrupted {
		oscall.Die(syscall.SIGINT)
		status = 128 + int(syscall.SIGINT)
	}
	os.Exit(status)
}

func run() int {
	options, err := config.Parse(os.Args)
	if _, isSetting := errors.AsType[config.SettingError](err); isSetting {
		fmt.Fprintln(os.Stderr, "taipan:", err)
		return interp.StatusFailed
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "%v (taipan -h lists the options)\n", err)
		return interp.StatusUsage
	}
	switch options.Program.Kind {
	case config.Help:
		fmt.Print(usage)
		return 0
	case config.Version:
		fmt.Println("Python", stdlib.Version)
		return 0
	case config.LongVersion:
		fmt.Printf("Python %s\n%s/%s, %s\n", sys.Version(), runtime.GOOS, runtime.GOARCH, describeJIT(options.JIT))
		return 0
	}
	paceCollector()
	options.OwnsProcess = true
	t, err := interp.Start(options)
	if err != nil {
		fmt.Fprintf(os.Stderr, "taipan: the interpreter could not start\n%v\n", err)
		return interp.StatusFailed
	}
	status := interp.RunMain(t)
	if !interp.Shutdown(t) {
		return interp.StatusUnflushed
	}
	return status
}

func describeJIT(mode object.JITMode) string {
	switch {
	case !bridge.Supported:
		return "interpreter only: the JIT does not support this platform, Go release or build mode"
	case mode == object.JITOff:
		return "JIT off"
	}
	return "JIT on"
}
