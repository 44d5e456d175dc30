# Lesson 7: a critical edge
# Start has two ways out and Exit has two ways in, which makes the edge between them critical. A
# copy for that edge has no good place. At the end of Start it would also run on the way to Small,
# and at the top of Exit it would also run after Small. Press → to see the edge get a block. Tab
# reaches the cfg view, which draws the blocks and edges.
#
# @split-edge: The new block, Start.Exit, lies on this edge and on no other. The price is the jumps
# marked "new edge".
# @keep-edge: This edge is not critical: Small has only one way out.
# @end: Each copy now runs only on the path that needs it.
.passes phi-elim
.arguments 4

func widen(n):
Start:
    n = param 1
    if n > 9 goto Exit
Small:
    y = n * 2
Exit:
    x = phi(n: Start, y: Small)
    return x
