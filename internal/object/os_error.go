package object

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"
)

// The fields of the built-in exceptions, for Exception.Field.
const (
	FieldCode = 0 // of SystemExit

	FieldErrno, FieldStrerror, FieldFilename, FieldFilename2, FieldWritten = 0, 1, 2, 3, 4 // of OSError

	FieldMsg = 0 // of ImportError, SyntaxError and BaseExceptionGroup

	FieldImportName, FieldImportPath, FieldImportNameFrom = 1, 2, 3

	FieldExceptions = 1 // of BaseExceptionGroup: a tuple

	// Of SyntaxError, whose file is FieldFilename.
	FieldLineno, FieldOffset, FieldText, FieldEndLineno, FieldEndOffset, FieldPrintFileAndLine, FieldMetadata = 1, 3, 4, 5, 6, 7, 8

	// Of the subclasses of UnicodeError, whose text or bytes is FieldObject.
	FieldEncoding, FieldStart, FieldEnd, FieldReason = 0, 2, 3, 4
)

// Strerror returns the C library's description of an error number.
func Strerror(errno syscall.Errno) string {
	if errno == 0 {
		return "Success"
	}
	text := errno.Error()
	if number, unknown := strings.CutPrefix(text, "errno "); unknown {
		return "Unknown error " + number
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// RaiseOS returns the OSError, or the subclass that suits it, for a Go error about up to two files.
// It returns nil and exceptions as they are.
func (t *Thread) RaiseOS(err error, filenames ...Value) error {
	return t.RaiseOSAs(OSError, err, filenames...)
}

// RaiseOSAs is RaiseOS for a given subclass of OSError.
func (t *Thread) RaiseOSAs(typ *Type, err error, filenames ...Value) error {
	if _, raised := err.(*Exception); raised || err == nil {
		return err
	}
	errno, known := errors.AsType[syscall.Errno](err)
	switch {
	case known:
	case errors.Is(err, fs.ErrNotExist):
		errno = syscall.ENOENT
	case errors.Is(err, fs.ErrExist):
		errno = syscall.EEXIST
	case errors.Is(err, fs.ErrPermission):
		errno = syscall.EACCES
	case errors.Is(err, fs.ErrClosed):
		errno = syscall.EBADF
	default:
		return t.RaiseValue(typ, NewStr(strings.ToValidUTF8(err.Error(), "\uFFFD")))
	}
	args := append(make([]Value, 0, 5), NewInt(int(errno)), NewStr(Strerror(errno)))
	if len(filenames) > 0 && !filenames[0].IsZero() {
		if args = append(args, filenames[0]); len(filenames) > 1 && !filenames[1].IsZero() {
			args = append(args, None, filenames[1])
		}
	}
	return t.RaiseValue(typ, args...)
}
