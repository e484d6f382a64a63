package hashlib

import (
	"math"
	"strings"

	"github.com/taipan-py/taipan/internal/blake2"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	blake2Module = object.DefineModule("_blake2", "The BLAKE2 hash functions.")
	blake2bType  = finalType("_blake2.blake2b", hashType)
	blake2sType  = finalType("_blake2.blake2s", hashType)
)

func variantOf(cls *object.Type) blake2.Variant {
	if cls == blake2sType {
		return blake2.S
	}
	return blake2.B
}

func addSizes(t *Thread, cls *object.Type, dict *object.Dict, prefix string) {
	v := variantOf(cls)
	dict.SetName(t, prefix+"SALT_SIZE", object.NewInt(v.SaltSize()))
	dict.SetName(t, prefix+"PERSON_SIZE", object.NewInt(v.SaltSize()))
	dict.SetName(t, prefix+"MAX_KEY_SIZE", object.NewInt(v.MaxSize()))
	dict.SetName(t, prefix+"MAX_DIGEST_SIZE", object.NewInt(v.MaxSize()))
}

func init() {
	for _, cls := range [...]*object.Type{blake2bType, blake2sType} {
		cls.Static.Fill = func(t *Thread, dict *object.Dict) { addSizes(t, cls, dict, "") }
	}
}

//taipan:exec blake2Module
func fillBLAKE2(t *Thread, m *object.Module) error {
	for _, cls := range [...]*object.Type{blake2bType, blake2sType} {
		addSizes(t, cls, m.Dict, strings.ToUpper(cls.ShortName())+"_")
	}
	return addTypes(t, m, blake2bType, blake2sType)
}

// unsigned is an argument of up to 64 bits.
type unsigned uint64

func (u *unsigned) Convert(t *Thread, v Value, _ object.Param) error {
	v, err := t.Index(v)
	if err != nil {
		return err
	}
	n, fits := v.Wide()
	if *u = unsigned(n.Lo); v.IntSign() < 0 {
		return t.Raise(object.ValueError, "Cannot convert negative int")
	} else if !fits || n.Hi != 0 {
		return t.Raise(object.OverflowError, "int too big to convert")
	}
	return nil
}

//taipan:new blake2bType(data=?, *, digest_size=64, key=b'', salt=b'', person=b'', fanout=1, depth=1, leaf_size=0, node_offset=0, node_depth=0, inner_size=0, last_node=False, usedforsecurity=True, string=?)
//taipan:new blake2sType(data=?, *, digest_size=32, key=b'', salt=b'', person=b'', fanout=1, depth=1, leaf_size=0, node_offset=0, node_depth=0, inner_size=0, last_node=False, usedforsecurity=True, string=?)
func newBLAKE2(t *Thread, cls *object.Type, data Value, size int32, key, salt, person []byte, fanout, depth int32,
	leafSize, nodeOffset unsigned, nodeDepth, innerSize int32, lastNode, _ bool, oldName Value) (*hasher, error) {
	v := variantOf(cls)
	switch longest := int32(v.MaxSize()); {
	case size < 1 || size > longest:
		return nil, t.Raise(object.ValueError, "digest_size for B%s must be between 1 and %d bytes, here it is %d", cls.ShortName()[1:], longest, size)
	case len(salt) > v.SaltSize():
		return nil, t.Raise(object.ValueError, "maximum salt length is %d bytes", v.SaltSize())
	case len(person) > v.SaltSize():
		return nil, t.Raise(object.ValueError, "maximum person length is %d bytes", v.SaltSize())
	case fanout < 0 || fanout > 255:
		return nil, t.Raise(object.ValueError, "fanout must be between 0 and 255")
	case depth < 1 || depth > 255:
		return nil, t.Raise(object.ValueError, "depth must be between 1 and 255")
	case leafSize > math.MaxUint32:
		return nil, t.Raise(object.OverflowError, "leaf_size is too large")
	case v == blake2.S && nodeOffset >= 1<<48:
		return nil, t.Raise(object.OverflowError, "node_offset is too large")
	case nodeDepth < 0 || nodeDepth > 255:
		return nil, t.Raise(object.ValueError, "node_depth must be between 0 and 255")
	case innerSize < 0 || innerSize > longest:
		return nil, t.Raise(object.ValueError, "inner_size must be between 0 and is %d", longest)
	case len(key) > v.MaxSize():
		return nil, t.Raise(object.ValueError, "maximum key length is %d bytes", longest)
	}
	return start(t, cls, find(cls.ShortName()), v.New(blake2.Params{
		Size: byte(size), Key: key, Salt: salt, Person: person, Fanout: byte(fanout), Depth: byte(depth), LeafSize: uint32(leafSize),
		NodeOffset: uint64(nodeOffset), NodeDepth: byte(nodeDepth), InnerSize: byte(innerSize), LastNode: lastNode,
	}), data, oldName)
}
