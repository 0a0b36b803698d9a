//go:build !purego

#include "textflag.h"
#include "neon.h"

// LOAD_ROTATED loads four values and does the two steps of the transform that stay within v.
// A step adds each lane's partner to the lane times 1 or -1, which is exact.
#define LOAD_ROTATED(v) \
	VLD1.P 16(R1), [v.S4];              \
	VREV64 v.S4, V16.S4;                \
	VFMLA  V17.S4, v.S4, V16.S4;        \
	VEXT   $8, V16.B16, V16.B16, v.B16; \
	VFMLA  V18.S4, V16.S4, v.S4

// BUTTERFLY sets a to a+b and b to a-b.
#define BUTTERFLY(a, b) SUB4S(b, a, 16); ADD4S(b, a, a); COPY(16, b)

// TWO_STEPS transforms four registers whose numbers are gap apart.
#define TWO_STEPS(a, gap) \
	BUTTERFLY(a, a+gap); BUTTERFLY(a+2*gap, a+3*gap); \
	BUTTERFLY(a, a+2*gap); BUTTERFLY(a+gap, a+3*gap)

// RAISE_PEAK raises V19 to the magnitudes in four registers, which it overwrites.
#define RAISE_PEAK(a) \
	ABS4S(a, a); ABS4S(a+1, a+1); ABS4S(a+2, a+2); ABS4S(a+3, a+3); \
	MAX4S(a+1, a, a); MAX4S(a+3, a+2, a+2); MAX4S(a+2, a, a); MAX4S(a, 19, 19)

// func rotateVector(dst, x []float32) float32
TEXT ·rotateVector(SB), NOSPLIT, $0-52
	MOVD  dst_base+0(FP), R0
	MOVD  x_base+24(FP), R1
	MOVD  x_len+32(FP), R2
	MOVD  $0xbf8000003f800000, R3
	VDUP  R3, V17.D2              // 1, -1, 1, -1
	VZIP1 V17.S4, V17.S4, V18.S4  // 1, 1, -1, -1
	ZERO(19)

block:
	LOAD_ROTATED(V0); LOAD_ROTATED(V1); LOAD_ROTATED(V2); LOAD_ROTATED(V3)
	LOAD_ROTATED(V4); LOAD_ROTATED(V5); LOAD_ROTATED(V6); LOAD_ROTATED(V7)
	LOAD_ROTATED(V8); LOAD_ROTATED(V9); LOAD_ROTATED(V10); LOAD_ROTATED(V11)
	LOAD_ROTATED(V12); LOAD_ROTATED(V13); LOAD_ROTATED(V14); LOAD_ROTATED(V15)
	TWO_STEPS(0, 1); TWO_STEPS(4, 1); TWO_STEPS(8, 1); TWO_STEPS(12, 1)
	TWO_STEPS(0, 4); TWO_STEPS(1, 4); TWO_STEPS(2, 4); TWO_STEPS(3, 4)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R0)
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R0)
	VST1.P [V12.S4, V13.S4, V14.S4, V15.S4], 64(R0)
	RAISE_PEAK(0); RAISE_PEAK(4); RAISE_PEAK(8); RAISE_PEAK(12)
	SUBS   $64, R2
	BNE    block

	MAX_LANES(19)
	FMOVS F19, ret+48(FP)
	RET

#define ROUND(v) MUL4S(4, v, v); TO_INT(v, v)

// func roundVector(dst []int8, x []float32, factor float32)
TEXT ·roundVector(SB), NOSPLIT, $0-52
	MOVD  dst_base+0(FP), R0
	MOVD  x_base+24(FP), R1
	MOVD  x_len+32(FP), R2
	FMOVS factor+48(FP), F4
	VDUP  V4.S[0], V4.S4

loop:
	VLD1.P 64(R1), [V0.S4, V1.S4, V2.S4, V3.S4]
	ROUND(0); ROUND(1); ROUND(2); ROUND(3)
	VUZP1  V1.H8, V0.H8, V0.H8
	VUZP1  V3.H8, V2.H8, V2.H8
	VUZP1  V2.B16, V0.B16, V0.B16
	VST1.P [V0.B16], 16(R0)
	SUBS   $16, R2
	BNE    loop
	RET
