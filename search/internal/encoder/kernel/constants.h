// The constants of softmaxVector and geluVector, on both architectures.

// leastExponent, the base-2 logarithm of e, and then the Taylor series of 2^f, highest power first.
// For f from -1/2 to 1/2 its relative error is below 4e-6.
DATA softmax<>+0(SB)/4, $-50.0
DATA softmax<>+4(SB)/4, $1.442695041
DATA softmax<>+8(SB)/4, $0.001333355815
DATA softmax<>+12(SB)/4, $0.009618129108
DATA softmax<>+16(SB)/4, $0.05550410866
DATA softmax<>+20(SB)/4, $0.2402265070
DATA softmax<>+24(SB)/4, $0.6931471806
DATA softmax<>+28(SB)/4, $1.0
GLOBL softmax<>(SB), RODATA|NOPTR, $32

// The polynomial of geluPortable, highest power first, and then the limit on its argument and one half.
DATA gelu<>+0(SB)/4, $0.0000053830
DATA gelu<>+4(SB)/4, $0.0000488906
DATA gelu<>+8(SB)/4, $0.0000380036
DATA gelu<>+12(SB)/4, $0.0032776263
DATA gelu<>+16(SB)/4, $0.0211410061
DATA gelu<>+20(SB)/4, $0.0498673470
DATA gelu<>+24(SB)/4, $1.0
DATA gelu<>+28(SB)/4, $10.0
DATA gelu<>+32(SB)/4, $0.5
GLOBL gelu<>(SB), RODATA|NOPTR, $36
