//go:build !purego

#include "textflag.h"
#include "avx2.h"

// LOAD_ROTATED loads eight values and does the three steps of the transform that stay within y.
// A step adds each lane's partner to the lane times 1 or -1, which is exact.
#define LOAD_ROTATED(at, y) \
	VMOVUPS     at(SI), y;    \
	VPERMILPS   $0xb1, y, Y8; \
	VFMADD213PS Y8, Y9, y;    \
	VPERMILPS   $0x4e, y, Y8; \
	VFMADD213PS Y8, Y10, y;   \
	VPERM2F128  $1, y, y, Y8; \
	VFMADD213PS Y8, Y11, y

// BUTTERFLY sets a to a+b and b to a-b.
#define BUTTERFLY(a, b) \
	VSUBPS  b, a, Y8; \
	VADDPS  b, a, a;  \
	VMOVAPS Y8, b

// STORE_PAIR stores two registers and raises the peak in Y13 to their magnitudes.
#define STORE_PAIR(at, a, b) \
	VMOVUPS a, at(DI);      \
	VMOVUPS b, (at+32)(DI); \
	VANDPS  Y12, a, a;      \
	VANDPS  Y12, b, b;      \
	VMAXPS  a, b, b;        \
	VMAXPS  Y13, b, Y13

// func rotateVector(dst, x []float32) float32
TEXT ·rotateVector(SB), NOSPLIT, $0-52
	MOVQ     dst_base+0(FP), DI
	MOVQ     x_base+24(FP), SI
	MOVQ     x_len+32(FP), CX
	SPREAD(0x3f800000, X0, Y0)  // 1
	SPREAD(0xbf800000, X1, Y1)  // -1
	VBLENDPS $0xaa, Y1, Y0, Y9
	VBLENDPS $0xcc, Y1, Y0, Y10
	VBLENDPS $0xf0, Y1, Y0, Y11
	SPREAD(0x7fffffff, X12, Y12)
	VXORPS   Y13, Y13, Y13

block:
	LOAD_ROTATED(0, Y0); LOAD_ROTATED(32, Y1); LOAD_ROTATED(64, Y2); LOAD_ROTATED(96, Y3)
	LOAD_ROTATED(128, Y4); LOAD_ROTATED(160, Y5); LOAD_ROTATED(192, Y6); LOAD_ROTATED(224, Y7)
	BUTTERFLY(Y0, Y1); BUTTERFLY(Y2, Y3); BUTTERFLY(Y4, Y5); BUTTERFLY(Y6, Y7)
	BUTTERFLY(Y0, Y2); BUTTERFLY(Y1, Y3); BUTTERFLY(Y4, Y6); BUTTERFLY(Y5, Y7)
	BUTTERFLY(Y0, Y4); BUTTERFLY(Y1, Y5); BUTTERFLY(Y2, Y6); BUTTERFLY(Y3, Y7)
	STORE_PAIR(0, Y0, Y1); STORE_PAIR(64, Y2, Y3); STORE_PAIR(128, Y4, Y5); STORE_PAIR(192, Y6, Y7)
	ADDQ $256, SI
	ADDQ $256, DI
	SUBQ $64, CX
	JNZ  block

	REDUCE(VMAXPS, Y13, Y8)
	VMOVSS X13, ret+48(FP)
	VZEROUPPER
	RET

#define LOAD_ROUNDED(at, y) \
	VMULPS    at(SI), Y4, y; \
	VCVTPS2DQ y, y

// func roundVector(dst []int8, x []float32, factor float32)
TEXT ·roundVector(SB), NOSPLIT, $0-52
	MOVQ         dst_base+0(FP), DI
	MOVQ         x_base+24(FP), SI
	MOVQ         x_len+32(FP), CX
	VBROADCASTSS factor+48(FP), Y4
	SPREAD(0x80808080, X5, Y5)

	// Packing works within each half of a register. This permutation puts the values back in order.
	MOVQ      $0x0703060205010400, AX
	VMOVQ     AX, X6
	VPMOVZXBD X6, Y6

loop:
	LOAD_ROUNDED(0, Y0); LOAD_ROUNDED(32, Y1); LOAD_ROUNDED(64, Y2); LOAD_ROUNDED(96, Y3)
	VPACKSSDW Y1, Y0, Y0
	VPACKSSDW Y3, Y2, Y2
	VPACKSSWB Y2, Y0, Y0
	VPERMD    Y0, Y6, Y0
	VPXOR     Y5, Y0, Y0
	VMOVDQU   Y0, (DI)
	ADDQ      $128, SI
	ADDQ      $32, DI
	SUBQ      $32, CX
	JNZ       loop
	VZEROUPPER
	RET
