# Lesson 18: one problem, four allocators
# Five values must share two registers. Each store and each reload costs 1, and every allocator is
# right, so the question is who pays least. This run is linear scan. Press → to its end, and guess
# who can do better.
#
# @evict: This choice looks only at where intervals end, and not at how often they are read.
# @end: Three stores and six reloads cost 9. Type :try briggs, which counts the reads (7); :try
# optimal, which searches for the best names to spill (5); and :try belady, which may spill part of
# a name (4). :runs lists them all. That was the last lesson: press x for functions from a real
# compiler.
.registers 2
.allocator poletto
.passes allocate, rewrite

func contest():
Start:
    a = M[0]
    b = M[1]
    print b
    c = M[2]
    d = M[3]
    e = M[4]
    print d
    print e
    print c
    print a
    print e
    print e
    print a
    return
