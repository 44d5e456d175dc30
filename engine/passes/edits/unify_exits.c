// Gives each loop one exit block. The edges that leave the loop all go to a new guard, where a PHI
// tells which was taken, and a chain of tests goes on to where that one led.
//
//     loop:  if a goto found            loop:       exit.1 = 0;  if a goto loop.exit
//     next:  if b goto loop      =>     next:       exit.2 = 1;  if b goto loop
//     done:                             loop.exit:  exit.3 = phi(exit.1: loop, exit.2: next)
//                                                   if exit.3 == 0 goto found
//                                       done:
//
// That adds paths which never run, such as from `loop` to `done`, so a def in the loop may cease to
// dominate its reads outside. The guard dominates all those reads, so one PHI there repairs it.
#include "engine/analysis/flow.h"
#include "engine/analysis/units.h"
#include "engine/check/witness.h"
#include "engine/ir/edit.h"
#include "engine/ir/naming.h"
#include "engine/ir/slots.h"
#include "engine/passes/edits/editor.h"
#include "engine/passes/passes.h"
#include "engine/passes/textbook.h"
#include "engine/target/teaching.h"

// A block of a loop has two successors at most and one of them is in the loop, so it has one exit.
typedef struct ExitEdge {
    Block *from;
    uint32_t target;         // an index into the targets
    Instructions undefineds; // those made in `from`, one for each type
} ExitEdge;

// What is learnt once, so that a small loop costs no analysis of the whole function. Unifying a
// loop does not change what a block outside it dominates, and a new block counts there as the
// header.
typedef struct Survey {
    Numbers enter, leave; // by block id, as in Flow
} Survey;

typedef struct Unifier {
    Function *function;
    Survey *survey;
    Editor editor;
    Block *header, *guard;
    Blocks members; // in layout order, like the exits
    Bits inside;    // their ids
    VECTOR(ExitEdge) exits;
    Blocks targets;
    const Block *avoided;
    Bits bypassed; // the ids of the blocks reached from the header without passing that
} Unifier;

// They are the blocks under the header that lead back to it.
static void find_members(Unifier *unifier) {
    const Function *function = unifier->function;
    const uint32_t *enter = unifier->survey->enter.items, header = unifier->header->id;
    Blocks *members = &unifier->members;
    OWNED Keys order = {0};
    vector_push(members, unifier->header);
    bits_add(&unifier->inside, header);
    while (members->count) {
        const Block *member = vector_pop(members);
        vector_push(&order, (uint64_t)entry_key(function, member->label) << 32 | member->id);
        each_item (Block *, from, &member->predecessors) {
            if (bits_has(&unifier->inside, from->id) || enter[from->id] < enter[header] ||
                enter[from->id] > unifier->survey->leave.items[header])
                continue;
            bits_add(&unifier->inside, from->id);
            vector_push(members, from);
        }
    }
    keys_sort(&order);
    each_item (uint64_t, key, &order)
        vector_push(members, function->blocks.items[(uint32_t)key]);
}

// Whether a member dominates another, or the guard. In a small loop, a search is cheapest.
static bool member_dominates(Unifier *unifier, const Block *member, const Block *block) {
    if ((uint64_t)unifier->members.count * unifier->members.count > unifier->function->blocks.count)
        return dominates(flow_of(unifier->function), member, block);
    OWNED Blocks pending = {0};
    if (unifier->avoided != member) {
        unifier->avoided = member;
        bits_clear(&unifier->bypassed);
        vector_push(&pending, unifier->header);
    }
    while (pending.count) {
        const Block *reached = vector_pop(&pending);
        if (reached == member || bits_has(&unifier->bypassed, reached->id))
            continue;
        bits_add(&unifier->bypassed, reached->id);
        vector_each (const Edge, edge, &reached->successors)
            if (reached != unifier->guard)
                vector_push(&pending, edge->block);
    }
    return !bits_has(&unifier->bypassed, block->id);
}

static void find_exits(Unifier *unifier) {
    Blocks *targets = &unifier->targets;
    vector_each (Block *, member, &unifier->members) {
        vector_each (const Edge, edge, &(*member)->successors) {
            if (bits_has(&unifier->inside, edge->block->id))
                continue;
            uint32_t target = 0;
            while (target < targets->count && targets->items[target] != edge->block)
                target++;
            if (target == targets->count)
                vector_push(targets, edge->block);
            vector_push(&unifier->exits, (ExitEdge){.from = *member, .target = target});
        }
    }
}

// Making instructions

// Inserts `stem.N = operation inputs` before the block's branch. `type` is for Bril.
static Instruction *compute(Function *function, Block *block, const char *stem, const char *type,
                            uint32_t operation, const Operand *inputs, uint32_t count) {
    const char *name = naming_numbered(function, &function->register_names, stem, 1);
    Operand operands[3] = {def_of(edit_new_register(function, name, TEACHING_CLASS), 0)};
    operands[0].text = is_bril(function) ? type : NULL;
    for (uint32_t index = 0; index < count; index++)
        operands[1 + index] = inputs[index];
    return edit_insert_new(function, block_first_terminator(function, block),
                           teaching_opcode(function->target, operation), operands, 1 + count);
}

static Operand result_of(const Instruction *def) {
    return use_of(def->operands[0].reg, 0);
}

static Operand number(uint32_t value) {
    return (Operand){.kind = OPERAND_IMMEDIATE, .immediate = value};
}

static Operand constant(Function *function, Block *block, const char *stem, uint32_t value) {
    return result_of(
        compute(function, block, stem, "int", DO_INTEGER, (Operand[]){number(value)}, 1));
}

// What an edge brings to a PHI whose result will not be read after that edge.
static Operand undefined(Function *function, ExitEdge *exit, const char *type) {
    vector_each (Instruction *, made, &exit->undefineds) {
        const char *own = (*made)->operands[0].text;
        if (!own || !type || !strcmp(own, type))
            return result_of(*made);
    }
    vector_push(&exit->undefineds,
                compute(function, exit->from, "none", type, DO_UNDEFINED, NULL, 0));
    return result_of(vector_last(&exit->undefineds));
}

// A PHI in the guard, for a new version of what `def` assigns. It frees the sources.
static Operand join_in_guard(Unifier *unifier, const Instruction *def, Operands *sources) {
    Function *function = unifier->function;
    Operand result = new_version(function, def);
    Block *guard = unifier->guard;
    Instruction *phi =
        edit_insert_new(function, block_after_phis(function, guard), OP_PHI, &result, 1);
    phi_set_sources(function, phi, sources);
    return result_of(phi);
}

// The guard

static Operand make_selector(Unifier *unifier) {
    Function *function = unifier->function;
    Operands sources = {0};
    vector_each (const ExitEdge, exit, &unifier->exits)
        add_phi_source(&sources, constant(function, exit->from, "exit", exit->target), exit->from);
    return join_in_guard(unifier, register_only_def(function, sources.items[0].reg), &sources);
}

// What the exits to the target brought to one of its PHIs, as one register.
static Operand gather_sources(Unifier *unifier, const Instruction *phi, uint32_t target) {
    Operand only = {0};
    bool same = true;
    vector_each (const ExitEdge, exit, &unifier->exits) {
        if (exit->target != target)
            continue;
        Operand source = phi_source(phi, exit->from);
        same &= !only.reg || only.reg == source.reg;
        only = source;
    }
    if (same)
        return only;
    Operands sources = {0};
    vector_each (ExitEdge, exit, &unifier->exits)
        add_phi_source(&sources,
                       exit->target == target
                           ? phi_source(phi, exit->from)
                           : undefined(unifier->function, exit, phi->operands[0].text),
                       exit->from);
    return join_in_guard(unifier, phi, &sources);
}

static void connect_target(Unifier *unifier, Block *test, uint32_t target) {
    Block *to = unifier->targets.items[target];
    edit_add_edge(unifier->function, test, to, CERTAIN / 2);
    each_phi (phi, to)
        phi_add_source(unifier->function, phi, gather_sources(unifier, phi, target), test);
}

static void append_test(Unifier *unifier, Block *test, Operand selector, uint32_t target,
                        Block *otherwise) {
    Function *function = unifier->function;
    Operand taken = block_operand(unifier->targets.items[target]);
    if (is_bril(function)) {
        Operand inputs[] = {selector, constant(function, test, "case", target)};
        Operand equal = result_of(compute(function, test, "taken", "bool", DO_EQ, inputs, 2));
        append_operation(function, test, DO_BRANCH,
                         (Operand[]){equal, taken, block_operand(otherwise)}, 3);
    } else {
        append_operation(function, test, DO_IF_COMPARE,
                         (Operand[]){selector, number(DO_EQUAL), number(target), taken}, 4);
        append_jump(&unifier->editor, test, otherwise);
    }
}

// The last test chooses between the last two targets.
static void make_tests(Unifier *unifier, Operand selector) {
    Function *function = unifier->function;
    uint32_t last = unifier->targets.count - 1;
    Block *test = unifier->guard;
    for (uint32_t target = 0; target + 1 < last; target++) {
        Block *next = new_block(function, test, unifier->header, "exit");
        append_test(unifier, test, selector, target, next);
        connect_target(unifier, test, target);
        edit_add_edge(function, test, next, CERTAIN / 2);
        test = next;
    }
    append_test(unifier, test, selector, last - 1, unifier->targets.items[last]);
    connect_target(unifier, test, last - 1);
    connect_target(unifier, test, last);
}

static void explain_exits(const Unifier *unifier) {
    explain_heading(unifier->function, "leaves from\tfor\texit number");
    vector_each (const ExitEdge, exit, &unifier->exits)
        explain_row(unifier->function, "{}\t{}\t{}", exit->from,
                    unifier->targets.items[exit->target], exit->target);
}

static void make_guard(Unifier *unifier) {
    Function *function = unifier->function;
    Block *last = vector_last(&unifier->members);
    pin_exit(&unifier->editor, last);
    unifier->guard = new_block(function, last, unifier->header, "exit");
    Operand selector = make_selector(unifier);
    make_tests(unifier, selector);
    vector_each (const ExitEdge, exit, &unifier->exits)
        retarget(&unifier->editor, exit->from, unifier->targets.items[exit->target],
                 unifier->guard);
    each_item (Block *, target, &unifier->targets) {
        phis_drop_lost_sources(function, target);
        provide_live_ins(function, target);
    }
    unpin_exits(&unifier->editor);
    for (Numbers *enter = &unifier->survey->enter; enter->count < function->blocks.count;) {
        uint32_t number = enter->items[unifier->header->id];
        vector_push(enter, number);
    }
    explain_exits(unifier);
    explain(function, STEP_GUARD, "one-way-out",
            "The new block {} takes the {n edge} out of the loop, and {r} tells it where to go on.",
            unifier->guard, unifier->exits.count, selector.reg);
}

// Values that escape

typedef VECTOR(Use) Reads;

// A PHI reads at the end of the block that the source comes from.
static Reads reads_outside(const Unifier *unifier, Register reg) {
    Reads reads = {0};
    each_user (reader, unifier->function, reg) {
        each_use (operand, reader, reg) {
            if (operand_writes(operand))
                continue;
            const Block *block = is_phi(reader) ? operand[1].block : reader->block;
            if (!bits_has(&unifier->inside, block->id))
                vector_push(&reads, (Use){reader, (uint32_t)(operand - reader->operands)});
        }
    }
    return reads;
}

static void repair_reads(Unifier *unifier, const Instruction *def, const Reads *reads) {
    Function *function = unifier->function;
    Operands sources = {0};
    explain_heading(function, "from\tinput\tbecause");
    vector_each (ExitEdge, exit, &unifier->exits) {
        bool has = member_dominates(unifier, def->block, exit->from);
        Operand source = has ? result_of(def) : undefined(function, exit, def->operands[0].text);
        add_phi_source(&sources, source, exit->from);
        explain_row(function, "{}\t{r}\t{} {} it", exit->from, source.reg, def->block,
                    has ? "dominates" : "does not dominate");
    }
    Operand joined = join_in_guard(unifier, def, &sources);
    vector_each (const Use, read, reads)
        edit_operand(function, read->instruction, read->operand, joined);
    explain(function, STEP_ESCAPE, "needs-phi",
            "{r} is read after the loop, but its def does not dominate {}. Read the PHI {r} there.",
            result_register(def), unifier->guard, joined.reg);
}

static void repair_value(Unifier *unifier, const Instruction *def) {
    OWNED Reads reads = reads_outside(unifier, result_register(def));
    if (reads.count && member_dominates(unifier, def->block, unifier->guard))
        explain(unifier->function, STEP_ESCAPE, "still-dominates",
                "{r} is read after the loop, and needs no PHI: its def dominates {}.",
                result_register(def), unifier->guard);
    else if (reads.count)
        repair_reads(unifier, def, &reads);
}

static void unify(Unifier *unifier) {
    Function *function = unifier->function;
    explain_exits(unifier);
    explain(function, STEP_EXITS, "several-exits", "The loop at {} has {n exit block}.",
            unifier->header, unifier->targets.count);
    make_guard(unifier);
    vector_each (Block *, member, &unifier->members)
        each_instruction (def, *member)
            if (defines_variable(def))
                repair_value(unifier, def);
}

static void visit_loop(Function *function, Survey *survey, Block *header) {
    Unifier unifier = {
        .function = function, .survey = survey, .editor.function = function, .header = header};
    find_members(&unifier);
    find_exits(&unifier);
    if (unifier.targets.count > 1)
        unify(&unifier);
    else if (unifier.targets.count)
        explain(function, STEP_EXITS, "one-exit", "The loop at {} has one exit block already: {}.",
                header, unifier.targets.items[0]);
    else
        explain(function, STEP_EXITS, "no-exit", "Nothing leaves the loop at {}.", header);
    vector_each (ExitEdge, exit, &unifier.exits)
        vector_free(&exit->undefineds);
    vector_free(&unifier.exits, &unifier.targets, &unifier.members, &unifier.inside,
                &unifier.editor.pinned, &unifier.bypassed);
}

// Inner loops come first, since a guard may itself be a way out of the loop around it.
static bool run(Run *run) {
    Function *function = run->function;
    OWNED Blocks headers = {0};
    const Flow *flow = flow_of(function);
    vector_each (Block *, block, &flow->order)
        if (is_loop_header(function, *block))
            vector_push(&headers, *block);
    Survey survey = {0};
    each_item (Block *, block, &function->blocks) {
        vector_push(&survey.enter, flow->enter.items[block->id]);
        vector_push(&survey.leave, flow->leave.items[block->id]);
    }
    for (uint32_t total = headers.count;
         headers.count && keep_going(function, "unify-exits", total - headers.count, total);)
        visit_loop(function, &survey, vector_pop(&headers));
    vector_free(&survey.enter, &survey.leave);
    retake_witness(run);
    return true;
}

const Pass unify_exits_pass = {
    .name = "unify-exits",
    .summary = "Gives each loop one exit block, with PHIs there for the values that leave it.",
    .obstacle = not_textbook_ssa,
    .run = run,
};
