// Telling the user what stands in a register's way.
#include "engine/alloc/allocation.h"

#include "engine/alloc/allocators.h"
#include "engine/alloc/shortage.h"
#include "engine/alloc/spiller.h"
#include "engine/ir/question.h"

#include <math.h>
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

// Leaves in `conflicts` those that the text speaks of.
static void describe_blockers(Text *text, Allocation *allocation, Register reg, Register physical,
                              Conflicts *conflicts) {
    Function *function = allocation->function;
    if (find_holders(&allocation->interference, reg, physical, MOST_HOLDERS_NAMED, conflicts) ==
        FREE) {
        text_add(text, "free");
        return;
    }
    if (!is_virtual(vector_last(conflicts).holder)) {
        conflicts->items[0] = vector_last(conflicts);
        conflicts->count = 1;
    }
    for (uint32_t index = 0; index < conflicts->count; index++) {
        text_add(text, index ? ", " : "");
        if (index == MOST_HOLDERS_NAMED)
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

static void explain_blocked_run(Function *function, Numbers run, const char *words,
                                const Conflicts *conflicts) {
    Register holders[MOST_HOLDERS_NAMED];
    uint32_t count = MINIMUM(conflicts->count, MOST_HOLDERS_NAMED);
    float weight = 0;
    for (uint32_t index = 0; index < count; index++) {
        Register holder = holders[index] = conflicts->items[index].holder;
        weight = MAXIMUM(weight, is_virtual(holder) ? weight_of(function, holder) : INFINITY);
    }
    explain_row(function, "{}\t{}", name_run(function, run.items, run.count), words);
    explain_blocked(function, run, (Numbers){.items = holders, .count = count}, weight);
}

void explain_blockers(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    if (!explaining(function))
        return;
    const Numbers *order = register_order(allocation, reg);
    Conflicts conflicts[2] = {0};
    Text rows[2] = {0};
    explain_heading(function, "register\tblocked by (weight)");
    // Neighbours with the same answer, as after a call, share a row.
    for (uint32_t index = 0, first = 0; index <= order->count; index++) {
        uint32_t now = index % 2, before = !now;
        text_truncate(&rows[now], 0);
        if (index < order->count)
            describe_blockers(&rows[now], allocation, reg, order->items[index], &conflicts[now]);
        if (index > first && strcmp(text_string(&rows[now]), rows[before].bytes) != 0) {
            Numbers run = {.items = order->items + first, .count = index - first};
            explain_blocked_run(function, run, rows[before].bytes, &conflicts[before]);
            first = index;
        }
    }
    for (int side = 0; side < 2; side++) {
        text_free(&rows[side]);
        vector_free(&conflicts[side]);
    }
}

void ask_for_free_register(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    if (!asking(function))
        return;
    OWNED Conflicts conflicts = {0};
    bool any = false;
    ask(function, "It is the turn of {r}. Which register is free for its whole interval, or none?",
        reg);
    each_item (uint32_t, physical, register_order(allocation, reg)) {
        if (find_holders(&allocation->interference, reg, physical, 1, &conflicts) == FREE) {
            answer_right(function, "{r}\tit is free", physical);
            any = true;
            continue;
        }
        const Conflict *conflict = conflicts.items;
        if (conflict->holder)
            answer_wrong(function, "{r}\t{} at {s}, where {r} is live", physical,
                         is_virtual(conflict->holder)
                             ? phrase(function, "{r} holds it", conflict->holder)
                             : "the code itself uses it",
                         conflict->start, reg);
        else
            answer_wrong(function, "{r}\tthe call at {i} destroys it while {r} is live", physical,
                         slot_entry(function, conflict->start), reg);
    }
    if (!any)
        answer_chosen(function, "none");
}

// Of the instructions that name the register, the one that names most others of its bank.
static const Instruction *neediest_instruction(Function *function, Register reg) {
    const Instructions *use_list = register_uses(function, reg);
    const Instruction *needy = use_list->items[0];
    uint32_t most = 0;
    each_item (Instruction *, user, use_list) {
        uint32_t count = 0;
        each_operand (operand, user)
            count += !user->debug && is_virtual(register_in(operand)) &&
                     class_of(function, operand->reg)->bank == class_of(function, reg)->bank;
        if (count > most || (count == most && !spill_slot_operand(user))) {
            most = count;
            needy = user;
        }
    }
    return needy;
}

static const char *why_not_spilled(Allocation *allocation, Register reg) {
    const char *obstacle = spill_obstacle(allocation, reg);
    return obstacle ? obstacle : "that would free no register";
}

// Returns the instruction that is at fault.
static const Instruction *describe_failure(Text *text, Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    uint32_t register_class = class_number_of(function, reg);
    uint32_t size = register_order(allocation, reg)->count;
    each_user (user, function, reg) {
        Shortage shortage;
        if (!find_shortage(allocation, user, &shortage))
            continue;
        describe(text, function,
                 "no allocation exists for {}: `{}` at {i} needs {n register} at once and can have "
                 "only {}. {r} is in class {c}, which has {}",
                 function->name, user, user, shortage.needed, shortage.available, reg,
                 register_class, size);
        return user;
    }
    const Instruction *needy = neediest_instruction(function, reg);
    describe(
        text, function,
        "passwalk's {} allocator found no allocation for {}, though there may be one: `{}` at "
        "{i} needs a register for {r}, which passwalk cannot spill, as {}. Its class {c} has {}",
        allocator_chosen(allocation->options)->name, function->name, needy, needy, reg,
        why_not_spilled(allocation, reg), register_class, size);
    return needy;
}

bool no_allocation(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    const Numbers *order = register_order(allocation, reg);
    bool overridden = allocation->options->override_count;
    OWNED Text text = {0};
    text_add(&text, overridden ? "with the overrides, " : "");
    const Instruction *needy = describe_failure(&text, allocation, reg);
    OWNED Conflicts conflicts = {0};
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
    return false;
}
