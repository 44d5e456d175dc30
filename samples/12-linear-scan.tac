# Lesson 12: linear scan
.registers 2
.callee-saved none
.allocator linear-scan
.passes allocate, rewrite
.arguments 3, 10

func scan(n, m):
Start:
    print n
    t = 7
    print t
    n = 4
    print n
    u = n * n
    v = u + n
    return v, m
