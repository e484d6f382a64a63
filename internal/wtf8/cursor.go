package wtf8

// A Cursor converts between byte offsets and code point indexes of Text. It counts from the last
// position that it was asked about, so nearby questions are cheap.
type Cursor struct {
	Text          string
	offset, index int
}

// NewCursor returns a cursor that knows code point index of text to start at offset.
func NewCursor(text string, offset, index int) Cursor { return Cursor{text, offset, index} }

// Index returns the index of the code point that starts at offset.
func (c *Cursor) Index(offset int) int {
	if offset >= c.offset {
		c.index += RuneCount(c.Text[c.offset:offset])
	} else {
		c.index -= RuneCount(c.Text[offset:c.offset])
	}
	c.offset = offset
	return c.index
}

// Offset returns where code point index starts. The index may be the length of the text.
func (c *Cursor) Offset(index int) int {
	if index >= c.index {
		c.offset += Offset(c.Text[c.offset:], index-c.index)
		c.index = index
	}
	for c.index > index {
		if c.offset--; !IsContinuation(c.Text[c.offset]) {
			c.index--
		}
	}
	return c.offset
}
