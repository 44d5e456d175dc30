# Lesson 10: optimistic colouring
.registers 2
.allocator irc
.passes allocate, rewrite

func ring():
Start:
    w = 1
    x = 2
Loop:
    y = w + 1
    z = x + 2
    w = y * 2
    x = z * 3
    if x < 50 goto Loop
Exit:
    return w, x
