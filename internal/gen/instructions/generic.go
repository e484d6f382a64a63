package main

// generic declares the instructions that the compiler emits.
//
// Operands are written field:role. The fields are A, B and C (16 bits), X (8 bits), BC (32 bits)
// and CX (24 bits). The roles are those of bytecode.Role. A role may carry a count of consecutive
// registers: a number, or a field times a number plus a number, such as in*2C or in*X+2.
//
// An instruction writes its outputs only after it has read every input and can no longer raise,
// so an output may share a register with an input. "tmp" registers are read and may be overwritten.
// Only Move, MakeCell, CheckBound and Clear accept an unbound register.
var generic = []instruction{
	{Name: "Enter", Doc: "first instruction of all code: make the cells, copy the free variables, poll"},
	{Name: "Nop", Flags: "pure", Doc: "nothing; keeps a line visible to a tracer"},

	// Variables.
	{Name: "Move", Args: "A:out B:value", Flags: "pure", Doc: "A = B"},
	{Name: "LoadConst", Args: "A:out BC:const", Flags: "pure", Doc: "A = a constant that is out of a value operand's reach"},
	{Name: "Clear", Args: "A:out", Flags: "pure", Doc: "unbind A"},
	{Name: "CheckBound", Args: "A:in", Doc: "raise UnboundLocalError if the variable A is unbound"},
	{Name: "MakeCell", Args: "A:tmp", Flags: "pure", Doc: "A = a new cell that holds A"},
	{Name: "LoadCell", Args: "A:out B:in", Doc: "A = the contents of the cell in variable B"},
	{Name: "StoreCell", Args: "A:value B:in", Flags: "pure", Doc: "put A in the cell in variable B"},
	{Name: "DeleteCell", Args: "B:in", Doc: "empty the cell in variable B; it must be full"},
	{Name: "LoadGlobal", Args: "A:out BC:name", Doc: "A = the global or built-in"},
	{Name: "StoreGlobal", Args: "A:value BC:name", Doc: "global = A"},
	{Name: "DeleteGlobal", Args: "BC:name", Doc: "del global"},
	{Name: "LoadName", Args: "A:out BC:name", Doc: "A = the name in the frame's namespace, globals or built-ins"},
	{Name: "StoreName", Args: "A:value BC:name", Doc: "namespace[name] = A"},
	{Name: "DeleteName", Args: "BC:name", Doc: "del namespace[name]"},
	{Name: "LoadLocals", Args: "A:out", Doc: "A = the frame's namespace"},
	{Name: "LoadFromDictOrGlobal", Args: "A:out B:in CX:name", Doc: "A = B[name], or else the global or built-in"},
	{Name: "LoadFromDictOrCell", Args: "A:out B:in C:in", Doc: "A = B[name of variable C], or else the contents of its cell"},

	// Attributes and items.
	{Name: "LoadAttr", Args: "A:out B:value CX:name", Doc: "A = B.name"},
	{Name: "StoreAttr", Args: "A:value B:value CX:name", Doc: "B.name = A"},
	{Name: "DeleteAttr", Args: "B:value CX:name", Doc: "del B.name"},
	{Name: "LoadMethod", Args: "A:out*2 B:value CX:name", Doc: "A, A+1 = function and self of B.name, or the attribute and unbound"},
	{Name: "LoadSpecial", Args: "A:out*2 B:value X:number", Doc: "LoadMethod of the Special X, looked up on B's type"},
	{Name: "LoadSuperAttr", Args: "A:out B:in*3 C:name X:number", Doc: "A = B(B+1, B+2).name; X is 0 if the source says super() and 1 if it gives both arguments"},
	{Name: "LoadSuperMethod", Args: "A:out*2 B:in*3 C:name X:number", Doc: "LoadSuperAttr, with the outputs of LoadMethod"},
	{Name: "GetItem", Args: "A:out B:value C:value", Doc: "A = B[C]"},
	{Name: "SetItem", Args: "A:value B:value C:value", Doc: "B[C] = A"},
	{Name: "DeleteItem", Args: "B:value C:value", Doc: "del B[C]"},
	{Name: "GetSlice", Args: "A:out B:value C:in*3", Doc: "A = B[C:C+1:C+2]; an omitted bound is None"},
	{Name: "SetSlice", Args: "A:value B:value C:in*3", Doc: "B[C:C+1:C+2] = A"},

	// Operators.
	{Name: "Binary", Args: "A:out B:value C:value X:binary", Doc: "A = B op C; X is a BinaryOp, with InPlace for an augmented assignment"},
	{Name: "Unary", Args: "A:out B:value X:unary", Doc: "A = op B"},
	{Name: "Not", Args: "A:out B:value", Doc: "A = not B"},
	{Name: "Compare", Args: "A:out B:value C:value X:compare", Doc: "A = B op C"},
	{Name: "Is", Args: "A:out B:value C:value X:sense", Flags: "pure", Doc: "A = (B is C) == sense"},
	{Name: "In", Args: "A:out B:value C:value X:sense", Doc: "A = (B in C) == sense"},

	// Control. Distances count from the next instruction, and only Loop goes backward.
	{Name: "Jump", Args: "BC:jump", Flags: "pure ends", Doc: "jump"},
	{Name: "Loop", Args: "BC:loop", Flags: "ends", Doc: "poll, and jump back to the head of a loop"},
	{Name: "JumpIf", Args: "A:value BC:jump X:sense", Doc: "jump if bool(A) == sense"},
	{Name: "JumpIfCompare", Args: "A:value B:value C:jump X:compare", Doc: "jump if bool(A op B) == sense; X is a CompareOp, with WhenTrue"},
	{Name: "JumpIfIs", Args: "A:value B:value C:jump X:sense", Flags: "pure", Doc: "jump if (A is B) == sense"},
	{Name: "JumpIfIn", Args: "A:value B:value C:jump X:sense", Doc: "jump if (A in B) == sense"},
	{Name: "Return", Args: "A:value", Flags: "pure ends", Doc: "return A"},

	// Iteration. A loop's state is three temporaries whose contents only these instructions know.
	{Name: "BeginFor", Args: "A:out*3 B:value X:number", Doc: "A = the state of a loop over B; X is 1 if B is already an iterator"},
	{Name: "ForNext", Args: "A:out B:tmp*3 CX:jump", Doc: "A = the next item of loop B; at the end, jump and leave A as it was"},
	{Name: "LeaveFor", Args: "B:tmp*3", Doc: "break or return out of loop B: close a generator that only the loop can reach"},
	{Name: "Unpack", Args: "A:out*C B:value C:number", Doc: "A, A+1, ... = B, which has C items"},
	{Name: "UnpackStar", Args: "A:out*X+C+1 B:value C:number X:number", Doc: "unpack B into X items, a list, and C more items"},

	// Calls. The callee is in B, self or a spare register in B+1, and X arguments follow.
	{Name: "Call", Args: "A:out B:call X:number", Doc: "A = B(B+2, ...)"},
	{Name: "CallMethod", Args: "A:out B:in*X+2 X:number", Doc: "Call, on the outputs of LoadMethod"},
	{Name: "CallKw", Args: "A:out B:call C:const X:number", Doc: "Call, where the tuple C names the last arguments"},
	{Name: "CallMethodKw", Args: "A:out B:in*X+2 C:const X:number", Doc: "CallMethod, where the tuple C names the last arguments"},
	{Name: "CallStar", Args: "A:out B:in*3", Doc: "A = B(*(B+1), **(B+2)); B+1 is any iterable, and B+2 is None or the result of DictMerge"},
	{Name: "MakeFunction", Args: "A:out B:parts C:value X:number", Doc: "A = a function of the code C; registers from B hold the FunctionParts in X, lowest bit first"},

	// Displays.
	{Name: "BuildTuple", Args: "A:out B:in*C C:number", Flags: "pure", Doc: "A = (B, B+1, ...)"},
	{Name: "BuildList", Args: "A:out B:in*C C:number", Flags: "pure", Doc: "A = [B, B+1, ...]"},
	{Name: "BuildSet", Args: "A:out B:in*C C:number", Doc: "A = {B, B+1, ...}"},
	{Name: "BuildDict", Args: "A:out B:in*2C C:number", Doc: "A = {B: B+1, ...}"},
	{Name: "BuildSlice", Args: "A:out B:in*3", Flags: "pure", Doc: "A = slice(B, B+1, B+2)"},
	{Name: "BuildString", Args: "A:out B:in*C C:number", Doc: "A = the strings B, B+1, ... joined"},
	{Name: "Format", Args: "A:out B:value C:value X:number", Doc: "A = format(B, C) after the conversion X: 0, 's', 'r' or 'a'; C is None for no specification"},
	{Name: "ListAppend", Args: "A:in B:value", Doc: "A.append(B)"},
	{Name: "ListExtend", Args: "A:in B:value", Doc: "A = [*A, *B], in place"},
	{Name: "SetAdd", Args: "A:in B:value", Doc: "A.add(B)"},
	{Name: "SetUpdate", Args: "A:in B:value", Doc: "A.update(B)"},
	{Name: "DictAdd", Args: "A:in B:value C:value", Doc: "A[B] = C"},
	{Name: "DictUpdate", Args: "A:in B:value", Doc: "A = {**A, **B}, in place"},
	{Name: "DictMerge", Args: "A:in B:value C:value", Doc: "DictUpdate for a call of C: a repeated key is an error"},

	// Exceptions.
	{Name: "Raise", Args: "A:value B:value X:number", Flags: "ends", Doc: "X is 0 for raise, 1 for raise A, 2 for raise A from B; unused operands are None"},
	{Name: "Reraise", Args: "A:in", Flags: "ends", Doc: "carry on unwinding with A, adding nothing to its traceback or context"},
	{Name: "EnterHandler", Args: "A:out B:in", Flags: "pure", Doc: "save the exception being handled in A, and make it B"},
	{Name: "LeaveHandler", Args: "A:in", Flags: "pure", Doc: "the exception being handled is again the one saved in A"},
	{Name: "MatchException", Args: "A:out B:in C:value", Doc: "A = whether `except C` catches B"},

	// Suspension. Inside handlers, C is the register that the outermost EnterHandler wrote, and it is
	// exchanged with the exception being handled on the way out and back. Elsewhere C is NoRegister.
	{Name: "Yield", Args: "A:out B:value C:saved", Doc: "A = yield B; an async generator's own yields are told from awaits by this instruction"},
	{Name: "YieldFrom", Args: "A:out B:tmp*2 C:saved X:number", Doc: "A = yield from the iterator B; B+1 starts as None and holds what is sent; X is 1 for an await"},
	{Name: "GetAwaitable", Args: "A:out B:value X:number", Doc: "A = the iterator of await B; X is 1 after __aenter__ and 2 after __aexit__"},

	{Name: "Intrinsic", Args: "A:out B:in*C C:number X:intrinsic", Doc: "A = the IntrinsicID X applied to C registers from B"},
}
