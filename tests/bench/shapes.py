"""Functions of any size, each of which strains one thing."""

import random
from typing import Callable, Iterator

VARIABLES = [f"r{number}" for number in range(12)]


def interpreter(cases: int) -> str:
    """C: a switch in a loop, with calls, and more variables than survive them in registers."""
    chance = random.Random(1)
    lines = ["extern long ext(long, long);", "long interp(const unsigned short *pc, long *m) {"]
    lines += [f"long {name} = m[{index}];" for index, name in enumerate(VARIABLES)]
    lines.append("for (;;) switch (*pc++) {")
    for case in range(cases):
        a, b, c, d = chance.sample(VARIABLES, 4)
        k = chance.randrange(3, 999)
        lines.append(
            f"case {case}: {{ long t = {a} * {k} + m[{b} & 255];"
            f" if (t > {c}) {{ t = ext(t, {k}) ^ {d}; m[{case % 200}] = t; }}"
            f" else if (t & {k}) {{ m[{k}] += {d}; t -= {c}; }}"
            f" {a} = t + ({b} >> 3); break; }}"
        )
    lines.append(f"default: return {' + '.join(VARIABLES)}; }} }}")
    return "\n".join(lines) + "\n"


def arithmetic(chance: random.Random) -> str:
    result, left, right = chance.sample(VARIABLES, 3)
    return f"{result} = {left} {chance.choice('+-^')} {right}"


def long_block(size: int, chance: random.Random) -> Iterator[str]:
    for _ in range(size):
        yield arithmetic(chance)


def many_blocks(size: int, chance: random.Random) -> Iterator[str]:
    for number in range(size // 3):
        yield f"if {chance.choice(VARIABLES)} goto after{number}"
        yield arithmetic(chance)
        yield f"after{number}: {arithmetic(chance)}"


def deep_loops(size: int, chance: random.Random) -> Iterator[str]:
    """Each level has a counter; those outside it wait in memory, as all cannot be live at once."""
    depth = size // 8
    for level in range(depth):
        yield f"M[{level}] = 2"
        yield f"loop{level}: t = M[{level}]"
        yield "t = t - 1"
        yield f"M[{level}] = t"
    yield arithmetic(chance)
    for level in reversed(range(depth)):
        yield f"t = M[{level}]"
        yield f"u = t + {chance.choice(VARIABLES)}"
        yield "M[-1] = u"
        yield f"if t goto loop{level}"


def wide_phis(size: int, chance: random.Random) -> Iterator[str]:
    for _ in range(size // 2):
        yield arithmetic(chance)
        yield f"if {chance.choice(VARIABLES)} goto done"
    yield "done:"


def many_live(size: int, _: random.Random) -> Iterator[str]:
    yield from (f"v{number} = M[m + {number}]" for number in range(size // 2))
    yield from (f"r0 = r0 + v{number}" for number in range(size // 2))


def many_phis(size: int, _: random.Random) -> Iterator[str]:
    count = size // 3
    yield from (f"v{number} = r0 + {number}" for number in range(count))
    yield "again:"
    yield from (f"v{number} = v{number} + v{(number + 1) % count}" for number in range(count))
    yield from ("r0 = r0 - 1", "if r0 goto again")
    yield from (f"r0 = r0 + v{number}" for number in range(count))


def many_calls(size: int, chance: random.Random) -> Iterator[str]:
    for _ in range(size // 2):
        yield "{} = g({})".format(*chance.sample(VARIABLES, 2))
        yield arithmetic(chance)


def one_wide_phi(size: int, _: random.Random) -> Iterator[str]:
    for number in range(size // 3):
        yield from ("r0 = r0 + r1", f"if r0 == {number} goto done")
    yield "done:"


def loops_with_exits(size: int, chance: random.Random) -> Iterator[str]:
    for number in range(size // 5):
        yield from (f"loop{number}: r0 = r0 + r1", f"if r0 == 3 goto left{number}", "r1 = r1 - 1")
        yield from (f"if r1 goto loop{number}", arithmetic(chance), f"left{number}:")


def one_long_register(size: int, _: random.Random) -> Iterator[str]:
    """Each join makes one of two registers longer."""
    for number in range(size // 3):
        yield from (f"if r0 < r1 goto after{number}", "r0 = r0 + r1", f"after{number}: r1 = r1 + 1")


def nested_sums(size: int, _: random.Random) -> Iterator[str]:
    """Every level has a PHI for the same two variables."""
    depth = size // 8
    yield from (f"loop{level}: r0 = r0 + r1" for level in range(depth))
    for level in reversed(range(depth)):
        yield from ("r1 = r1 - r0", f"if r1 goto loop{level}")


def exits_past_a_register(size: int, chance: random.Random) -> Iterator[str]:
    """A physical register is live into every block."""
    yield "$r8 = r0"
    yield from loops_with_exits(size, chance)
    yield "r0 = r0 + $r8"


SHAPES: dict[str, Callable[[int, random.Random], Iterator[str]]] = {
    "long blocks": long_block,
    "many blocks": many_blocks,
    "deep loops": deep_loops,
    "wide PHIs": wide_phis,
    "one wide PHI": one_wide_phi,
    "many live": many_live,
    "many PHIs": many_phis,
    "many calls": many_calls,
    "many exits": loops_with_exits,
    "exits past a register": exits_past_a_register,
    "one long register": one_long_register,
    "nested sums": nested_sums,
}


def textbook(shape: str, size: int) -> str:
    """About `size` statements on twelve variables, for eight registers."""
    lines = [".registers 8", "func shape(m):"]
    lines += [f"{name} = M[m + {index}]" for index, name in enumerate(VARIABLES)]
    lines += SHAPES[shape](size, random.Random(1))
    lines += [f"M[{index}] = {name}" for index, name in enumerate(VARIABLES)]
    return "\n".join([*lines, "return", ""])
