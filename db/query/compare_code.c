#include "db/query/compare_code.h"

#include "db/store/operands.h"
#include "engine/match/align.h"

typedef struct ComparedSide {
    const Trace *trace;
    const Snapshot *snapshot;
    bool partial;     // its rows lack some operands
    Numbers lines;    // positions
    Numbers partners; // by register id, and then by block id: 1 + its partner, or 0
} ComparedSide;

static void side_begin(ComparedSide *side, const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    *side = (ComparedSide){.trace = trace, .snapshot = snapshot};
    for (uint32_t position = 0; position + 1 < trace->entries.count; position++)
        if (snapshot_line(snapshot, position) &&
            strcmp(trace->entries.items[position].row.kind, "debug") != 0)
            vector_push(&side->lines, position);
    side->partial = snapshot->lines[trace->entries.count - 1].traits & TRAIT_PARTIAL;
    vector_extend(&side->partners, trace->registers.count + trace->block_count);
}

static void side_end(ComparedSide *side) {
    vector_free(&side->lines, &side->partners);
}

// Two names correspond from when they first stand against each other.
static bool correspond(ComparedSide sides[2], uint32_t first, uint32_t second) {
    if (!sides[0].partners.count)
        return true;
    uint32_t *forth = &sides[0].partners.items[first], *back = &sides[1].partners.items[second];
    if (!*forth && !*back) {
        *forth = second + 1;
        *back = first + 1;
    }
    return *forth == second + 1;
}

static bool same_block(ComparedSide sides[2], uint32_t first, uint32_t second) {
    return correspond(sides, sides[0].trace->registers.count + first,
                      sides[1].trace->registers.count + second);
}

static const char *class_name(const ComparedSide *side, uint32_t reg) {
    uint32_t class = side->snapshot ? side->snapshot->virtuals[reg].class : 0;
    return class ? side->trace->classes.items[class].name : "";
}

static bool same_register(ComparedSide sides[2], uint32_t first, uint32_t second) {
    RegisterKind kind = register_kind(sides[0].trace, first);
    if (!first || !second || kind != register_kind(sides[1].trace, second))
        return !first && !second;
    return kind == REGISTER_PHYSICAL ? !strcmp(register_name(sides[0].trace, first),
                                               register_name(sides[1].trace, second))
                                     : correspond(sides, first, second);
}

static bool same_subregister(const ComparedSide sides[2], uint32_t first, uint32_t second) {
    return !strcmp(trace_subregister(sides[0].trace, first).name,
                   trace_subregister(sides[1].trace, second).name);
}

static bool same_operand(ComparedSide sides[2], const Operand *first, const Operand *second) {
    uint32_t left = first->number, right = second->number;
    uint32_t hints = IS_KILLED | IS_DEAD | IS_RENAMABLE;
    if (first->kind != second->kind || (first->flags | hints) != (second->flags | hints) ||
        first->tie != second->tie)
        return false;
    switch (first->kind) {
    case OPERAND_REGISTER:
    case OPERAND_STACK:
        return same_register(sides, left, right) &&
               same_subregister(sides, first->subregister, second->subregister) &&
               (!operand_writes(first) ||
                !strcmp(class_name(&sides[0], left), class_name(&sides[1], right)));
    case OPERAND_BLOCK:
        return same_block(sides, left, right);
    case OPERAND_SUBREGISTER:
        return same_subregister(sides, left, right);
    case OPERAND_MASK:
        return !strcmp(sides[0].trace->masks.items[left].name,
                       sides[1].trace->masks.items[right].name);
    default:
        return first->kind == OPERAND_TEXT || first->immediate == second->immediate;
    }
}

// Without the last line, which has the instruction's flags, such as nuw.
static size_t symbols_length(const InstructionRow *row) {
    const char *last = strrchr(row->symbols, '\n');
    return last ? (size_t)(last - row->symbols) : 0;
}

// A row that lacks some operands is the same only if it reads the same.
static bool same_row(ComparedSide sides[2], const InstructionRow *left,
                     const InstructionRow *right) {
    if ((left->traits | right->traits) & TRAIT_PARTIAL)
        return !strcmp(left->text, right->text);
    MemoryReference references[] = {unpack_reference(&left->reference),
                                    unpack_reference(&right->reference)};
    bool same = !strcmp(left->opcode, right->opcode) &&
                symbols_length(left) == symbols_length(right) &&
                !strncmp(left->symbols, right->symbols, symbols_length(left)) &&
                references[0].kind == references[1].kind &&
                references[0].address.size == references[1].address.size &&
                references[0].address.offset == references[1].address.offset;
    uint32_t at = 0;
    Operand other;
    each_packed (operand, &left->operands)
        same = same && unpack_operand(&right->operands, &at, &other) &&
               same_operand(sides, &operand, &other);
    return same && at == right->operands.count;
}

static bool same_line(ComparedSide sides[2], uint32_t left, uint32_t right) {
    const TraceEntry *first = &sides[0].trace->entries.items[left],
                     *second = &sides[1].trace->entries.items[right];
    if (first->label || second->label)
        return first->label == second->label &&
               same_block(sides, first->row.block, second->row.block);
    return same_row(sides, &sides[0].snapshot->lines[left], &sides[1].snapshot->lines[right]);
}

bool same_but_for_names(Trace *const traces[2], const StepRow rows[2]) {
    ComparedSide sides[] = {{.trace = traces[0]}, {.trace = traces[1]}};
    if (!strcmp(rows[0].text, rows[1].text))
        return true;
    bool same = !strcmp(rows[0].kind, rows[1].kind) && !strcmp(rows[0].rule, rows[1].rule) &&
                rows[0].registers.count == rows[1].registers.count &&
                rows[0].entries.count == rows[1].entries.count;
    for (uint32_t index = 0; same && index < rows[0].registers.count; index++)
        same = same_register(sides, rows[0].registers.items[index], rows[1].registers.items[index]);
    for (uint32_t index = 0; same && index < rows[0].entries.count; index++) {
        InstructionRow lines[2];
        for (int side = 0; side < 2; side++)
            trace_instruction(traces[side],
                              traces[side]->positions.items[rows[side].entries.items[index]],
                              rows[side].step, &lines[side]);
        same = !lines[0].text || !lines[1].text || same_row(sides, &lines[0], &lines[1]);
        row_free(TABLE_INSTRUCTIONS, &lines[0]);
        row_free(TABLE_INSTRUCTIONS, &lines[1]);
    }
    return same;
}

bool same_code(Snapshot *const snapshots[2]) {
    ComparedSide sides[2];
    side_begin(&sides[0], snapshots[0]);
    side_begin(&sides[1], snapshots[1]);
    bool same = sides[0].lines.count == sides[1].lines.count;
    for (uint32_t index = 0; same && index < sides[0].lines.count; index++)
        same = same_line(sides, sides[0].lines.items[index], sides[1].lines.items[index]);
    side_end(&sides[0]);
    side_end(&sides[1]);
    return same;
}

static uint32_t mix(uint32_t shape, const char *text, size_t length) {
    while (length--)
        shape = shape * 31 + (unsigned char)*text++;
    return shape;
}

// Lines are paired by their shape: the opcode and, if both runs have them, the constants. In two
// runs on one file, an instruction of the input goes by its line there instead.
static void list_shapes(const ComparedSide *side, bool one_file, bool constants, Keys *shapes) {
    vector_each (uint32_t, position, &side->lines) {
        const InstructionRow *row = snapshot_line(side->snapshot, *position);
        uint32_t line = one_file ? side->trace->entries.items[*position].row.line : 0;
        uint32_t shape = mix(mix(0, row->opcode, strlen(row->opcode)), row->symbols,
                             constants ? symbols_length(row) : 0);
        each_packed (operand, &row->operands)
            if (constants && operand.kind == OPERAND_IMMEDIATE)
                shape = shape * 31 + (uint32_t)operand.immediate;
        vector_push(shapes, (line ? line : shape) + UINT64_C(1)); // 0 would fit nothing
    }
}

void pair_lines(Snapshot *const snapshots[2], bool one_file, LinePairs *pairs) {
    ComparedSide sides[2];
    Keys shapes[2] = {0};
    Numbers partners[2] = {0};
    side_begin(&sides[0], snapshots[0]);
    side_begin(&sides[1], snapshots[1]);
    for (int side = 0; side < 2; side++) {
        list_shapes(&sides[side], one_file, !sides[0].partial && !sides[1].partial, &shapes[side]);
        while (partners[side].count < shapes[side].count)
            vector_push(&partners[side], NO_PARTNER);
    }
    align_in_order((Stretch){shapes[0].items, partners[0].items, 0, shapes[0].count},
                   (Stretch){shapes[1].items, partners[1].items, 0, shapes[1].count});
    for (uint32_t next[2] = {0}; next[0] < partners[0].count || next[1] < partners[1].count;) {
        // Between two matches, the lines that are left over share rows.
        bool matched = next[0] < partners[0].count && partners[0].items[next[0]] == next[1];
        LinePair pair = {{NOWHERE, NOWHERE}, false};
        for (int side = 0; side < 2; side++)
            if (matched || (next[side] < partners[side].count &&
                            partners[side].items[next[side]] == NO_PARTNER))
                pair.positions[side] = sides[side].lines.items[next[side]++];
        pair.same = matched && same_line(sides, pair.positions[0], pair.positions[1]);
        vector_push(pairs, pair);
    }
    for (int side = 0; side < 2; side++) {
        side_end(&sides[side]);
        vector_free(&shapes[side], &partners[side]);
    }
}
