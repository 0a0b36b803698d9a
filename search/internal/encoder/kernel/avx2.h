// SPREAD sets every lane of y, whose lower half is x, to a 32-bit constant. It overwrites AX.
#define SPREAD(bits, x, y) \
	MOVL         $bits, AX; \
	VMOVD        AX, x;     \
	VPBROADCASTD x, y

// REDUCE sets every lane of y to the result of op over all its lanes.
#define REDUCE(op, y, spare) \
	VPERM2F128 $1, y, y, spare; \
	op         spare, y, y;     \
	VPERMILPS  $0x4e, y, spare; \
	op         spare, y, y;     \
	VPERMILPS  $0xb1, y, spare; \
	op         spare, y, y

#define ZERO4(a, b, c, d) \
	VPXOR a, a, a; \
	VPXOR b, b, b; \
	VPXOR c, c, c; \
	VPXOR d, d, d
