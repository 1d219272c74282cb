#include "go_asm.h"
#include "textflag.h"

GLOBL ·sigactionFilter(SB), NOPTR|RODATA, $8
DATA ·sigactionFilter(SB)/8, $filter<>(SB)

// filter has C's convention: int filter(int signal, const struct sigaction *set, struct sigaction *old).
// A division by zero raises no signal here, so no driver needs a handler for it.
TEXT filter<>(SB), NOSPLIT|NOFRAME, $0
	CMPW $32, R0
	BHS  pass
	MOVD $const_filteredSignals, R9
	LSRW R0, R9, R9
	TBZ  $0, R9, pass
	MOVD ZR, R1 // only read the handler

pass:
	MOVD $·libcSigaction(SB), R9
	MOVD (R9), R9
	JMP  (R9)
