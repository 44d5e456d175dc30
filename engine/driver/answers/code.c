// Judging an answer that is code: the checker's proof, and what the problem asks of its form.
#include "engine/analysis/obstacles.h"
#include "engine/driver/answers/answer.h"
#include "engine/driver/answers/marker.h"
#include "engine/passes/passes.h"

// Where LLVM's rule for a frame or base pointer is unclear, the reader reserves it. But llc marks
// no reserved register renamable.
static void release_if_renamable(Function *before, const Function *after, const Numbers *pointer) {
    each_entry (entry, after)
        each_operand (operand, entry)
            if (operand->flags & IS_RENAMABLE && is_physical(register_in(operand)) &&
                numbers_contain(pointer, operand->reg)) {
                vector_each (const Register, reg, pointer)
                    bits_remove(&before->reserved, *reg);
                return;
            }
}

// x86 computes on memory, which its reader does through a temporary. That needs no register.
static void require_registers(const AllocatedAnswer *answer, CheckedFunction *checked) {
    const Program *program = answer->code->source;
    OWNED NameTable temporaries = {0};
    OWNED Bits excused = {0};
    vector_each (const Statement, statement,
                 &routine_of(answer->code, checked->counterpart)->statements)
        if (program->dialect->two_address && statement->result.made_up &&
            (statement->operation == DO_RELOAD || statement->operation == DO_READ_CELL ||
             statement->operation == DO_LOW_BYTE))
            names_intern(&temporaries, statement->result.text, 0);
    each_virtual (reg, checked->after) {
        const char *name = virtual_of(checked->after, reg)->name;
        if (names_find(&temporaries, name, strlen(name)) != NAME_ABSENT)
            bits_add(&excused, virtual_index(reg));
    }
    require_allocation(&checked->judgement, checked->after, &excused);
}

static const Instruction *first_to_write_a_place(const Function *function) {
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand->kind == OPERAND_STACK ||
                (operand_writes(operand) && is_physical(register_in(operand))))
                return entry;
    return NULL;
}

static void require_single_assignment(Judgement *judgement, const Function *before,
                                      Function *after) {
    Marker marker = {.function = after, .judgement = judgement};
    each_virtual (reg, after) {
        const Instruction *first = NULL;
        each_user (user, after, reg) {
            if (first && instruction_writes(user, reg))
                mark_error(&marker, user, 0, 0, "line {} assigns `{r}`, as line {} did already",
                           user->line, reg, first->line);
            first = !first && instruction_writes(user, reg) ? user : first;
        }
    }
    // Registers and slots are no way round that, unless the problem has them too.
    const Instruction *placed = first_to_write_a_place(after);
    if (placed && !first_to_write_a_place(before))
        mark_error(&marker, placed, 0, 0, "line {} writes a register or a slot, and not a name",
                   placed->line);
}

static void require_no_phis(Judgement *judgement, Function *after) {
    Marker marker = {.function = after, .judgement = judgement};
    each_entry (entry, after)
        if (is_phi(entry))
            mark_error(&marker, entry, 0, 0, "line {} is still a PHI", entry->line);
}

static bool has_variables(Function *function) {
    each_virtual (reg, function)
        if (register_use_count(function, reg))
            return true;
    return false;
}

void check_code(const AllocatedAnswer *answer, CheckedFunction *checked) {
    Function *before = checked->before, *after = checked->after;
    release_if_renamable(before, after, &before->variant->frame.frame_pointer);
    release_if_renamable(before, after, &before->variant->frame.base_pointer);
    // The problem says which registers are reserved, whatever the answer's file leaves out.
    bits_copy(&after->reserved, &before->reserved);
    checked->judgement = check(before, after);
    if (!after->signature)
        return;
    // Code with no variable left is an allocation, unless a worksheet asked for something else.
    const Pass *last =
        answer->in_sheet || has_variables(after) ? rewriting_asked(answer->problem) : NULL;
    if (last == &ssa_pass)
        require_single_assignment(&checked->judgement, before, after);
    else if (last == &phi_elimination_pass || has_phis(after))
        require_no_phis(&checked->judgement, after);
    else
        require_registers(answer, checked);
    checked->needs_no_registers = last;
}
