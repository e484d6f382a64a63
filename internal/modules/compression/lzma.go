package compression

import (
	"math"

	"github.com/taipan-py/taipan/internal/compress/lzma"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	lzmaModule           = object.DefineModule("_lzma", "The .xz, .lzma and raw LZMA formats.")
	lzmaErrorType        = errorClass("_lzma.LZMAError", "The data or the options are not valid.")
	lzmaCompressorType   = object.NewType(object.TypeSpec{Name: "_lzma.LZMACompressor", Doc: "Compress data a piece at a time."})
	lzmaDecompressorType = object.NewType(object.TypeSpec{Name: "_lzma.LZMADecompressor", Doc: "Decompress data a piece at a time."})
)

const defaultPreset = 6

//taipan:exec lzmaModule
func fillLZMA(t *Thread, m *object.Module) error {
	return addConstants(t, m, []constant{
		{"FORMAT_AUTO", int(lzma.FormatAuto)}, {"FORMAT_XZ", int(lzma.FormatXZ)},
		{"FORMAT_ALONE", int(lzma.FormatAlone)}, {"FORMAT_RAW", int(lzma.FormatRaw)},
		{"CHECK_NONE", int(lzma.CheckNone)}, {"CHECK_CRC32", int(lzma.CheckCRC32)}, {"CHECK_CRC64", int(lzma.CheckCRC64)},
		{"CHECK_SHA256", int(lzma.CheckSHA256)}, {"CHECK_ID_MAX", int(lzma.CheckUnknown) - 1}, {"CHECK_UNKNOWN", int(lzma.CheckUnknown)},
		{"FILTER_LZMA1", lzma.FilterLZMA1}, {"FILTER_LZMA2", lzma.FilterLZMA2}, {"FILTER_DELTA", lzma.FilterDelta},
		{"FILTER_X86", lzma.FilterX86}, {"FILTER_IA64", lzma.FilterIA64}, {"FILTER_ARM", lzma.FilterARM},
		{"FILTER_ARMTHUMB", lzma.FilterARMThumb}, {"FILTER_SPARC", lzma.FilterSPARC}, {"FILTER_POWERPC", lzma.FilterPowerPC},
		{"MF_HC3", 3}, {"MF_HC4", 4}, {"MF_BT2", 18}, {"MF_BT3", 19}, {"MF_BT4", 20}, {"MODE_FAST", 1}, {"MODE_NORMAL", 2},
		{"PRESET_DEFAULT", defaultPreset}, {"PRESET_EXTREME", lzma.PresetExtreme},
	}, lzmaErrorType, lzmaCompressorType, lzmaDecompressorType)
}

func lzmaError(t *Thread, err error) error {
	return t.Raise(lzmaErrorType, "%s", map[error]string{
		lzma.ErrFormat: "Input format not supported by decoder", lzma.ErrOptions: "Invalid or unsupported options",
		lzma.ErrData: "Corrupt input data", lzma.ErrCheck: "Unsupported integrity check", lzma.ErrMemory: "Memory usage limit exceeded",
	}[err])
}

var lzmaFormat = format{atEnd: "Already at end of stream", raise: lzmaError}

// Tell whether an integrity check can be used.
//
//taipan:def lzmaModule.is_check_supported(check_id, /)
func isCheckSupported(check int32) bool { return lzma.Check(check).Supported() }

// unsignedUpTo converts an int that must not be negative or above limit.
func unsignedUpTo(t *Thread, v Value, limit uint64) (uint64, error) {
	switch n, fits := v.Wide(); {
	case !v.IsInt():
		return 0, t.Raise(object.TypeError, "an integer is required")
	case v.IntSign() < 0:
		return 0, t.Raise(object.OverflowError, "can't convert negative int to unsigned")
	case !fits || n.Hi != 0 || n.Lo > limit:
		return 0, t.Raise(object.OverflowError, "int too big to convert")
	default:
		return n.Lo, nil
	}
}

func presetFilter(t *Thread, preset Value, complaint string) (lzma.Filter, error) {
	if preset.IsNone() {
		preset = object.NewInt(defaultPreset)
	}
	if preset.IsInt() && preset.IntSign() < 0 {
		return lzma.Filter{}, t.Raise(object.ValueError, "Cannot convert negative int")
	}
	n, err := unsignedUpTo(t, preset, math.MaxUint32)
	f, ok := lzma.Preset(uint32(n))
	if err == nil && !ok {
		err = t.Raise(lzmaErrorType, "%s: %d", complaint, n)
	}
	return f, err
}

// parseFilter reads a mapping of options. The encoder has one mode and one match finder, so it ignores those.
func parseFilter(t *Thread, spec Value) (f lzma.Filter, err error) {
	if spec.Type().GetItem == nil {
		return f, t.Raise(object.TypeError, "Filter specifier must be a dict or dict-like object")
	}
	idValue, err := t.OptionalItem(spec, object.NewASCII("id"))
	if err != nil {
		return f, err
	}
	if idValue.IsZero() {
		return f, t.Raise(object.ValueError, "Filter specifier must have an \"id\" entry")
	}
	if f.ID, err = unsignedUpTo(t, idValue, math.MaxUint64); err != nil {
		return f, err
	}
	var ignored uint32
	kind, options := "BCJ", map[string]*uint32{"start_offset": &f.StartOffset}
	switch id := f.ID; {
	case f.IsLZMA():
		preset, err := t.OptionalItem(spec, object.NewASCII("preset"))
		if err == nil {
			f, err = presetFilter(t, preset, "Invalid compression preset")
		}
		if f.ID = id; err != nil {
			return f, err
		}
		kind, options = "LZMA", map[string]*uint32{
			"dict_size": &f.DictSize, "lc": &f.LC, "lp": &f.LP, "pb": &f.PB, "nice_len": &f.NiceLen, "depth": &f.Depth,
			"preset": &ignored, "mode": &ignored, "mf": &ignored,
		}
	case id == lzma.FilterDelta:
		f.Distance, kind, options = 1, "delta", map[string]*uint32{"dist": &f.Distance}
	case !f.IsBranch():
		return f, t.Raise(object.ValueError, "Invalid filter ID: %d", id)
	}
	given := object.NewDict(t)
	if _, err := given.MergeMapping(t, spec, true); err != nil {
		return f, err
	}
	for key, value := range given.All {
		if key.Str() != nil && key.Str().String() == "id" {
			continue
		}
		n, err := unsignedUpTo(t, value, math.MaxUint32)
		if err != nil || key.Str() == nil || options[key.Str().String()] == nil {
			return f, t.Raise(object.ValueError, "Invalid filter specifier for %s filter", kind)
		}
		*options[key.Str().String()] = uint32(n)
	}
	return f, nil
}

func parseChain(t *Thread, specs Value) ([]lzma.Filter, error) {
	if specs.Dict() != nil {
		return nil, t.Raise(object.TypeError, "dict is not a sequence")
	}
	n, err := t.Len(specs)
	if err != nil {
		return nil, err
	}
	if n > lzma.MaxFilters {
		return nil, t.Raise(lzmaErrorType, "Too many filters - liblzma supports a maximum of %d", lzma.MaxFilters)
	}
	chain := make([]lzma.Filter, n)
	for i := range chain {
		spec, err := t.GetItem(specs, object.NewInt(i))
		if err == nil {
			chain[i], err = parseFilter(t, spec)
		}
		if err != nil {
			return nil, err
		}
	}
	return chain, nil
}

//taipan:new lzmaCompressorType(format=1, check=-1, preset=None, filters=None)
func newLZMACompressor(t *Thread, cls *object.Type, formatID, checkID int32, preset, filters Value) (_ *compressor, err error) {
	format, check := lzma.Format(formatID), lzma.Check(checkID)
	if check == -1 {
		if check = lzma.CheckNone; format == lzma.FormatXZ {
			check = lzma.CheckCRC64
		}
	}
	chain := make([]lzma.Filter, 1)
	switch {
	case format != lzma.FormatXZ && check != lzma.CheckNone:
		err = t.Raise(lzmaErrorType, "Integrity checks are only supported by FORMAT_XZ")
	case preset != object.None && filters != object.None:
		err = t.Raise(object.ValueError, "Cannot specify both preset and filter chain")
	case format < lzma.FormatXZ || format > lzma.FormatRaw:
		err = t.Raise(object.ValueError, "Invalid container format: %d", format)
	case filters != object.None:
		chain, err = parseChain(t, filters)
	case format == lzma.FormatRaw:
		err = t.Raise(object.ValueError, "Must specify filters for FORMAT_RAW")
	default:
		if chain[0], err = presetFilter(t, preset, "Invalid compression preset"); format == lzma.FormatAlone {
			chain[0].ID = lzma.FilterLZMA1
		}
	}
	if err != nil {
		return nil, err
	}
	if format == lzma.FormatAlone && (len(chain) != 1 || chain[0].ID != lzma.FilterLZMA1) {
		return nil, t.Raise(object.ValueError, "Invalid filter chain for FORMAT_ALONE - must be a single LZMA1 filter")
	}
	e, err := lzma.NewEncoder(format, check, chain)
	if err != nil {
		return nil, lzmaError(t, err)
	}
	return newCompressor(t, cls, e.Encode), nil
}

//taipan:new lzmaDecompressorType(format=0, memlimit=None, filters=None)
func newLZMADecompressor(t *Thread, cls *object.Type, formatID int32, memory, filters Value) (_ *decompressor, err error) {
	format, limit := lzma.Format(formatID), uint64(math.MaxUint64)
	switch raw := format == lzma.FormatRaw; {
	case raw && memory != object.None:
		err = t.Raise(object.ValueError, "Cannot specify memory limit with FORMAT_RAW")
	case raw && filters == object.None:
		err = t.Raise(object.ValueError, "Must specify filters for FORMAT_RAW")
	case !raw && filters != object.None:
		err = t.Raise(object.ValueError, "Cannot specify filters except with FORMAT_RAW")
	case format < 0 || format > lzma.FormatRaw:
		err = t.Raise(object.ValueError, "Invalid container format: %d", format)
	case memory != object.None:
		limit, err = unsignedUpTo(t, memory, limit)
	}
	if err != nil || filters == object.None {
		return newDecompressor(t, cls, &lzmaFormat, lzma.NewDecoder(format, limit)), err
	}
	chain, err := parseChain(t, filters)
	if err != nil {
		return nil, err
	}
	d, err := lzma.NewRawDecoder(chain)
	if err != nil {
		return nil, lzmaError(t, err)
	}
	return newDecompressor(t, cls, &lzmaFormat, d), nil
}

// The stream's integrity check, or CHECK_UNKNOWN before its header has been read.
//
//taipan:member lzmaDecompressorType.check
func (d *decompressor) check(t *Thread) (check int) {
	if stream, ok := d.decoder.(*lzma.Decoder); ok {
		t.Compute(&d.lock, 0, func() { check = int(stream.Check) })
	}
	return check
}

// Return the bytes that describe a filter's options in a header.
//
//taipan:def lzmaModule._encode_filter_properties(filter, /)
func encodeFilter(t *Thread, spec Value) ([]byte, error) {
	f, err := parseFilter(t, spec)
	if err != nil {
		return nil, err
	}
	options, err := f.Options()
	if err != nil {
		return nil, lzmaError(t, err)
	}
	return options, nil
}

// Return the filter that an identifier and the bytes from a header describe.
//
//taipan:def lzmaModule._decode_filter_properties(filter_id, encoded_props, /)
func decodeFilter(t *Thread, idValue Value, options []byte) (*object.Dict, error) {
	id, err := unsignedUpTo(t, idValue, math.MaxUint64)
	if err != nil {
		return nil, err
	}
	f, err := lzma.ParseFilter(id, options)
	if err != nil {
		return nil, lzmaError(t, err)
	}
	spec := object.NewDict(t)
	spec.SetName(t, "id", object.NewUint64(id))
	set := func(name string, n uint32) { spec.SetName(t, name, object.NewInt(int(n))) }
	if id == lzma.FilterLZMA1 {
		set("lc", f.LC)
		set("lp", f.LP)
		set("pb", f.PB)
	}
	switch {
	case f.IsLZMA():
		set("dict_size", f.DictSize)
	case id == lzma.FilterDelta:
		set("dist", f.Distance)
	case f.StartOffset != 0:
		set("start_offset", f.StartOffset)
	}
	return spec, nil
}
