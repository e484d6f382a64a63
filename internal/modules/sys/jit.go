package sys

import (
	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/object"
)

var jitModule = object.DefineModule("sys._jit", "The state of the just-in-time compiler.")

// Say whether this executable can run machine code.
//
//taipan:def jitModule.is_available()
func jitAvailable() bool { return bridge.Supported }

// Say whether this interpreter compiles hot code to machine code.
//
//taipan:def jitModule.is_enabled()
func jitEnabled(t *Thread) bool { return bridge.Supported && t.Interp.JIT != object.JITOff }

// Say whether the calling frame is running machine code.
//
//taipan:def jitModule.is_active()
func jitActive(t *Thread) bool {
	return object.Hooks.InMachineCode != nil && object.Hooks.InMachineCode(t)
}
