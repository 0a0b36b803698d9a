//go:build !purego

#include "textflag.h"
#include "neon.h"
#include "constants.h"

// ADD_ROW adds the next value of one row of a times one row of a panel.
#define ADD_ROW(row, sums) \
	VLD1R.P 4(row), [V16.S4]; \
	MLA4S(16, 20, sums); MLA4S(16, 21, sums+1); MLA4S(16, 22, sums+2); MLA4S(16, 23, sums+3)

// func productVector(dst, a []float32, stride int, b []float32, depth int)
TEXT ·productVector(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1  // also the bytes in each of its four rows
	ADD  R1, R0, R2
	MOVD stride+48(FP), R3
	MOVD b_base+56(FP), R4

panel:
	ZERO4(0); ZERO4(4); ZERO4(8); ZERO4(12)
	MOVD a_base+24(FP), R10
	ADD  R3<<2, R10, R11
	ADD  R3<<2, R11, R12
	ADD  R3<<2, R12, R13
	MOVD depth+80(FP), R5

step:
	VLD1.P 64(R4), [V20.S4, V21.S4, V22.S4, V23.S4]
	ADD_ROW(R10, 0); ADD_ROW(R11, 4); ADD_ROW(R12, 8); ADD_ROW(R13, 12)
	SUBS   $1, R5
	BNE    step

	MOVD   R0, R6
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], (R6)(R1)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], (R6)(R1)
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], (R6)(R1)
	VST1   [V12.S4, V13.S4, V14.S4, V15.S4], (R6)
	ADD    $64, R0
	CMP    R2, R0
	BNE    panel
	RET

// HORNER sets d to p*x + coefficient.
#define HORNER(p, x, coefficient, d) COPY(coefficient, d); MLA4S(p, x, d)

// EXP replaces x with e to the power of its distance from the peak in V4. The register v is x by name.
// It splits that power of 2 into a whole number, which goes into the result's exponent, and a fraction.
#define EXP(x, v) \
	SUB4S(4, x, x); MAX4S(16, x, x); MUL4S(17, x, x);              \
	TO_INT(x, 6); TO_FLOAT(6, 7); SUB4S(7, x, x);                  \
	HORNER(18, x, 19, 7); HORNER(7, x, 20, 8); HORNER(8, x, 21, 7); \
	HORNER(7, x, 22, 8); HORNER(8, x, 23, 7);                      \
	VSHL $23, V6.S4, V6.S4;                                        \
	VADD V6.S4, V7.S4, v.S4

// FOLD combines V0 to V3 into result.
#define FOLD(op, result) op(1, 0, 0); op(3, 2, 2); op(2, 0, 0); op(0, result, result)

// func softmaxVector(x []float32)
TEXT ·softmaxVector(SB), NOSPLIT, $0-24
	MOVD    x_base+0(FP), R0
	MOVD    x_len+8(FP), R1
	ADD     R1<<2, R0, R1
	MOVD    $softmax<>(SB), R2
	VLD4R.P 16(R2), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD4R   (R2), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD1    (R0), [V4.S4]
	MOVD    R0, R2

peak:
	VLD1.P 64(R2), [V0.S4, V1.S4, V2.S4, V3.S4]
	FOLD(MAX4S, 4)
	CMP    R1, R2
	BNE    peak

	MAX_LANES(4)
	ZERO(5)
	MOVD R0, R2

powers:
	VLD1   (R2), [V0.S4, V1.S4, V2.S4, V3.S4]
	EXP(0, V0); EXP(1, V1); EXP(2, V2); EXP(3, V3)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R2)
	FOLD(ADD4S, 5)
	CMP    R1, R2
	BNE    powers

	SUM_LANES(5)
	DIV4S(5, 23, 5)

divide:
	VLD1   (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	MUL4S(5, 0, 0); MUL4S(5, 1, 1); MUL4S(5, 2, 2); MUL4S(5, 3, 3)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	CMP    R1, R0
	BNE    divide
	RET

// func geluVector(x []float32)
TEXT ·geluVector(SB), NOSPLIT, $0-24
	MOVD    x_base+0(FP), R0
	MOVD    x_len+8(FP), R1
	MOVD    $gelu<>(SB), R2
	VLD4R.P 16(R2), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD4R.P 16(R2), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD1R   (R2), [V24.S4]

loop:
	VLD1   (R0), [V0.S4]
	ABS4S(0, 1)
	ADD4S(1, 0, 0)  // v + |v|
	MIN4S(23, 1, 1) // t
	HORNER(16, 1, 17, 2); HORNER(2, 1, 18, 3); HORNER(3, 1, 19, 2)
	HORNER(2, 1, 20, 3); HORNER(3, 1, 21, 2); HORNER(2, 1, 22, 3) // p
	MUL4S(3, 3, 3); MUL4S(3, 3, 3); MUL4S(3, 3, 3); MUL4S(3, 3, 3)
	DIV4S(3, 1, 1)
	SUB4S(1, 0, 0)
	MUL4S(24, 0, 0)
	VST1.P [V0.S4], 16(R0)
	SUBS   $4, R1
	BNE    loop
	RET

// func addNormVector(x, y, gain, bias []float32, epsilon float32)
TEXT ·addNormVector(SB), NOSPLIT, $0-100
	MOVD  x_base+0(FP), R0
	MOVD  x_len+8(FP), R1
	MOVD  y_base+24(FP), R2
	MOVD  gain_base+48(FP), R3
	MOVD  bias_base+72(FP), R4
	FMOVS epsilon+96(FP), F16
	VDUP  V16.S[0], V16.S4
	FMOVS $1.0, F17
	VDUP  V17.S[0], V17.S4
	VDUP  R1, V18.S4
	TO_FLOAT(18, 18)           // the length
	ADD   R1<<2, R0, R1
	ZERO4(8)
	MOVD  R0, R5

add:
	VLD1   (R5), [V0.S4, V1.S4]
	VLD1.P 32(R2), [V2.S4, V3.S4]
	ADD4S(2, 0, 0); ADD4S(3, 1, 1)
	VST1.P [V0.S4, V1.S4], 32(R5)
	ADD4S(0, 8, 8); ADD4S(1, 9, 9)
	CMP    R1, R5
	BNE    add

	ADD4S(9, 8, 8)
	SUM_LANES(8)
	DIV4S(18, 8, 8) // the mean
	MOVD R0, R5

squares:
	VLD1.P 32(R5), [V0.S4, V1.S4]
	SUB4S(8, 0, 0); SUB4S(8, 1, 1)
	MLA4S(0, 0, 10); MLA4S(1, 1, 11)
	CMP    R1, R5
	BNE    squares

	ADD4S(11, 10, 10)
	SUM_LANES(10)
	DIV4S(18, 10, 10)
	ADD4S(16, 10, 10)
	SQRT4S(10, 10)
	DIV4S(10, 17, 10) // the factor

scale:
	VLD1   (R0), [V0.S4, V1.S4]
	VLD1.P 32(R3), [V2.S4, V3.S4]
	VLD1.P 32(R4), [V4.S4, V5.S4]
	SUB4S(8, 0, 0); SUB4S(8, 1, 1)
	MUL4S(10, 0, 0); MUL4S(10, 1, 1)
	MLA4S(2, 0, 4); MLA4S(3, 1, 5)
	VST1.P [V4.S4, V5.S4], 32(R0)
	CMP    R1, R0
	BNE    scale
	RET
