//go:build linux && amd64 && go1.26 && !go1.27 && !race && !msan && !asan

#include "textflag.h"
#include "funcdata.h"

// NEXT_LABEL is LEAQ 2(RIP), AX: the address after the short jump that follows it.
#define NEXT_LABEL BYTE $0x48; BYTE $0x8d; BYTE $0x05; LONG $2

// The frame is where a Go callee may spill its register arguments. Generated stubs
// switch the stack, because a function that writes SP cannot be unwound.
TEXT ·enter(SB), 0, $128-64
	NO_LOCAL_POINTERS
	MOVQ  s+0(FP), R15
	TESTQ R15, R15
	JZ    labels
	MOVQ  code+8(FP), CX
	MOVQ  area+16(FP), R13
	MOVQ  a+24(FP), AX
	MOVQ  b+32(FP), BX
	MOVQ  ·EnterStub(SB), R12
	JMP   R12

labels:
	NEXT_LABEL
	JMP afterCall

	// Machine code comes here to call the func value in DX.
	LEAQ 128(SP), BP
	MOVQ (DX), R12
	CALL R12
	MOVQ s+0(FP), R15
	MOVQ ·ResumeStub(SB), R12
	JMP  R12

afterCall:
	MOVQ AX, ·enterLabels+0(SB)
	NEXT_LABEL
	JMP  afterLeave

	// And here to return.
leave:
	MOVQ AX, result+40(FP)
	MOVQ BX, err_itable+48(FP)
	MOVQ CX, err_data+56(FP)
	RET

afterLeave:
	MOVQ AX, ·enterLabels+8(SB)
	XORL AX, AX
	XORL BX, BX
	XORL CX, CX
	JMP  leave

TEXT ·cpuFeatures(SB), NOSPLIT, $0-4
	MOVL $1, AX
	XORL CX, CX
	CPUID
	MOVL CX, ret+0(FP)
	RET
