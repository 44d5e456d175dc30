// Late lowering needs a place for code on every edge, and sources that fit the result whole.
// That cannot be mended once registers are given out, so a block that lacks either is lowered now.
#include "engine/passes/phi_elimination/phi_elimination.h"

#include "engine/ir/edit.h"
#include "engine/ir/explain.h"
#include "engine/passes/edges.h"

// Why a block's PHIs cannot wait. `words` is NULL if they can.
typedef struct PhiObstacle {
    const char *rule, *words;
    const Instruction *phi;
    const Block *from;
} PhiObstacle;

bool edge_is_block_end(const Function *function, const Block *from) {
    for (const Instruction *at = block_first_terminator(function, from); at != from->end;
         at = at->next)
        if (!at->debug && !is_plain_jump(function, at))
            return false;
    return from->successors.count == 1 && !from->successors.items[0].block->landing_pad &&
           !from->successors.items[0].block->asm_target;
}

static const char *source_misfit(const Function *function, Register result, const Operand *source) {
    uint32_t wanted = class_number_of(function, result);
    uint32_t given = class_number_of(function, source->reg);
    if (source->subregister)
        return "its source is only a part of a register";
    if (class_of(function, result)->spill_size != class_of(function, source->reg)->spill_size ||
        !target_common_class(function->target, wanted, given))
        return "its source is in another kind of register";
    return function->variant->classes.items[wanted].spill.opcode
               ? NULL
               : "its class has no plain store and load, which a cycle may need";
}

static PhiObstacle find_obstacle(const Function *function, const Block *block) {
    const Instruction *first = block->label->next;
    if (!is_phi(first) || is_kept_phi(first))
        return (PhiObstacle){0};
    each_item (Block *, from, &block->predecessors) {
        const char *words =
            edge_is_block_end(function, from) ? NULL : edge_split_obstacle(function, from, block);
        if (words)
            return (PhiObstacle){"cannot-split", words, NULL, from};
    }
    each_phi (phi, block) {
        each_source(source, phi) {
            const char *words = source_misfit(function, phi->operands[0].reg, source);
            if (words)
                return (PhiObstacle){"source-does-not-fit", words, phi, source[1].block};
        }
    }
    return (PhiObstacle){0};
}

bool keeping_phis_obstacle(Function *function, Text *reason) {
    each_block (block, function)
        if (find_obstacle(function, block).words &&
            early_lowering_obstacle(function, block, reason))
            return true;
    return false;
}

// Leaves one source for each edge. `places` goes by block id, and is all zero between uses.
static void keep_phi(Function *function, Instruction *phi, uint32_t *places) {
    OWNED Operands operands = {0};
    vector_push(&operands, phi->operands[0]);
    each_source(source, phi) {
        uint32_t *place = &places[source[1].block->id];
        if (!*place) {
            *place = operands.count;
            vector_push(&operands, source[0]);
            vector_push(&operands, source[1]);
        } else if (operand_reads(source)) {
            operands.items[*place] = *source;
        }
    }
    for (uint32_t index = 2; index < operands.count; index += 2)
        places[operands.items[index].block->id] = 0;
    Instruction model = *phi;
    model.operands = operands.items;
    model.operand_count = operands.count;
    model.subject = phi->operands[0].reg;
    model.kept_class = (uint16_t)class_number_of(function, model.subject);
    edit_replace(function, phi, &model);
}

void keep_phis_for_later(Function *function) {
    OWNED Bits early = {0};
    each_block (block, function) {
        PhiObstacle obstacle = find_obstacle(function, block);
        if (!obstacle.words)
            continue;
        bits_add(&early, block->id);
        explain(function, STEP_LOWER_EARLY, obstacle.rule,
                "Lower the PHIs of {} now, not late: {}, as {}.", block,
                obstacle.phi ? phrase(function, "{r} cannot be moved on the edge from {}",
                                      obstacle.phi->operands[0].reg, obstacle.from)
                             : phrase(function, "the edge from {} cannot be split", obstacle.from),
                obstacle.words);
    }
    if (early.count)
        lower_phis_early(function, &early);

    OWNED uint32_t *places = memory_allocate(function->blocks.count, sizeof *places);
    uint32_t kept = 0;
    each_block (block, function)
        for (Instruction *phi = block->label->next; is_phi(phi) && !is_kept_phi(phi);
             phi = phi->next, kept++)
            keep_phi(function, phi, places);
    if (kept)
        explain(function, STEP_KEEP_PHIS, "late",
                "Keep {n PHI} through allocation. A PHI's result and sources are hints for each "
                "other, and any of them may end up in a stack slot.",
                kept);
}
