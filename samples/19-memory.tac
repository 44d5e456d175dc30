# Memory SSA, and repairing it
# All of memory is one variable: a store makes a new state of it, a load uses one, and where two
# states meet there is a phi. Type `:show memory` to see them, and what each load depends on.
#
# Then edit the code, and press → to watch the repair. Try `:modify insert-store small M[p] = 0`,
# `:modify remove-store big+1` or `:modify clone-loop loop`.
.passes ssa,memory-ssa
.arguments 100, 4

func tally(p, n):
start:
    p = param 1
    n = param 2
    M[p] = 1
    M[p + 1] = 0
    step = M[p]
loop:
    seen = M[p + 1]
    if n < 3 goto small
big:
    more = seen + step
    M[p + 1] = more
    first = M[p]
    print first
    goto next
small:
    print seen
next:
    n = n - 1
    if n > 0 goto loop
done:
    M[n] = 9
    total = M[p + 1]
    return total
