#include "db/query/breakpoints.h"

#include <string.h>

// Each of these adds the steps that fit the name, and returns false if it names nothing.

static bool find_pass(const Chronicle *chronicle, const char *name, Bits *steps) {
    vector_each (const PassRow, pass, &chronicle->trace->passes)
        for (uint32_t step = pass->first_step; !strcmp(pass->name, name) && step <= pass->last_step;
             step++)
            bits_add(steps, step);
    return steps->count;
}

static bool find_kind(const Chronicle *chronicle, const char *name, Bits *steps) {
    for (uint32_t step = 0; step <= chronicle->trace->heading.last_step; step++)
        if (!strcmp(step_kind_name(chronicle->steps[step].kind), name))
            bits_add(steps, step);
    return steps->count;
}

static bool find_rule(const Chronicle *chronicle, const char *name, Bits *steps) {
    Query query = database_query(chronicle->trace->database, "SELECT rule, step FROM steps", 0, 0);
    for (const char *rule; (rule = query_text(&query));)
        if (!strcmp(rule, name))
            bits_add(steps, query_column(&query, 1));
    return steps->count;
}

static void add_block_steps(const Chronicle *chronicle, uint32_t block, Bits *steps) {
    const Trace *trace = chronicle->trace;
    for (uint32_t position = 0; position < trace->entries.count; position++)
        if (trace->entries.items[position].row.block == block)
            vector_each (uint32_t, step, &chronicle->entries[position].steps)
                bits_add(steps, *step);
#define IN_BLOCK "FROM instructions WHERE entry IN (SELECT id FROM entries WHERE block = ?1)"
    Query query = database_query(
        trace->database, "SELECT since " IN_BLOCK " UNION SELECT until " IN_BLOCK, block, 0);
    for (uint32_t step; query_number(&query, &step);)
        if (step && step <= trace->heading.last_step)
            bits_add(steps, step);
}

static bool find_block(const Chronicle *chronicle, const char *name, Bits *steps) {
    OWNED Numbers blocks = {0};
    Query query = database_rows(chronicle->trace->database, TABLE_BLOCKS, "", 0, 0);
    for (BlockRow row; query_row(&query, &row); row_free(TABLE_BLOCKS, &row))
        if (!strcmp(row.name, name) && !numbers_contain(&blocks, row.block))
            vector_push(&blocks, row.block);
    vector_each (uint32_t, block, &blocks)
        add_block_steps(chronicle, *block, steps);
    return blocks.count;
}

static bool find_register(const Chronicle *chronicle, const char *name, Bits *steps) {
    const Trace *trace = chronicle->trace;
    uint32_t wanted = trace_register_called(trace, name);
    for (uint32_t reg = 1; wanted && reg < trace->registers.count; reg++) {
        const RegisterHistory *history = &chronicle->registers[reg];
        bool version = history->variable == wanted;
        if (version || trace_related(trace, reg, wanted))
            vector_each (uint32_t, step, &history->steps)
                bits_add(steps, *step);
        bool was_in = false;
        vector_each (const LocationVersion, location, &history->locations) {
            bool is_in = is_located_in(trace, *location, wanted);
            if (location->since && (reg == wanted || version || is_in != was_in))
                bits_add(steps, location->since);
            was_in = is_in;
        }
    }
    return wanted;
}

// A bare word is tried in this order. One of these names before it settles the matter.
static const struct {
    const char *name;
    bool (*find)(const Chronicle *chronicle, const char *name, Bits *steps);
} sorts[] = {{"pass", find_pass},
             {"kind", find_kind},
             {"block", find_block},
             {"register", find_register},
             {"rule", find_rule}};

enum { SORT_PASS, ANY_SORT = COUNT_OF(sorts) };

static uint32_t sort_named(const char *word) {
    uint32_t sort = 0;
    while (sort < ANY_SORT && strcmp(sorts[sort].name, word) != 0)
        sort++;
    return sort;
}

// Returns the sort that the word turned out to be, or ANY_SORT.
static uint32_t find_word(const Chronicle *chronicle, uint32_t wanted, const char *word,
                          Bits *steps) {
    uint32_t sort = 0;
    bits_clear(steps);
    while (sort < ANY_SORT &&
           !((wanted == ANY_SORT || wanted == sort) && sorts[sort].find(chronicle, word, steps)))
        sort++;
    return sort;
}

static bool fail_for_word(const Chronicle *chronicle, uint32_t sort, const char *word,
                          Error *error) {
    OWNED Text kinds = {0};
    vector_each (uint32_t, kind, &chronicle->kinds)
        text_add_listed(&kinds, step_kind_name(*kind));
    if (sort == ANY_SORT)
        fail(error, "this run has no pass, block, register or kind of step '%s'; its kinds are %s",
             word, text_string(&kinds));
    else
        fail(error, "this run has no %s '%s'", sorts[sort].name, word);
    return false;
}

// A pass alone stops once, where it begins, and not at each of its steps.
static void keep_beginnings(const Trace *trace, Bits *steps) {
    vector_each (const PassRow, pass, &trace->passes)
        for (uint32_t step = pass->first_step + 1; step <= pass->last_step; step++)
            bits_remove(steps, step);
}

bool breakpoint_steps(const Chronicle *chronicle, const char *words, Bits *steps, Text *meaning,
                      Error *error) {
    OWNED char *copy = memory_string(words);
    char *rest;
    OWNED Bits fitting = {0};
    uint32_t count = 0, sort = ANY_SORT;
    bool understood = true;
    bits_clear(steps);
    for (char *word = strtok_r(copy, " \t", &rest); understood && word;
         word = strtok_r(NULL, " \t", &rest)) {
        uint32_t wanted = sort_named(word);
        char *name = wanted == ANY_SORT ? NULL : strtok_r(NULL, " \t", &rest);
        wanted = name ? wanted : ANY_SORT;
        word = name ? name : word;
        sort = find_word(chronicle, wanted, word, &fitting);
        understood = sort != ANY_SORT || fail_for_word(chronicle, wanted, word, error);
        if (understood && meaning)
            text_format(meaning, "%s%s %s", count ? " " : "", sorts[sort].name, word);
        (count++ ? bits_intersect : bits_copy)(steps, &fitting);
    }
    if (count == 1 && sort == SORT_PASS)
        keep_beginnings(chronicle->trace, steps);
    return understood;
}
