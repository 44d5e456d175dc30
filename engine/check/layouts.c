#include "engine/check/layouts.h"

typedef struct FoundPieces {
    uint32_t count, items[MOST_CELLS];
} FoundPieces;

static uint32_t piece_at(uint32_t byte) {
    return byte ? MINIMUM(32 - (uint32_t)__builtin_clz(byte), PIECES - 1) : 0;
}

uint32_t pieces_in(uint32_t bytes) {
    return piece_at(MAXIMUM(bytes, 1) - 1) + 1;
}

// Pieces grow as they go up, so they cannot tell apart registers that lie side by side, as ARM's
// $s0 and $s1 do in $d0. Each of those is a family of its own here.
static void find_unit_families(Layouts *layouts) {
    enum { WORD_BITS = 32 };
    const Target *target = layouts->target;
    const PhysicalRegister *registers = target->registers.items;
    vector_each (const Unit, unit, &target->units) {
        Register family = unit->family, own = family;
        bool divided = false;
        vector_each (const RegisterSubregister, part, &registers[family].subregisters) {
            const PhysicalRegister *inner = &registers[part->physical];
            divided |= inner->allocatable &&
                       target->subregisters.items[part->subregister].offset >= WORD_BITS;
            if (inner->units.count == 1 && &target->units.items[inner->units.items->unit] == unit)
                own = part->physical;
        }
        layouts->unit_families[unit - target->units.items] = divided ? own : family;
    }
}

Register family_of_register(const Layouts *layouts, Register reg) {
    Register family = 0;
    vector_each (const RegisterUnit, unit, &layouts->target->registers.items[reg].units) {
        if (family && family != layouts->unit_families[unit->unit])
            return 0;
        family = layouts->unit_families[unit->unit];
    }
    return family;
}

static void find_divided_classes(Layouts *layouts) {
    const Target *target = layouts->target;
    for (uint32_t number = 0; number < target->classes.count; number++) {
        Register first = bits_next(&target->classes.items[number].members, 0);
        const PhysicalRegister *peer = &target->registers.items[first == BITS_END ? 0 : first];
        if (peer->units.count && target->units.items[peer->units.items->unit].family == first &&
            !family_of_register(layouts, first))
            vector_push_in(&layouts->arena, &layouts->divided_classes, number);
    }
}

void layouts_open(Layouts *layouts, const Target *target, const Idioms *idioms) {
    *layouts = (Layouts){.target = target, .idioms = idioms};
    layouts->registers = ARENA_NEW(&layouts->arena, const Layout *, target->registers.count);
    layouts->class_counts = ARENA_NEW(&layouts->arena, uint32_t, target->classes.count);
    layouts->unit_families = ARENA_NEW(&layouts->arena, uint32_t, target->units.count);
    find_unit_families(layouts);
    find_divided_classes(layouts);
}

// A divided register in one class with it, or 0. $d16 has no halves, yet its pieces must line up
// with $d0's.
static Register divided_peer(const Layouts *layouts, Register reg) {
    each_item (uint32_t, number, &layouts->divided_classes) {
        const Bits *members = &layouts->target->classes.items[number].members;
        if (bits_has(members, reg))
            return bits_next(members, 0);
    }
    return 0;
}

Pieces pieces_of_subregister(const Target *target, uint32_t number) {
    const Subregister *subregister = &target->subregisters.items[number];
    if (!subregister->size)
        return (Pieces){0, 1};
    return (Pieces){piece_at(subregister->offset / 8),
                    pieces_in((subregister->offset + subregister->size + 7) / 8)};
}

static Pieces pieces_of(const Target *target, Register family, Register reg) {
    Pieces whole = {0, 1};
    vector_each (const RegisterSubregister, subregister,
                 &target->registers.items[family].subregisters) {
        Pieces pieces = pieces_of_subregister(target, subregister->subregister);
        if (subregister->physical == reg)
            return pieces;
        whole.end = MAXIMUM(whole.end, pieces.end);
    }
    vector_each (const RegisterClass, candidate, &target->classes)
        if (bits_has(&candidate->members, family))
            whole.end = MAXIMUM(whole.end, pieces_in(candidate->spill_size));
    return whole;
}

// Of a tuple's parts in one family the first is taken, since parts are listed outermost first.
static void add_member(Layouts *layouts, Register reg, FoundPieces *found) {
    Register family = family_of_register(layouts, reg);
    if (!family)
        return;
    for (uint32_t index = 0; index < found->count; index++)
        if (found->items[index] / PIECES == family)
            return;
    Register model = divided_peer(layouts, reg);
    Pieces pieces = model ? (Pieces){0, MINIMUM(layout_of_register(layouts, model)->count, PIECES)}
                          : pieces_of(layouts->target, family, reg);
    for (uint32_t piece = pieces.first; piece < pieces.end && found->count < MOST_CELLS; piece++)
        found->items[found->count++] = family * PIECES + piece;
}

static const Layout *find_layout(Layouts *layouts, Register reg) {
    const Target *target = layouts->target;
    FoundPieces found = {0};
    add_member(layouts, reg, &found);
    bool tuple = !found.count || divided_peer(layouts, reg);
    if (!found.count)
        vector_each (const RegisterSubregister, subregister,
                     &target->registers.items[reg].subregisters)
            add_member(layouts, subregister->physical, &found);
    // A pair that is described by its units alone.
    if (!found.count)
        vector_each (const RegisterUnit, unit, &target->registers.items[reg].units)
            add_member(layouts, layouts->unit_families[unit->unit], &found);
    Layout *layout =
        arena_allocate(&layouts->arena, sizeof *layout + found.count * sizeof(uint32_t));
    layout->tuple = tuple;
    const Idioms *idioms = layouts->idioms;
    vector_each (const RegisterSubregister, part,
                 &target->registers.items[tuple ? 0 : found.items[0] / PIECES].subregisters) {
        layout->clears |= part->physical == reg && bits_has(&idioms->clearing, part->subregister);
        layout->promises |=
            part->physical == reg && bits_has(&idioms->promising, part->subregister);
    }
    for (; layout->count < found.count; layout->count++)
        layout->items[layout->count] = found.items[layout->count];
    return layouts->registers[reg] = layout;
}

const Layout *layout_of_register(Layouts *layouts, Register reg) {
    return layouts->registers[reg] ? layouts->registers[reg] : find_layout(layouts, reg);
}

Register model_register(const Target *target, const RegisterClass *members, uint32_t subregister) {
    bits_each (member, &members->members)
        if (target_sub_register(target, member, subregister) &&
            !target->registers.items[member].constant)
            return member;
    return 0;
}

uint32_t pieces_in_class(Layouts *layouts, uint32_t register_class) {
    uint32_t *count = &layouts->class_counts[register_class];
    if (*count)
        return *count;
    const RegisterClass *members = &layouts->target->classes.items[register_class];
    Register model = model_register(layouts->target, members, 0);
    const Layout *layout = model ? layout_of_register(layouts, model) : NULL;
    return *count = !layout ? 1
                    : layout->tuple || !members->spill_size
                        ? layout->count
                        : MINIMUM(layout->count, pieces_in(members->spill_size));
}

Pieces pieces_above(Layouts *layouts, Register reg) {
    const Layout *layout = layout_of_register(layouts, reg);
    if (!layout->clears)
        return (Pieces){0};
    return (Pieces){layout->count, layout_of_register(layouts, layout->items[0] / PIECES)->count};
}
