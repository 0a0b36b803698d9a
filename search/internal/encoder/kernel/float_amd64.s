//go:build !purego

#include "textflag.h"
#include "avx2.h"
#include "constants.h"

// ADD_ROW adds one value of a times one row of a panel.
#define ADD_ROW(value, left, right) \
	VBROADCASTSS value, Y10;    \
	VFMADD231PS  Y8, Y10, left; \
	VFMADD231PS  Y9, Y10, right

#define STORE_ROW(left, right) \
	VMOVUPS left, (AX);    \
	VMOVUPS right, 32(AX); \
	ADDQ    DX, AX

// func productVector(dst, a []float32, stride int, b []float32, depth int)
TEXT ·productVector(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), DX  // also the bytes in each of its four rows
	LEAQ (DI)(DX*1), R10
	MOVQ stride+48(FP), R8
	SHLQ $2, R8
	LEAQ (R8)(R8*2), R9
	MOVQ b_base+56(FP), BX

panel:
	ZERO4(Y0, Y1, Y2, Y3)
	ZERO4(Y4, Y5, Y6, Y7)
	MOVQ a_base+24(FP), SI
	MOVQ depth+80(FP), CX

step:
	VMOVUPS (BX), Y8
	VMOVUPS 32(BX), Y9
	ADD_ROW((SI), Y0, Y1)
	ADD_ROW((SI)(R8*1), Y2, Y3)
	ADD_ROW((SI)(R8*2), Y4, Y5)
	ADD_ROW((SI)(R9*1), Y6, Y7)
	ADDQ    $64, BX
	ADDQ    $4, SI
	DECQ    CX
	JNZ     step

	MOVQ DI, AX
	STORE_ROW(Y0, Y1); STORE_ROW(Y2, Y3); STORE_ROW(Y4, Y5); STORE_ROW(Y6, Y7)
	ADDQ $64, DI
	CMPQ DI, R10
	JNE  panel
	VZEROUPPER
	RET

// EXP replaces eight values with e to the power of their distance from the peak, and adds them to sum.
// It splits that power of 2 into a whole number, which goes into the result's exponent, and a fraction.
#define EXP(at, sum) \
	VMOVUPS     at(SI)(AX*4), Y3; \
	VSUBPS      Y0, Y3, Y3;       \
	VMAXPS      Y3, Y7, Y3;       \
	VMULPS      Y8, Y3, Y3;       \
	VCVTPS2DQ   Y3, Y4;           \
	VCVTDQ2PS   Y4, Y5;           \
	VSUBPS      Y5, Y3, Y3;       \
	VMOVAPS     Y9, Y5;           \
	VFMADD213PS Y10, Y3, Y5;      \
	VFMADD213PS Y11, Y3, Y5;      \
	VFMADD213PS Y12, Y3, Y5;      \
	VFMADD213PS Y13, Y3, Y5;      \
	VFMADD213PS Y14, Y3, Y5;      \
	VPSLLD      $23, Y4, Y4;      \
	VPADDD      Y4, Y5, Y5;       \
	VMOVUPS     Y5, at(SI)(AX*4); \
	VADDPS      Y5, sum, sum

// func softmaxVector(x []float32)
TEXT ·softmaxVector(SB), NOSPLIT, $0-24
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), CX
	VBROADCASTSS softmax<>+0(SB), Y7
	VBROADCASTSS softmax<>+4(SB), Y8
	VBROADCASTSS softmax<>+8(SB), Y9
	VBROADCASTSS softmax<>+12(SB), Y10
	VBROADCASTSS softmax<>+16(SB), Y11
	VBROADCASTSS softmax<>+20(SB), Y12
	VBROADCASTSS softmax<>+24(SB), Y13
	VBROADCASTSS softmax<>+28(SB), Y14
	VMOVUPS      (SI), Y0
	VMOVAPS      Y0, Y1
	XORL         AX, AX

peak:
	VMAXPS (SI)(AX*4), Y0, Y0
	VMAXPS 32(SI)(AX*4), Y1, Y1
	ADDQ   $16, AX
	CMPQ   AX, CX
	JNE    peak

	VMAXPS Y1, Y0, Y0
	REDUCE(VMAXPS, Y0, Y1)
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	XORL   AX, AX

powers:
	EXP(0, Y1)
	EXP(32, Y2)
	ADDQ $16, AX
	CMPQ AX, CX
	JNE  powers

	VADDPS Y2, Y1, Y1
	REDUCE(VADDPS, Y1, Y2)
	VDIVPS Y1, Y14, Y0

divide:
	VMULPS  (SI), Y0, Y1
	VMULPS  32(SI), Y0, Y2
	VMOVUPS Y1, (SI)
	VMOVUPS Y2, 32(SI)
	ADDQ    $64, SI
	SUBQ    $16, CX
	JNZ     divide
	VZEROUPPER
	RET

// func geluVector(x []float32)
TEXT ·geluVector(SB), NOSPLIT, $0-24
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), CX
	SPREAD(0x7fffffff, X5, Y5)
	VBROADCASTSS gelu<>+0(SB), Y6
	VBROADCASTSS gelu<>+4(SB), Y7
	VBROADCASTSS gelu<>+8(SB), Y8
	VBROADCASTSS gelu<>+12(SB), Y9
	VBROADCASTSS gelu<>+16(SB), Y10
	VBROADCASTSS gelu<>+20(SB), Y11
	VBROADCASTSS gelu<>+24(SB), Y12
	VBROADCASTSS gelu<>+28(SB), Y13
	VBROADCASTSS gelu<>+32(SB), Y14

loop:
	VMOVUPS     (SI), Y0
	VANDPS      Y5, Y0, Y1
	VADDPS      Y1, Y0, Y0  // v + |v|
	VMINPS      Y13, Y1, Y1 // t
	VMOVAPS     Y6, Y2
	VFMADD213PS Y7, Y1, Y2
	VFMADD213PS Y8, Y1, Y2
	VFMADD213PS Y9, Y1, Y2
	VFMADD213PS Y10, Y1, Y2
	VFMADD213PS Y11, Y1, Y2
	VFMADD213PS Y12, Y1, Y2 // p
	VMULPS      Y2, Y2, Y2
	VMULPS      Y2, Y2, Y2
	VMULPS      Y2, Y2, Y2
	VMULPS      Y2, Y2, Y2
	VDIVPS      Y2, Y1, Y1
	VSUBPS      Y1, Y0, Y0
	VMULPS      Y14, Y0, Y0
	VMOVUPS     Y0, (SI)
	ADDQ        $32, SI
	SUBQ        $8, CX
	JNZ         loop
	VZEROUPPER
	RET

// func addNormVector(x, y, gain, bias []float32, epsilon float32)
TEXT ·addNormVector(SB), NOSPLIT, $0-100
	MOVQ      x_base+0(FP), DI
	MOVQ      x_len+8(FP), CX
	MOVQ      y_base+24(FP), SI
	MOVQ      gain_base+48(FP), R8
	MOVQ      bias_base+72(FP), R9
	SPREAD(0x3f800000, X5, Y5)     // 1
	VMOVD     CX, X4
	VPBROADCASTD X4, Y4
	VCVTDQ2PS Y4, Y4               // the length
	ZERO4(Y0, Y1, Y2, Y3)
	XORL      AX, AX

add:
	VMOVUPS (DI)(AX*4), Y2
	VADDPS  (SI)(AX*4), Y2, Y2
	VMOVUPS Y2, (DI)(AX*4)
	VADDPS  Y2, Y0, Y0
	ADDQ    $8, AX
	CMPQ    AX, CX
	JNE     add

	REDUCE(VADDPS, Y0, Y2)
	VDIVPS Y4, Y0, Y0 // the mean
	XORL   AX, AX

squares:
	VSUBPS      (DI)(AX*4), Y0, Y2
	VFMADD231PS Y2, Y2, Y1
	ADDQ        $8, AX
	CMPQ        AX, CX
	JNE         squares

	REDUCE(VADDPS, Y1, Y2)
	VDIVPS       Y4, Y1, Y1
	VBROADCASTSS epsilon+96(FP), Y2
	VADDPS       Y2, Y1, Y1
	VSQRTPS      Y1, Y1
	VDIVPS       Y1, Y5, Y1 // the factor
	XORL         AX, AX

scale:
	VMOVUPS     (DI)(AX*4), Y2
	VSUBPS      Y0, Y2, Y2
	VMULPS      Y1, Y2, Y2
	VMOVUPS     (R9)(AX*4), Y3
	VFMADD231PS (R8)(AX*4), Y2, Y3
	VMOVUPS     Y3, (DI)(AX*4)
	ADDQ        $8, AX
	CMPQ        AX, CX
	JNE         scale
	VZEROUPPER
	RET
