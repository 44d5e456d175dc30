#include "engine/ir/overrides.h"

#include "engine/ir/explain.h"

#include <string.h>

bool overrides_add(Overrides *overrides, const char *words, Error *error) {
    static const char *const verbs[] = {
        [OVERRIDE_ASSIGN] = "assign", [OVERRIDE_SPILL] = "spill", [OVERRIDE_REFUSE] = "refuse"};
    char *rest, *copy = arena_string(&overrides->arena, words, strlen(words));
    const char *verb = strtok_r(copy, " ", &rest), *first = strtok_r(NULL, " ", &rest);
    const char *second = strtok_r(NULL, " ", &rest), *extra = strtok_r(NULL, " ", &rest);
    for (OverrideKind kind = 0; first && !extra && kind < COUNT_OF(verbs); kind++) {
        if (!strcmp(verb, verbs[kind]) && !second == (kind == OVERRIDE_SPILL)) {
            vector_push(&overrides->list,
                        (Override){.words = words, .kind = kind, .names = {first, second}});
            return true;
        }
    }
    return fail_usage(
        error, "an override is `assign X REGISTER`, `spill X` or `refuse X Y`, not `%s`", words);
}

void overrides_free(Overrides *overrides) {
    vector_free(&overrides->list);
    arena_free(&overrides->arena);
}

static Register register_named(const Function *function, const char *name, uint32_t first_virtual) {
    for (uint32_t index = first_virtual; index < function->virtuals.count; index++)
        if (!strcmp(function->virtuals.items[index].name, name))
            return index | VIRTUAL_BIT;
    Text printed = {0};
    Register found = 0;
    for (Register reg = 1; *name == '$' && !found && reg < function->target->registers.count;
         reg++) {
        text_truncate(&printed, 0);
        print_register(&printed, function, reg);
        found = strcmp(printed.bytes, name) ? 0 : reg;
    }
    text_free(&printed);
    return found;
}

void overrides_find_registers(Overrides *overrides, const Function *function) {
    if (overrides->virtuals_seen == function->virtuals.count)
        return;
    vector_each (Override, override, &overrides->list)
        for (int side = 0; side < 2; side++)
            if (override->names[side] && !override->named[side])
                override->named[side] =
                    register_named(function, override->names[side], overrides->virtuals_seen);
    overrides->virtuals_seen = function->virtuals.count;
}

Register register_survivor(const Function *function, Register reg) {
    while (is_virtual(reg) && virtual_of(function, reg)->merged_into)
        reg = virtual_of(function, reg)->merged_into;
    return reg;
}

const Override *override_for_register(Overrides *overrides, Function *function, Register reg) {
    const Override *latest = NULL;
    overrides_find_registers(overrides, function);
    vector_each (Override, override, &overrides->list) {
        if (override->kind == OVERRIDE_REFUSE ||
            register_survivor(function, override->named[0]) != reg)
            continue;
        if (latest)
            explain_note(function, "`{}` replaces `{}`, which is about the same register.",
                         override->words, latest->words);
        override->applied = true;
        latest = override;
    }
    return latest;
}

bool override_keeps_apart(Overrides *overrides, Function *function, Register first, Register second,
                          Alias alias, const void *context) {
    bool apart = false;
    overrides_find_registers(overrides, function);
    vector_each (Override, override, &overrides->list) {
        if (override->kind != OVERRIDE_REFUSE)
            continue;
        Register ends[2];
        for (int side = 0; side < 2; side++) {
            ends[side] = register_survivor(function, override->named[side]);
            ends[side] = alias ? alias(context, ends[side]) : ends[side];
        }
        if ((ends[0] == first && ends[1] == second) || (ends[0] == second && ends[1] == first)) {
            explain_note(function, "The override is `{}`.", override->words);
            override->applied = apart = true;
        }
    }
    return apart;
}

bool override_refuse(const Override *override, const char *reason, Error *error) {
    *error = (Error){0};
    return fail_usage(error, "cannot %s: %s", override->words, reason);
}

static void describe_lapse(Text *text, Function *function, const Override *override) {
    Register reg = override->named[0], survivor = register_survivor(function, reg);
    bool joins = override->kind == OVERRIDE_REFUSE;
    if (!reg || (joins && !override->named[1]))
        describe(text, function, "this run has no register {}", override->names[reg != 0]);
    else if (joins)
        text_add(text, "this run would not join the two anyway");
    else if (is_physical(reg))
        describe(text, function, "{r} is a physical register", reg);
    else if (is_physical(survivor))
        describe(text, function, "{r} is replaced by {r} without being allocated", reg, survivor);
    else
        describe(text, function,
                 "{r} never comes before an allocator: it has left the code by then, or allocate "
                 "does not run",
                 reg);
}

bool overrides_all_applied(Overrides *overrides, Function *function, Error *error) {
    overrides_find_registers(overrides, function);
    vector_each (const Override, override, &overrides->list) {
        if (override->applied)
            continue;
        Text reason = {0};
        describe_lapse(&reason, function, override);
        override_refuse(override, reason.bytes, error);
        text_free(&reason);
        return false;
    }
    return true;
}
