"""Random graphs in DIMACS's format, for timing the allocators that courses teach."""

import itertools
import random


def dimacs(nodes: int, edges: int, seed: int, dearest: int = 1) -> str:
    chance = random.Random(seed)
    numbers = range(1, nodes + 1)
    pairs = chance.sample(list(itertools.combinations(numbers, 2)), edges)
    costs = [f"n {node} {chance.randint(1, dearest)}\n" for node in numbers if dearest > 1]
    return "".join([f"p edge {nodes} {edges}\n", *(f"e {a} {b}\n" for a, b in pairs), *costs])
