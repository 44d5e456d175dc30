// Turns the function's instructions, blocks, registers and intervals into rows.
#include "db/record/recorder.h"

#include "db/store/operands.h"
#include "engine/analysis/flow.h"
#include "engine/analysis/intervals.h"
#include "engine/formats/mir/memory.h"

static Numbers emptied(Numbers list) {
    list.count = 0;
    return list;
}

// Instructions and labels

static void list_operands(Recorder *recorder, const Instruction *instruction, InstructionRow *row) {
    Numbers *writes = &row->writes, *reads = &row->reads, *incoming = &row->incoming;
    each_operand (operand, instruction) {
        uint32_t id = register_id(recorder, register_in(operand));
        if (id && operand_writes(operand)) {
            vector_push(writes, id);
            note_subregister(writes, &row->written_subregisters, operand->subregister);
        }
        if (id && operand_reads(operand) && !instruction->debug) {
            vector_push(reads, id);
            note_subregister(reads, &row->read_subregisters, operand->subregister);
        }
        if (operand->kind == OPERAND_STACK) {
            bool written = is_phi(instruction) ? operand == instruction->operands
                                               : instruction->role == ROLE_SPILL;
            Numbers *list = written ? writes : reads;
            vector_push(list, spill_slot_id(recorder, operand->number));
        } else if (operand->kind == OPERAND_MASK) {
            row->mask = operand->number;
            bits_add(&recorder->ids.masks, row->mask);
        } else if (operand->kind == OPERAND_BLOCK && is_phi(instruction)) {
            vector_push(incoming, operand[-1].kind == OPERAND_STACK
                                      ? spill_slot_id(recorder, operand[-1].number)
                                      : register_id(recorder, register_in(operand - 1)));
            vector_push(incoming, operand->block->id);
        }
    }
    record_pieces(recorder, instruction, row);
}

static void pack_operands(Recorder *recorder, const Instruction *instruction, InstructionRow *row) {
    text_truncate(&recorder->symbols, 0);
    each_operand (operand, instruction) {
        Operand packed = *operand;
        if (operand->kind == OPERAND_REGISTER) {
            packed.number = register_id(recorder, operand->reg);
        } else if (operand->kind == OPERAND_STACK) {
            packed.number = spill_slot_id(recorder, operand->number);
        } else if (operand->kind == OPERAND_BLOCK) {
            packed.number = operand->block->id;
        } else if (operand->kind == OPERAND_TEXT) {
            // The number of a piece of metadata says nothing about the code.
            text_add(&recorder->symbols, *operand->text == '!' ? "!" : operand->text);
            text_add_character(&recorder->symbols, '\n');
        }
        pack_operand(&row->operands, packed);
    }
    text_add(&recorder->symbols, instruction->flags ? instruction->flags : "");
    pack_reference(&row->reference, read_memory_operands(instruction, &recorder->bases));
    row->symbols = text_string(&recorder->symbols);
    row->traits =
        (instruction->folded ? TRAIT_FOLDED : 0) | (instruction->was_copy ? TRAIT_WAS_COPY : 0);
}

static void record_entry(Recorder *recorder, const Instruction *entry) {
    const Function *function = recorder->function;
    RecordedEntry *recorded = &recorder->entries.items[entry->id];
    if (!recorded->origin && entry->origin && entry->origin != entry)
        recorded->origin = entry->origin->id;
    if (entry->removed) {
        update_row(recorder, TABLE_INSTRUCTIONS, &recorded->row, NULL);
        return;
    }
    text_truncate(&recorder->text, 0);
    text_truncate(&recorder->brief, 0);
    InstructionRow *row = &recorder->line;
    *row = (InstructionRow){.entry = entry->id,
                            .role = role_name(entry->role),
                            .subject = register_id(recorder, entry->subject),
                            .writes = emptied(row->writes),
                            .reads = emptied(row->reads),
                            .incoming = emptied(row->incoming),
                            .written_subregisters = emptied(row->written_subregisters),
                            .read_subregisters = emptied(row->read_subregisters),
                            .pieces = emptied(row->pieces),
                            .operands = emptied(row->operands),
                            .reference = emptied(row->reference)};
    if (entry->opcode != OP_NONE) {
        row->opcode = opcode_of(function, entry)->name;
        bits_add(&recorder->opcodes, entry->opcode);
        function->syntax->print_instruction(&recorder->text, function, entry, PRINT_FULL);
        function->syntax->print_instruction(&recorder->brief, function, entry, PRINT_BRIEF);
        list_operands(recorder, entry, row);
        pack_operands(recorder, entry, row);
    } else if (entry->block) {
        function->syntax->print_label(&recorder->text, function, entry->block, PRINT_FULL);
        function->syntax->print_label(&recorder->brief, function, entry->block, PRINT_BRIEF);
    }
    row->text = text_string(&recorder->text);
    row->brief = text_string(&recorder->brief);
    update_row(recorder, TABLE_INSTRUCTIONS, &recorded->row, row);
}

static void record_gap(Recorder *recorder, const Instruction *entry) {
    const Function *function = recorder->function;
    const Instruction *next = entry->next;
    while (next && !is_numbered(next))
        next = next->next;
    bool given =
        !entry->removed && next && given_index(function, entry) && given_index(function, next);
    GapRow row = {.entry = entry->id,
                  .distance = given ? given_index(function, next) - given_index(function, entry)
                                    : SLOT_DISTANCE};
    update_row(recorder, TABLE_GAPS, &recorder->entries.items[entry->id].gap,
               row.distance == SLOT_DISTANCE ? NULL : &row);
}

// A new index changes the distances on both sides.
static void record_gaps(Recorder *recorder, const Instruction *entry) {
    record_gap(recorder, entry);
    do
        entry = entry->previous;
    while (entry && (entry->removed || !is_numbered(entry)));
    if (entry)
        record_gap(recorder, entry);
}

static void record_insertion(Recorder *recorder, Insertion insertion) {
    RecordedEntry *entries = recorder->entries.items;
    entries[insertion.entry].first_step = recorder->step;
    entries[insertion.entry].previous = entries[insertion.next].previous;
    entries[insertion.next].previous = insertion.entry;
}

static const char *entry_kind(const Instruction *entry) {
    if (entry->opcode == OP_NONE)
        return entry->block ? "label" : "end";
    return entry->debug ? "debug" : entry->bundled ? "bundled" : "instruction";
}

static void record_entry_order(Recorder *recorder) {
    OWNED Numbers backwards = {0};
    for (uint32_t id = 0; id || !backwards.count; id = recorder->entries.items[id].previous)
        vector_push(&backwards, id);
    for (uint32_t position = 0; backwards.count; position++) {
        const Instruction *entry = recorder->function->entries.items[vector_pop(&backwards)];
        const RecordedEntry *recorded = &recorder->entries.items[entry->id];
        EntryRow row = {.position = position,
                        .id = entry->id,
                        .kind = entry_kind(entry),
                        .block = entry->block ? entry->block->id : 0,
                        .first_step = recorded->first_step,
                        .origin = recorded->origin,
                        .line = entry->line};
        database_insert(recorder->database, TABLE_ENTRIES, &row);
    }
}

// Blocks

static void record_block(Recorder *recorder, const Block *block) {
    record_entry(recorder, block->label);
    if (block->removed) {
        update_row(recorder, TABLE_BLOCKS, &recorder->blocks.items[block->id].row, NULL);
        update_row(recorder, TABLE_FREQUENCIES, &recorder->blocks.items[block->id].frequency, NULL);
        return;
    }
    Numbers *successors = &recorder->lists[0], *live_ins = &recorder->lists[1];
    successors->count = live_ins->count = 0;
    vector_each (Edge, edge, &block->successors)
        vector_push(successors, edge->block->id);
    vector_each (LiveIn, live_in, &block->live_ins)
        vector_push(live_ins, register_id(recorder, live_in->reg));
    BlockRow row = {.block = block->id,
                    .name = block->name,
                    .label = block->label->id,
                    .successors = *successors,
                    .live_ins = *live_ins};
    update_row(recorder, TABLE_BLOCKS, &recorder->blocks.items[block->id].row, &row);
}

void record_frequencies(Recorder *recorder) {
    Function *function = recorder->function;
    const double *frequencies = block_frequencies(function);
    for (uint32_t id = 0; id < recorder->blocks.count; id++) {
        if (function->blocks.items[id]->removed)
            continue;
        // As a float, so that rounding noise makes no new version.
        FrequencyRow row = {.block = id,
                            .loop_depth = loop_depth(function, function->blocks.items[id]),
                            .frequency = (float)frequencies[id]};
        update_row(recorder, TABLE_FREQUENCIES, &recorder->blocks.items[id].frequency, &row);
    }
}

// Liveness

// Overlapping segments of one family's units become one segment.
static void add_unit_segment(Recorder *recorder, const UnitSegment *unit) {
    const Function *function = recorder->function;
    Register family = recorder->ids.family_names.items[unit->unit];
    uint32_t id = register_id(recorder, family);
    uint32_t *latest = &recorder->latest_of_family.items[family];
    SegmentRow *row = *latest < recorder->fresh.count ? &recorder->fresh.items[*latest] : NULL;
    if (!row || row->reg != id || !slot_before(function, unit->start, row->end_slot)) {
        *latest = recorder->fresh.count;
        vector_push(&recorder->fresh,
                    (SegmentRow){.reg = id, .start_slot = unit->start, .end_slot = unit->end});
        row = &vector_last(&recorder->fresh);
    }
    if (slot_before(function, unit->start, row->start_slot))
        row->start_slot = unit->start;
    if (slot_before(function, row->end_slot, unit->end))
        row->end_slot = unit->end;
    row->def_slot = row->start_slot;
    row->units |= recorder->ids.unit_bits.items[unit->unit];
}

static void record_physical_segments(Recorder *recorder, const Block *block) {
    vector_extend(&recorder->latest_of_family, recorder->function->target->registers.count);
    recorder->unit_segments.count = 0;
    if (!block->removed)
        block_unit_segments(recorder->function, block, &recorder->unit_segments);
    vector_each (UnitSegment, unit, &recorder->unit_segments)
        add_unit_segment(recorder, unit);
    update_segments(recorder, &recorder->blocks.items[block->id].segments);
}

static void record_interval(Recorder *recorder, Register reg) {
    update_interval(recorder, &recorder->virtuals.items[virtual_index(reg)].segments,
                    register_id(recorder, reg), interval_of(recorder->function, reg));
}

static void record_virtual(Recorder *recorder, Register reg) {
    const VirtualRegister *virtual = virtual_of(recorder->function, reg);
    const Placement *placement = &virtual->placement;
    VirtualRow row = {.reg = register_id(recorder, reg),
                      .class = virtual->register_class,
                      .weight = placement->weight,
                      .worklist = placement->worklist,
                      .priority = placement->priority,
                      .stage = placement->stage};
    row.parent = register_id(recorder, virtual->parent);
    row.merged_into =
        register_id(recorder, virtual->merged_into ? virtual->merged_into : placement->alias);
    row.assigned = register_id(recorder, placement->assigned);
    row.spill_slot = placement->spill_slot ? spill_slot_id(recorder, placement->spill_slot - 1) : 0;
    bits_add(&recorder->ids.classes, row.class);
    update_row(recorder, TABLE_VIRTUALS, &recorder->virtuals.items[virtual_index(reg)].row, &row);
}

void record_edges(Recorder *recorder, const Keys *edges) {
    OWNED Numbers others = {0};
    vector_each (const uint64_t, edge, edges) {
        vector_push(&others, register_id(recorder, (Register)*edge));
        if (edge != &vector_last(edges) && edge[1] >> 32 == *edge >> 32)
            continue;
        database_insert(recorder->database, TABLE_EDGES,
                        &(EdgeRow){recorder->step, register_id(recorder, *edge >> 32), others});
        others.count = 0;
    }
}

// The whole

static void make_room(Recorder *recorder) {
    register_ids_catch_up(recorder);
    vector_extend(&recorder->entries, recorder->function->entries.count);
    vector_extend(&recorder->blocks, recorder->function->blocks.count);
    vector_extend(&recorder->virtuals, recorder->function->virtuals.count);
}

void record_whole_function(Recorder *recorder) {
    Function *function = recorder->function;
    make_room(recorder);
    each_entry (entry, function) {
        if (entry != function->end)
            record_insertion(recorder, (Insertion){entry->id, function->end->id});
        record_entry(recorder, entry);
    }
    each_block (block, function) {
        record_block(recorder, block);
        record_physical_segments(recorder, block);
    }
    each_virtual (reg, function) {
        record_virtual(recorder, reg);
        record_interval(recorder, reg);
    }
}

void record_changes(Recorder *recorder, const Changes *changes) {
    const Function *function = recorder->function;
    make_room(recorder);
    vector_each (Insertion, insertion, &changes->insertions)
        record_insertion(recorder, *insertion);
    vector_each (uint32_t, reg, &changes->registers)
        record_virtual(recorder, *reg);
    vector_each (uint32_t, id, &changes->entries)
        record_entry(recorder, function->entries.items[*id]);
    vector_each (uint32_t, id, &changes->indexes)
        record_gaps(recorder, function->entries.items[*id]);
    vector_each (uint32_t, id, &changes->accesses)
        record_access(recorder, *id);
    vector_each (uint32_t, id, &changes->blocks)
        record_block(recorder, function->blocks.items[*id]);
    vector_each (uint32_t, reg, &changes->intervals)
        record_interval(recorder, *reg);
    vector_each (uint32_t, id, &changes->physical_blocks)
        record_physical_segments(recorder, function->blocks.items[*id]);
}

static void end_segments(Recorder *recorder, SegmentRows *segments) {
    update_segments(recorder, segments);
    vector_free(segments);
}

void record_last_versions(Recorder *recorder) {
    record_entry_order(recorder);
    record_opcodes(recorder);
    record_last_accesses(recorder);
    vector_each (RecordedEntry, entry, &recorder->entries) {
        update_row(recorder, TABLE_INSTRUCTIONS, &entry->row, NULL);
        update_row(recorder, TABLE_GAPS, &entry->gap, NULL);
    }
    vector_each (RecordedVirtual, virtual, &recorder->virtuals) {
        update_row(recorder, TABLE_VIRTUALS, &virtual->row, NULL);
        end_segments(recorder, &virtual->segments);
    }
    vector_each (RecordedBlock, block, &recorder->blocks) {
        update_row(recorder, TABLE_BLOCKS, &block->row, NULL);
        update_row(recorder, TABLE_FREQUENCIES, &block->frequency, NULL);
        end_segments(recorder, &block->segments);
    }
    InstructionRow *line = &recorder->line;
    vector_free(&line->writes, &line->reads, &line->incoming, &line->written_subregisters,
                &line->read_subregisters, &line->pieces, &line->operands, &line->reference);
    vector_free(&recorder->entries, &recorder->blocks, &recorder->virtuals);
}
