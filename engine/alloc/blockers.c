// Telling the user what stands in a register's way.
#include "engine/alloc/allocation.h"

#include "engine/ir/question.h"

#include <string.h>

enum { MOST_HOLDERS_NAMED = 3 };

static void describe_conflict(Text *text, Function *function, const Conflict *conflict) {
    if (!conflict->holder)
        describe(text, function, "the call at {i}", slot_entry(function, conflict->start));
    else if (is_physical(conflict->holder))
        describe(text, function, "the code's own {r} at {s}", conflict->holder, conflict->start);
    else
        describe(text, function, "{r} ({}) at {s}", conflict->holder,
                 virtual_of(function, conflict->holder)->placement.weight, conflict->start);
}

static void describe_blockers(Text *text, Allocation *allocation, Register reg, Register physical,
                              Conflicts *conflicts) {
    Function *function = allocation->function;
    Obstruction obstruction =
        find_holders(&allocation->interference, &interval_of(function, reg)->main, physical,
                     MOST_HOLDERS_NAMED, conflicts);
    if (obstruction == FREE) {
        text_add(text, "free");
        return;
    }
    bool fixed = !is_virtual(vector_last(conflicts).holder);
    for (uint32_t index = fixed ? conflicts->count - 1 : 0; index < conflicts->count; index++) {
        text_add(text, index && !fixed ? ", " : "");
        if (!fixed && index == MOST_HOLDERS_NAMED)
            text_add(text, "...");
        else
            describe_conflict(text, function, &conflicts->items[index]);
    }
}

static const char *name_run(Function *function, const Register *run, uint32_t count) {
    const char *names = phrase(function, "{r}", run[0]);
    if (count > MOST_HOLDERS_NAMED)
        return phrase(function, "{} and {} more", names, count - 1);
    for (uint32_t index = 1; index < count; index++)
        names = phrase(function, "{} {r}", names, run[index]);
    return names;
}

void explain_blockers(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    if (!explaining(function))
        return;
    const Numbers *order = register_order(allocation, reg);
    Conflicts conflicts = {0};
    Text row = {0}, previous = {0};
    explain_heading(function, "register\tblocked by (weight)");
    // Neighbours with the same answer, as after a call, share a row.
    for (uint32_t index = 0, first = 0; index <= order->count; index++) {
        text_truncate(&row, 0);
        if (index < order->count)
            describe_blockers(&row, allocation, reg, order->items[index], &conflicts);
        if (index > first && strcmp(text_string(&row), text_string(&previous)) != 0) {
            explain_row(function, "{}\t{}", name_run(function, order->items + first, index - first),
                        previous.bytes);
            first = index;
        }
        Text swapped = previous;
        previous = row;
        row = swapped;
    }
    text_free(&row);
    text_free(&previous);
    vector_free(&conflicts);
}

void ask_for_free_register(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    if (!asking(function))
        return;
    const Numbers *order = register_order(allocation, reg);
    Conflicts conflicts = {0};
    bool any = false;
    ask(function, "It is the turn of {r}. Which register is free for its whole interval, or none?",
        reg);
    vector_each (uint32_t, physical, order) {
        if (find_holders(&allocation->interference, &interval_of(function, reg)->main, *physical, 1,
                         &conflicts) == FREE) {
            answer_right(function, "{r}\tit is free", *physical);
            any = true;
            continue;
        }
        const Conflict *conflict = conflicts.items;
        if (conflict->holder)
            answer_wrong(function, "{r}\t{} at {s}, where {r} is live", *physical,
                         is_virtual(conflict->holder)
                             ? phrase(function, "{r} holds it", conflict->holder)
                             : "the code itself uses it",
                         conflict->start, reg);
        else
            answer_wrong(function, "{r}\tthe call at {i} destroys it while {r} is live", *physical,
                         slot_entry(function, conflict->start), reg);
    }
    if (!any)
        answer_right(function, "none");
    vector_free(&conflicts);
}

static uint32_t registers_needed(const Function *function, const Instruction *instruction,
                                 uint32_t bank) {
    Numbers read = {0}, written = {0};
    uint32_t early = 0;
    each_operand (operand, instruction) {
        Register reg = register_in(operand);
        if (!is_virtual(reg) || class_of(function, reg)->bank != bank)
            continue;
        if (operand_reads(operand) && !numbers_contain(&read, reg))
            vector_push(&read, reg);
        if (operand_writes(operand) && !numbers_contain(&written, reg)) {
            vector_push(&written, reg);
            early += operand->flags & IS_EARLY_CLOBBER && !operand->tie;
        }
    }
    uint32_t needed = MAXIMUM(read.count + early, written.count);
    vector_free(&read);
    vector_free(&written);
    return needed;
}

bool no_allocation(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    const Instructions *mentions = register_mentions(function, reg);
    const Instruction *needy = mentions->items[0];
    uint32_t needed = 0;
    vector_each (Instruction *, mention, mentions) {
        uint32_t count = (*mention)->debug
                             ? 0
                             : registers_needed(function, *mention, class_of(function, reg)->bank);
        if (count > needed || (count == needed && !spill_slot_operand(*mention))) {
            needed = count;
            needy = *mention;
        }
    }
    const Numbers *order = register_order(allocation, reg);
    bool overridden = allocation->options->override_count;
    Text text = {0};
    text_add(&text, overridden ? "with the overrides, " : "");
    describe(&text, function,
             "no allocation exists for {}: `{}` at {i} needs {n register} at once, {r} among them "
             "in class {c}, which has {}",
             function->name, needy, needy, needed, reg, virtual_of(function, reg)->register_class,
             order->count);
    Conflicts conflicts = {0};
    vector_each (uint32_t, physical, order) {
        describe(&text, function, "{} {r} is taken by ", physical == order->items ? ":" : ";",
                 *physical);
        describe_blockers(&text, allocation, reg, *physical, &conflicts);
    }
    if (allocation->options->register_limit == order->count && !overridden)
        text_add(&text, "; a larger -k would help");
    explain_blockers(allocation, reg);
    explain_about(function, needy);
    explain_about_register(function, reg);
    const Instruction *input = needy->line || !needy->origin ? needy : needy->origin;
    fail_at(allocation->error,
            (Location){function->file, input->line ? input->line : function->line, 0}, "%s",
            text.bytes);
    allocation->error->usage = overridden;
    vector_free(&conflicts);
    text_free(&text);
    return false;
}
