# Lesson 4: a PHI becomes copies
# The PHI in Exit gives x the value of u if we came from More, and of v if we came from Less. No
# machine can do that, so each of those blocks must copy its value into place before it leaves.
# Press → and watch for the lines marked +. Tab reaches the phis view, which lists them by edge.
#
# @keep-edge: The copy belongs to an edge, but code can only stand in a block. Here the end of More
# will do. Lesson 7 has an edge where it does not.
# @lower-phi: Why not copy straight into x? Here that would work. The next two lessons show code
# that it would break.
# @end: One PHI has become three copies: one for each edge, and one out of x'. Lesson 8 shows how
# most such copies are removed again.
.passes phi-elim
.arguments 3, 10

func distance(p, q):
Start:
    p = param 1
    q = param 2
    if p < q goto Less
More:
    u = p - q
    goto Exit
Less:
    v = q - p
Exit:
    x = phi(u: More, v: Less)
    return x
