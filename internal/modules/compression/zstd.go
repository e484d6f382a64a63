package compression

// _zstd. The encoder has four levels, and of libzstd's tuning parameters it honours only the
// level, the window and the checksum. The others are checked, and then have no effect.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/taipan-py/taipan/internal/compress"
	frames "github.com/taipan-py/taipan/internal/compress/zstd"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	zstdModule           = object.DefineModule("_zstd", "The Zstandard format.")
	zstdErrorType        = errorClass("compression.zstd.ZstdError", "The data or the options are not valid.")
	zstdDictType         = object.NewType(object.TypeSpec{Name: "compression.zstd.ZstdDict", Doc: "A dictionary that helps to compress small inputs."})
	zstdCompressorType   = object.NewType(object.TypeSpec{Name: "compression.zstd.ZstdCompressor", Doc: "Compress data a piece at a time."})
	zstdDecompressorType = object.NewType(object.TypeSpec{Name: "compression.zstd.ZstdDecompressor", Doc: "Decompress one frame a piece at a time."})
)

// How far a call compresses.
const (
	zstdContinue = iota
	zstdFlushBlock
	zstdFlushFrame
)

// The parameters that have an effect.
const (
	zstdLevel           = 100
	zstdWindowLog       = 101
	zstdContentSizeFlag = 200
	zstdChecksumFlag    = 201
	zstdWindowLogMax    = 100
)

type zstdParameter struct {
	id              int
	constant, name  string
	lowest, highest int
}

// zstdParameters has those for decompression, and then those for compression.
var zstdParameters = [2][]zstdParameter{{{zstdWindowLogMax, "d_windowLogMax", "window_log_max", 10, 31}}, {
	{zstdLevel, "c_compressionLevel", "compression_level", -1 << 17, 22},
	{zstdWindowLog, "c_windowLog", "window_log", 10, 31},
	{102, "c_hashLog", "hash_log", 6, 30},
	{103, "c_chainLog", "chain_log", 6, 30},
	{104, "c_searchLog", "search_log", 1, 30},
	{105, "c_minMatch", "min_match", 3, 7},
	{106, "c_targetLength", "target_length", 0, 1 << 17},
	{107, "c_strategy", "strategy", 1, 9},
	{160, "c_enableLongDistanceMatching", "enable_long_distance_matching", 0, 2},
	{161, "c_ldmHashLog", "ldm_hash_log", 6, 30},
	{162, "c_ldmMinMatch", "ldm_min_match", 4, 4096},
	{163, "c_ldmBucketSizeLog", "ldm_bucket_size_log", 1, 8},
	{164, "c_ldmHashRateLog", "ldm_hash_rate_log", 0, 25},
	{zstdContentSizeFlag, "c_contentSizeFlag", "content_size_flag", 0, 1},
	{zstdChecksumFlag, "c_checksumFlag", "checksum_flag", 0, 1},
	{202, "c_dictIDFlag", "dict_id_flag", 0, 1},
	{400, "c_nbWorkers", "nb_workers", 0, 0},
	{401, "c_jobSize", "job_size", 0, 0},
	{402, "c_overlapLog", "overlap_log", 0, 0},
}}

// direction indexes zstdParameters.
type direction int

const (
	decompressing direction = iota
	compressing
)

func (d direction) String() string { return [...]string{"decompression", "compression"}[d] }

func (d direction) find(id int) *zstdParameter {
	if i := slices.IndexFunc(zstdParameters[d], func(p zstdParameter) bool { return p.id == id }); i >= 0 {
		return &zstdParameters[d][i]
	}
	return nil
}

func init() {
	zstdCompressorType.Static.Fill = func(t *Thread, dict *object.Dict) {
		dict.SetName(t, "CONTINUE", object.NewInt(zstdContinue))
		dict.SetName(t, "FLUSH_BLOCK", object.NewInt(zstdFlushBlock))
		dict.SetName(t, "FLUSH_FRAME", object.NewInt(zstdFlushFrame))
	}
}

//taipan:exec zstdModule
func fillZstd(t *Thread, m *object.Module) error {
	// The version is that of the libzstd whose interface this follows.
	m.Add(t, "zstd_version", object.NewASCII("1.5.7"))
	constants := []constant{{"zstd_version_number", 10507}, {"ZSTD_CLEVEL_DEFAULT", 3}, {"ZSTD_DStreamOutSize", frames.MaxBlockSize}}
	for _, p := range slices.Concat(zstdParameters[:]...) {
		constants = append(constants, constant{"ZSTD_" + p.constant, p.id})
	}
	for i, strategy := range strings.Fields("fast dfast greedy lazy lazy2 btlazy2 btopt btultra btultra2") {
		constants = append(constants, constant{"ZSTD_" + strategy, i + 1})
	}
	return addConstants(t, m, constants, zstdErrorType, zstdDictType, zstdCompressorType, zstdDecompressorType)
}

// parameterTypes are the enumerations of the parameters, by direction.
type parameterTypes [2]Value

// Record the enumerations of the parameters, so that one used in the wrong direction is refused.
//
//taipan:def zstdModule.set_parameter_types(c_parameter_type, d_parameter_type)
func setParameterTypes(t *Thread, forCompression, forDecompression *object.Type) {
	types := object.State[parameterTypes](t)
	types[compressing].Store(forCompression.Value())
	types[decompressing].Store(forDecompression.Value())
}

// Return the lowest and highest values of a parameter.
//
//taipan:def zstdModule.get_param_bounds(parameter, is_compress)
func parameterBounds(t *Thread, id int32, isCompress bool) (*object.Tuple, error) {
	d := decompressing
	if isCompress {
		d = compressing
	}
	p := d.find(int(id))
	if p == nil {
		return nil, t.Raise(zstdErrorType, "Unable to get zstd %s parameter bounds: Unsupported parameter", d)
	}
	return object.NewTuple(object.NewInt(p.lowest), object.NewInt(p.highest)), nil
}

func checkLevel(t *Thread, level int) error {
	if p := compressing.find(zstdLevel); level < p.lowest || level > p.highest {
		shown := ""
		if level == int(int32(level)) {
			shown = fmt.Sprint(" ", level)
		}
		return t.Raise(object.ValueError, "illegal compression level%s; the valid range is [%d, %d]", shown, p.lowest, p.highest)
	}
	return nil
}

func (d direction) parseOptions(t *Thread, cls *object.Type, options Value) (map[int]int, error) {
	values := map[int]int{}
	if options == object.None {
		return values, nil
	}
	if options.Dict() == nil {
		return nil, t.Raise(object.TypeError, "%s() argument 'options' must be dict, not %s", cls.ShortName(), t.FullTypeName(options.Type()))
	}
	for key, value := range options.Dict().All {
		if key.Type().Value() == object.State[parameterTypes](t)[1-d].Load() {
			return nil, t.Raise(object.TypeError, "%s options dictionary key must not be a %s attribute", d, key.Type().ShortName())
		}
		id, err := t.AsInt32(key)
		if err != nil {
			return nil, err
		}
		n, err := t.AsInt32(value)
		if err != nil {
			return nil, err
		}
		switch p := d.find(int(id)); {
		case p == nil:
			err = t.Raise(object.ValueError, "invalid %s parameter 'unknown parameter (key %d)'", d, id)
		case d == compressing && id == zstdLevel:
			err = checkLevel(t, int(n))
		case n != 0 && (int(n) < p.lowest || int(n) > p.highest):
			err = t.Raise(object.ValueError, "%s parameter '%s' received an illegal value %d; the valid range is [%d, %d]", d, p.name, n, p.lowest, p.highest)
		}
		if values[int(id)] = int(n); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Return the size of the frame that starts frame_buffer.
//
//taipan:def zstdModule.get_frame_size(frame_buffer)
func frameSize(t *Thread, data []byte) (int, error) {
	size, whole := frames.FrameSize(data)
	if !whole {
		return 0, t.Raise(zstdErrorType, "Error when finding the compressed size of a Zstandard frame. Ensure the frame_buffer "+
			"argument starts from the beginning of a frame, and its length is not less than this complete frame.")
	}
	return size, nil
}

// Return a frame's decompressed size, or None, and the identifier of its dictionary.
//
//taipan:def zstdModule.get_frame_info(frame_buffer)
func frameInfo(t *Thread, data []byte) (*object.Tuple, error) {
	var header zstd.Header
	if header.Decode(data) != nil {
		return nil, t.Raise(zstdErrorType, "Error when getting information from the header of a Zstandard frame. Ensure the frame_buffer "+
			"argument starts from the beginning of a frame, and its length is not less than the frame header (6~18 bytes).")
	}
	size := object.None
	if header.HasFCS || header.Skippable {
		size = object.NewUint64(header.FrameContentSize)
	}
	return object.NewTuple(size, object.NewInt(int(header.DictionaryID))), nil
}

const zstdDictMagic = 0xec30a437

type zstdDict struct {
	object.Header
	content []byte
	id      uint32 // 0 for raw content
}

//taipan:new zstdDictType(dict_content, /, *, is_raw=False)
func newZstdDict(t *Thread, cls *object.Type, content []byte, raw bool) (*zstdDict, error) {
	if len(content) < 8 {
		return nil, t.Raise(object.ValueError, "Zstandard dictionary content too short (must have at least eight bytes)")
	}
	d := object.New[zstdDict](t, cls)
	if d.content = slices.Clone(content); binary.LittleEndian.Uint32(content) == zstdDictMagic {
		d.id = binary.LittleEndian.Uint32(content[4:])
	}
	if d.id == 0 && !raw {
		return nil, t.Raise(object.ValueError, "invalid Zstandard dictionary")
	}
	return d, nil
}

// The identifier that frames record, or 0 for raw content.
//
//taipan:member zstdDictType.dict_id
func (d *zstdDict) identifier() int { return int(d.id) }

// The bytes of the dictionary.
//
//taipan:get zstdDictType.dict_content
func (d *zstdDict) bytes() []byte { return d.content }

//taipan:slot zstdDictType.Len
func (d *zstdDict) length() int { return len(d.content) }

//taipan:slot zstdDictType.Repr
func (d *zstdDict) repr() Value {
	return object.NewASCII(fmt.Sprintf("<ZstdDict dict_id=%d dict_size=%d>", d.id, len(d.content)))
}

// The ways to use a dictionary.
const (
	dictDigested = iota
	dictUndigested
	dictPrefix
)

// The dictionary, to be prepared once for many uses.
//
//taipan:get zstdDictType.as_digested_dict
func (d *zstdDict) digested() *object.Tuple {
	return object.NewTuple(d.Value(), object.NewInt(dictDigested))
}

// The dictionary, to be prepared for each use.
//
//taipan:get zstdDictType.as_undigested_dict
func (d *zstdDict) undigested() *object.Tuple {
	return object.NewTuple(d.Value(), object.NewInt(dictUndigested))
}

// The dictionary, as text that comes before the first frame.
//
//taipan:get zstdDictType.as_prefix
func (d *zstdDict) prefix() *object.Tuple {
	return object.NewTuple(d.Value(), object.NewInt(dictPrefix))
}

// dictUse is a zstd_dict argument. Its content is nil for None.
type dictUse struct {
	content     []byte
	raw, prefix bool
}

func (u *dictUse) Convert(t *Thread, v Value, _ object.Param) (err error) {
	if v == object.None {
		return nil
	}
	way := int32(dictDigested)
	if pair := v.Tuple(); pair != nil && pair.Len() == 2 && pair.Items()[0].IsInstance(zstdDictType) && pair.Items()[1].IsInt() {
		if way, err = t.AsInt32(pair.Items()[1]); err != nil {
			return err
		}
		v = pair.Items()[0]
	}
	d := object.As[zstdDict](v, zstdDictType)
	if d == nil || way < dictDigested || way > dictPrefix {
		return t.Raise(object.TypeError, "zstd_dict argument should be a ZstdDict object.")
	}
	*u = dictUse{d.content, d.id == 0 || way == dictPrefix, way == dictPrefix}
	return nil
}

func splitSamples(t *Thread, joined []byte, sizes *object.Tuple, dictSize int) (samples [][]byte, err error) {
	if dictSize <= 0 {
		return nil, t.Raise(object.ValueError, "dict_size argument should be positive number.")
	}
	for _, v := range sizes.Items() {
		size, err := unsignedUpTo(t, v, math.MaxUint64)
		if object.IsError(err, object.TypeError) {
			return nil, err
		}
		if err != nil || size > uint64(len(joined)) {
			break
		}
		samples, joined = append(samples, joined[:size]), joined[size:]
	}
	if len(joined) > 0 || len(samples) < sizes.Len() {
		return nil, t.Raise(object.ValueError, "The samples size tuple doesn't match the concatenation's size.")
	}
	return samples, t.CheckSize(dictSize, 1)
}

// buildDict adds the samples' statistics to as much of the end of content as fits in size bytes.
func buildDict(t *Thread, verb string, content []byte, samples [][]byte, size int) (dict []byte, err error) {
	const firstPublicID = 1 << 15
	t.Blocking(func() {
		for keep := min(len(content), size); err == nil && (dict == nil || len(dict) > size); keep -= len(dict) - size {
			dict, err = zstd.BuildDict(zstd.BuildDictOptions{
				ID: crc32.ChecksumIEEE(content)>>1 | firstPublicID, Contents: samples,
				History: content[len(content)-max(keep, 0):], Offsets: [3]int{1, 4, 8},
			})
		}
	})
	if err != nil {
		return nil, t.Raise(zstdErrorType, "Unable to %s the Zstandard dictionary: %v", verb, err)
	}
	return dict, nil
}

// Return a dictionary made of evenly spaced samples.
//
//taipan:def zstdModule.train_dict(samples_bytes, samples_sizes, dict_size, /)
func trainDict(t *Thread, joined *object.Bytes, sizes *object.Tuple, dictSize int) ([]byte, error) {
	samples, err := splitSamples(t, joined.Data(), sizes, dictSize)
	if err != nil {
		return nil, err
	}
	var content []byte
	for i := 0; i < len(samples); i += max(joined.Len()/dictSize, 2) {
		content = append(content, samples[i]...)
	}
	return buildDict(t, "train", content, samples, dictSize)
}

// Return a dictionary of the given content, with the statistics of the samples.
//
//taipan:def zstdModule.finalize_dict(custom_dict_bytes, samples_bytes, samples_sizes, dict_size, compression_level, /)
func finalizeDict(t *Thread, content, joined *object.Bytes, sizes *object.Tuple, dictSize int, _ int32) ([]byte, error) {
	samples, err := splitSamples(t, joined.Data(), sizes, dictSize)
	if err != nil {
		return nil, err
	}
	return buildDict(t, "finalize", content.Data(), samples, dictSize)
}

var zstdFormat = format{atEnd: "Already at the end of a Zstandard frame.", raise: func(t *Thread, err error) error {
	reason := "Data corruption detected"
	switch {
	case errors.Is(err, zstd.ErrMagicMismatch):
		reason = "Unknown frame descriptor"
	case errors.Is(err, zstd.ErrCRCMismatch):
		reason = "Restored data doesn't match checksum"
	case errors.Is(err, zstd.ErrUnknownDictionary):
		reason = "Dictionary mismatch"
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		reason = "Frame requires too much memory for decoding"
	}
	return t.Raise(zstdErrorType, "Unable to decompress Zstandard data: %s", reason)
}}

//taipan:new zstdDecompressorType(zstd_dict=None, options=None)
func newZstdDecompressor(t *Thread, cls *object.Type, dict dictUse, optionsValue Value) (*decompressor, error) {
	values, err := decompressing.parseOptions(t, cls, optionsValue)
	if err != nil {
		return nil, err
	}
	if values[zstdWindowLogMax] == 0 {
		values[zstdWindowLogMax] = 27
	}
	options := []zstd.DOption{zstd.WithDecoderMaxWindow(1 << values[zstdWindowLogMax])}
	if dict.raw {
		options = append(options, zstd.WithDecoderDictRaw(0, dict.content))
	} else if dict.content != nil {
		options = append(options, zstd.WithDecoderDicts(dict.content))
	}
	d, err := frames.NewDecoder(options...)
	if err != nil {
		return nil, t.Raise(zstdErrorType, "Failed to create a ZSTD_DDict instance from Zstandard dictionary content.")
	}
	return newDecompressor(t, cls, &zstdFormat, d), nil
}

type zstdCompressor struct {
	object.Header
	lock        sync.Mutex
	encoder     *zstd.Encoder
	out         compress.Output
	lastMode    int
	pledged     int64 // the size of the next frame, or -1
	recordsSize bool
	started     bool // the encoder has been given some of this frame
	prefixed    bool // the dictionary is for the first frame only
}

//taipan:new zstdCompressorType(level=None, options=None, zstd_dict=None)
func newZstdCompressor(t *Thread, cls *object.Type, level, optionsValue Value, dict dictUse) (*zstdCompressor, error) {
	if level != object.None && optionsValue != object.None {
		return nil, t.Raise(object.TypeError, "Only one of level or options should be used.")
	}
	values, err := compressing.parseOptions(t, cls, optionsValue)
	if level != object.None {
		if !level.IsInt() {
			return nil, t.Raise(object.TypeError, "invalid type for level, expected int")
		}
		values[zstdLevel], _ = t.AsClampedInt(level)
		err = checkLevel(t, values[zstdLevel])
	}
	if err != nil {
		return nil, err
	}
	options := []zstd.EOption{
		zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithLowerEncoderMem(true),
		zstd.WithSingleSegment(true), zstd.WithEncoderCRC(values[zstdChecksumFlag] != 0),
	}
	if n := values[zstdLevel]; n != 0 {
		options = append(options, zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(n)))
	}
	if n := values[zstdWindowLog]; n != 0 {
		options = append(options, zstd.WithWindowSize(min(1<<n, zstd.MaxWindowSize)))
	}
	if dict.raw {
		options = append(options, zstd.WithEncoderDictRaw(0, dict.content))
	} else if dict.content != nil {
		options = append(options, zstd.WithEncoderDict(dict.content))
	}
	c := object.New[zstdCompressor](t, cls)
	if c.encoder, err = zstd.NewWriter(nil, options...); err != nil {
		return nil, t.Raise(zstdErrorType, "Failed to create a ZSTD_CDict instance from Zstandard dictionary content.")
	}
	flag, given := values[zstdContentSizeFlag]
	c.lastMode, c.pledged, c.recordsSize, c.prefixed = zstdFlushFrame, -1, flag != 0 || !given, dict.prefix
	return c, nil
}

var errWrongSize = errors.New("the input is not of the size that was pledged")

func (c *zstdCompressor) encode(data []byte, mode int) (out []byte, err error) {
	size := int64(len(data))
	if c.lastMode == zstdFlushFrame && mode == zstdFlushFrame && c.pledged < 0 {
		c.pledged = size
	}
	switch {
	case c.pledged >= 0 && (size > c.pledged || mode == zstdFlushFrame && size < c.pledged):
		mode, err = zstdFlushFrame, errWrongSize
	case !c.started && mode == zstdFlushFrame && c.pledged >= 0 && size <= zstd.MinWindowSize && c.recordsSize:
		c.out = c.encoder.EncodeAll(data, nil) // Only this records a very small size.
	case size > 0 || c.started || mode == zstdFlushFrame:
		err = c.stream(data, mode)
	}
	if c.lastMode, c.pledged = mode, max(c.pledged-size, -1); mode == zstdFlushFrame {
		if c.pledged, c.started = -1, false; c.prefixed && err == nil {
			c.prefixed, err = false, c.encoder.ResetWithOptions(nil, zstd.WithEncoderDictDelete())
		}
	}
	return c.out.Take(), err
}

func (c *zstdCompressor) stream(data []byte, mode int) error {
	if !c.started && c.recordsSize {
		c.encoder.ResetContentSize(&c.out, c.pledged)
	} else if !c.started {
		c.encoder.Reset(&c.out)
	}
	c.started = true
	switch _, err := c.encoder.Write(data); {
	case err != nil || mode == zstdContinue:
		return err
	case mode == zstdFlushBlock:
		return c.encoder.Flush()
	}
	return c.encoder.Close()
}

// Take more input and return the output that is ready, ending a block or the frame if mode says so.
//
//taipan:def zstdCompressorType.compress(data, mode=0)
func (c *zstdCompressor) compress(t *Thread, data []byte, mode int32) (out []byte, err error) {
	if mode < zstdContinue || mode > zstdFlushFrame {
		return nil, t.Raise(object.ValueError, "mode argument wrong value, it should be one of "+
			"ZstdCompressor.CONTINUE, ZstdCompressor.FLUSH_BLOCK, ZstdCompressor.FLUSH_FRAME.")
	}
	if t.Compute(&c.lock, object.QuickWork, func() { out, err = c.encode(data, int(mode)) }); err != nil {
		return nil, t.Raise(zstdErrorType, "Unable to compress Zstandard data: %v", err)
	}
	return out, t.CheckSize(len(out), 1)
}

// End the frame, or only the block, and return the output.
//
//taipan:def zstdCompressorType.flush(mode=2)
func (c *zstdCompressor) flush(t *Thread, mode int32) ([]byte, error) {
	if mode != zstdFlushBlock && mode != zstdFlushFrame {
		return nil, t.Raise(object.ValueError, "mode argument wrong value, it should be ZstdCompressor.FLUSH_FRAME or ZstdCompressor.FLUSH_BLOCK.")
	}
	return c.compress(t, nil, mode)
}

// Promise the size of the next frame's input, so that its header can record it.
//
//taipan:def zstdCompressorType.set_pledged_input_size(size, /)
func (c *zstdCompressor) pledge(t *Thread, sizeValue Value) error {
	size := int64(-1)
	if sizeValue != object.None {
		const limit = math.MaxUint64 - 1
		n, err := unsignedUpTo(t, sizeValue, limit-1)
		if object.IsError(err, object.OverflowError) {
			err = t.Raise(object.ValueError, "size argument should be a positive int less than %d", uint64(limit))
		}
		if size = int64(min(n, math.MaxInt64)); err != nil {
			return err
		}
	}
	fresh := false
	t.Compute(&c.lock, 0, func() {
		if fresh = c.lastMode == zstdFlushFrame; fresh {
			c.pledged = size
		}
	})
	if !fresh {
		return t.Raise(object.ValueError, "set_pledged_input_size() method must be called when last_mode == FLUSH_FRAME")
	}
	return nil
}

// The mode of the last call, or FLUSH_FRAME before any.
//
//taipan:member zstdCompressorType.last_mode
func (c *zstdCompressor) mode(t *Thread) (mode int) {
	t.Compute(&c.lock, 0, func() { mode = c.lastMode })
	return mode
}
