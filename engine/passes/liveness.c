// Liveness as it is done by hand: solve, for every block,
//
//     out = the union of its successors' in
//     in  = use + (out - def)
//
// by starting with empty sets and going round until nothing changes. It edits nothing, and no
// other pass depends on it: they ask the intervals, which give the same answer.
//
// A PHI defines its result at the top of its block, and reads each source at the end of the
// predecessor that it comes from.
#include "engine/analysis/flow.h"
#include "engine/analysis/obstacles.h"
#include "engine/ir/question.h"
#include "engine/passes/passes.h"

// Past these, a set is cut short, and a round is one step rather than one for each block.
enum { MOST_MEMBERS = 24, MOST_STEPPED_BLOCKS = 24 };
// The sets take a bit for each block and register.
#define MOST_BITS (UINT64_C(1) << 30)

// A member is a physical register's number, or a virtual one's index counted on from those.
typedef struct Sets {
    Bits use, def, in, out;
    Bits phi_use; // what its successors' PHIs read from it
} Sets;

typedef struct Solver {
    Function *function;
    Sets *sets; // by block id
    uint32_t round;
    Bits scratch;
} Solver;

static bool is_followed(const Function *function, const Operand *operand) {
    Register reg = register_in(operand);
    // A real machine's registers overlap, which sets of names cannot say.
    return is_virtual(reg) || (reg && function->signature);
}

static uint32_t member_for(const Function *function, Register reg) {
    return is_virtual(reg) ? function->target->registers.count + virtual_index(reg) : reg;
}

static Register register_for(const Function *function, uint32_t member) {
    uint32_t physicals = function->target->registers.count;
    return member < physicals ? member : (member - physicals) | VIRTUAL_BIT;
}

static const char *shown(Function *function, const Bits *set) {
    const char *list = "";
    uint32_t count = 0;
    bits_each (member, set) {
        if (count == MOST_MEMBERS)
            return phrase(function, "{} and {} more", list, bits_count(set) - count);
        list =
            phrase(function, count++ ? "{}, {r}" : "{}{r}", list, register_for(function, member));
    }
    return count ? list : "-";
}

// Moves `live` from after the instruction to before it. `written` may be NULL.
static void step_back(const Function *function, const Instruction *instruction, Bits *live,
                      Bits *written) {
    each_operand (operand, instruction) {
        if (!is_followed(function, operand) || !operand_writes(operand))
            continue;
        bits_remove(live, member_for(function, operand->reg));
        if (written)
            bits_add(written, member_for(function, operand->reg));
    }
    each_operand (operand, instruction)
        if (is_followed(function, operand) && operand_reads(operand) && !is_phi(instruction) &&
            !instruction->debug)
            bits_add(live, member_for(function, operand->reg));
}

static void find_uses_and_defs(Solver *solver) {
    Function *function = solver->function;
    explain_heading(function, "block\tuse\tdef");
    each_block (block, function) {
        Sets *sets = &solver->sets[block->id];
        for (const Instruction *at = block->end->previous; at != block->label; at = at->previous)
            step_back(function, at, &sets->use, &sets->def);
        each_phi (phi, block)
            each_operand (source, phi)
                if (is_followed(function, source) && operand_reads(source))
                    bits_add(&solver->sets[source[1].block->id].phi_use,
                             member_for(function, source->reg));
        explain_row(function, "{}\t{}\t{}", block, shown(function, &sets->use),
                    shown(function, &sets->def));
    }
    if (has_phis(function))
        explain_note(function, "A PHI's source is not in use: it joins the out set of the block "
                               "that it comes from.");
    explain_note(function, "Every in and out set starts empty.");
    explain(function, STEP_USE_DEF, "local",
            "List each block's use set, the names that it reads before writing them, and its def "
            "set, those that it writes.");
}

static void ask_for_in_set(Solver *solver, const Block *block) {
    Function *function = solver->function;
    const Sets *sets = &solver->sets[block->id];
    ask_set(function,
            "Round {}: the out set of {}, what is known to be live at its end, is {}. So what is "
            "live at its top, in its in set?",
            solver->round, block, bits_count(&sets->out) ? shown(function, &sets->out) : "empty");
    bits_each (member, &sets->in)
        answer_right(function, "{r}\t{}", register_for(function, member),
                     bits_has(&sets->use, member)
                         ? "the block reads it before writing it"
                         : "it is in the out set, and the block does not write it");
    for (uint32_t member = 1; member < member_for(function, VIRTUAL_BIT) + function->virtuals.count;
         member++)
        if (bits_has(&sets->def, member) && !bits_has(&sets->in, member))
            answer_wrong(function, "{r}\tthe block writes it before any read",
                         register_for(function, member));
        else if (is_virtual(register_for(function, member)) && !bits_has(&sets->in, member))
            answer_wrong(function, "{r}\tthe block does not read it, and it is not in the out set",
                         register_for(function, member));
}

static void explain_block(Solver *solver, const Block *block, const Bits *gained, bool changed) {
    Function *function = solver->function;
    const Sets *sets = &solver->sets[block->id];
    if (asking(function) && changed && bits_count(&sets->out) <= MOST_MEMBERS)
        ask_for_in_set(solver, block);
    explain_heading(function, "out\tdef\tuse\tin");
    explain_row(function, "{}\t{}\t{}\t{}", shown(function, &sets->out),
                shown(function, &sets->def), shown(function, &sets->use),
                shown(function, &sets->in));
    const char *successors = "";
    for (uint32_t index = 0; index < MINIMUM(block->successors.count, MOST_MEMBERS); index++)
        successors = phrase(function, index ? "{} + in({})" : "{}in({})", successors,
                            block->successors.items[index].block);
    explain_note(function, "out = {}{}{}",
                 *successors ? successors : "nothing, as no block follows",
                 block->successors.count > MOST_MEMBERS ? " + ..." : "",
                 bits_count(&sets->phi_use) ? " + what PHIs read from here" : "");
    explain_note(function, "in = use + (out - def)");
    bits_each (member, gained)
        explain_about_register(function, register_for(function, member));
    if (bits_count(gained))
        explain(function, STEP_LIVE_SETS, "in-grows", "Round {}, {}: its in set gains {}.",
                solver->round, block, shown(function, gained));
    else
        explain(function, STEP_LIVE_SETS, changed ? "out-grows" : "unchanged", "Round {}, {}: {}.",
                solver->round, block,
                changed ? "its out set grows, but its in set stays as it was" : "nothing changes");
}

// Returns whether either set grew.
static bool update_block(Solver *solver, const Block *block) {
    Sets *sets = &solver->sets[block->id];
    Bits *gained = &solver->scratch;
    bool changed = bits_unite(&sets->out, &sets->phi_use);
    vector_each (const Edge, edge, &block->successors)
        changed |= bits_unite(&sets->out, &solver->sets[edge->block->id].in);
    bits_copy(gained, &sets->out);
    bits_subtract(gained, &sets->def);
    bits_unite(gained, &sets->use);
    bits_subtract(gained, &sets->in);
    changed |= bits_unite(&sets->in, gained);
    if (explaining(solver->function) && solver->function->blocks.count <= MOST_STEPPED_BLOCKS)
        explain_block(solver, block, gained, changed);
    return changed;
}

// Goes from the last block to the first, the way that liveness flows, to need few rounds.
static bool run_round(Solver *solver) {
    Function *function = solver->function;
    const Blocks *layout = &layout_of(function)->layout;
    uint32_t changed = 0;
    solver->round++;
    for (uint32_t left = layout->count; left; left--)
        changed += update_block(solver, layout->items[left - 1]);
    explain_heading(function, "block\tin\tout");
    each_block (block, function)
        explain_row(function, "{}\t{}\t{}", block, shown(function, &solver->sets[block->id].in),
                    shown(function, &solver->sets[block->id].out));
    if (changed)
        explain(function, STEP_ROUND, "changed",
                "Round {} changed the sets of {n block}, so go again.", solver->round, changed);
    else
        explain(function, STEP_ROUND, "fixed-point",
                "Round {} changed nothing, so these sets are the answer.", solver->round);
    return changed;
}

static void explain_instructions(Solver *solver, const Block *block) {
    Function *function = solver->function;
    bits_copy(&solver->scratch, &solver->sets[block->id].out);
    OWNED VECTOR(const char *) after = {0};
    for (const Instruction *at = block->end->previous; at != block->label; at = at->previous) {
        vector_push(&after, shown(function, &solver->scratch));
        step_back(function, at, &solver->scratch, NULL);
    }
    explain_heading(function, "instruction\tlive after it");
    for (const Instruction *at = block->label->next; after.count; at = at->next) {
        const char *live = vector_pop(&after);
        explain_row(function, "{}\t{}", at, live);
    }
    explain(function, STEP_LIVE_AFTER, "backward",
            "Within {}, work up from its out set: above an instruction, what it writes is not live "
            "and what it reads is.",
            block);
}

static bool run(Run *run) {
    Function *function = run->function;
    Solver solver = {.function = function,
                     .sets = memory_allocate(function->blocks.count, sizeof(Sets))};
    find_uses_and_defs(&solver);
    while (run_round(&solver) && keep_going(function, "liveness", solver.round, 0))
        continue;
    each_block (block, function)
        if (explaining(function) && function->blocks.count <= MOST_STEPPED_BLOCKS &&
            block->label->next != block->end)
            explain_instructions(&solver, block);
    for (Sets *sets = solver.sets; sets < solver.sets + function->blocks.count; sets++) {
        vector_free(&sets->use, &sets->def, &sets->in, &sets->out, &sets->phi_use);
    }
    free(solver.sets);
    vector_free(&solver.scratch);
    return true;
}

static bool obstacle(Function *function, Text *reason) {
    bool too_large = (uint64_t)function->blocks.count * function->virtuals.count > MOST_BITS;
    if (too_large)
        text_add(reason, "its blocks times its registers are past the limit of 2^30");
    return too_large;
}

const Pass liveness_pass = {
    .name = "liveness",
    .summary = "Solves the liveness equations round by round, as one would by hand.",
    .obstacle = obstacle,
    .run = run,
    .only_looks = true,
};
