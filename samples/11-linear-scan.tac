# Lesson 12: linear scan
.registers 2
.allocator linear-scan
.passes allocate, rewrite
.arguments 3

func scan(n):
Start:
    x = n + 1
    t = n * x
    x = t + n
    u = x * n
    print u
    return n
