//go:build !purego

#include "textflag.h"
#include "avx2.h"

// DOT32 adds 32 products to sum. VPMADDUBSW needs one unsigned operand, so the signs of a move to b.
#define DOT32(at, sum) \
	VMOVDQU    at(SI), Y2; \
	VMOVDQU    at(DI), Y3; \
	VPSIGNB    Y2, Y3, Y3; \
	VPABSB     Y2, Y2;     \
	VPMADDUBSW Y3, Y2, Y2; \
	VPMADDWD   Y4, Y2, Y2; \
	VPADDD     Y2, sum, sum

// func dotVector(a, b []int8) int32
TEXT ·dotVector(SB), NOSPLIT, $0-52
	MOVQ  a_base+0(FP), SI
	MOVQ  a_len+8(FP), CX
	MOVQ  b_base+24(FP), DI
	SPREAD(0x00010001, X4, Y4)
	VPXOR Y0, Y0, Y0

loop:
	DOT32(0, Y0)
	DOT32(32, Y0)
	ADDQ $64, SI
	ADDQ $64, DI
	SUBQ $64, CX
	JNZ  loop

	REDUCE(VPADDD, Y0, Y1)
	VMOVD X0, AX
	MOVL  AX, ret+48(FP)
	VZEROUPPER
	RET

// COUNT sets n to the number of bits in which two words differ.
#define COUNT(record, query, n) \
	MOVQ    record, n; \
	XORQ    query, n;  \
	POPCNTQ n, n

// AHEAD is how many bytes ahead a scan prefetches. A prefetch is only a hint, so it cannot fault beyond the records.
#define AHEAD 4096

// func hammingVector(distances []uint16, records []byte, stride int, query []byte)
TEXT ·hammingVector(SB), NOSPLIT, $0-80
	MOVQ distances_base+0(FP), DI
	MOVQ distances_len+8(FP), CX
	MOVQ records_base+24(FP), SI
	MOVQ stride+48(FP), DX
	MOVQ query_base+56(FP), R8
	MOVQ query_len+64(FP), R9
	CMPQ R9, $48
	JEQ  sixWords

record:
	PREFETCHT0 AHEAD(SI)
	XORL       AX, AX
	XORL       BX, BX

words:
	COUNT((SI)(BX*1), (R8)(BX*1), R10)
	COUNT(8(SI)(BX*1), 8(R8)(BX*1), R11)
	ADDL R10, AX
	ADDL R11, AX
	ADDQ $16, BX
	CMPQ BX, R9
	JNE  words

	MOVW AX, (DI)
	ADDQ $2, DI
	ADDQ DX, SI
	DECQ CX
	JNZ  record
	RET

	// The query of a model with 384 dimensions fits in registers.
sixWords:
	MOVQ 40(R8), R13
	MOVQ 32(R8), R12
	MOVQ 24(R8), R11
	MOVQ 16(R8), R10
	MOVQ 8(R8), R9
	MOVQ (R8), R8

sixWordRecord:
	PREFETCHT0 AHEAD(SI)
	COUNT((SI), R8, AX)
	COUNT(8(SI), R9, BX); ADDL BX, AX
	COUNT(16(SI), R10, BX); ADDL BX, AX
	COUNT(24(SI), R11, BX); ADDL BX, AX
	COUNT(32(SI), R12, BX); ADDL BX, AX
	COUNT(40(SI), R13, BX); ADDL BX, AX
	MOVW AX, (DI)
	ADDQ $2, DI
	ADDQ DX, SI
	DECQ CX
	JNZ  sixWordRecord
	RET
