	.file	0 "/src" "f\303\251.c" md5 0x00
	.globl	f                               # -- Begin function f
f:                                      # @f
# %bb.0:                                # %entry
	.loc	0 3 7 prologue_end              # f.c:3:7
	movl	%edi, 12(%rsp)                  # 4-byte Spill
.LBB0_1:                                # =>This Inner Loop Header: Depth=1
	.file	1 "f.h"
	.loc	1 2 1
	#APP
again:
	nop
	#NO_APP
.Ltmp0:
	imull	12(%rsp), %eax                  # 4-byte Folded Reload
	jne	.LBB0_1
.Lfunc_end0:
                                        # -- End function
