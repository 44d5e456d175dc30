# Value numbering
#
# The gvn pass gives equal values one number, such as #3, and keeps a table of what every path to
# here has computed. Step through it and watch the table: `again` is found there although its
# operands are swapped and one is a copy. The two products a * b are both kept, since neither
# block dominates the other. At the join, one PHI has nothing to choose and two choose the same.
#
# These numbers are not those in the chart, which count the defs of one register.
.passes ssa,gvn

func mix(a, b):
    sum = a + b
    c = a
    if a < b goto right
left:
    again = b + c
    x = again
    y = a * b
    z = y
    goto join
right:
    x = a + b
    y = a * b
    z = b * a
join:
    return sum, x, y, z
