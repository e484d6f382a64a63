// Package modules links in every native module. Each is a package below this one.
package modules

import (
	_ "github.com/taipan-py/taipan/internal/builtins" // each registers itself in object.NativeModules
	_ "github.com/taipan-py/taipan/internal/intrinsics"
	_ "github.com/taipan-py/taipan/internal/modules/abc"
	_ "github.com/taipan-py/taipan/internal/modules/array"
	_ "github.com/taipan-py/taipan/internal/modules/ast"
	_ "github.com/taipan-py/taipan/internal/modules/atexit"
	_ "github.com/taipan-py/taipan/internal/modules/binascii"
	_ "github.com/taipan-py/taipan/internal/modules/cmath"
	_ "github.com/taipan-py/taipan/internal/modules/codecs"
	_ "github.com/taipan-py/taipan/internal/modules/compression"
	_ "github.com/taipan-py/taipan/internal/modules/contextvars"
	_ "github.com/taipan-py/taipan/internal/modules/csv"
	_ "github.com/taipan-py/taipan/internal/modules/decimal"
	_ "github.com/taipan-py/taipan/internal/modules/gc"
	_ "github.com/taipan-py/taipan/internal/modules/hashlib"
	_ "github.com/taipan-py/taipan/internal/modules/json"
	_ "github.com/taipan-py/taipan/internal/modules/marshal"
	_ "github.com/taipan-py/taipan/internal/modules/math"
	_ "github.com/taipan-py/taipan/internal/modules/multibyte"
	_ "github.com/taipan-py/taipan/internal/modules/opcode"
	_ "github.com/taipan-py/taipan/internal/modules/random"
	_ "github.com/taipan-py/taipan/internal/modules/sre"
	_ "github.com/taipan-py/taipan/internal/modules/statistics"
	_ "github.com/taipan-py/taipan/internal/modules/stringfmt"
	_ "github.com/taipan-py/taipan/internal/modules/structs"
	_ "github.com/taipan-py/taipan/internal/modules/types"
	_ "github.com/taipan-py/taipan/internal/modules/unicodedata"
	_ "github.com/taipan-py/taipan/internal/modules/weakref"
)
