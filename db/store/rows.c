#include "db/store/rows.h"

#include <string.h>

// clang-format off
#define NAMED(name, member)                                                                        \
    {name,                                                                                         \
     _Generic(((ROW *)0)->member, uint32_t: COLUMN_NUMBER, uint64_t: COLUMN_BITS,                  \
              double: COLUMN_REAL, const char *: COLUMN_STRING, Numbers: COLUMN_LIST),             \
     offsetof(ROW, member)}
#define COLUMN(member) NAMED(#member, member)
#define LIFETIME NAMED("since", life.since), NAMED("until", life.until)
#define TABLE(name, Row, keys) {#name, sizeof(Row), name, COUNT_OF(name), keys}

#define ROW TraceRow
static const Column trace[] = {
    COLUMN(function), COLUMN(file), COLUMN(target), COLUMN(options), COLUMN(introduction),
    COLUMN(notices), COLUMN(failure), COLUMN(last_step), COLUMN(observed)};
#undef ROW

#define ROW PassRow
static const Column passes[] = {
    COLUMN(id), COLUMN(name), COLUMN(summary), COLUMN(first_step), COLUMN(last_step),
    COLUMN(instructions), COLUMN(phis), COLUMN(copies), COLUMN(spills), COLUMN(reloads),
    COLUMN(rematerialised), COLUMN(copy_cost), COLUMN(spill_cost), COLUMN(reload_cost),
    COLUMN(unchanged)};
#undef ROW

#define ROW StepRow
static const Column steps[] = {
    COLUMN(step), COLUMN(pass), COLUMN(kind), COLUMN(rule), COLUMN(text), COLUMN(registers),
    COLUMN(entries)};
#undef ROW

#define ROW DetailRow
static const Column details[] = {
    COLUMN(step), COLUMN(position), COLUMN(kind), COLUMN(text)};
#undef ROW

#define ROW QuestionRow
static const Column questions[] = {
    COLUMN(step), COLUMN(form), COLUMN(text), COLUMN(registers), COLUMN(entries)};
#undef ROW

#define ROW AnswerRow
static const Column answers[] = {
    COLUMN(step), COLUMN(position), COLUMN(verdict), COLUMN(text), COLUMN(reason)};
#undef ROW

#define ROW EntryRow
static const Column entries[] = {
    COLUMN(position), COLUMN(id), COLUMN(kind), COLUMN(block), COLUMN(first_step), COLUMN(origin),
    COLUMN(line)};
#undef ROW

#define ROW RegisterRow
static const Column registers[] = {
    COLUMN(id), COLUMN(name), COLUMN(kind), COLUMN(bank), COLUMN(families), COLUMN(units)};
#undef ROW

#define ROW ClassRow
static const Column classes[] = {
    COLUMN(id), COLUMN(name), COLUMN(bank), COLUMN(allocatable), NAMED("parts", subregisters)};
#undef ROW

#define ROW SubregisterRow
static const Column parts[] = {
    COLUMN(id), COLUMN(name), COLUMN(lanes)};
#undef ROW

#define ROW MaskRow
static const Column masks[] = {
    COLUMN(id), COLUMN(name), COLUMN(clobbered)};
#undef ROW

#define ROW SourceRow
static const Column sources[] = {
    COLUMN(id), COLUMN(file), COLUMN(line), COLUMN(text)};
#undef ROW

#define ROW LocationRow
static const Column locations[] = {
    COLUMN(entry), COLUMN(source), COLUMN(caller)};
#undef ROW

#define ROW VariableRow
static const Column variables[] = {
    NAMED("register", reg), COLUMN(name)};
#undef ROW

#define ROW SymbolRow
static const Column symbols[] = {
    COLUMN(name), COLUMN(demangled)};
#undef ROW

#define ROW InstructionRow
static const Column instructions[] = {
    COLUMN(entry), COLUMN(opcode), COLUMN(text), COLUMN(brief), COLUMN(role), COLUMN(subject),
    COLUMN(mask), COLUMN(writes), COLUMN(reads), COLUMN(incoming),
    NAMED("written_parts", written_subregisters),
    NAMED("read_parts", read_subregisters), COLUMN(pieces), LIFETIME};
#undef ROW

#define ROW BlockRow
static const Column blocks[] = {
    COLUMN(block), COLUMN(name), COLUMN(label), COLUMN(successors), COLUMN(live_ins), LIFETIME};
#undef ROW

#define ROW FrequencyRow
static const Column frequencies[] = {
    COLUMN(block), COLUMN(loop_depth), COLUMN(frequency), LIFETIME};
#undef ROW

#define ROW VirtualRow
static const Column virtuals[] = {
    NAMED("register", reg), COLUMN(class), COLUMN(parent), COLUMN(merged_into), COLUMN(assigned),
    COLUMN(spill_slot), COLUMN(weight), COLUMN(worklist), COLUMN(priority), COLUMN(stage),
    LIFETIME};
#undef ROW

#define ROW SegmentRow
static const Column segments[] = {
    NAMED("register", reg), COLUMN(lanes), COLUMN(start_slot), COLUMN(end_slot), COLUMN(def_slot),
    COLUMN(units), LIFETIME};
#undef ROW

#define ROW OpcodeRow
static const Column opcodes[] = {COLUMN(name), COLUMN(memory)};
#undef ROW

#define ROW AccessRow
static const Column accesses[] = {
    COLUMN(entry), COLUMN(kind), COLUMN(number), COLUMN(state), COLUMN(states),
    COLUMN(predecessors), LIFETIME};
#undef ROW
// clang-format on

const Table tables[TABLE_COUNT] = {
    [TABLE_TRACE] = TABLE(trace, TraceRow, 0),
    [TABLE_PASSES] = TABLE(passes, PassRow, 0),
    [TABLE_STEPS] = TABLE(steps, StepRow, 0),
    [TABLE_DETAILS] = TABLE(details, DetailRow, 0),
    [TABLE_QUESTIONS] = TABLE(questions, QuestionRow, 0),
    [TABLE_ANSWERS] = TABLE(answers, AnswerRow, 0),
    [TABLE_ENTRIES] = TABLE(entries, EntryRow, 0),
    [TABLE_REGISTERS] = TABLE(registers, RegisterRow, 0),
    [TABLE_CLASSES] = TABLE(classes, ClassRow, 0),
    [TABLE_SUBREGISTERS] = TABLE(parts, SubregisterRow, 0),
    [TABLE_MASKS] = TABLE(masks, MaskRow, 0),
    [TABLE_OPCODES] = TABLE(opcodes, OpcodeRow, 0),
    [TABLE_SOURCES] = TABLE(sources, SourceRow, 0),
    [TABLE_LOCATIONS] = TABLE(locations, LocationRow, 0),
    [TABLE_VARIABLES] = TABLE(variables, VariableRow, 0),
    [TABLE_SYMBOLS] = TABLE(symbols, SymbolRow, 0),
    [TABLE_INSTRUCTIONS] = TABLE(instructions, InstructionRow, 1),
    [TABLE_BLOCKS] = TABLE(blocks, BlockRow, 1),
    [TABLE_FREQUENCIES] = TABLE(frequencies, FrequencyRow, 1),
    [TABLE_VIRTUALS] = TABLE(virtuals, VirtualRow, 1),
    [TABLE_SEGMENTS] = TABLE(segments, SegmentRow, 3),
    [TABLE_ACCESSES] = TABLE(accesses, AccessRow, 1),
};

static bool same_member(ColumnType type, const void *left, const void *right) {
    switch (type) {
    case COLUMN_NUMBER:
        return !memcmp(left, right, sizeof(uint32_t));
    case COLUMN_BITS:
    case COLUMN_REAL:
        return !memcmp(left, right, sizeof(uint64_t));
    case COLUMN_STRING: {
        const char *first = *(const char *const *)left, *second = *(const char *const *)right;
        return first && second ? !strcmp(first, second) : first == second;
    }
    case COLUMN_LIST: {
        const Numbers *first = left, *second = right;
        return first->count == second->count &&
               (!first->count ||
                !memcmp(first->items, second->items, first->count * sizeof *first->items));
    }
    }
    return false;
}

bool row_same(TableId table, const void *left, const void *right) {
    for (uint32_t index = 0; index < tables[table].column_count - LIFETIME_COLUMNS; index++) {
        const Column *column = &tables[table].columns[index];
        if (!same_member(column->type, row_member(left, column), row_member(right, column)))
            return false;
    }
    return true;
}

static Numbers copy_list(const Numbers *list) {
    Numbers copy = {0};
    vector_reserve(&copy, list->count);
    vector_each (uint32_t, number, list)
        vector_push(&copy, *number);
    return copy;
}

void row_copy(TableId table, void *row, const void *original) {
    memcpy(row, original, tables[table].row_size);
    for (uint32_t index = 0; index < tables[table].column_count; index++) {
        const Column *column = &tables[table].columns[index];
        void *member = row_member(row, column);
        if (column->type == COLUMN_STRING && *(char **)member)
            *(char **)member = memory_string(*(char **)member);
        else if (column->type == COLUMN_LIST)
            *(Numbers *)member = copy_list(member);
    }
}

void row_free(TableId table, void *row) {
    for (uint32_t index = 0; index < tables[table].column_count; index++) {
        const Column *column = &tables[table].columns[index];
        if (column->type == COLUMN_STRING)
            free(*(char **)row_member(row, column));
        else if (column->type == COLUMN_LIST)
            free(((Numbers *)row_member(row, column))->items);
    }
    memset(row, 0, tables[table].row_size);
}
