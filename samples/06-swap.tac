# Lesson 6: the swap
# The PHIs of a block all read their sources first, and then all write. So these two swap x and y on
# the way from Again. The copies x = y and y = x, one after the other, would leave both with the old
# y. Press → and watch the copies that appear in Again.
#
# @phi-copy: The old y goes into x', so x itself is still there for the other PHI to read.
# @lower-phi: The second PHI gets a register of its own.
# @phi-copy: Again now reads both old values and overwrites neither. The writes come later, at the
# top of Test.
# @end: Type :run 7 2 and press enter: the result is 2 7. Copying directly would give 2 2.
.passes phi-elim
.arguments 7, 2

func sort(p, q):
Start:
    p = param 1
    q = param 2
Test:
    x = phi(p: Start, y: Again)
    y = phi(q: Start, x: Again)
    if x <= y goto Exit
Again:
    goto Test
Exit:
    return x, y
