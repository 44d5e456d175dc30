// With the PHIs placed, each read is reached by just one assignment: the nearest above it in the
// dominator tree. One walk of that tree, with a stack of assignments for each variable, pairs them
// up. Then each assignment is renamed together with its reads, so the code is right at every step.
#include "engine/alloc/code/components.h"
#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"
#include "engine/ir/naming.h"
#include "engine/ir/question.h"
#include "engine/passes/ssa/ssa.h"
#include "engine/passes/textbook.h"

typedef struct Assignment {
    Use def;
    VECTOR(Use) reads;
    uint32_t below; // on its variable's stack: 1 + an index, or 0
} Assignment;

typedef struct Renaming {
    Function *function;
    const Flow *flow;
    Arena arena;
    Bits variables;
    VECTOR(Assignment) assignments; // in the order of the walk
    Numbers tops;                   // by variable: 1 + the index of the top of its stack
    VECTOR(Use) *phi_reads;         // by block id: the PHI sources that are read at its end
} Renaming;

static bool names_variable(const Renaming *renaming, const Operand *operand) {
    return is_virtual(register_in(operand)) &&
           bits_has(&renaming->variables, virtual_index(operand->reg));
}

// The top of the variable's stack, once the assignments in subtrees that the walk has left are off.
static uint32_t *top_for(Renaming *renaming, Register reg, const Block *block) {
    uint32_t *top = &renaming->tops.items[virtual_index(reg)];
    while (*top) {
        const Assignment *assignment = &renaming->assignments.items[*top - 1];
        if (dominates(renaming->flow, assignment->def.instruction->block, block))
            break;
        *top = assignment->below;
    }
    return top;
}

static void pair_read(Renaming *renaming, Use read, const Block *block) {
    uint32_t top = *top_for(renaming, read.instruction->operands[read.operand].reg, block);
    if (top)
        vector_push_in(&renaming->arena, &renaming->assignments.items[top - 1].reads, read);
}

static void walk_block(Renaming *renaming, const Block *block) {
    each_instruction (instruction, block) {
        const Operand *operands = instruction->operands;
        for (uint32_t index = 0; index < instruction->operand_count; index++)
            if (names_variable(renaming, &operands[index]) && !operand_writes(&operands[index]) &&
                !is_phi(instruction))
                pair_read(renaming, (Use){instruction, index}, block);
        for (uint32_t index = 0; index < instruction->operand_count; index++) {
            if (!names_variable(renaming, &operands[index]) || !operand_writes(&operands[index]))
                continue;
            uint32_t *top = top_for(renaming, operands[index].reg, block);
            vector_push(&renaming->assignments,
                        (Assignment){.def = {instruction, index}, .below = *top});
            *top = renaming->assignments.count;
        }
    }
    vector_each (const Use, read, &renaming->phi_reads[block->id])
        pair_read(renaming, *read, block);
}

static void walk_dominator_tree(Renaming *renaming) {
    Function *function = renaming->function;
    each_block (block, function)
        each_phi (phi, block)
            for (uint32_t index = 1; index < phi->operand_count; index += 2)
                if (names_variable(renaming, &phi->operands[index]))
                    vector_push_in(&renaming->arena,
                                   &renaming->phi_reads[phi->operands[index + 1].block->id],
                                   (Use){phi, index});
    each_item (Block *, block, &renaming->flow->preorder)
        walk_block(renaming, block);
}

static void ask_for_reads(Function *function, const Assignment *assignment, Register variable) {
    if (!asking(function))
        return;
    ask_set(function, "Which lines read the {r} that is assigned at {i}? A PHI counts.", variable,
            assignment->def.instruction);
    vector_each (const Use, read, &assignment->reads)
        answer_right(function, "{i}\tno other assignment lies on the way there", read->instruction);
    each_user (user, function, variable)
        if (instruction_reads(user, variable))
            answer_wrong(function, "{i}\tit reads another assignment of {r}", user, variable);
}

static void explain_reads(Function *function, const Assignment *assignment) {
    explain_heading(function, "at\tread");
    vector_each (const Use, read, &assignment->reads) {
        explain_row(function, "{i}\t{}", read->instruction, read->instruction);
        explain_about(function, read->instruction);
    }
}

static void rename_assignment(Function *function, const Assignment *assignment, Series *series) {
    const Instruction *def = assignment->def.instruction;
    Register variable = def->operands[assignment->def.operand].reg;
    if (!shares_steps(series))
        ask_for_reads(function, assignment, variable);
    const VirtualRegister *old = virtual_of(function, variable);
    Register version = edit_new_register(
        function, naming_numbered(function, &function->register_names, old->name, 1),
        old->register_class);
    virtual_of(function, version)->variable = variable;
    rename_operand(function, assignment->def.instruction, assignment->def.operand, version);
    vector_each (const Use, read, &assignment->reads)
        rename_operand(function, read->instruction, read->operand, version);

    explain_about(function, def);
    explain_about_register(function, version);
    explain_decision(function, version, DECISION_VERSION, variable);
    if (!assignment->reads.count) {
        explain_in_series(function, series, STEP_RENAME, "unread",
                          "The {r} assigned at {i} becomes {r}; nothing reads it.", variable, def,
                          version);
        return;
    }
    if (!shares_steps(series))
        explain_reads(function, assignment);
    explain_in_series(
        function, series, STEP_RENAME, "nearest-assignment",
        "The {r} assigned at {i} becomes {r}, there and in the {n read} that only this "
        "assignment reaches.",
        variable, def, version, assignment->reads.count);
}

static uint32_t variable_of(const Assignment *assignment) {
    return virtual_index(assignment->def.instruction->operands[assignment->def.operand].reg);
}

// In the order of the walk, except that variables whose assignments share steps go last, in turn.
static void rename_assignments(Renaming *renaming) {
    Function *function = renaming->function;
    const Assignment *assignments = renaming->assignments.items;
    Series *series = ARENA_NEW(&renaming->arena, Series, function->virtuals.count);
    OWNED Keys order = {0};
    vector_each (const Assignment, assignment, &renaming->assignments)
        series[variable_of(assignment)].count++;
    for (uint32_t index = 0; index < renaming->assignments.count; index++) {
        uint64_t variable = variable_of(&assignments[index]);
        vector_push(&order, (shares_steps(&series[variable]) ? variable + 1 : 0) << 32 | index);
    }
    keys_sort(&order);
    for (uint32_t done = 0; done < order.count && keep_going(function, "ssa", done, order.count);
         done++) {
        const Assignment *assignment = &assignments[(uint32_t)order.items[done]];
        rename_assignment(function, assignment, &series[variable_of(assignment)]);
    }
}

void rename_variables(Construction *construction) {
    Function *function = construction->function;
    Renaming renaming = {.function = function, .flow = flow_of(function)};
    renaming.phi_reads =
        arena_allocate(&renaming.arena, function->blocks.count * sizeof *renaming.phi_reads);
    vector_extend(&renaming.tops, function->virtuals.count);
    each_item (Register, reg, &construction->variables)
        bits_add(&renaming.variables, virtual_index(reg));
    walk_dominator_tree(&renaming);
    rename_assignments(&renaming);
    vector_free(&renaming.variables, &renaming.assignments, &renaming.tops);
    arena_free(&renaming.arena);
}
