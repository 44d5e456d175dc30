# One way out of a loop
#
# This search leaves its loop for `missing` or for `found`. The unify-exits pass leads both edges
# through one guard block, which tests a PHI to see where to go on. `:show cfg` draws the change.
#
# The guard adds a path from `loop` to `found` that never runs, and on it `square` has no def. So
# `square` gets a PHI in the guard. Ask `:dominates square` before and after each step.
.passes ssa,unify-exits

func root(n):
    i = 0
loop:
    if i > n goto missing
body:
    square = i * i
    if square >= n goto found
next:
    i = i + 1
    goto loop
found:
    return i, square
missing:
    return -1
