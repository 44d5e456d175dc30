// Canonicalisation takes out of a function what is only an accident of how it was made, so that
// two which compute the same thing in the same way come out as the same text:
//
//  1. kill and dead flags, and the order of a PHI's sources;
//  2. copies between registers of one class;
//  3. the places of instructions that could stand elsewhere in their block (order.c);
//  4. the names of blocks and registers (names.c).
#include "engine/passes/canonicalize/canonicalize.h"

#include "engine/alloc/code/components.h"
#include "engine/analysis/flow.h"
#include "engine/analysis/obstacles.h"
#include "engine/check/witness.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"
#include "engine/passes/passes.h"

static void list_blocks(Canon *canon) {
    const Flow *flow = flow_of(canon->function);
    vector_each (Block *, block, &flow->order)
        vector_push(&canon->blocks, *block);
    each_block (block, canon->function)
        if (flow->order_position.items[block->id] == UNREACHED)
            vector_push(&canon->blocks, block);
}

static void find_sole_defs(Canon *canon) {
    OWNED Bits written = {0};
    vector_extend(&canon->defs, canon->function->virtuals.count);
    each_entry (entry, canon->function) {
        each_operand (operand, entry) {
            if (!is_virtual(register_in(operand)) || !operand_writes(operand))
                continue;
            uint32_t index = virtual_index(operand->reg);
            canon->defs.items[index] =
                operand->subregister || bits_has(&written, index) ? NULL : entry;
            bits_add(&written, index);
        }
    }
}

// A physical register's dead flag stays: it says that an instruction's flags matter to nobody.
static void clear_flags(Function *function) {
    uint32_t count = 0;
    each_entry (entry, function) {
        each_operand (operand, entry) {
            unsigned hints = is_virtual(register_in(operand)) ? IS_KILLED | IS_DEAD : IS_KILLED;
            count += (operand->flags & hints) != 0;
            edit_flags(function, entry, operand, operand->flags & ~hints);
        }
    }
    if (count)
        explain(
            function, STEP_CLEAR_FLAGS, "only-hints",
            "Clear {n kill or dead flag}: they are only hints, and moves would make them false.",
            count);
}

static void sort_sources(Function *function, Instruction *phi, Keys *order) {
    const uint32_t *positions = layout_of(function)->layout_position.items;
    bool sorted = true;
    order->count = 0;
    for (uint32_t index = 1; index < phi->operand_count; index += 2) {
        uint64_t key = (uint64_t)positions[phi->operands[index + 1].block->id] << 32 | index;
        sorted &= !order->count || vector_last(order) < key;
        vector_push(order, key);
    }
    if (sorted)
        return;
    keys_sort(order);
    const Operand *old =
        arena_copy(&function->arena, phi->operands, phi->operand_count * sizeof *old);
    for (uint32_t index = 1; index < phi->operand_count; index++)
        edit_operand(function, phi, index,
                     old[(uint32_t)order->items[(index - 1) / 2] + (index - 1) % 2]);
    explain(function, STEP_SORT_PHI, "layout-order",
            "List the sources of the PHI at {i} in the order of their blocks.", phi);
}

// With one def each, the source holds its value wherever the destination is read.
static bool can_forward(const Canon *canon, const Instruction *copy) {
    const Function *function = canon->function;
    if (copy->opcode != OP_COPY || copy->operand_count != 2 || copy->bundled || copy->next->bundled)
        return false;
    const Operand *source = &copy->operands[1];
    const Instruction *def = sole_def(canon, source->reg);
    if (!def || def == copy || sole_def(canon, copy->operands[0].reg) != copy ||
        source->subregister || !operand_reads(source) || def->opcode == OP_INLINEASM_BR ||
        has_flag(function, def, OPCODE_TERMINATOR))
        return false;
    const VirtualRegister *from = virtual_of(function, source->reg);
    const VirtualRegister *to = virtual_of(function, copy->operands[0].reg);
    return from->register_class == to->register_class && !from->type && !to->type;
}

static void tidy_block(Canon *canon, Block *block) {
    Function *function = canon->function;
    OWNED Keys order = {0};
    each_instruction (instruction, block) {
        if (is_phi(instruction))
            sort_sources(function, instruction, &order);
        if (function->returns_twice || !can_forward(canon, instruction))
            continue;
        Register destination = instruction->operands[0].reg, source = instruction->operands[1].reg;
        edit_remove(function, instruction);
        edit_merge_register(function, destination, source, 0);
        explain_about(function, instruction);
        explain(function, STEP_FORWARD_COPY, "same-class",
                "Read {r} wherever {r} was read: that is only a copy of it, in the same class.",
                source, destination);
    }
}

static bool run(Run *run) {
    Function *function = run->function;
    Canon canon = {.function = function};
    bool has_virtuals = has_virtual_registers(function);
    list_blocks(&canon);
    find_sole_defs(&canon);
    vector_extend(&canon.fingerprints, function->virtuals.count);
    clear_flags(function);
    vector_each (Block *, block, &canon.blocks)
        tidy_block(&canon, *block);
    for (uint32_t index = 0; index < canon.blocks.count &&
                             keep_going(function, "canonicalize", index, canon.blocks.count);
         index++)
        order_block(&canon, canon.blocks.items[index]);
    drop_stale_debug_operands(function);
    rename_blocks(&canon);
    rename_registers(&canon);
    // The checker follows instructions in their order, so it must start from the new one.
    if (has_virtuals)
        retake_witness(run);
    vector_free(&canon.blocks, &canon.defs, &canon.fingerprints);
    return true;
}

const Pass canonicalize_pass = {
    .name = "canonicalize",
    .summary =
        "Gives instructions an order, and registers names, that depend only on what is computed.",
    .obstacle = allocated_already,
    .run = run,
};
