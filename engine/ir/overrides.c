#include "engine/ir/overrides.h"

#include "engine/ir/explain.h"

#include <string.h>

enum { MOST_STEP_DIGITS = 9 };

OverrideKind override_kind_named(const char *verb) {
    static const char *const verbs[] = {"assign", "spill",    "refuse", "order", "simplify",
                                        "freeze", "coalesce", "select", "choose"};
    OverrideKind kind = 0;
    while (kind < OVERRIDE_KIND_COUNT && strcmp(verb, verbs[kind]) != 0)
        kind++;
    return kind;
}

bool overrides_add(Overrides *overrides, const char *words, Error *error) {
    char *rest, *copy = arena_string(&overrides->arena, words, strlen(words));
    const char *verb = strtok_r(copy, " ", &rest),
               *first = verb ? strtok_r(NULL, " ,", &rest) : NULL;
    Override override = {.words = words,
                         .kind = first ? override_kind_named(verb) : OVERRIDE_KIND_COUNT,
                         .number = overrides->added++};
    if (override_takes_list(override.kind)) {
        for (override.names[0] = first; override.names[0];
             override.names[0] = strtok_r(NULL, " ,", &rest))
            vector_push(&overrides->choices, override);
        return true;
    }
    override.names[0] = first;
    override.names[1] = first ? strtok_r(NULL, " ,", &rest) : NULL;
    if (override.kind == OVERRIDE_CHOOSE &&
        (first[strspn(first, "0123456789")] || strlen(first) > MOST_STEP_DIGITS))
        override.kind = OVERRIDE_KIND_COUNT;
    if (override.kind == OVERRIDE_KIND_COUNT || strtok_r(NULL, " ", &rest) ||
        !override.names[1] != (override.kind == OVERRIDE_SPILL))
        return fail_usage(
            error,
            "an override is `assign X REGISTER`, `spill X` or `refuse X Y`, or a "
            "choice: `order X ...`, `simplify X ...`, `freeze X ...`, `coalesce X Y`, "
            "`select X REGISTER` or `choose STEP X`; not `%s`",
            words);
    if (override.kind == OVERRIDE_CHOOSE) {
        override.step = (uint32_t)strtoul(first, NULL, 10);
        override.names[0] = override.names[1];
        override.names[1] = NULL;
    }
    OverrideList *list = override.kind < OVERRIDE_ORDER ? &overrides->list : &overrides->choices;
    vector_push(list, override);
    return true;
}

void overrides_add_precolours(Overrides *overrides, const Function *function) {
    each_virtual (reg, function) {
        const VirtualRegister *virtual = virtual_of(function, reg);
        if (!virtual->precolour)
            continue;
        const char *words = arena_format(&overrides->arena, "%s = $%s", virtual->name,
                                         physical_of(function, virtual->precolour)->name);
        vector_push(&overrides->list, (Override){.words = words,
                                                 .kind = OVERRIDE_ASSIGN,
                                                 .named = {reg, virtual->precolour},
                                                 .number = UINT32_MAX,
                                                 .given = true,
                                                 .applied = true});
    }
}

void overrides_free(Overrides *overrides) {
    vector_free(&overrides->list, &overrides->choices);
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

static bool has_two_virtuals(const Override *override) {
    return override->kind == OVERRIDE_REFUSE || override->kind == OVERRIDE_COALESCE;
}

static void find_names(Override *override, const Function *function, uint32_t first) {
    for (int side = 0; side < 2; side++) {
        const char *name = override->names[side];
        if (name && !override->named[side])
            override->named[side] = *name == '$' || (side && !has_two_virtuals(override))
                                        ? physical_named(function, name)
                                        : virtual_named(function, name, first);
    }
}

void overrides_find_registers(Overrides *overrides, const Function *function) {
    if (overrides->virtuals_seen == function->virtuals.count)
        return;
    vector_each (Override, override, &overrides->list)
        find_names(override, function, overrides->virtuals_seen);
    vector_each (Override, choice, &overrides->choices)
        find_names(choice, function, overrides->virtuals_seen);
    overrides->virtuals_seen = function->virtuals.count;
}

OverrideList *overrides_choices(Overrides *overrides, const Function *function) {
    overrides_find_registers(overrides, function);
    return &overrides->choices;
}

Override *override_for_step(Overrides *overrides, const Function *function) {
    vector_each (Override, choice, overrides_choices(overrides, function))
        if (choice->kind == OVERRIDE_CHOOSE && function->reporter &&
            choice->step == function->reporter->steps + 1)
            return choice;
    return NULL;
}

bool overrides_count_steps(const Overrides *overrides) {
    vector_each (const Override, choice, &overrides->choices)
        if (choice->kind == OVERRIDE_CHOOSE)
            return true;
    return false;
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
    return !override->named[0] || (has_two_virtuals(override) && !override->named[1]);
}

static void describe_lapse(Text *text, Function *function, const Override *override) {
    Register reg = override->named[0], survivor = register_survivor(function, reg);
    bool joins = override->kind == OVERRIDE_REFUSE;
    if (lacks_register(override))
        describe(text, function, "this run has no register {}", override->names[reg != 0]);
    else if (override->kind == OVERRIDE_SELECT)
        describe(text, function, "{r} never has a turn at which {} is free to choose", reg,
                 override->names[1]);
    else if (override->kind >= OVERRIDE_ORDER)
        describe(text, function, "this run never has that choice for {r}", reg);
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

static bool has_not_lapsed(const Overrides *overrides, const Override *override, Function *function,
                           Error *error) {
    if (override->for_version || override->given || (overrides->met && lacks_register(override)))
        return true;
    if (overrides->met)
        bits_add(overrides->met, override->number);
    if (override->applied)
        return true;
    OWNED Text reason = {0};
    describe_lapse(&reason, function, override);
    return override_refuse(override, reason.bytes, error);
}

bool overrides_all_applied(Overrides *overrides, Function *function, Error *error) {
    overrides_find_registers(overrides, function);
    // A variable's override has been applied if that of any version has.
    for (uint32_t index = overrides->list.count; index--;) {
        Override *override = &overrides->list.items[index];
        if (override->for_version)
            override[-1].applied |= override->applied;
    }
    vector_each (const Override, override, &overrides->list)
        if (!has_not_lapsed(overrides, override, function, error))
            return false;
    vector_each (const Override, choice, &overrides->choices)
        if (!has_not_lapsed(overrides, choice, function, error))
            return false;
    return true;
}

bool overrides_all_met(const char *const *words, uint32_t count, const Bits *met, Error *error) {
    for (uint32_t number = 0; number < count; number++)
        if (!bits_has(met, number))
            return override_refuse(&(Override){.words = words[number]},
                                   "no function has what it names", error);
    return true;
}
