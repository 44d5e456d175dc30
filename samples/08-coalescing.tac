# Lesson 8: coalescing, and when it fails
# If both sides of a copy have one register, the copy does nothing and can go. Joining two virtual
# registers for that purpose is called coalescing. It is allowed unless they interfere: unless they
# are live at once with different values. Here are two copies. Press z to judge each, or → to watch.
#
# @join: x and n are both live at 48, but with the same value, so one register serves both. In the
# table, x:0 means value 0 of x.
# @refuse-join: y must keep the old value while x gets a new one, and the next line reads both.
# @end: One copy is gone. The other does real work, and stays.
.passes coalesce
.arguments 6

func product(n):
Start:
    n = param 1
    x = n
    print n, x
    y = x
    x = x + 1
    p = x * y
    return p
