"""The textbook algorithms, written in the plainest way, for passwalk to be held against.

A graph is a dict from each node, in the order that they are named, to the set of its neighbours.
An answer is a dict from each node to a colour from 1, or to None for a spill.
"""


def first_colour(graph, answer, node, k):
    taken = {answer.get(other) for other in graph[node]}
    return next((colour for colour in range(1, k + 1) if colour not in taken), None)


def greedy(graph, order, k, answer):
    for node in order:
        answer[node] = first_colour(graph, answer, node, k)
    return answer


def simplifying(graph, costs, k, optimistic):
    left, stack, answer = list(graph), [], {}
    while left:
        degree = {node: len(graph[node] & set(left)) for node in left}
        low = [node for node in left if degree[node] < k]
        node = low[0] if low else min(left, key=lambda node: costs[node] / degree[node])
        left.remove(node)
        if low or optimistic:
            stack.append(node)
        else:
            answer[node] = None
    return greedy(graph, reversed(stack), k, answer)


def chaitin(graph, costs, k):
    return simplifying(graph, costs, k, False)


def briggs(graph, costs, k):
    return simplifying(graph, costs, k, True)


def dsatur(graph, costs, k):
    answer = {}

    def rank(node):
        colours = {answer.get(other) for other in graph[node]} - {None}
        return len(colours), len(graph[node] - set(answer))

    while len(answer) < len(graph):
        greedy(graph, [max((node for node in graph if node not in answer), key=rank)], k, answer)
    return answer


def chordal(graph, costs, k):
    order = []
    while len(order) < len(graph):
        left = (node for node in graph if node not in order)
        order.append(max(left, key=lambda node: len(graph[node] & set(order))))
    return greedy(graph, order, k, {})


def is_chordal(graph):
    """Takes away nodes whose neighbours are a clique, for as long as there is one."""
    left = set(graph)
    while simplicial := [
        node for node in left
        if all(graph[node] & left <= graph[other] | {other} for other in graph[node] & left)
    ]:
        left.remove(simplicial[0])
    return not left


def poletto(intervals, k):
    """Each interval is a pair of points, and both belong to it."""
    answer, active = {}, []
    for name in sorted(intervals, key=lambda name: intervals[name][0]):
        active = [other for other in active if intervals[other][1] >= intervals[name][0]]
        free = sorted(set(range(1, k + 1)) - {answer[other] for other in active})
        answer[name] = free[0] if free else None
        active.append(name)
        if not free:
            last = max(reversed(active), key=lambda other: intervals[other][1])
            answer[name], answer[last] = answer[last], None
            active.remove(last)
    return answer


def belady(block, k):
    """Counts the stores and the reloads. A line is what it writes, or None, and what it reads."""
    held, in_memory, stores, reloads = [None] * k, set(), 0, 0

    def next_use(name, start):
        return next((at for at in range(start, len(block)) if name in block[at][1]), None)

    def place(name, start):
        nonlocal stores
        if None not in held:
            victim = max(held, key=lambda other: (next_use(other, start), other in in_memory))
            stores += victim not in in_memory
            in_memory.add(victim)
            held[held.index(victim)] = None
            evicted.append(victim)
        held[held.index(None)] = name

    evicted = []
    for at, (written, read) in enumerate(block):
        for name in [name for name in evicted if name in read]:
            evicted.remove(name)
            place(name, at)
            reloads += 1
        held[:] = [name if next_use(name, at + 1) is not None else None for name in held]
        if written:
            place(written, at + 1)
            held[:] = [name if next_use(name, at + 1) is not None else None for name in held]
    return stores, reloads


def liveness(statements, forward):
    """The in and out sets after each round. A statement is its use, def and successors."""
    ins, outs = [set() for _ in statements], [set() for _ in statements]
    rounds = [list(zip(ins, outs))]
    while len(rounds) < 2 or rounds[-1] != rounds[-2]:
        for at in range(len(statements))[::1 if forward else -1]:
            use, written, successors = statements[at]
            for equation in ("in", "out") if forward else ("out", "in"):
                if equation == "in":
                    ins[at] = use | (outs[at] - written)
                else:
                    outs[at] = set().union(*(ins[other] for other in successors))
        rounds.append(list(zip(ins, outs)))
    return rounds[1:]
