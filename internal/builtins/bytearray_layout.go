package builtins

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/object"
)

// Machine code indexes a bytearray itself.
func init() {
	ByteArrayType.Static.Packed = &object.Packed{Mutex: unsafe.Offsetof(ByteArray{}.mutex), Data: unsafe.Offsetof(ByteArray{}.data)}
}
