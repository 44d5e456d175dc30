# Lesson 12: linear scan
# This quick allocator builds no graph. It goes down the code once, and gives each interval a
# register when it starts. There are two registers here, and at 128 three values are live (3! in the
# last column), so one must be spilled. Press → and watch t use the hole in n, and who gives way.
#
# @advance: An interval that has a register is active while it is live, and inactive in a hole.
# @assign/in-hole: t ends before n is live again, so n can lend its register.
# @evict: m is written once and read once, so its weight, 2, is the least. This allocator never
# splits, so all of m is spilled.
# @end: m waits on the stack, and comes back only for the return.
.registers 2
.callee-saved none
.allocator linear-scan
.passes allocate, rewrite
.arguments 3, 10

func scan(n, m):
Start:
    n = param 1
    m = param 2
    print n
    t = 7
    print t
    n = 4
    print n
    u = n * n
    v = u + n
    return v, m
