// Keeps the registers in SSA form when an assignment has been cloned. Each read takes the nearest
// version above it in the dominator tree. Where the two versions meet, on their iterated dominance
// frontier, a PHI is made once some read asks for it.
#include "engine/analysis/flow.h"
#include "engine/analysis/frontier.h"
#include "engine/ir/edit.h"
#include "engine/ir/slots.h"
#include "engine/passes/edits/editor.h"

typedef struct Repair {
    Function *function;
    const Twin *twin;
    const Block *joins_of; // the clone's block that `joins` was found for
    Bits joins;            // ids of blocks
    Instructions phis;     // those made for this twin
    Numbers entering;      // by block id: the result of its one among those, or 0
    uint32_t made;
} Repair;

static bool versions_meet(Repair *repair, const Block *block) {
    if (repair->joins_of != repair->twin->clone->block) {
        repair->joins_of = repair->twin->clone->block;
        Block *both[] = {repair->twin->original->block, repair->twin->clone->block};
        OWNED Blocks joins = {0};
        iterated_frontier(repair->function, &(Blocks){.items = both, .count = 2}, &joins);
        bits_clear(&repair->joins);
        vector_each (Block *, join, &joins)
            bits_add(&repair->joins, (*join)->id);
    }
    return bits_has(&repair->joins, block->id);
}

static Register phi_in(Repair *repair, const Block *block) {
    Register *result = &repair->entering.items[block->id];
    if (!*result) {
        Operand def = new_version(repair->function, repair->twin->original);
        vector_push(&repair->phis,
                    edit_insert_new(repair->function, block->label->next, OP_PHI, &def, 1));
        *result = def.reg;
    }
    return *result;
}

// The version that is read at `reader`, or at the end of the block if that is NULL.
static Register version_at(Repair *repair, const Block *block, const Instruction *reader) {
    Function *function = repair->function;
    const Flow *flow = flow_of(function);
    const Instruction *defs[] = {repair->twin->original, repair->twin->clone};
    for (; block; block = flow->dominator.items[block->id], reader = NULL) {
        for (uint32_t index = 0; index < COUNT_OF(defs); index++)
            if (defs[index]->block == block &&
                (!reader || entry_key(function, defs[index]) < entry_key(function, reader)))
                return result_register(defs[index]);
        if (versions_meet(repair, block))
            return phi_in(repair, block);
    }
    return result_register(defs[0]); // no path leads here, so any will do
}

// The copies that stand for a block's PHIs read as one, before the first of them writes.
static const Instruction *moment_of(const Repair *repair, const Twins *twins,
                                    const Instruction *reader) {
    if (reader->opcode == OP_COPY && is_phi(repair->twin->original))
        for (const Twin *twin = repair->twin; twin < twins->items + twins->count; twin++)
            if (twin->clone == reader && is_phi(twin->original))
                return repair->twin->clone;
    return reader;
}

static void repair_reads(Repair *repair, const Twins *twins) {
    Function *function = repair->function;
    Register old = result_register(repair->twin->original);
    OWNED Instructions readers = {0};
    each_user (user, function, old)
        vector_push(&readers, user);
    vector_each (Instruction *, reader, &readers) {
        for (uint32_t index = 0; index < (*reader)->operand_count; index++) {
            Operand read = (*reader)->operands[index];
            if (register_in(&read) != old || operand_writes(&read))
                continue;
            read.reg =
                is_phi(*reader)
                    ? version_at(repair, (*reader)->operands[index + 1].block, NULL)
                    : version_at(repair, (*reader)->block, moment_of(repair, twins, *reader));
            if (read.reg != old)
                edit_operand(function, *reader, index, read);
        }
    }
}

static void fill_phis(Repair *repair) {
    Function *function = repair->function;
    for (uint32_t index = 0; index < repair->phis.count; index++) {
        Instruction *phi = repair->phis.items[index];
        Operands sources = {0};
        vector_each (Block *, from, &phi->block->predecessors)
            add_phi_source(&sources, use_of(version_at(repair, *from, NULL), 0), *from);
        phi_set_sources(function, phi, &sources);
        if (!repair->made++)
            explain_heading(function, "in\tnew PHI, to keep SSA form");
        explain_row(function, "{}\t{}", phi->block, phi);
    }
    while (repair->phis.count)
        repair->entering.items[vector_pop(&repair->phis)->block->id] = 0;
}

void repair_registers(Function *function, const Twins *twins) {
    Repair repair = {.function = function};
    vector_extend(&repair.entering, function->blocks.count);
    vector_each (const Twin, twin, twins) {
        repair.twin = twin;
        repair_reads(&repair, twins);
        fill_phis(&repair);
    }
    vector_free(&repair.joins, &repair.phis, &repair.entering);
}
