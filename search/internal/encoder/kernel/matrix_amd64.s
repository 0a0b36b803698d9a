//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Both products go through the rows a tile at a time, and use these registers:
//
//	DI, DX   the next row of dst, and the bytes between its rows
//	SI       the next activations in the tile's first row
//	R8, R9   the number of inputs, and three times that
//	R10, R11 the scales of the tile's rows, and the number of rows left
//	R12, BX  the panel, and its next weights
//	CX       the number of inputs left

DATA ones<>+0(SB)/8, $0x0001000100010001
DATA ones<>+8(SB)/8, $0x0001000100010001
DATA ones<>+16(SB)/8, $0x0001000100010001
DATA ones<>+24(SB)/8, $0x0001000100010001
GLOBL ones<>(SB), RODATA|NOPTR, $32

#define START_AVX2(left, right) \
	VMOVDQU panelHeader_corrections(R12), left; \
	VMOVDQU (panelHeader_corrections+32)(R12), right

// ADD_AVX2 adds the products of eight inputs of one row. The 16-bit sums cannot overflow: see sumLimit.
#define ADD_AVX2(first, second, left, right) \
	VPBROADCASTD first, Y12;           \
	VPBROADCASTD second, Y13;          \
	VPMADDUBSW   Y8, Y12, Y14;         \
	VPMADDUBSW   Y10, Y13, Y15;        \
	VPMADDUBSW   Y9, Y12, Y12;         \
	VPMADDUBSW   Y11, Y13, Y13;        \
	VPADDW       Y15, Y14, Y14;        \
	VPADDW       Y13, Y12, Y12;        \
	VPMADDWD     ones<>(SB), Y14, Y14; \
	VPMADDWD     ones<>(SB), Y12, Y12; \
	VPADDD       Y14, left, left;      \
	VPADDD       Y12, right, right

// FINISH scales a register of sums, adds the biases and stores the result.
#define FINISH(sums, rowScale, scales, biases, at) \
	VCVTDQ2PS   sums, sums;           \
	VMULPS      rowScale, sums, sums; \
	VFMADD213PS biases, scales, sums; \
	VMOVUPS     sums, at(DI)

#define FINISH_AVX2(row, left, right) \
	VBROADCASTSS (4*row)(R10), Y12;  \
	FINISH(left, Y12, Y8, Y10, 0);   \
	FINISH(right, Y12, Y9, Y11, 32); \
	ADDQ         DX, DI

// func multiplyAVX2(dst []float32, stride int, values []int8, scales []float32, panel []byte, inputs int)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-112
	MOVQ dst_base+0(FP), DI
	MOVQ stride+24(FP), DX
	SHLQ $2, DX
	MOVQ values_base+32(FP), SI
	MOVQ scales_base+56(FP), R10
	MOVQ scales_len+64(FP), R11
	MOVQ panel_base+80(FP), R12
	MOVQ inputs+104(FP), R8
	LEAQ (R8)(R8*2), R9

tile:
	START_AVX2(Y0, Y1); START_AVX2(Y2, Y3); START_AVX2(Y4, Y5); START_AVX2(Y6, Y7)
	LEAQ const_headerSize(R12), BX
	MOVQ R8, CX

inputs:
	VMOVDQU (BX), Y8
	VMOVDQU 32(BX), Y9
	VMOVDQU 64(BX), Y10
	VMOVDQU 96(BX), Y11
	ADD_AVX2((SI), 4(SI), Y0, Y1)
	ADD_AVX2((SI)(R8*1), 4(SI)(R8*1), Y2, Y3)
	ADD_AVX2((SI)(R8*2), 4(SI)(R8*2), Y4, Y5)
	ADD_AVX2((SI)(R9*1), 4(SI)(R9*1), Y6, Y7)
	ADDQ    $128, BX
	ADDQ    $8, SI
	SUBQ    $8, CX
	JNZ     inputs

	VMOVUPS panelHeader_scales(R12), Y8
	VMOVUPS (panelHeader_scales+32)(R12), Y9
	VMOVUPS panelHeader_biases(R12), Y10
	VMOVUPS (panelHeader_biases+32)(R12), Y11
	FINISH_AVX2(0, Y0, Y1); FINISH_AVX2(1, Y2, Y3); FINISH_AVX2(2, Y4, Y5); FINISH_AVX2(3, Y6, Y7)
	ADDQ    R9, SI
	ADDQ    $16, R10
	SUBQ    $4, R11
	JNZ     tile
	VZEROUPPER
	RET

// LOAD_PANELS loads 64 bytes from the same place in each of the four panels.
// AX is the size of a panel, and R13 three times that.
#define LOAD_PANELS(at, base, a, b, c, d) \
	VMOVDQU32 at(base), a;       \
	VMOVDQU32 at(base)(AX*1), b; \
	VMOVDQU32 at(base)(AX*2), c; \
	VMOVDQU32 at(base)(R13*1), d

// ADD_VNNI adds the products of four inputs of one row.
#define ADD_VNNI(inputs, a, b, c, d) \
	VPBROADCASTD inputs, Z24; \
	VPDPBUSD     Z16, Z24, a; \
	VPDPBUSD     Z17, Z24, b; \
	VPDPBUSD     Z18, Z24, c; \
	VPDPBUSD     Z19, Z24, d

#define FINISH_VNNI(row, a, b, c, d) \
	VBROADCASTSS (4*row)(R10), Z24; \
	FINISH(a, Z24, Z16, Z20, 0);    \
	FINISH(b, Z24, Z17, Z21, 64);   \
	FINISH(c, Z24, Z18, Z22, 128);  \
	FINISH(d, Z24, Z19, Z23, 192);  \
	ADDQ         DX, DI

// func multiplyVNNI(dst []float32, stride int, values []int8, scales []float32, panels []byte, inputs int)
TEXT ·multiplyVNNI(SB), NOSPLIT, $0-112
	MOVQ dst_base+0(FP), DI
	MOVQ stride+24(FP), DX
	SHLQ $2, DX
	MOVQ values_base+32(FP), SI
	MOVQ scales_base+56(FP), R10
	MOVQ scales_len+64(FP), R11
	MOVQ panels_base+80(FP), R12
	MOVQ panels_len+88(FP), AX
	SHRQ $2, AX
	LEAQ (AX)(AX*2), R13
	MOVQ inputs+104(FP), R8
	LEAQ (R8)(R8*2), R9

tile:
	LOAD_PANELS(panelHeader_corrections, R12, Z0, Z1, Z2, Z3)
	LOAD_PANELS(panelHeader_corrections, R12, Z4, Z5, Z6, Z7)
	LOAD_PANELS(panelHeader_corrections, R12, Z8, Z9, Z10, Z11)
	LOAD_PANELS(panelHeader_corrections, R12, Z12, Z13, Z14, Z15)
	LEAQ const_headerSize(R12), BX
	MOVQ R8, CX

inputs:
	LOAD_PANELS(0, BX, Z16, Z17, Z18, Z19)
	ADD_VNNI((SI), Z0, Z1, Z2, Z3)
	ADD_VNNI((SI)(R8*1), Z4, Z5, Z6, Z7)
	ADD_VNNI((SI)(R8*2), Z8, Z9, Z10, Z11)
	ADD_VNNI((SI)(R9*1), Z12, Z13, Z14, Z15)
	ADDQ $64, BX
	ADDQ $4, SI
	SUBQ $4, CX
	JNZ  inputs

	LOAD_PANELS(panelHeader_scales, R12, Z16, Z17, Z18, Z19)
	LOAD_PANELS(panelHeader_biases, R12, Z20, Z21, Z22, Z23)
	FINISH_VNNI(0, Z0, Z1, Z2, Z3)
	FINISH_VNNI(1, Z4, Z5, Z6, Z7)
	FINISH_VNNI(2, Z8, Z9, Z10, Z11)
	FINISH_VNNI(3, Z12, Z13, Z14, Z15)
	ADDQ R9, SI
	ADDQ $16, R10
	SUBQ $4, R11
	JNZ  tile
	VZEROUPPER
	RET
