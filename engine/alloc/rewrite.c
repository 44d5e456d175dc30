// The rewriter: puts each virtual register's physical one in its place, block by block.
#include "engine/alloc/code/components.h"
#include "engine/analysis/flow.h"
#include "engine/analysis/intervals.h"
#include "engine/analysis/obstacles.h"
#include "engine/check/verifier.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"
#include "engine/ir/pass.h"

// Past this, blocks share steps: each step shortens every long interval, which is then built anew.
enum { MOST_SEPARATE_BLOCKS = 256 };

typedef struct Rewriter {
    Function *function;
    Arena *arena;
    LiveIns *live_ins; // by block id
    Bits dead;         // ids of the instructions whose first operand is a def that nothing reads
    Operands operands, extra;
    Series series;
} Rewriter;

static void note_live_ins(Rewriter *rewriter, const Segment *segment, Register physical) {
    const Function *function = rewriter->function;
    const Block *block = slot_entry(function, segment->start)->block;
    for (block = is_phi_def(segment->start) ? block : block->end->block;
         block && slot_before(function, block_start(block), segment->end);
         block = block->end->block)
        vector_push_in(rewriter->arena, &rewriter->live_ins[block->id],
                       (LiveIn){physical, ALL_LANES});
}

// What the intervals say is needed after they are gone.
static void read_intervals(Rewriter *rewriter) {
    Function *function = rewriter->function;
    each_block (block, function)
        vector_each (LiveIn, live_in, &block->live_ins)
            vector_push_in(rewriter->arena, &rewriter->live_ins[block->id], *live_in);
    each_virtual (reg, function) {
        if (!register_uses(function, reg)->count)
            continue;
        const Range *range = range_of(function, reg);
        vector_each (const Segment, segment, &range->segments) {
            note_live_ins(rewriter, segment, assigned_to(function, reg));
            const Instruction *last = slot_entry(function, segment->end);
            if (slot_kind(segment->end) == SLOT_DEAD && register_in(last->operands) == reg)
                bits_add(&rewriter->dead, last->id);
        }
    }
}

static void add_implicit(Rewriter *rewriter, Operand whole) {
    whole.flags |= IS_IMPLICIT;
    vector_each (Operand, earlier, &rewriter->extra)
        if (earlier->reg == whole.reg && earlier->flags == whole.flags)
            return;
    vector_push(&rewriter->extra, whole);
}

// A physical sub-register says nothing of the rest, so a def of a part also names the whole.
static Operand rewrite_operand(Rewriter *rewriter, const Instruction *instruction, Operand operand,
                               bool dead) {
    const Function *function = rewriter->function;
    Register whole = assigned_to(function, operand.reg);
    if (operand.subregister && operand_writes(&operand)) {
        if (operand_reads(&operand))
            add_implicit(rewriter, use_of(whole, 0));
        add_implicit(rewriter, def_of(whole, 0));
        operand.flags &= (uint16_t)~IS_UNDEF;
    }
    operand.reg = operand.subregister && whole
                      ? target_sub_register(function->target, whole, operand.subregister)
                      : whole;
    operand.flags &= (uint16_t) ~(IS_KILLED | IS_DEAD);
    operand.flags |= (instruction->debug ? 0 : IS_RENAMABLE) | (dead ? IS_DEAD : 0);
    operand.subregister = 0;
    operand.text = NULL;
    return operand;
}

static void add_extra_operands(Rewriter *rewriter, Instruction *instruction) {
    rewriter->operands.count = 0;
    each_operand (operand, instruction)
        vector_push(&rewriter->operands, *operand);
    vector_each (Operand, whole, &rewriter->extra)
        vector_push(&rewriter->operands, *whole);
    edit_set_operands(rewriter->function, instruction, &rewriter->operands);
}

static bool rewrite_instruction(Rewriter *rewriter, Instruction *instruction) {
    bool changed = false;
    rewriter->extra.count = 0;
    for (uint32_t index = 0; index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        if (!is_virtual(register_in(operand)))
            continue;
        bool dead = !index && bits_has(&rewriter->dead, instruction->id) && !operand->subregister;
        edit_operand(rewriter->function, instruction, index,
                     rewrite_operand(rewriter, instruction, *operand, dead));
        changed = true;
    }
    if (rewriter->extra.count)
        add_extra_operands(rewriter, instruction);
    // It moves nothing, but LLVM must still see what it defines.
    if (changed && is_identity_copy(instruction) &&
        (instruction->operand_count > 2 || !operand_reads(&instruction->operands[1]))) {
        Instruction model = *instruction;
        model.opcode = OP_KILL;
        edit_replace(rewriter->function, instruction, &model);
    }
    return changed;
}

static void explain_renaming(Function *function, const Instruction *instruction, Numbers *listed) {
    each_operand (operand, instruction) {
        Register reg = register_in(operand);
        if (!is_virtual(reg) || instruction->debug || listed->count > MOST_ROWS ||
            numbers_contain(listed, reg))
            continue;
        vector_push(listed, reg);
        explain_row(function, "{r}\t{r}", reg, assigned_to(function, reg));
    }
}

static void rewrite_block(Rewriter *rewriter, Block *block) {
    Function *function = rewriter->function;
    const LiveIns *live_ins = &rewriter->live_ins[block->id];
    uint32_t rewritten = 0, removed = 0;
    OWNED Numbers listed = {0};
    edit_set_live_ins(function, block, live_ins->items, live_ins->count);
    bool listing = explaining(function) && !shares_steps(&rewriter->series);
    if (listing)
        explain_heading(function, "virtual\tphysical");
    each_instruction (instruction, block) {
        if (listing)
            explain_renaming(function, instruction, &listed);
        if (!rewrite_instruction(rewriter, instruction))
            continue;
        rewritten++;
        if (is_identity_copy(instruction)) {
            edit_remove(function, instruction);
            removed++;
        }
    }
    if (!rewritten) {
        explain_in_series(function, &rewriter->series, STEP_REWRITE, "no-virtuals",
                          "{} names no virtual register, so its code stays as it is.", block);
        return;
    }
    explain_in_series(
        function, &rewriter->series, STEP_REWRITE, removed ? "identity-copies" : "assigned",
        "Put the assigned registers into {n instruction} of {}{}.", rewritten, block,
        removed
            ? phrase(function, ", and remove {n copy} whose two sides got the same one", removed)
            : "");
}

static bool run(Run *run) {
    Function *function = run->function;
    SCRATCH Arena arena = {0};
    Rewriter rewriter = {function, &arena,
                         .live_ins = ARENA_NEW(&arena, LiveIns, function->blocks.count)};
    uint32_t block_count = layout_of(function)->layout.count;
    rewriter.series.count = block_count > MOST_SEPARATE_BLOCKS ? block_count : 0;
    drop_stale_debug_operands(function);
    read_intervals(&rewriter);
    each_block (block, function)
        if (keep_going(function, "rewrite", block->id, function->blocks.count))
            rewrite_block(&rewriter, block);
    vector_free(&rewriter.dead, &rewriter.operands, &rewriter.extra);
    return true;
}

static bool obstacle(Function *function, Text *reason) {
    each_virtual (reg, function) {
        if (assigned_to(function, reg) || !register_use_count(function, reg))
            continue;
        describe(reason, function, "{r} has no physical register, which allocate gives", reg);
        return true;
    }
    return false;
}

static bool wanted(const Function *function, const PassOptions *options) {
    (void)options;
    return has_virtual_registers(function);
}

const Pass rewrite_pass = {
    .name = "rewrite",
    .summary = "Replaces each virtual register with its physical one, and removes the copies that "
               "leaves needless.",
    .wanted = wanted,
    .obstacle = obstacle,
    .run = run,
    .promises = PROMISE_NO_VIRTUALS,
};
