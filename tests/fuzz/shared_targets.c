// Parsing a built-in description costs a hundred times what a small input does, so each is parsed
// once and lent out. The linker sends the calls here: see --wrap in fuzz.mk.
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { MOST_SHARED = 12, LOANS_BEFORE_RENEWAL = 5000 };

typedef struct Shared {
    char name[64];
    Target *target;
    Target as_parsed; // for its counts
    uint32_t loans;
    bool lent;
} Shared;

static Shared shared[MOST_SHARED];
static uint32_t next_replaced;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(target_built_in) __wrap_target_built_in, __real_target_built_in;
__typeof__(target_free) __wrap_target_free, __real_target_free;

static void forget_name(NameTable *table, const char *name) {
    names_set(table, name, strlen(name), NAME_ABSENT);
}

// A reader adds the names that the target lacks. The next input must not find them there.
static void forget_added_names(Target *target, const Target *as_parsed) {
    while (target->registers.count > as_parsed->registers.count)
        forget_name(&target->register_names, vector_pop(&target->registers).name);
    for (; target->classes.count > as_parsed->classes.count; target->classes.count--) {
        forget_name(&target->class_names, vector_last(&target->classes).name);
        vector_free(&vector_last(&target->classes).subclasses);
    }
    for (; target->masks.count > as_parsed->masks.count; target->masks.count--) {
        forget_name(&target->mask_names, vector_last(&target->masks).name);
        vector_free(&vector_last(&target->masks).preserved);
    }
    while (target->subregisters.count > as_parsed->subregisters.count)
        forget_name(&target->subregister_names, vector_pop(&target->subregisters).name);
    while (target->opcodes.count > as_parsed->opcodes.count)
        forget_name(&target->opcode_names, vector_pop(&target->opcodes).name);
    target->units.count = as_parsed->units.count;
}

Target *__wrap_target_built_in(const char *name) {
    // Only the architecture matters, and "x86-64" is the one with a dash.
    Shared fresh = {.lent = true};
    size_t length = string_starts_with(name, "x86-") ? strlen(name) : strcspn(name, "-");
    memcpy(fresh.name, name, MINIMUM(length, sizeof fresh.name - 1));
    for (Shared *one = shared; one < shared + MOST_SHARED; one++) {
        if (one->target && !one->lent && !strcmp(one->name, fresh.name)) {
            one->lent = true;
            return one->target;
        }
    }
    if (!(fresh.target = __real_target_built_in(name)))
        return NULL;
    fresh.as_parsed = *fresh.target;
    Shared *replaced = &shared[next_replaced++ % MOST_SHARED];
    if (!replaced->lent)
        __real_target_free(replaced->target);
    *replaced = fresh;
    return fresh.target;
}

void __wrap_target_free(Target *target) {
    for (Shared *one = shared; target && one < shared + MOST_SHARED; one++) {
        if (one->target != target)
            continue;
        // An opcode that the reader made up is listed under another name than its own.
        for (uint32_t number = one->as_parsed.opcodes.count; number < target->opcodes.count;
             number++)
            if (target->opcodes.items[number].known)
                one->loans = LOANS_BEFORE_RENEWAL;
        // So may be a mask that it made from a log's list of registers.
        for (uint32_t number = one->as_parsed.masks.count; number < target->masks.count; number++)
            if (target->masks.items[number].known)
                one->loans = LOANS_BEFORE_RENEWAL;
        forget_added_names(target, &one->as_parsed);
        one->lent = false;
        if (++one->loans < LOANS_BEFORE_RENEWAL)
            return;
        one->target = NULL; // its arena still holds all those names
    }
    __real_target_free(target);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
