# Lesson 9: precoloured registers and calls
# Now real, or physical, registers are handed out: this machine has $r1, $r2 and $r3. Some are
# chosen already, or precoloured: the argument and the result go in $r1. And a call (╌╌╌) destroys
# all but $r3, which is callee-saved. Press → and watch where q goes. Tab reaches the registers
# view: who holds what.
#
# @queue: This is the greedy allocator. It takes one virtual register at a time, and looks for a
# real one that is free wherever that is live. Weights can wait for lesson 11.
# @assign/hint: A copy to a precoloured register is a hint: take the same one, and the copy can go.
# @assign/first-free: q is read after the call, so it needs a register that the call leaves alone.
# @end: Both hints were followed, so both copies are gone.
.registers 3
.callee-saved $r3
.passes allocate, rewrite
.arguments 3, 4

func caller(p, q):
Start:
    p = param 1
    q = param 2
    $r1 = p
    x = square($r1)
    y = x + q
    $r1 = y
    return $r1

func square(v):
    w = v * v
    return w
