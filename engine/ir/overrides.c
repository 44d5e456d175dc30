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
            Override override = {.words = words,
                                 .kind = kind,
                                 .names = {first, second},
                                 .number = overrides->list.count};
            vector_push(&overrides->list, override);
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

static Register virtual_named(const Function *function, const char *name, uint32_t first) {
    for (uint32_t index = first; index < function->virtuals.count; index++)
        if (!strcmp(function->virtuals.items[index].name, name))
            return index | VIRTUAL_BIT;
    return 0;
}

// With its $ or without.
static Register physical_named(const Function *function, const char *name) {
    OWNED Text printed = {0};
    Register found = 0;
    for (Register reg = 1; !found && reg < function->target->registers.count; reg++) {
        text_truncate(&printed, 0);
        print_register(&printed, function, reg);
        found = strcmp(printed.bytes + (*name != '$'), name) ? 0 : reg;
    }
    return found;
}

void overrides_find_registers(Overrides *overrides, const Function *function) {
    if (overrides->virtuals_seen == function->virtuals.count)
        return;
    vector_each (Override, override, &overrides->list) {
        for (int side = 0; side < 2; side++) {
            const char *name = override->names[side];
            if (name && !override->named[side])
                override->named[side] =
                    *name == '$' || (side && override->kind == OVERRIDE_ASSIGN)
                        ? physical_named(function, name)
                        : virtual_named(function, name, overrides->virtuals_seen);
        }
    }
    overrides->virtuals_seen = function->virtuals.count;
}

// Whether `ssa` gave this name to a version of that side's variable: x.1 for x. If it runs again,
// it may make x.1.1.
static bool renames(const Function *function, const char *name, const Override *override,
                    int side) {
    if (!is_virtual(override->named[side]) || !string_starts_with(name, override->names[side]))
        return false;
    size_t stem = (size_t)(strrchr(name, '.') - name);
    if (string_is(override->names[side], name, stem))
        return true;
    vector_each (const Register, version, &override->versions[side])
        if (string_is(virtual_of(function, *version)->name, name, stem))
            return true;
    return false;
}

void overrides_follow_versions(Overrides *overrides, const Function *function, uint32_t first) {
    overrides_find_registers(overrides, function);
    Overrides old = *overrides;
    overrides->list.items = NULL;
    overrides->list.count = overrides->list.capacity = 0;
    vector_each (Override, override, &old.list) {
        if (override->for_version)
            continue;
        for (uint32_t index = first; index < function->virtuals.count; index++)
            for (int side = 0; side < 2; side++)
                if (renames(function, function->virtuals.items[index].name, override, side))
                    vector_push_in(&overrides->arena, &override->versions[side],
                                   index | VIRTUAL_BIT);
        vector_push(&overrides->list, *override);
        if (override->kind == OVERRIDE_REFUSE)
            continue;
        vector_each (const Register, version, &override->versions[0]) {
            Override repeated = *override;
            repeated.named[0] = *version;
            repeated.for_version = true;
            vector_push(&overrides->list, repeated);
        }
    }
    vector_free(&old.list);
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
        if (latest && latest->number != override->number)
            explain_note(function, "`{}` replaces `{}`, which is about the same register.",
                         override->words, latest->words);
        override->applied = true;
        latest = override;
    }
    return latest;
}

// A register, to a pass that may join without changing the code.
typedef struct JoinedNode {
    const Function *function;
    Register reg;
    Alias alias;
    const void *context;
} JoinedNode;

static bool node_has(JoinedNode node, Register reg) {
    reg = register_survivor(node.function, reg);
    return (node.alias ? node.alias(node.context, reg) : reg) == node.reg;
}

static bool node_is_named(JoinedNode node, const Override *override, int side) {
    vector_each (const Register, version, &override->versions[side])
        if (node_has(node, *version))
            return true;
    return node_has(node, override->named[side]);
}

static bool is_made_from(const Function *function, Register reg, const Numbers *versions) {
    while (is_virtual(reg) && !numbers_contain(versions, reg))
        reg = virtual_of(function, reg)->parent;
    return is_virtual(reg);
}

// No two versions of a variable are live at once, so one register can hold them all. That stops
// being so if one is joined with another variable.
static bool would_mix(const Override *override, JoinedNode first, JoinedNode second) {
    return override->kind == OVERRIDE_ASSIGN && !override->for_version && !first.alias &&
           is_made_from(first.function, first.reg, override->versions) !=
               is_made_from(first.function, second.reg, override->versions);
}

bool override_keeps_apart(Overrides *overrides, Function *function, Register first, Register second,
                          Alias alias, const void *context) {
    JoinedNode one = {function, first, alias, context}, other = {function, second, alias, context};
    bool apart = false;
    overrides_find_registers(overrides, function);
    vector_each (Override, override, &overrides->list) {
        if (would_mix(override, one, other)) {
            explain_note(function,
                         "The override is `{}`. It gives every version of {r} one register, so "
                         "they are joined only with each other.",
                         override->words, override->named[0]);
            apart = true;
        } else if (override->kind == OVERRIDE_REFUSE &&
                   ((node_is_named(one, override, 0) && node_is_named(other, override, 1)) ||
                    (node_is_named(one, override, 1) && node_is_named(other, override, 0)))) {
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

static bool lacks_register(const Override *override) {
    return !override->named[0] || (override->kind == OVERRIDE_REFUSE && !override->named[1]);
}

static void describe_lapse(Text *text, Function *function, const Override *override) {
    Register reg = override->named[0], survivor = register_survivor(function, reg);
    bool joins = override->kind == OVERRIDE_REFUSE;
    if (lacks_register(override))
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
    // A variable's override has been applied if that of any version has.
    for (uint32_t index = overrides->list.count; index--;) {
        Override *override = &overrides->list.items[index];
        if (override->for_version)
            override[-1].applied |= override->applied;
    }
    vector_each (const Override, override, &overrides->list) {
        if (override->for_version || (overrides->met && lacks_register(override)))
            continue;
        if (overrides->met)
            bits_add(overrides->met, override->number);
        if (override->applied)
            continue;
        OWNED Text reason = {0};
        describe_lapse(&reason, function, override);
        override_refuse(override, reason.bytes, error);
        return false;
    }
    return true;
}

bool overrides_all_met(const char *const *words, uint32_t count, const Bits *met, Error *error) {
    for (uint32_t number = 0; number < count; number++)
        if (!bits_has(met, number))
            return override_refuse(&(Override){.words = words[number]},
                                   "no function has what it names", error);
    return true;
}
