//go:build !purego

#include "textflag.h"
#include "neon.h"

// DOT16 adds 16 products to sum. Two products of values from -127 to 127 fit in 16 bits.
#define DOT16(a, b, sum) \
	SMULL8H(a, b, 16);  \
	SMLAL28H(a, b, 16); \
	SADALP4S(16, sum)

// func dotVector(a, b []int8) int32
TEXT ·dotVector(SB), NOSPLIT, $0-52
	MOVD a_base+0(FP), R0
	MOVD a_len+8(FP), R2
	MOVD b_base+24(FP), R1
	ZERO(0)
	ZERO(1)

loop:
	VLD1.P 64(R0), [V4.B16, V5.B16, V6.B16, V7.B16]
	VLD1.P 64(R1), [V8.B16, V9.B16, V10.B16, V11.B16]
	DOT16(4, 8, 0); DOT16(5, 9, 1); DOT16(6, 10, 0); DOT16(7, 11, 1)
	SUBS   $64, R2
	BNE    loop

	VADD  V1.S4, V0.S4, V0.S4
	VADDV V0.S4, V0
	FMOVS F0, R0
	MOVW  R0, ret+48(FP)
	RET

// func hammingVector(distances []uint16, records []byte, stride int, query []byte)
TEXT ·hammingVector(SB), NOSPLIT, $0-80
	MOVD distances_base+0(FP), R0
	MOVD distances_len+8(FP), R1
	MOVD records_base+24(FP), R2
	MOVD stride+48(FP), R3
	MOVD query_base+56(FP), R4
	MOVD query_len+64(FP), R5
	ADD  R4, R5

record:
	ZERO(0)
	MOVD R2, R6
	MOVD R4, R7

bytes:
	VLD1.P 16(R6), [V1.B16]
	VLD1.P 16(R7), [V2.B16]
	VEOR   V2.B16, V1.B16, V1.B16
	VCNT   V1.B16, V1.B16
	UADALP8H(1, 0)
	CMP    R5, R7
	BNE    bytes

	VADDV  V0.H8, V0
	VST1.P V0.H[0], 2(R0)
	ADD    R3, R2
	SUBS   $1, R1
	BNE    record
	RET
