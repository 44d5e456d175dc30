#include "engine/analysis/memory/map.h"

// What the allocator has made touch a spill slot touches nothing else, unless it is a call.
static void note_spill_slot(MemoryLine *line, const Instruction *instruction) {
    const Operand *slot = spill_slot_operand(instruction);
    bool writes =
        is_phi(instruction) ? slot == instruction->operands : instruction->role == ROLE_SPILL;
    if (!slot || (!writes && (line->kind == ACCESS_DEF || is_phi(instruction))))
        return;
    line->kind = writes ? ACCESS_DEF : ACCESS_USE;
    line->address =
        (Address){.kind = OBJECT_SPILL_SLOT, .object = slot->number, .known = true, .size = 1};
}

static void classify(MemoryMap *map, const Instruction *instruction, MemoryReference reference) {
    const Function *function = map->ssa.function;
    MemoryLine *line = &map->lines.items[instruction->id];
    bool known = opcode_of(function, instruction)->known;
    bool calls = instruction_mask(function, instruction);
    line->kind = known   ? opcode_access(function, instruction->opcode)
                 : calls ? ACCESS_DEF
                         : ACCESS_NONE;
    // If only its opcode says that it writes, it may write anywhere.
    if (!calls && reference.kind >= line->kind) {
        line->kind = reference.kind;
        line->address = reference.address;
    }
    note_spill_slot(line, instruction);
    map->undescribed += !known && !line->kind;
}

void memory_map_build(MemoryMap *map, Function *function, const MemoryReference *references) {
    memory_map_free(map);
    *map = (MemoryMap){.ssa.function = function};
    vector_extend(&map->lines, function->entries.count);
    each_block (block, function) {
        each_instruction (instruction, block) {
            classify(map, instruction, references[instruction->id]);
            AccessKind kind = map->lines.items[instruction->id].kind;
            access_at(&map->ssa, instruction->id)->kind = kind;
            map->counts[kind]++;
        }
    }
    memory_ssa_build(&map->ssa);
    if (function->signature)
        find_teaching_addresses(map);
}

void memory_map_free(MemoryMap *map) {
    memory_ssa_free(&map->ssa);
    vector_free(&map->lines);
}
