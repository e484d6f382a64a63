package io

import (
	"strings"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// maxBufferSize bounds the block size that a file system may ask for.
const maxBufferSize = 8 << 20

func checkOpenMode(t *Thread, mode string, encoding, errors, newline *object.Str) error {
	kinds := 0
	for i := range len(mode) {
		if !strings.Contains("xrwa+tb", mode[i:i+1]) || strings.Contains(mode[i+1:], mode[i:i+1]) {
			return t.Raise(object.ValueError, "invalid mode: '%s'", mode)
		}
		if strings.Contains("xrwa", mode[i:i+1]) {
			kinds++
		}
	}
	switch binary := strings.Contains(mode, "b"); {
	case binary && strings.Contains(mode, "t"):
		return t.Raise(object.ValueError, "can't have text and binary mode at once")
	case kinds > 1:
		return t.Raise(object.ValueError, "must have exactly one of create/read/write/append mode")
	case binary && encoding != nil:
		return t.Raise(object.ValueError, "binary mode doesn't take an encoding argument")
	case binary && errors != nil:
		return t.Raise(object.ValueError, "binary mode doesn't take an errors argument")
	case binary && newline != nil:
		return t.Raise(object.ValueError, "binary mode doesn't take a newline argument")
	}
	return nil
}

// Open a file, given its path or descriptor, and return a stream.
//
// The mode has one of r (read), w (write), x (create) and a (append), and may add + to both read
// and write, and b for bytes rather than text.
//
//taipan:def module.open(file, mode='r', buffering=-1, encoding=None, errors=None, newline=None, closefd=True, opener=None)
func open(t *Thread, name Value, mode string, buffering int32, encoding, errors, newline *object.Str, closeFD bool, opener Value) (stream Value, err error) {
	if _, isFloat := name.Float64(); !name.HasIndex() && !isFloat {
		if name, err = oscall.FSPath(t, name); err != nil {
			return Value{}, err
		}
	}
	if err := checkOpenMode(t, mode, encoding, errors, newline); err != nil {
		return Value{}, err
	}
	binary := strings.Contains(mode, "b")
	if binary && buffering == 1 {
		err := t.Warn(object.RuntimeWarning, 1, "line buffering (buffering=1) isn't supported in binary mode, the default buffer size will be used")
		if err != nil {
			return Value{}, err
		}
	}
	raw := newFile(t, fileType, object.Args{})
	if err := raw.init(t, name, strings.ReplaceAll(strings.ReplaceAll(mode, "t", ""), "b", ""), closeFD, opener); err != nil {
		return Value{}, err
	}
	defer func() {
		if err != nil {
			stream, err = Value{}, chain(t, err, raw.close(t))
		}
	}()
	if buffering == 0 {
		if !binary {
			return Value{}, t.Raise(object.ValueError, "can't have unbuffered text I/O")
		}
		return raw.Value(), nil
	}
	buffer, err := bufferFile(t, raw, int(buffering))
	if err != nil || binary {
		return buffer, err
	}
	lineBuffering := buffering == 1
	if buffering < 0 {
		lineBuffering, _ = raw.isatty(t) // it is open
	}
	wrapper := newText(t, textType, object.Args{})
	t.SetOwnAttribute(wrapper.Value(), nameMode, object.NewStr(mode))
	return wrapper.Value(), wrapper.init(t, buffer, encoding, errors, newline, lineBuffering, false)
}

func bufferFile(t *Thread, raw *file, size int) (Value, error) {
	if size <= 1 {
		size = max(min(raw.preferredBlockSize(), maxBufferSize), oscall.BlockSize)
	}
	class := readerType
	if raw.readable && raw.writable {
		class = randomType
	} else if raw.writable {
		class = writerType
	}
	buffer := newBuffered(t, class, object.Args{})
	return buffer.Value(), buffer.init(t, raw.Value(), size)
}

// Open a file that holds code, for reading bytes.
//
//taipan:def module.open_code(path)
func openCode(t *Thread, path *object.Str) (Value, error) {
	return open(t, path.Value(), "rb", -1, nil, nil, nil, true, object.None)
}

// Return encoding, or the name of the default encoding if that is None.
//
//taipan:def module.text_encoding(encoding, stacklevel=2, /)
func textEncoding(t *Thread, encoding Value, stackLevel int32) (Value, error) {
	if encoding != object.None {
		return encoding, nil
	}
	options := config.Of(t)
	if options.WarnDefaultEncoding {
		if err := t.Warn(object.EncodingWarning, int(stackLevel), "'encoding' argument not specified"); err != nil {
			return Value{}, err
		}
	}
	if options.UTF8Mode {
		return object.NewStr("utf-8"), nil
	}
	return object.NewStr("locale"), nil
}

// OpenStandard returns sys.stdin, sys.stdout or sys.stderr for descriptor 0, 1 or 2, or None if
// that is not open.
func OpenStandard(t *Thread, fd int, encodingName string) (Value, error) {
	options := config.Of(t)
	mode, errors := [...]string{"r", "w", "w"}[fd], options.StdioErrors
	if fd == 2 {
		errors = "backslashreplace"
	}
	raw := newFile(t, fileType, object.Args{})
	if raw.init(t, object.NewInt(fd), mode, false, object.None) != nil {
		return object.None, nil
	}
	t.SetOwnAttribute(raw.Value(), nameName, object.NewStr([...]string{"<stdin>", "<stdout>", "<stderr>"}[fd]))
	buffer, encoding := raw.Value(), object.Intern(encodingName)
	var err error
	if fd == 0 || !options.Unbuffered {
		if buffer, err = bufferFile(t, raw, -1); err != nil {
			return Value{}, err
		}
	}
	if encoding.String() != "utf-8" {
		info, err := lookupTextCodec(t, encoding)
		if err != nil {
			return Value{}, err
		}
		if name, _ := t.OptionalAttr(info, nameName); name.Str() != nil {
			encoding = name.Str()
		}
	}
	terminal, _ := raw.isatty(t) // it is open
	wrapper := newText(t, textType, object.Args{})
	t.SetOwnAttribute(wrapper.Value(), nameMode, object.NewStr(mode))
	lineBuffering := !options.Unbuffered && (terminal || fd == 2)
	return wrapper.Value(), wrapper.init(t, buffer, encoding, object.Intern(errors), object.Intern("\n"), lineBuffering, options.Unbuffered)
}
