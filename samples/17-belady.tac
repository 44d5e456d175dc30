# Lesson 17: the furthest use
# Within one block the future is known. Belady's rule goes down the block, and when the registers
# run out it takes one from the value that is next read furthest away. There are two registers.
# Press → and watch a.
#
# @spill/furthest-use: What counts is the next use, not the last: b is needed before a.
# @spill-code: a is away only until that use. It comes back under a new name, and stays.
# @end: One reload serves both reads of a. Spilling a for its whole life would take two.
.registers 2
.allocator belady
.passes allocate, rewrite

func block():
Start:
    a = M[0]
    b = M[1]
    c = M[2]
    d = b + c
    e = d * a
    f = e + a
    return f
