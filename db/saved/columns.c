// What each number in a trace stands for, and so which values it may have.
#include "db/saved/validator.h"

#include <string.h>

typedef enum Meaning {
    ANY_NUMBER, // nothing is looked up by it, or its table has a check of its own
    A_STEP,
    A_STEP_OR_END,
    A_PASS,
    A_COUNT, // of entries
    AN_ENTRY,
    A_SLOT,
    A_BLOCK,
    A_CLASS,
    A_MASK,
    A_SUBREGISTER, // or the whole
    A_QUESTION,
    A_REGISTER, // of any kind
    A_VIRTUAL,
    A_PHYSICAL,
    A_SPILL_SLOT,
    OR_NONE = 1 << 8, // 0 too
} Meaning;

typedef struct ColumnRule {
    const char *table; // NULL for all that have the column and no rule of their own for it
    const char *columns;
    unsigned meaning;
} ColumnRule;

static const ColumnRule column_rules[] = {
    {"trace", "observed", ANY_NUMBER},
    {"passes", "instructions phis copies spills reloads rematerialised", A_COUNT},
    {"steps", "pass", A_PASS},
    {"answers", "step", A_QUESTION},
    {"entries", "origin", AN_ENTRY},
    {"entries", "block", ANY_NUMBER},
    {"registers", "families", A_PHYSICAL},
    {"classes", "allocatable", A_PHYSICAL},
    {"classes", "parts", A_SUBREGISTER},
    {"masks", "clobbered", A_PHYSICAL},
    {"locations", "source caller", ANY_NUMBER}, // source_load() passes over those that are none
    {"instructions", "subject", A_REGISTER | OR_NONE},
    {"instructions", "mask", A_MASK | OR_NONE},
    {"instructions", "writes reads", A_REGISTER},
    {"instructions", "written_parts read_parts", A_SUBREGISTER},
    {"instructions", "incoming pieces", ANY_NUMBER},
    {"blocks", "label", AN_ENTRY},
    {"blocks", "successors", A_BLOCK},
    {"blocks", "live_ins", A_PHYSICAL},
    {"frequencies", "loop_depth", A_COUNT},
    {"virtuals", "register", A_VIRTUAL},
    {"virtuals", "class", A_CLASS},
    {"virtuals", "parent", A_VIRTUAL | OR_NONE},
    {"virtuals", "merged_into", A_REGISTER | OR_NONE},
    {"virtuals", "assigned", A_PHYSICAL | OR_NONE},
    {"virtuals", "spill_slot", A_SPILL_SLOT | OR_NONE},
    {"segments", "start_slot end_slot def_slot", A_SLOT},
    {"accesses", "state states", AN_ENTRY},
    {"accesses", "predecessors", A_BLOCK},
    {"accesses", "number", ANY_NUMBER},
    {NULL, "step first_step last_step since", A_STEP},
    {NULL, "until", A_STEP_OR_END},
    {NULL, "register registers", A_REGISTER},
    {NULL, "entry entries", AN_ENTRY},
    {NULL, "block", A_BLOCK},
    {NULL, "id position line units", ANY_NUMBER},
};

static const ColumnRule *rule_for(const Table *table, const Column *column) {
    for (const ColumnRule *rule = column_rules; rule < column_rules + COUNT_OF(column_rules);
         rule++)
        if ((!rule->table || !strcmp(rule->table, table->name)) &&
            words_contain(rule->columns, column->name))
            return rule;
    return NULL;
}

bool column_has_rule(const Table *table, const Column *column) {
    return (column->type != COLUMN_NUMBER && column->type != COLUMN_LIST) ||
           rule_for(table, column);
}

ColumnRules rules_for(const Table *table) {
    ColumnRules rules = {0};
    for (uint32_t index = 0; index < table->column_count; index++)
        vector_push(&rules, rule_for(table, &table->columns[index]));
    return rules;
}

static bool is_allowed(const Validator *validator, const ColumnRule *rule, uint32_t number) {
    if (!rule || (!number && rule->meaning & OR_NONE))
        return true;
    switch ((Meaning)(rule->meaning & ~(unsigned)OR_NONE)) {
    case A_STEP:
        return number <= validator->last_step;
    case A_STEP_OR_END:
        return number <= validator->last_step + 1;
    case A_PASS:
        return number < validator->pass_ends.count;
    case A_COUNT:
        return number <= validator->entry_count;
    case AN_ENTRY:
        return known_entry(validator, number);
    case A_SLOT:
        return known_entry(validator, number >> 2);
    case A_BLOCK:
        return bits_has(&validator->blocks, number);
    case A_CLASS:
        return bits_has(&validator->classes, number);
    case A_MASK:
        return bits_has(&validator->masks, number);
    case A_SUBREGISTER:
        return number <= validator->subregister_count;
    case A_QUESTION:
        return bits_has(&validator->questions, number);
    case A_REGISTER:
        return number && number <= validator->register_count;
    case A_VIRTUAL:
        return bits_has(&validator->virtuals, number);
    case A_PHYSICAL:
        return bits_has(&validator->physicals, number);
    case A_SPILL_SLOT:
        return bits_has(&validator->slots, number);
    default:
        return true;
    }
}

bool check_columns(Validator *validator, const Table *table, const ColumnRules *rules,
                   const void *row) {
    for (uint32_t index = 0; index < table->column_count; index++) {
        const Column *column = &table->columns[index];
        void *member = row_member(row, column);
        if (column->type == COLUMN_REAL && !(*(const double *)member >= 0))
            return fail(validator->error, "%s.%s is negative", table->name, column->name);
        Numbers numbers = column->type == COLUMN_LIST
                              ? *(const Numbers *)member
                              : (Numbers){.items = member, .count = column->type == COLUMN_NUMBER};
        vector_each (uint32_t, number, &numbers)
            if (!is_allowed(validator, rules->items[index], *number))
                return fail(validator->error, "%s.%s cannot be %u", table->name, column->name,
                            *number);
    }
    return true;
}
