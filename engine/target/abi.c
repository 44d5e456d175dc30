#include "engine/target/abi.h"

#include "engine/base/text.h"

#include <ctype.h>
#include <string.h>

// One entry of a list such as "+avx,-sse4a".
typedef struct Feature {
    const char *name;
    size_t length;
    bool enabled;
} Feature;

// Start with `name` at the list, and `length` 0. Like LLVM, it takes a bare name as enabled.
static bool next_feature(Feature *feature) {
    const char *at = feature->name + feature->length;
    at += strspn(at, ", ");
    feature->enabled = *at != '-';
    feature->name = at + (*at == '+' || *at == '-');
    feature->length = strcspn(feature->name, ", ");
    return *at;
}

static bool is_listed(const NameList *names, const Feature *feature) {
    for (uint32_t index = 0; index < names->count; index++)
        if (*names->items[index] == *feature->name &&
            string_is(names->items[index], feature->name, feature->length))
            return true;
    return false;
}

// As in LLVM, a later entry in the list overrides an earlier one.
static bool has_feature(const FeatureTest *test, const char *features) {
    bool enabled = false;
    for (Feature entry = {.name = features}; next_feature(&entry);)
        if (string_is(test->name, entry.name, entry.length) ||
            is_listed(entry.enabled ? &test->implied_by : &test->implies, &entry))
            enabled = entry.enabled;
    return enabled;
}

const Variant *target_variant(const Target *target, const char *features) {
    for (uint32_t index = target->variants.count - 1; features && index > 0; index--) {
        const Variant *variant = &target->variants.items[index];
        if (has_feature(&variant->feature, features) &&
            (!variant->with ||
             has_feature(&target->variants.items[variant->with].feature, features)))
            return variant;
    }
    return target->variants.items;
}

static bool in_word(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

// A word of a triple may go on with a version, as in android29.
static bool has_word(const char *words, const char *word, bool may_have_version) {
    for (const char *at = words; (at = strstr(at, word)); at++) {
        char next = at[strlen(word)];
        if ((at == words || !in_word(at[-1])) &&
            (!in_word(next) || (may_have_version && isdigit((unsigned char)next))))
            return true;
    }
    return false;
}

// The first of its names that the function has, or NULL.
static const char *name_met(const AbiRule *rule, const char *words) {
    if (rule->unless.name)
        return has_feature(&rule->unless, words) ? NULL : rule->unless.name;
    for (uint32_t index = 0; index < rule->names.count; index++) {
        const char *name = rule->names.items[index];
        if (rule->cause == ABI_BY_FEATURE ? has_feature(&(FeatureTest){.name = name}, words)
                                          : has_word(words, name, rule->cause == ABI_BY_SYSTEM))
            return name;
    }
    return NULL;
}

// On every target, a feature such as reserve-x18 reserves the register that it names.
static void reserve_by_name(const Target *target, const char *features, Bits *reserved) {
    const size_t lead = strlen("reserve-");
    OWNED Bits named = {0};
    for (Feature entry = {.name = features}; next_feature(&entry);) {
        uint32_t reg =
            string_starts_with(entry.name, "reserve-")
                ? names_find(&target->register_names, entry.name + lead, entry.length - lead)
                : NAME_ABSENT;
        if (reg != NAME_ABSENT)
            (entry.enabled ? bits_add : bits_remove)(&named, reg);
    }
    bits_each (reg, &named)
        for (uint32_t other = 1; other < target->registers.count; other++)
            if (target_overlap(target, other, reg))
                bits_add(reserved, other);
}

Abi target_abi(const Target *target, const Circumstances *circumstances, Bits *reserved,
               FrameRegisters *frame) {
    const char *features = circumstances->words[ABI_BY_FEATURE];
    features = features ? features : "";
    Abi abi = {.variant = target_variant(target, features),
               .stack_alignment = target->stack_alignment};
    bits_unite(reserved, &abi.variant->reserved);
    reserve_by_name(target, features, reserved);
    vector_each (const AbiRule, rule, &target->abi_rules) {
        const char *words = circumstances->words[rule->cause];
        const char *name = words ? name_met(rule, words) : NULL;
        if (!name)
            continue;
        abi.uncovered = rule->uncovered ? name : abi.uncovered;
        bits_unite(reserved, &rule->reserved);
        if (frame) {
            bits_unite(&frame->if_framed, &rule->if_framed);
            bits_unite(&frame->if_realigned, &rule->if_realigned);
        }
        abi.saved_mask = rule->saved_mask ? rule->saved_mask : abi.saved_mask;
        abi.stack_alignment = rule->stack_alignment ? rule->stack_alignment : abi.stack_alignment;
    }
    return abi;
}
