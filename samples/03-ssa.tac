# Lesson 3: SSA form, and where PHIs go
# In SSA form (static single assignment) each name is written on one line only, so x becomes x.1,
# x.2 and so on. Where two of them meet, a PHI picks the one that goes with the edge just taken.
# Both x and t are written twice here. Press → and watch which of them gets a PHI.
#
# @dominators: Big does not dominate Exit, because the jump at 64 goes round it. A block's dominance
# frontier is where its dominance ends: one edge past the blocks that it dominates.
# @frontier: So a name that Big writes may reach Exit with either its old value or its new one.
# @frontiers: Type :show dominators and press enter to see them on the dominator tree.
# @place-phi: The new line says: take x as Start left it if we came from Start, and as Big left it
# if we came from Big. Renaming will tell the two apart.
# @end: Now every read names the one line that wrote its value. But no machine has a PHI
# instruction, so the next lessons take PHIs out again.
.passes ssa
.arguments 5

func excess(n):
Start:
    n = param 1
    x = 0
    t = n * n
    if t < 9 goto Exit
Big:
    t = t - 9
    x = t / 2
Exit:
    return x
