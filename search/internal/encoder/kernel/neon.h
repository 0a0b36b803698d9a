// Go's assembler lacks most of NEON's arithmetic, so these macros encode it. They take the numbers
// of vector registers, in Go's order: SUB4S(m, n, d) sets d to n-m.
#define ENCODE(opcode, m, n, d) WORD $(opcode | (m)<<16 | (n)<<5 | (d))

#define COPY(n, d) ENCODE(0x4ea01c00, n, n, d) // orr

// These work on four float32s.
#define ADD4S(m, n, d)  ENCODE(0x4e20d400, m, n, d) // fadd
#define SUB4S(m, n, d)  ENCODE(0x4ea0d400, m, n, d) // fsub
#define MUL4S(m, n, d)  ENCODE(0x6e20dc00, m, n, d) // fmul
#define MLA4S(m, n, d)  ENCODE(0x4e20cc00, m, n, d) // fmla: adds the product to d
#define DIV4S(m, n, d)  ENCODE(0x6e20fc00, m, n, d) // fdiv
#define MAX4S(m, n, d)  ENCODE(0x4e20f400, m, n, d) // fmax
#define MIN4S(m, n, d)  ENCODE(0x4ea0f400, m, n, d) // fmin
#define ABS4S(n, d)     ENCODE(0x4ea0f800, 0, n, d) // fabs
#define SQRT4S(n, d)    ENCODE(0x6ea1f800, 0, n, d) // fsqrt
#define TO_INT(n, d)    ENCODE(0x4e21a800, 0, n, d) // fcvtns: ties go to even
#define TO_FLOAT(n, d)  ENCODE(0x4e21d800, 0, n, d) // scvtf

// These set every lane of d to the sum or the maximum of its lanes.
#define SUM_LANES(d) ENCODE(0x6e20d400, d, d, d); ENCODE(0x6e20d400, d, d, d) // faddp
#define MAX_LANES(d) ENCODE(0x6e20f400, d, d, d); ENCODE(0x6e20f400, d, d, d) // fmaxp

// These multiply the lower or the upper eight signed bytes into 16 bits.
#define SMULL8H(m, n, d)  ENCODE(0x0e20c000, m, n, d)
#define SMULL28H(m, n, d) ENCODE(0x4e20c000, m, n, d)
#define SMLAL28H(m, n, d) ENCODE(0x4e208000, m, n, d) // adds the products to d

// These add each pair of neighbouring lanes of n to a lane of d that is twice as wide.
#define SADALP4S(n, d) ENCODE(0x4e606800, 0, n, d)
#define UADALP8H(n, d) ENCODE(0x6e206800, 0, n, d)

// SDOT adds to each lane of d the dot product of that lane's four bytes in n with those in one lane of m.
#define SDOT(m, lane, n, d) ENCODE(0x4f80e000 | ((lane)&1)<<21 | ((lane)>>1)<<11, m, n, d)

#define ZERO(d)      ENCODE(0x4f00e400, 0, 0, d) // movi
#define ZERO4(first) ZERO(first); ZERO(first+1); ZERO(first+2); ZERO(first+3)
