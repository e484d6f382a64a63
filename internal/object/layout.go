package object

import "unsafe"

// Where machine code finds the private fields of the core objects.
const (
	ListStoreOffset     = unsafe.Offsetof(List{}.store)
	ListCapacityOffset  = unsafe.Offsetof(List{}.capacity)
	ListItemsOffset     = unsafe.Sizeof(listStore{}) // in the store, whose 32-bit length comes first
	TupleLengthOffset   = unsafe.Offsetof(Tuple{}.length)
	TupleItemsOffset    = unsafe.Sizeof(Tuple{})
	TextDataOffset      = unsafe.Offsetof(Str{}.s) // for bytes too
	TextSizeOffset      = TextDataOffset + 8
	StrLengthOffset     = unsafe.Offsetof(Str{}.length)
	StrHashOffset       = unsafe.Offsetof(Str{}.hash)
	StrHashMask         = growableBit - 1
	DictTableOffset     = unsafe.Offsetof(Dict{}.table)
	TableEntriesOffset  = unsafe.Offsetof(dictTable{}.entries)
	TableHashesOffset   = unsafe.Offsetof(dictTable{}.hashes)
	TableFilledOffset   = unsafe.Offsetof(dictTable{}.filled)
	TableCapacityOffset = unsafe.Offsetof(dictTable{}.capacity)
	TableMaskOffset     = unsafe.Offsetof(dictTable{}.mask)
	TableKindOffset     = unsafe.Offsetof(dictTable{}.kind) // zero for a table that holds its values
	DictUsedOffset      = unsafe.Offsetof(Dict{}.used)
	SetUsedOffset       = unsafe.Offsetof(Set{}.used)
	IntSmallOffset      = unsafe.Offsetof(Int{}.small)
	IntBigOffset        = unsafe.Offsetof(Int{}.big)
)

// AllocWords returns n zeroed words, in which machine code builds an instance, a tuple or the like.
func AllocWords(n int) unsafe.Pointer { return newWords(n) }
