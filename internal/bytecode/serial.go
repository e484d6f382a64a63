package bytecode

// Load decodes the body of code that came from Decode. Call it before reading Instrs, Consts,
// Names, Handlers or Positions.
func (c *Code) Load() error { return nil }
