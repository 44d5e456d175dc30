# Lesson 2: intervals, holes and value numbers
# From here on a name is called a virtual register, and all the places where it is live are its
# interval. Each write, or def, makes a new value, and the chart numbers them: ●0, ●1. Where two
# meet, φ marks one more. Watch the column of x, which has three values, and holes where its
# register is free for others. Press → to step, and tab for a list of the values.
#
# @number: A position is a line's number and a letter. 32r is where line 32 reads and writes, and
# 64B is the top of the block at 64.
# @interval/several-values: Value 0 is not live in Then, which writes x before reading it: that is a
# hole. It is live again in Else (┬0), which is reached by a jump.
# @phi-def: Exit gets value 1 from Then or value 0 from Else. Which one is not known until the
# program runs, so the merged value has a number of its own: φ2.
# @end: t is live only in the hole of x, so the two could share one register.
.passes intervals
.arguments 3

func pick(n):
Start:
    n = param 1
    x = n + 1
    if n < 0 goto Else
Then:
    t = n * 2
    x = t - 5
    goto Exit
Else:
    print x
Exit:
    return x
