// Liveness as it is done by hand: solve, for every block or else for every statement,
//
//     out = the union of its successors' in
//     in  = use + (out - def)
//
// by starting with empty sets and going round until nothing changes. It edits nothing, and no
// other pass depends on it: they ask the intervals, which give the same answer.
//
// A PHI defines its result at the top of its block, and reads each source at the end of the
// predecessor that it comes from.

#include "engine/analysis/obstacles.h"
#include "engine/ir/question.h"
#include "engine/passes/passes.h"
#include "engine/target/teaching.h"

// Past these, a set is cut short, and a round is one step rather than one for each unit.
enum { MOST_MEMBERS = 24, MOST_STEPPED_UNITS = 24 };
enum { MOST_UNITS_BY_HAND = 5000 };
// The sets take a bit for each block and register.
#define MOST_BITS (UINT64_C(1) << 30)

// A block or a statement. A member of a set is a physical register's number, or a virtual one's
// index counted on from those.
typedef struct FlowUnit {
    const Block *block;
    const Instruction *statement; // NULL if it is the whole block
    const char *name;
    Bits use, def, in, out;
    Bits phi_use; // what its successors' PHIs read from it
} FlowUnit;

typedef struct Solver {
    Function *function;
    const char *noun; // "block" or "statement"
    bool by_statement, forward;
    VECTOR(FlowUnit) units; // in layout order
    Numbers firsts, lasts;  // by block id: the indexes of its units
    uint32_t round;
    Bits scratch;
    Arena names;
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

static const char *title_of(Function *function, const FlowUnit *unit) {
    return unit->statement ? phrase(function, "{}  {}", unit->name, unit->statement) : unit->name;
}

static uint32_t successor_count(const Solver *solver, const FlowUnit *unit) {
    return unit == &solver->units.items[solver->lasts.items[unit->block->id]]
               ? unit->block->successors.count
               : 1;
}

static const FlowUnit *successor_of(const Solver *solver, const FlowUnit *unit, uint32_t index) {
    if (unit != &solver->units.items[solver->lasts.items[unit->block->id]])
        return unit + 1;
    return &solver->units
                .items[solver->firsts.items[unit->block->successors.items[index].block->id]];
}

// A parameter's fetch, say, which passwalk has put at the top.
static bool is_made_for_entry(const Function *function, const Instruction *instruction) {
    uint32_t operation = teaching_operation(function->target, instruction->opcode);
    return (operation == DO_PARAMETER || operation == DO_UNDEFINED) &&
           instruction->line == function->line;
}

// As on a worksheet, a statement has the file's number, or else the lines count from 1. The
// further instructions of statement 3, and any with no number that follow it, are 3.2, 3.3 and so
// on.
static void name_units(Solver *solver) {
    Function *function = solver->function;
    const Signature *signature = function->signature;
    const char *stem = "entry";
    uint32_t line = 0, count = 0, part = 0;
    vector_each (FlowUnit, unit, &solver->units) {
        const Instruction *statement = unit->statement;
        unit->name = unit->block->name;
        if (!statement)
            continue;
        uint32_t earlier = count;
        bool numbered = signature && signature->numbers.count;
        if (!signature || (statement->line > line && !is_made_for_entry(function, statement))) {
            line = statement->line;
            count += !numbered;
        }
        while (numbered && count < signature->numbers.count &&
               signature->numbers.items[count].line <= line)
            count++;
        if (count != earlier) {
            stem = numbered ? signature->numbers.items[count - 1].text
                            : arena_format(&solver->names, "%u", count);
            part = 0;
        }
        unit->name = ++part == 1 ? stem : arena_format(&solver->names, "%s.%u", stem, part);
    }
}

// A block with no statement stands for itself.
static void list_units(Solver *solver) {
    vector_extend(&solver->firsts, solver->function->blocks.count);
    vector_extend(&solver->lasts, solver->function->blocks.count);
    each_block (block, solver->function) {
        uint32_t first = solver->firsts.items[block->id] = solver->units.count;
        each_instruction (instruction, block)
            if (solver->by_statement && !instruction->debug)
                vector_push(&solver->units, (FlowUnit){.block = block, .statement = instruction});
        if (solver->units.count == first)
            vector_push(&solver->units, (FlowUnit){.block = block});
        solver->lasts.items[block->id] = solver->units.count - 1;
    }
}

static void find_uses_and_defs(Solver *solver) {
    Function *function = solver->function;
    explain_heading(function, "{}\tuse\tdef", solver->noun);
    vector_each (FlowUnit, unit, &solver->units) {
        const Instruction *above = unit->statement ? unit->statement->previous : unit->block->label;
        for (const Instruction *at = unit->statement ? unit->statement : unit->block->end->previous;
             at != above; at = at->previous)
            step_back(function, at, &unit->use, &unit->def);
        explain_row(function, "{}\t{}\t{}", title_of(function, unit), shown(function, &unit->use),
                    shown(function, &unit->def));
    }
    each_block (block, function)
        each_phi (phi, block)
            each_operand (source, phi)
                if (is_followed(function, source) && operand_reads(source))
                    bits_add(&solver->units.items[solver->lasts.items[source[1].block->id]].phi_use,
                             member_for(function, source->reg));
    if (has_phis(function))
        explain_note(
            function,
            "A PHI's source is not in use: it joins the out set of the block that it comes from.");
    explain_note(function, "Every in and out set starts empty.");
    if (solver->forward)
        explain_note(function, "Going forward, each in set is worked out before its out set, and "
                               "so from the out set of the round before.");
    explain(function, STEP_USE_DEF, "local",
            "List each {}'s use set, the names that it reads before writing them, and its def set, "
            "those that it writes.",
            solver->noun);
}

static void ask_for_in_set(Solver *solver, const FlowUnit *unit) {
    Function *function = solver->function;
    const Instruction *statement = unit->statement;
    const char *out = bits_count(&unit->out) ? shown(function, &unit->out) : "empty";
    if (statement)
        ask_set(function,
                "Round {}: the out set of statement {}, `{}`, what is known to be live after it, "
                "is {}. So what "
                "is live before it, in its in set?",
                solver->round, unit->name, statement, out);
    else
        ask_set(function,
                "Round {}: the out set of {}, what is known to be live at its end, is {}. So what "
                "is live at its top, in its in set?",
                solver->round, unit->block, out);
    bits_each (member, &unit->in)
        answer_right(function,
                     bits_has(&unit->use, member)
                         ? "{r}\tthe {} reads it before writing it"
                         : "{r}\tit is in the out set, and the {} does not write it",
                     register_for(function, member), solver->noun);
    for (uint32_t member = 1; member < member_for(function, VIRTUAL_BIT) + function->virtuals.count;
         member++)
        if (bits_has(&unit->def, member) && !bits_has(&unit->in, member))
            answer_wrong(function, "{r}\tthe {} writes it before any read",
                         register_for(function, member), solver->noun);
        else if (is_virtual(register_for(function, member)) && !bits_has(&unit->in, member))
            answer_wrong(function, "{r}\tthe {} does not read it, and it is not in the out set",
                         register_for(function, member), solver->noun);
}

static void explain_unit(Solver *solver, const FlowUnit *unit, const Bits *gained, bool changed) {
    Function *function = solver->function;
    explain_heading(function, "out\tdef\tuse\tin");
    explain_row(function, "{}\t{}\t{}\t{}", shown(function, &unit->out),
                shown(function, &unit->def), shown(function, &unit->use),
                shown(function, &unit->in));
    const char *successors = "",
               *name = unit->statement ? phrase(function, "statement {}", unit->name) : unit->name;
    uint32_t count = successor_count(solver, unit);
    for (uint32_t index = 0; index < MINIMUM(count, MOST_MEMBERS); index++)
        successors = phrase(function, index ? "{} + in({})" : "{}in({})", successors,
                            successor_of(solver, unit, index)->name);
    explain_note(function, "out = {}{}{}",
                 count ? successors : phrase(function, "nothing, as no {} follows", solver->noun),
                 count > MOST_MEMBERS ? " + ..." : "",
                 bits_count(&unit->phi_use) ? " + what PHIs read from here" : "");
    explain_note(function, solver->forward ? "in = use + (out - def), with out as it was before"
                                           : "in = use + (out - def)");
    bits_each (member, gained)
        explain_about_register(function, register_for(function, member));
    explain_about(function, unit->statement ? unit->statement : unit->block->label);
    if (bits_count(gained))
        explain(function, STEP_LIVE_SETS, "in-grows", "Round {}, {}: its in set gains {}.",
                solver->round, name, shown(function, gained));
    else
        explain(function, STEP_LIVE_SETS, changed ? "out-grows" : "unchanged", "Round {}, {}: {}.",
                solver->round, name,
                changed ? "its out set grows, but its in set stays as it was" : "nothing changes");
}

static bool update_out(const Solver *solver, FlowUnit *unit) {
    bool changed = bits_unite(&unit->out, &unit->phi_use);
    for (uint32_t index = 0; index < successor_count(solver, unit); index++)
        changed |= bits_unite(&unit->out, &successor_of(solver, unit, index)->in);
    return changed;
}

// Returns whether either set grew.
static bool update_unit(Solver *solver, FlowUnit *unit) {
    Function *function = solver->function;
    bool stepped = explaining(function) && solver->units.count <= MOST_STEPPED_UNITS;
    bool changed = !solver->forward && update_out(solver, unit);
    Bits *gained = &solver->scratch;
    bits_copy(gained, &unit->out);
    bits_subtract(gained, &unit->def);
    bits_unite(gained, &unit->use);
    bits_subtract(gained, &unit->in);
    changed |= bits_unite(&unit->in, gained);
    if (stepped && asking(function) && changed && bits_count(&unit->out) <= MOST_MEMBERS)
        ask_for_in_set(solver, unit);
    changed |= solver->forward && update_out(solver, unit);
    if (stepped)
        explain_unit(solver, unit, gained, changed);
    return changed;
}

// From the last to the first is the way that liveness flows, and so needs the fewer rounds.
static bool run_round(Solver *solver) {
    Function *function = solver->function;
    uint32_t changed = 0, count = solver->units.count;
    solver->round++;
    for (uint32_t turn = 0; turn < count; turn++)
        changed +=
            update_unit(solver, &solver->units.items[solver->forward ? turn : count - 1 - turn]);
    explain_heading(function, "{}\tin\tout", solver->noun);
    vector_each (const FlowUnit, unit, &solver->units)
        explain_row(function, "{}\t{}\t{}", title_of(function, unit), shown(function, &unit->in),
                    shown(function, &unit->out));
    if (changed)
        explain(function, STEP_ROUND, "changed",
                solver->by_statement ? "Round {} changed the sets of {n statement}, so go again."
                                     : "Round {} changed the sets of {n block}, so go again.",
                solver->round, changed);
    else
        explain(function, STEP_ROUND, "fixed-point",
                "Round {} changed nothing, so these sets are the answer.", solver->round);
    return changed;
}

static void explain_instructions(Solver *solver, const FlowUnit *unit) {
    Function *function = solver->function;
    const Block *block = unit->block;
    bits_copy(&solver->scratch, &unit->out);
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

static bool is_option(const char *option, const char *word) {
    return option && !strcmp(option, word);
}

static bool run(Run *run) {
    Function *function = run->function;
    Solver solver = {.function = function,
                     .by_statement = is_option(run->options->liveness, "statements"),
                     .forward = is_option(run->options->visit, "forward")};
    solver.noun = solver.by_statement ? "statement" : "block";
    // Going forward, a round may carry a name only one unit further.
    uint32_t units =
        solver.by_statement ? function_instruction_count(function) : function->blocks.count;
    if ((solver.by_statement || solver.forward) && units > MOST_UNITS_BY_HAND)
        return fail_at(run->error, (Location){function->file, function->line, 0},
                       "%s is past the limit of %d %ss for liveness by statement or going forward",
                       function->name, MOST_UNITS_BY_HAND, solver.noun);
    list_units(&solver);
    name_units(&solver);
    find_uses_and_defs(&solver);
    while (run_round(&solver) && keep_going(function, "liveness", solver.round, 0))
        continue;
    vector_each (FlowUnit, unit, &solver.units) {
        if (explaining(function) && !solver.by_statement &&
            solver.units.count <= MOST_STEPPED_UNITS &&
            unit->block->label->next != unit->block->end)
            explain_instructions(&solver, unit);
        vector_free(&unit->use, &unit->def, &unit->in, &unit->out, &unit->phi_use);
    }
    vector_free(&solver.units, &solver.firsts, &solver.lasts, &solver.scratch);
    arena_free(&solver.names);
    return true;
}

static bool wanted(const Function *function, const PassOptions *options) {
    (void)function;
    return options->liveness || options->visit;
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
    .wanted = wanted,
    .obstacle = obstacle,
    .run = run,
    .only_looks = true,
};
