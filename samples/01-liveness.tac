# Lesson 1: which names are live?
# A name is live where its value may still be read. Names that are live together need different
# registers, so allocation starts here. Beside the code, "in" lists the names known to be live at a
# label, and "out" those live before the next. Press → to fill these sets step by step, and watch n
# in Body. Press z at any time to be asked instead of told.
#
# @use-def: A block is the lines under one label. Its in set is what is live at its top, and its out
# set at its end. We go through the blocks from the last to the first.
# @live-sets: Reading the code: "param 1" fetches the first argument. After each label, → lists the
# blocks that can come next, and ×10 guesses how often a loop runs.
# @live-sets: Tab reaches the cfg view, which has the same sets on the flow graph. ? explains every
# mark and term, and home brings the introduction back.
# @round/changed: n is missing from Body, although Loop reads it next time round: Body had its turn
# before Loop. That is why one round is not enough.
# @live-sets/in-grows: There it is: n has come back along the edge from Body to Loop.
# @round/fixed-point: Type :show rounds and press enter to see the three rounds side by side.
# @live-after: The sets now become a chart. A name's line runs down beside the code while it is
# live, from ● (written) to ┴ (last read).
# @live-after: ┼ is a read of a name that stays live.
# @live-after: ◆ is a read and a write on one line.
# @end: The number under "live" counts the names live after each line. It peaks at 4, so this
# function needs four registers. Press x for the next lesson.
.passes liveness
.arguments 4

func squares(n):
Start:
    n = param 1
    s = 0
    i = 1
Loop:
    if i > n goto Exit
Body:
    t = i * i
    s = s + t
    i = i + 1
    goto Loop
Exit:
    return s
