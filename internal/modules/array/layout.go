package array

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/object"
)

// Machine code indexes an array itself.
func init() {
	arrayType.Static.Packed = &object.Packed{
		Mutex: unsafe.Offsetof(array{}.mutex),
		Data:  unsafe.Offsetof(array{}.data),
		Code:  unsafe.Offsetof(array{}.element) + unsafe.Offsetof(element{}.code),
	}
}
