# Lesson 16: the furthest end
# The first linear scan, by Poletto and Sarkar, knows no holes and no weights. When the registers
# run out, it spills the interval that ends last. There are two registers here, and three values.
# Press → and see who gives way.
#
# @none-free: An interval is active from its start to its end, and keeps its register all that time.
# @evict: far would hold a register the longest, so spilling it makes the most room.
# @end: One interval was spilled, which is the fewest possible. But far is also the one that is read
# most often, and each read is now a reload.
.registers 2
.allocator poletto
.passes allocate, rewrite

func furthest():
Start:
    far = M[0]
    near = M[1]
    mid = M[2]
    print near
    print mid
    print far
    print far
    print far
    return
