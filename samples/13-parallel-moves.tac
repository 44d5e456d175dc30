# Lesson 13: parallel moves
# PHIs can also be kept until the registers are chosen. Then an edge must do all its copies as if at
# once: a parallel move. This loop rotates x, y and z, so each copy would overwrite what another has
# yet to read. Press ] twice to skip the allocation, and then → or z to put the copies in order.
#
# @parallel-move/in-place: The allocator followed its hints, so this edge is free.
# @break-cycle: $r1 <- $r2 means that $r1 must get what $r2 holds now. A spare register breaks the
# cycle, as x' did in lesson 6.
# @move: Now each copy frees the register that the next one writes.
# @end: Three values rotated with four copies.
.registers 4
.allocator linear-scan
.phi late
.passes allocate, rewrite, phi-elim
.arguments 3, 2, 1

func rotate(p, q, r):
Start:
    p = param 1
    q = param 2
    r = param 3
Test:
    x = phi(p: Start, y: Again)
    y = phi(q: Start, z: Again)
    z = phi(r: Start, x: Again)
    if x <= y goto Exit
Again:
    goto Test
Exit:
    return x, y, z
