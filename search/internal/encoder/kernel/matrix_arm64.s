//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon.h"

// The product goes through the rows a tile at a time, and uses these registers:
//
//	R0, R1    the next row of dst, and the bytes between its rows
//	R2, R3    the scales of the tile's rows, and the number of rows left
//	R4, R5    the panel, and its next weights
//	R6, R7    the number of inputs, and the number left
//	R10-R13   the next activations in each row of the tile
//	V0-V15    the sums, four registers for each row
//	V16-V19   activations, one register for each row
//	V20-V23   the weights of four inputs

#define LOAD_WEIGHTS VLD1.P 64(R5), [V20.B16, V21.B16, V22.B16, V23.B16]

#define SDOT_ROW(row, lane) \
	SDOT(16+row, lane, 20, 4*row); SDOT(16+row, lane, 21, 4*row+1); \
	SDOT(16+row, lane, 22, 4*row+2); SDOT(16+row, lane, 23, 4*row+3)

#define SDOT_TILE(lane) LOAD_WEIGHTS; SDOT_ROW(0, lane); SDOT_ROW(1, lane); SDOT_ROW(2, lane); SDOT_ROW(3, lane)

// WIDEN_ROW does the work of SDOT_ROW, for activations that are the same in every lane.
#define WIDEN_ROW(row) \
	SMULL8H(16+row, 20, 24); SMULL28H(16+row, 20, 25); \
	SMULL8H(16+row, 21, 26); SMULL28H(16+row, 21, 27); \
	SMULL8H(16+row, 22, 28); SMULL28H(16+row, 22, 29); \
	SMULL8H(16+row, 23, 30); SMULL28H(16+row, 23, 31); \
	VADDP V25.H8, V24.H8, V24.H8;                      \
	VADDP V27.H8, V26.H8, V26.H8;                      \
	VADDP V29.H8, V28.H8, V28.H8;                      \
	VADDP V31.H8, V30.H8, V30.H8;                      \
	SADALP4S(24, 4*row); SADALP4S(26, 4*row+1); SADALP4S(28, 4*row+2); SADALP4S(30, 4*row+3)

// FINISH scales one register of sums by V16 and V20+i, and adds the biases in V24+i. The result is V28+i.
#define FINISH(sums, i) TO_FLOAT(sums, sums); MUL4S(16, sums, sums); COPY(24+i, 28+i); MLA4S(20+i, sums, 28+i)

#define FINISH_ROW(row) \
	VLD1R.P 4(R2), [V16.S4];                                                      \
	FINISH(4*row, 0); FINISH(4*row+1, 1); FINISH(4*row+2, 2); FINISH(4*row+3, 3); \
	VST1    [V28.S4, V29.S4, V30.S4, V31.S4], (R0);                               \
	ADD     R1, R0

// func multiplyNEON(dst []float32, stride int, values []int8, scales []float32, panel []byte, inputs int, useSDOT bool)
TEXT ·multiplyNEON(SB), NOSPLIT, $0-113
	MOVD  dst_base+0(FP), R0
	MOVD  stride+24(FP), R1
	LSL   $2, R1
	MOVD  values_base+32(FP), R13
	MOVD  scales_base+56(FP), R2
	MOVD  scales_len+64(FP), R3
	MOVD  panel_base+80(FP), R4
	MOVD  inputs+104(FP), R6
	MOVBU useSDOT+112(FP), R8

tile:
	ZERO4(0); ZERO4(4); ZERO4(8); ZERO4(12)
	MOVD R13, R10 // the end of the last row of the tile before
	ADD  R6, R10, R11
	ADD  R6, R11, R12
	ADD  R6, R12, R13
	ADD  $const_headerSize, R4, R5
	MOVD R6, R7
	CBZ  R8, widen

sdot:
	VLD1.P 16(R10), [V16.B16]
	VLD1.P 16(R11), [V17.B16]
	VLD1.P 16(R12), [V18.B16]
	VLD1.P 16(R13), [V19.B16]
	SDOT_TILE(0); SDOT_TILE(1); SDOT_TILE(2); SDOT_TILE(3)
	SUBS   $16, R7
	BNE    sdot
	B      finish

widen:
	VLD1R.P 4(R10), [V16.S4]
	VLD1R.P 4(R11), [V17.S4]
	VLD1R.P 4(R12), [V18.S4]
	VLD1R.P 4(R13), [V19.S4]
	LOAD_WEIGHTS
	WIDEN_ROW(0); WIDEN_ROW(1); WIDEN_ROW(2); WIDEN_ROW(3)
	SUBS    $4, R7
	BNE     widen

finish:
	ADD  $panelHeader_scales, R4, R5
	VLD1 (R5), [V20.S4, V21.S4, V22.S4, V23.S4]
	ADD  $panelHeader_biases, R4, R5
	VLD1 (R5), [V24.S4, V25.S4, V26.S4, V27.S4]
	FINISH_ROW(0); FINISH_ROW(1); FINISH_ROW(2); FINISH_ROW(3)
	SUBS $4, R3
	BNE  tile
	RET
