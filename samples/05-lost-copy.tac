# Lesson 5: the lost copy
# This returns the last power of two below n: x, not y, which has gone too far. The PHI seems to ask
# for x = y at the end of Loop. But that copy would run on the way out too, and Exit would get y:
# the old x is lost. Press → and watch how a second name, x', saves it.
#
# @phi-copy: This is the dangerous copy, and x is live across it: follow its line down to Exit.
# Writing x' instead leaves x alone.
# @end: x changes only at the top of Loop, when we really go round again. Type :run 100 and press
# enter: the result is 64. With the lost copy it would be 128.
.passes phi-elim
.arguments 100

func power(n):
Start:
    n = param 1
    w = 1
Loop:
    x = phi(w: Start, y: Loop)
    y = x * 2
    if y < n goto Loop
Exit:
    return x
