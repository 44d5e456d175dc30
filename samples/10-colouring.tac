# Lesson 10: optimistic colouring
# Each virtual register is a node of a graph, two that interfere are neighbours, and the colours are
# the K = 2 real registers. A node with fewer than K neighbours is sure of a colour, so it can be
# simplified: set aside until last. But in this ring, w x y z, every node has two. Must one go to
# memory? Press tab until the graph view shows, and then →.
#
# @build: A node's degree is its number of neighbours. It is "significant" if it is K or more.
# @potential-spill: A pessimist would spill y now: keep it in memory. We only set it aside, on a
# stack of nodes to colour later, and hope.
# @select: The nodes come back in the reverse order, and each takes a colour that its neighbours
# have left.
# @select/optimistic: The two neighbours of y happen to have the same colour, so the other is free.
# @end: Two registers were enough, and nothing went to memory.
.registers 2
.allocator irc
.passes allocate, rewrite

func ring():
Start:
    w = 1
    x = 2
Loop:
    y = w + 1
    z = x + 2
    w = y * 2
    x = z * 3
    if x < 50 goto Loop
Exit:
    return w, x
