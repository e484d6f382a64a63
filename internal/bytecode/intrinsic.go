package bytecode

// IntrinsicID names an operation that is too rare to have an instruction.
type IntrinsicID uint8
