#include "db/query/memory/memory.h"

#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"
#include "engine/target/teaching.h"

#include <string.h>

// A function in the snapshot's shape, with only the accesses in it, for the engine to work on.
typedef struct Outline {
    MemorySsa ssa;
    Numbers entries, blocks; // by its own ids, the trace's
} Outline;

static uint32_t slot_among(const Trace *trace, const Numbers *registers) {
    vector_each (const uint32_t, reg, registers)
        if (register_kind(trace, *reg) == REGISTER_SLOT)
            return *reg;
    return 0;
}

// What the allocator has made touch a spill slot touches nothing else, unless it is a call.
static void note_spill_slot(MemoryLine *line, const Trace *trace, const InstructionRow *row) {
    uint32_t written = slot_among(trace, &row->writes);
    bool only_reads = line->kind != ACCESS_DEF && !row->incoming.count;
    uint32_t slot = written || !only_reads ? written : slot_among(trace, &row->reads);
    if (!slot)
        return;
    line->kind = written ? ACCESS_DEF : ACCESS_USE;
    line->address = (Address){.kind = OBJECT_SPILL_SLOT, .object = slot, .known = true, .size = 1};
}

static void classify(MemoryMap *map, bool teaching) {
    const Trace *trace = map->snapshot->trace;
    NameTable effects = {0}, bases = {0};
    vector_each (const OpcodeRow, opcode, &trace->opcodes)
        if (strcmp(opcode->memory, "unknown") != 0)
            names_set(&effects, opcode->name, strlen(opcode->name),
                      MINIMUM(access_kind_named(opcode->memory), ACCESS_DEF));
    for (uint32_t position = 0; position + 1 < trace->entries.count; position++) {
        const InstructionRow *row = snapshot_line(map->snapshot, position);
        MemoryLine *line = &map->lines.items[position];
        if (!row || trace->entries.items[position].label)
            continue;
        uint32_t effect = names_find(&effects, row->opcode, strlen(row->opcode));
        line->kind = effect != NAME_ABSENT ? effect : row->mask ? ACCESS_DEF : ACCESS_NONE;
        if (!teaching && !row->mask)
            read_machine_access(line, row->text, &bases);
        note_spill_slot(line, trace, row);
        map->undescribed += effect == NAME_ABSENT && !line->kind;
    }
    names_free(&effects);
    names_free(&bases);
}

static void draw_outline(Outline *outline, const MemoryMap *map) {
    const Snapshot *snapshot = map->snapshot;
    const Trace *trace = snapshot->trace;
    Function *function = outline->ssa.function;
    OWNED Blocks made = {0};
    vector_extend(&made, trace->block_count);
    vector_push(&outline->entries, LIVE_ON_ENTRY);
    for (uint32_t position = 0; position + 1 < trace->entries.count; position++) {
        const TraceEntry *entry = &trace->entries.items[position];
        AccessKind kind = map->lines.items[position].kind;
        if (entry->label && snapshot_line(snapshot, position)) {
            made.items[entry->row.block] = edit_new_block(function, NULL, 0);
            vector_push(&outline->blocks, entry->row.block);
        } else if (kind && made.items[entry->row.block]) {
            uint32_t id =
                edit_insert(function, function->end, &(Instruction){.opcode = OP_KILL})->id;
            access_at(&outline->ssa, id)->kind = kind;
        } else {
            continue;
        }
        vector_push(&outline->entries, entry->row.id);
    }
    vector_each (const uint32_t, block, &outline->blocks)
        vector_each (const uint32_t, successor, &snapshot->blocks[*block].successors)
            if (made.items[*successor])
                edit_add_edge(function, made.items[*block], made.items[*successor], 0);
}

static void take_accesses(MemoryMap *map, Outline *outline) {
    const uint32_t *positions = map->snapshot->trace->positions.items;
    for (uint32_t id = 1; id < outline->entries.count; id++) {
        const Access *access = access_at(&outline->ssa, id);
        MemoryLine *line = &map->lines.items[positions[outline->entries.items[id]]];
        line->kind = access->kind;
        line->row = access_row(access, id, outline->entries.items, outline->blocks.items);
        map->counts[access->kind]++;
    }
}

static void list_reached(MemoryMap *map, const Outline *outline, Numbers *order) {
    const Trace *trace = map->snapshot->trace;
    const Flow *flow = flow_of(outline->ssa.function);
    vector_each (Block *, block, &flow->order) {
        uint32_t position = trace->positions.items[outline->entries.items[(*block)->label->id]];
        while (++position + 1 < trace->entries.count && !trace->entries.items[position].label) {
            map->lines.items[position].reached = true;
            if (snapshot_line(map->snapshot, position))
                vector_push(order, position);
        }
    }
}

void memory_map_build(MemoryMap *map, const Snapshot *snapshot) {
    static const Syntax no_syntax = {.name = ""};
    memory_map_free(map);
    *map = (MemoryMap){.snapshot = snapshot, .step = snapshot->step};
    vector_extend(&map->lines, snapshot->trace->entries.count);
    bool teaching = !strcmp(snapshot->trace->heading.target, TEACHING_TARGET);
    classify(map, teaching);

    Target *target = target_undescribed("");
    Outline outline = {.ssa = {.function = function_new("", target, &no_syntax)}};
    OWNED Numbers order = {0};
    draw_outline(&outline, map);
    memory_ssa_build(&outline.ssa);
    take_accesses(map, &outline);
    list_reached(map, &outline, &order);
    if (teaching)
        find_teaching_addresses(map, &order);

    vector_free(&outline.entries);
    vector_free(&outline.blocks);
    function_free(outline.ssa.function);
    memory_ssa_free(&outline.ssa);
    target_free(target);
}

void memory_map_free(MemoryMap *map) {
    vector_each (MemoryLine, line, &map->lines)
        access_row_free(&line->row);
    vector_free(&map->lines);
}
