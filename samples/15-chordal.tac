# Lesson 15: a good order
# With no stack at all, we can visit the nodes one by one and give each the first free colour. All
# then depends on the order. In the order a b c d, this code would need three registers, and it has
# two. Press tab until the graph view shows, and then →.
#
# @visit: Maximum cardinality search always takes the node with the most visited neighbours.
# @order: In a clique, all the nodes are neighbours. A graph is chordal if every ring of four or
# more nodes has a short cut, as in all SSA code. Then this order uses the fewest colours.
# @end: Two registers were enough. DSatur picks its order as it goes, by the colours that a node's
# neighbours have: type :try dsatur.
.registers 2
.allocator chordal
.passes allocate, rewrite
.arguments 3

func order(a):
Start:
    a = param 1
    c = a + 1
    d = a * c
    print c
    b = d + 1
    return b, d
