# Lesson 14: Chaitin's colouring
# The first colouring allocator was a pessimist: when no node can be simplified, it spills one there
# and then. This is the ring of lesson 10 again, with K = 2. Press tab until the graph view shows,
# and then →.
#
# @spill: A cost counts the lines that read or write a name. We guess that a loop runs 10 times, so
# y costs 10 + 10. Dividing by the degree favours a node that frees many others. z ties, but y is
# named first.
# @spill-code: y now lives in memory. Short new names carry it there and back.
# @build: The new names need registers too, so the graph is built again.
# @end: This ring never needed a spill. Type :try briggs to see the optimist do without.
.registers 2
.allocator chaitin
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
