package fcntl

import (
	"math"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var terminalModule = object.DefineModule("termios", "The settings of terminals.")

var terminalError = object.NewType(object.TypeSpec{Name: "termios.error", Base: object.ExceptionType, Flags: object.Subclassable, SharesLayout: true})

// controlCharacters is the size of the C library's table, of which the kernel has only the start.
const controlCharacters = 32

//taipan:exec terminalModule
func execTerminal(t *Thread, m *object.Module) error {
	oscall.AddConstants(t, m, terminalConstants)
	m.AddType(t, terminalError)
	return nil
}

func onTerminal(t *Thread, call func() error) error {
	return t.RaiseOSAs(terminalError, oscall.Do(t, call))
}

// Return a terminal's settings: [iflag, oflag, cflag, lflag, ispeed, ospeed, cc].
//
//taipan:def terminalModule.tcgetattr(fd, /)
func tcgetattr(t *Thread, fd oscall.File) (*object.List, error) {
	mode, err := unix.IoctlGetTermios(int(fd), unix.TCGETS)
	if err != nil {
		return nil, t.RaiseOSAs(terminalError, err)
	}
	var table [controlCharacters]byte
	copy(table[:], mode.Cc[:])
	characters, settings := object.NewList(t), object.NewList(t)
	for i, c := range table {
		if mode.Lflag&unix.ICANON == 0 && (i == unix.VMIN || i == unix.VTIME) {
			characters.Append(t, object.NewInt(int(c)))
		} else {
			characters.Append(t, object.NewBytes([]byte{c}))
		}
	}
	for _, n := range [...]uint32{mode.Iflag, mode.Oflag, mode.Cflag, mode.Lflag, mode.Cflag & unix.CBAUD, mode.Cflag & unix.CBAUD} {
		settings.Append(t, object.NewInt(int(n)))
	}
	settings.Append(t, characters.Value())
	return settings, nil
}

// Change a terminal's settings, at once or when its output has drained.
//
//taipan:def terminalModule.tcsetattr(fd, when, attributes, /)
func tcsetattr(t *Thread, fd oscall.File, when int32, v Value) error {
	if v.List() == nil || v.List().Len() != 7 {
		return t.Raise(object.TypeError, "tcsetattr, arg 3: must be 7 element list")
	}
	mode, err := unix.IoctlGetTermios(int(fd), unix.TCGETS)
	if err != nil {
		return t.RaiseOSAs(terminalError, err)
	}
	var inputSpeed, speed uint32
	for i, field := range [...]*uint32{&mode.Iflag, &mode.Oflag, &mode.Cflag, &mode.Lflag, &inputSpeed, &speed} {
		n, err := t.AsInt64(v.List().At(i).OrNone())
		if *field = uint32(n); err != nil {
			return err
		}
	}
	characters := v.List().At(6).List()
	if characters == nil || characters.Len() != controlCharacters {
		return t.Raise(object.TypeError, "tcsetattr: attributes[6] must be %d element list", controlCharacters)
	}
	var table [controlCharacters]byte
	for i := range table {
		switch item := characters.At(i).OrNone(); {
		case item.Bytes() != nil && item.Bytes().Len() == 1:
			table[i] = item.Bytes().String()[0]
		case item.IsInt():
			n, err := t.AsInt64(item)
			if table[i] = byte(n); err != nil {
				return err
			}
		default:
			return t.Raise(object.TypeError, "tcsetattr: elements of attributes must be characters or integers")
		}
	}
	copy(mode.Cc[:], table[:])
	mode.Cflag = mode.Cflag&^unix.CBAUD | speed
	return onTerminal(t, func() error {
		if when < 0 || when > 2 || (speed|inputSpeed)&^unix.CBAUD != 0 {
			return unix.EINVAL
		}
		return unix.IoctlSetTermios(int(fd), [...]uint{unix.TCSETS, unix.TCSETSW, unix.TCSETSF}[when], mode)
	})
}

func request(t *Thread, fd oscall.File, code uint, argument int32) error {
	return onTerminal(t, func() error { return unix.IoctlSetInt(int(fd), code, int(argument)) })
}

// Send a break.
//
//taipan:def terminalModule.tcsendbreak(fd, duration, /)
func tcsendbreak(t *Thread, fd oscall.File, milliseconds int32) error {
	return request(t, fd, unix.TCSBRKP, (max(milliseconds, 0)+99)/100)
}

// Wait until all output has been sent.
//
//taipan:def terminalModule.tcdrain(fd, /)
func tcdrain(t *Thread, fd oscall.File) error { return request(t, fd, unix.TCSBRK, 1) }

// Discard queued input, output or both.
//
//taipan:def terminalModule.tcflush(fd, queue, /)
func tcflush(t *Thread, fd oscall.File, queue int32) error { return request(t, fd, unix.TCFLSH, queue) }

// Suspend or resume input or output.
//
//taipan:def terminalModule.tcflow(fd, action, /)
func tcflow(t *Thread, fd oscall.File, action int32) error {
	return request(t, fd, unix.TCXONC, action)
}

// Return a terminal's rows and columns.
//
//taipan:def terminalModule.tcgetwinsize(fd, /)
func tcgetwinsize(t *Thread, fd oscall.File) (Value, error) {
	size, err := unix.IoctlGetWinsize(int(fd), unix.TIOCGWINSZ)
	if err != nil {
		return Value{}, t.RaiseOSAs(terminalError, err)
	}
	return object.NewPair(object.NewInt(int(size.Row)), object.NewInt(int(size.Col))), nil
}

// Set a terminal's rows and columns.
//
//taipan:def terminalModule.tcsetwinsize(fd, winsize, /)
func tcsetwinsize(t *Thread, fd oscall.File, v Value) error {
	pair, err := t.ToTuple(v)
	if err != nil || pair.Len() != 2 {
		return t.Raise(object.TypeError, "tcsetwinsize, arg 2: must be a two-item sequence")
	}
	size, err := unix.IoctlGetWinsize(int(fd), unix.TIOCGWINSZ)
	if err != nil {
		return t.RaiseOSAs(terminalError, err)
	}
	for i, field := range [...]*uint16{&size.Row, &size.Col} {
		n, err := t.AsInt64(pair.Items()[i])
		if *field = uint16(n); err != nil {
			return err
		}
		if n < 0 || n > math.MaxUint16 {
			return t.Raise(object.OverflowError, "winsize value(s) out of range.")
		}
	}
	return onTerminal(t, func() error { return unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, size) })
}
