#include "engine/formats/homework/generator.h"

#include <string.h>

enum { USUAL_REGISTERS = 3, USUAL_SPILLS = 1 };

static const struct {
    const char *name, *title, *directive;
    bool (*try)(Generator *generator);
    bool allocates;
} kinds[] = {
    {"liveness", "Liveness", ".passes liveness", try_program, false},
    {"colouring", "Graph colouring", ".allocator briggs\n# format: graph", try_graph, true},
    {"linear-scan", "Linear scan", ".allocator poletto\n# format: intervals", try_intervals, true},
    {"ssa", "SSA form", ".passes ssa", try_program, false},
    {"phis", "Leaving SSA form", ".passes phi-elim", try_phis, false},
};

const char *problem_kind_name(uint32_t index) {
    return index < COUNT_OF(kinds) ? kinds[index].name : NULL;
}

bool is_generated_problem(const char *introduction) {
    for (uint32_t kind = 0; introduction && kind < COUNT_OF(kinds); kind++)
        if (string_starts_with(introduction, kinds[kind].title) &&
            string_starts_with(introduction + strlen(kinds[kind].title), ", problem "))
            return true;
    return false;
}

// SplitMix64.
uint32_t draw_between(Generator *generator, uint32_t least, uint32_t most) {
    uint64_t mixed = generator->state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return least + (uint32_t)((mixed ^ mixed >> 31) % (most - least + 1));
}

void draw_order(Generator *generator, uint32_t *numbers, uint32_t count) {
    for (uint32_t next = 0; next < count; next++) {
        uint32_t other = draw_between(generator, 0, next);
        numbers[next] = other == next ? next : numbers[other];
        numbers[other] = next;
    }
}

bool generate_problem(Text *text, ProblemOrder order, Error *error) {
    OWNED Text names = {0};
    uint32_t kind = 0;
    for (; kind < COUNT_OF(kinds) && strcmp(kinds[kind].name, order.kind) != 0; kind++)
        text_add_listed(&names, kinds[kind].name);
    if (kind == COUNT_OF(kinds))
        return fail_usage(error, "--problem takes one of %s, not '%s'", names.bytes, order.kind);
    if (!order.has_seed)
        return fail_usage(error, "--problem needs --seed N; each number gives another problem");
    if (order.registers == 1 || order.registers > MOST_ORDERED_REGISTERS)
        return fail_usage(error, "--problem takes -k from 2 to %d", MOST_ORDERED_REGISTERS);
    if (order.has_spills && !kinds[kind].allocates)
        return fail_usage(error, "--spills is for colouring and linear-scan, not %s", order.kind);

    Generator generator = {.state = (uint64_t)kind << 32 | order.seed,
                           .registers = order.registers ? order.registers : USUAL_REGISTERS,
                           .spills = order.has_spills ? order.spills : USUAL_SPILLS,
                           .text = text};
    text_format(text, "# %s, problem %u\n.registers %u\n%s\n\n", kinds[kind].title, order.seed,
                generator.registers, kinds[kind].directive);
    while (!kinds[kind].try(&generator))
        continue;
    return true;
}
