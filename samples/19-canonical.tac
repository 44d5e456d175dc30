# Canonical form
#
# Two people who write the same computation choose different names, and put independent statements
# in a different order. The canonicalize pass takes both accidents out: copies are read through,
# constants rise to the top of their block, other statements sink to their first reader, and each
# name becomes a hash of its definition.
#
# `:function twin` shows the same computation written another way. Go to the end of both: the code
# is the same, letter for letter.
.passes canonicalize

func area(width, height):
    wide = width + 2
    tall = height + 2
    print width
    copy = tall
    scale = 10
    inner = wide * copy
    total = inner * scale
    return total

func twin(w, h):
    factor = 10
    print w
    y = h + 2
    x = w + 2
    product = x * y
    result = product * factor
    return result
