#include "go_asm.h"
#include "textflag.h"

#define SIGFPE 8
#define ACTION_SIZE 152 // of the C library's struct sigaction
#define ACTION_FLAGS 136
#define SA_SIGINFO 4

GLOBL ·sigactionFilter(SB), NOPTR|RODATA, $8
DATA ·sigactionFilter(SB)/8, $filter<>(SB)

// filter has C's convention: int filter(int signal, const struct sigaction *set, struct sigaction *old).
TEXT filter<>(SB), NOSPLIT|NOFRAME, $0
	LEAQ  ·libcSigaction(SB), R11
	MOVQ  (R11), R11
	TESTQ SI, SI
	JZ    pass
	CMPL  DI, $32
	JAE   pass
	MOVQ  $const_filteredSignals, AX
	BTL   DI, AX
	JCC   pass

	// PoCL's own handler lets a kernel survive an integer division by zero.
	// It takes a siginfo_t, and unlike LLVM's it isn't one-shot.
	CMPL DI, $SIGFPE
	JNE  onlyRead
	MOVL ACTION_FLAGS(SI), AX
	ANDL $(const_flagResetsSelf|SA_SIGINFO), AX
	CMPL AX, $SA_SIGINFO
	JNE  onlyRead

	// Install a copy that uses the signal stack, as Go requires.
	ADJSP $ACTION_SIZE // which also aligns the stack for the call
	MOVQ  SP, DI
	MOVQ  $(ACTION_SIZE/8), CX
	REP;  MOVSQ
	MOVL  $SIGFPE, DI
	MOVQ  SP, SI
	ORL   $const_flagOnStack, ACTION_FLAGS(SI)
	CALL  R11
	ADJSP $-ACTION_SIZE
	RET

onlyRead:
	XORL SI, SI

pass:
	JMP R11
