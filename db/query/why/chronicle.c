#include "db/query/why/chronicle.h"

#include <string.h>

static const char *intern(Chronicle *chronicle, const char *word) {
    size_t length = strlen(word);
    uint32_t number = names_find(&chronicle->word_numbers, word, length);
    if (number != NAME_ABSENT)
        return chronicle->words.items[number];
    const char *kept = arena_string(&chronicle->arena, word, length);
    names_set(&chronicle->word_numbers, kept, length, chronicle->words.count);
    vector_push(&chronicle->words, kept);
    return kept;
}

static void note_kind(Chronicle *chronicle, const char *kind) {
    vector_each (const char *, known, &chronicle->kinds)
        if (*known == kind)
            return;
    vector_push(&chronicle->kinds, kind);
}

static void read_steps(Chronicle *chronicle) {
    const Trace *trace = chronicle->trace;
    for (uint32_t step = 0; step <= trace->heading.last_step; step++)
        chronicle->decisions[step] = (StepSummary){.kind = "", .rule = ""};
    Query query = database_rows(trace->database, TABLE_STEPS, "ORDER BY step", 0, 0);
    for (StepRow row; query_row(&query, &row); row_free(TABLE_STEPS, &row)) {
        const Numbers *named = &row.registers;
        chronicle->decisions[row.step] = (StepSummary){
            intern(chronicle, row.kind), intern(chronicle, row.rule),
            named->count ? named->items[0] : 0, named->count > 1 ? named->items[1] : 0};
        note_kind(chronicle, chronicle->decisions[row.step].kind);
        vector_each (uint32_t, reg, named)
            vector_push(&chronicle->careers[*reg].steps, row.step);
        vector_each (uint32_t, entry, &row.entries)
            vector_push(&chronicle->mentions[trace->positions.items[*entry]], row.step);
    }
}

static void read_standings(Chronicle *chronicle) {
    Query query = database_rows(chronicle->trace->database, TABLE_VIRTUALS, "ORDER BY until", 0, 0);
    for (VirtualRow row; query_row(&query, &row); row_free(TABLE_VIRTUALS, &row)) {
        Career *career = &chronicle->careers[row.reg];
        const Standing *last = career->standings.count ? &vector_last(&career->standings) : NULL;
        if (!last)
            career->parent = row.parent;
        if (!last || last->merged_into != row.merged_into || last->assigned != row.assigned ||
            last->spill_slot != row.spill_slot)
            vector_push(&career->standings,
                        (Standing){row.life.since, row.merged_into, row.assigned, row.spill_slot});
    }
}

// `ssa` calls the versions of x x.1, x.2 and so on, and makes no other registers.
static void find_versions(Chronicle *chronicle) {
    const Trace *trace = chronicle->trace;
    for (uint32_t reg = 1; reg < trace->registers.count; reg++) {
        uint32_t birth = birth_of(chronicle, reg);
        const char *name = register_name(trace, reg), *dot = strrchr(name, '.');
        if (!dot || !step_is(chronicle, birth, "rename") ||
            strcmp(trace_pass_of(trace, birth)->name, "ssa") != 0)
            continue;
        Career *career = &chronicle->careers[reg];
        career->parent = career->variable = trace_register_named(trace, name, (size_t)(dot - name));
    }
}

void chronicle_build(Chronicle *chronicle, Trace *trace) {
    *chronicle = (Chronicle){
        .trace = trace,
        .decisions = memory_allocate(trace->heading.last_step + 1, sizeof(StepSummary)),
        .careers = memory_allocate(trace->registers.count, sizeof(Career)),
        .mentions = memory_allocate(trace->entries.count, sizeof(Numbers)),
    };
    read_steps(chronicle);
    read_standings(chronicle);
    find_versions(chronicle);
    chronicle->career_count = trace->registers.count;
    chronicle->mention_count = trace->entries.count;
}

void chronicle_free(Chronicle *chronicle) {
    for (uint32_t reg = 0; reg < chronicle->career_count; reg++) {
        vector_free(&chronicle->careers[reg].steps);
        vector_free(&chronicle->careers[reg].standings);
    }
    for (uint32_t position = 0; position < chronicle->mention_count; position++)
        vector_free(&chronicle->mentions[position]);
    free(chronicle->decisions);
    free(chronicle->careers);
    free(chronicle->mentions);
    vector_free(&chronicle->kinds);
    vector_free(&chronicle->words);
    names_free(&chronicle->word_numbers);
    arena_free(&chronicle->arena);
}

bool step_is(const Chronicle *chronicle, uint32_t step, const char *kind) {
    return step <= chronicle->trace->heading.last_step &&
           !strcmp(chronicle->decisions[step].kind, kind);
}

uint32_t birth_of(const Chronicle *chronicle, uint32_t reg) {
    const Career *career = &chronicle->careers[reg];
    return career->standings.count ? career->standings.items[0].since : 0;
}

// This loop and survivor_at's are bounded, because a saved trace may claim a cycle.
uint32_t elder_of(const Chronicle *chronicle, uint32_t reg) {
    uint32_t birth = birth_of(chronicle, reg);
    for (uint32_t left = chronicle->career_count; birth && reg && left; left--) {
        reg = chronicle->careers[reg].parent;
        if (birth_of(chronicle, reg) < birth)
            return reg;
    }
    return 0;
}

Standing standing_at(const Chronicle *chronicle, uint32_t reg, uint32_t step) {
    Standing found = {0};
    vector_each (const Standing, standing, &chronicle->careers[reg].standings)
        if (standing->since <= step)
            found = *standing;
    return found;
}

bool stands_in(const Trace *trace, Standing standing, uint32_t place) {
    return standing.spill_slot == place ||
           (standing.assigned && trace_related(trace, standing.assigned, place));
}

uint32_t survivor_at(const Chronicle *chronicle, uint32_t reg, uint32_t step) {
    for (uint32_t left = chronicle->career_count; left; left--) {
        uint32_t into = standing_at(chronicle, reg, step).merged_into;
        if (!into)
            break;
        reg = into;
    }
    return reg;
}

static uint32_t in_respect(const Standing *standing, Respect respect) {
    return respect == ITS_NAME       ? standing->merged_into
           : respect == ITS_REGISTER ? standing->assigned
                                     : standing->spill_slot;
}

uint32_t last_change(const Chronicle *chronicle, uint32_t reg, Respect respect, uint32_t step) {
    uint32_t found = NO_STEP, before = 0;
    vector_each (const Standing, standing, &chronicle->careers[reg].standings) {
        if (standing->since <= step && in_respect(standing, respect) != before)
            found = standing->since;
        before = in_respect(standing, respect);
    }
    return found;
}

uint32_t last_decision(const Chronicle *chronicle, uint32_t reg, const char *kind) {
    uint32_t found = NO_STEP;
    vector_each (uint32_t, step, &chronicle->careers[reg].steps)
        if (chronicle->decisions[*step].chief == reg && step_is(chronicle, *step, kind))
            found = *step;
    return found;
}

Versions versions_of(Trace *trace, uint32_t position) {
    Versions versions = {0};
    Query query =
        database_rows(trace->database, TABLE_INSTRUCTIONS, "WHERE entry = ?1 ORDER BY +until",
                      trace->entries.items[position].row.id, 0);
    for (InstructionRow row; query_row(&query, &row);)
        vector_push(&versions, row);
    return versions;
}

void versions_free(Versions *versions) {
    vector_each (InstructionRow, row, versions)
        row_free(TABLE_INSTRUCTIONS, row);
    vector_free(versions);
}
