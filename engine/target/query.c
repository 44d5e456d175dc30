// Questions about registers, parts and classes. Names added after the index was made are unknown
// ones, about which the answer is "none".
#include "engine/target/cache.h"

enum { REMEMBERED_CLASSES = 4093 };

typedef struct ClassAnswer {
    uint16_t whole, subregister, piece, answer;
} ClassAnswer;

typedef struct TargetCache {
    uint32_t register_count, subregister_count, class_count;
    uint16_t *sub_registers;                 // by register, then part
    uint16_t *compositions;                  // by outer part, then inner
    uint64_t *unit_bits;                     // by register: a bit for each unit's number modulo 64
    ClassAnswer classes[REMEMBERED_CLASSES]; // by hash; a newer answer replaces an older
} TargetCache;

// Part `inner` of part `outer` is whichever part names that same register in the whole.
static void index_compositions(const Target *target, TargetCache *cache) {
    OWNED uint16_t *subregister_of = memory_allocate(cache->register_count, sizeof *subregister_of);
    vector_each (const PhysicalRegister, whole, &target->registers) {
        vector_each (const RegisterSubregister, subregister, &whole->subregisters)
            subregister_of[subregister->physical] = (uint16_t)subregister->subregister;
        vector_each (const RegisterSubregister, outer, &whole->subregisters)
            vector_each (const RegisterSubregister, inner,
                         &target->registers.items[outer->physical].subregisters)
                if (subregister_of[inner->physical])
                    cache->compositions[outer->subregister * cache->subregister_count +
                                        inner->subregister] = subregister_of[inner->physical];
        vector_each (const RegisterSubregister, subregister, &whole->subregisters)
            subregister_of[subregister->physical] = 0;
    }
}

void target_index(Target *target) {
    TargetCache *cache = target->cache = ARENA_NEW(&target->arena, TargetCache, 1);
    cache->register_count = target->registers.count;
    cache->subregister_count = target->subregisters.count;
    cache->class_count = target->classes.count;
    size_t row = cache->subregister_count * sizeof(uint16_t);
    cache->sub_registers = arena_allocate(&target->arena, cache->register_count * row);
    cache->compositions = arena_allocate(&target->arena, cache->subregister_count * row);
    for (uint32_t whole = 0; whole < cache->register_count; whole++)
        vector_each (const RegisterSubregister, subregister,
                     &target->registers.items[whole].subregisters)
            cache->sub_registers[whole * cache->subregister_count + subregister->subregister] =
                (uint16_t)subregister->physical;
    index_compositions(target, cache);
    cache->unit_bits = ARENA_NEW(&target->arena, uint64_t, cache->register_count);
    for (uint32_t whole = 0; whole < cache->register_count; whole++)
        vector_each (const RegisterUnit, unit, &target->registers.items[whole].units)
            cache->unit_bits[whole] |= UINT64_C(1) << unit->unit % 64;
}

uint32_t target_sub_register(const Target *target, uint32_t physical, uint32_t subregister) {
    const TargetCache *cache = target->cache;
    if (!subregister)
        return physical;
    if (physical >= cache->register_count || subregister >= cache->subregister_count)
        return 0;
    return cache->sub_registers[physical * cache->subregister_count + subregister];
}

uint32_t target_super_register(const Target *target, uint32_t physical, uint32_t subregister,
                               uint32_t register_class) {
    if (physical)
        bits_each (member, &target->classes.items[register_class].members)
            if (target_sub_register(target, member, subregister) == physical)
                return member;
    return 0;
}

bool target_overlap(const Target *target, uint32_t physical, uint32_t other) {
    const TargetCache *cache = target->cache;
    if (MAXIMUM(physical, other) < cache->register_count &&
        !(cache->unit_bits[physical] & cache->unit_bits[other]))
        return false;
    vector_each (const RegisterUnit, left, &target->registers.items[physical].units)
        vector_each (const RegisterUnit, right, &target->registers.items[other].units)
            if (left->unit == right->unit)
                return true;
    return false;
}

uint32_t target_compose(const Target *target, uint32_t outer, uint32_t inner) {
    const TargetCache *cache = target->cache;
    if (!outer || !inner)
        return outer | inner;
    if (outer >= cache->subregister_count || inner >= cache->subregister_count)
        return 0;
    return cache->compositions[outer * cache->subregister_count + inner];
}

uint32_t target_common_class(const Target *target, uint32_t first, uint32_t second) {
    if (first == second)
        return first;
    const Bits *left = &target->classes.items[first].subclasses;
    const Bits *right = &target->classes.items[second].subclasses;
    for (uint32_t word = 0; word < left->count && word < right->count; word++)
        if (left->items[word] & right->items[word])
            return word * 64 + (uint32_t)__builtin_ctzll(left->items[word] & right->items[word]);
    return 0;
}

static bool all_have_subregister(const Target *target, const Bits *members, uint32_t subregister,
                                 uint32_t piece) {
    const Bits *reserved = &target->variants.items->reserved;
    bits_each (member, members) {
        uint32_t inside = target_sub_register(target, member, subregister);
        // In 32-bit code $esi is there, but not $sil.
        if (bits_has(reserved, inside) && !bits_has(reserved, member))
            return false;
        if (!inside || (piece && !bits_has(&target->classes.items[piece].members, inside)))
            return false;
    }
    return bits_next(members, 0) != BITS_END;
}

static uint32_t find_class_with_subregister(const Target *target, uint32_t whole,
                                            uint32_t subregister, uint32_t piece) {
    bits_each (subclass, &target->classes.items[whole].subclasses)
        if (all_have_subregister(target, &target->classes.items[subclass].members, subregister,
                                 piece))
            return subclass;
    return 0;
}

uint32_t target_class_with_subregister(const Target *target, uint32_t whole, uint32_t subregister,
                                       uint32_t piece) {
    TargetCache *cache = target->cache;
    if (!subregister)
        return piece ? target_common_class(target, whole, piece) : whole;
    if (whole >= cache->class_count || piece >= cache->class_count ||
        subregister >= cache->subregister_count)
        return 0;
    ClassAnswer *known =
        &cache->classes[((whole * 1021 + subregister) * 1031 + piece) % REMEMBERED_CLASSES];
    if (known->whole != whole || known->subregister != subregister || known->piece != piece)
        *known = (ClassAnswer){
            .whole = (uint16_t)whole,
            .subregister = (uint16_t)subregister,
            .piece = (uint16_t)piece,
            .answer = (uint16_t)find_class_with_subregister(target, whole, subregister, piece),
        };
    return known->answer;
}
