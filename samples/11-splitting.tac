# Lesson 11: spilling against splitting
# Here a call destroys every register, and k and m are live across one. Spilling keeps a value on
# the stack and reloads it for each read, which is cheap for m but dear for k, which two loops read.
# Splitting cuts an interval into pieces that are placed apart. Press → and watch k and m part ways.
#
# @defer: Weight says how dear a spill would be. To evict is to take a register from a lighter
# holder, but nothing can be taken from a call. ×10 beside a label guesses how often that block
# runs.
# @split: k keeps a register in each loop. Only the piece that crosses the call is left over.
# @spill: That piece is spilled: it costs one store and one reload, both outside the loops.
# @spill: m is read once, outside the loops, so pieces would save nothing.
# @end: No reload is inside a loop. Type :run and press enter: only 2 reloads are executed. With k
# spilled whole there would be 16.
.registers 3
.callee-saved none
.passes allocate, rewrite
.arguments 2, 100

func twice(k, m):
Start:
    k = param 1
    m = param 2
    i = 0
Up:
    i = i + k
    if i < 20 goto Up
Call:
    j = half(i)
Down:
    j = j - k
    if j > 0 goto Down
Exit:
    r = j + m
    return r

func half(v):
    w = v / 2
    return w
