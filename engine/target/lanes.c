#include "engine/target/lanes.h"

#include <string.h>

// Each single-lane part inside `part` says where one lane goes. The lanes that none of them names
// go together, as the one lane of a part with no parts does.
static Lanes translate(const Target *target, uint32_t part, Lanes lanes, bool outward) {
    if (!part)
        return lanes;
    Lanes rest_inside = ALL_LANES, rest_outside = target->parts.items[part].lanes, result = 0;
    for (uint32_t inner = 1; inner < target->parts.count; inner++) {
        Lanes inside = target->parts.items[inner].lanes;
        uint32_t composed = inside & (inside - 1) ? 0 : target_compose(target, part, inner);
        if (!composed)
            continue;
        Lanes outside = target->parts.items[composed].lanes;
        if (lanes & (outward ? inside : outside))
            result |= outward ? outside : inside;
        rest_inside &= ~inside;
        rest_outside &= ~outside;
    }
    if (lanes & (outward ? rest_inside : rest_outside))
        result |= outward ? rest_outside : rest_inside;
    return result;
}

Lanes lanes_in_whole(const Target *target, uint32_t part, Lanes of_part) {
    return translate(target, part, of_part, true);
}

Lanes lanes_in_part(const Target *target, uint32_t part, Lanes of_whole) {
    return translate(target, part, of_whole, false);
}

void list_class_parts(const Target *target, uint32_t register_class, Numbers *parts) {
    uint32_t member = bits_next(&target->classes.items[register_class].members, 0);
    if (member == BITS_END)
        return;
    vector_each (const RegisterPart, part, &target->registers.items[member].parts)
        if (target_class_with_part(target, register_class, part->part, 0) == register_class)
            vector_push(parts, part->part);
}

// The part number `index` of a register, counting the whole as the last.
static uint32_t register_within(const Target *target, uint32_t whole, uint32_t index) {
    const PhysicalRegister *physical = &target->registers.items[whole];
    return index < physical->parts.count ? physical->parts.items[index].physical : whole;
}

// The physical register that this side names if `physical` is given to it, or 0.
static uint32_t side_in(const Target *target, ClassPart side, uint32_t physical) {
    return bits_has(&target->classes.items[side.register_class].members, physical)
               ? target_sub_register(target, physical, side.part)
               : 0;
}

// Looks for a register that holds one of each class, placed so that the two parts coincide.
static bool fit_in_one_register(const Target *target, ClassPart first, ClassPart second) {
    for (uint32_t whole = 1; whole < target->registers.count; whole++) {
        uint32_t count = target->registers.items[whole].parts.count + 1;
        for (uint32_t one = 0; one < count; one++) {
            uint32_t shared = side_in(target, first, register_within(target, whole, one));
            for (uint32_t other = 0; shared && other < count; other++)
                if (side_in(target, second, register_within(target, whole, other)) == shared)
                    return true;
        }
    }
    return false;
}

bool share_register_file(const Target *target, FileAnswers *known, ClassPart first,
                         ClassPart second) {
    if (first.register_class == second.register_class)
        return true;
    if (!first.part || !second.part) {
        ClassPart wide = first.part ? first : second, narrow = first.part ? second : first;
        return target_class_with_part(target, wide.register_class, wide.part,
                                      narrow.register_class);
    }
    FileAnswer answer = {.first = first, .second = second};
    vector_each (const FileAnswer, earlier, known)
        if (!memcmp(earlier, &answer, offsetof(FileAnswer, shared)))
            return earlier->shared;
    answer.shared = fit_in_one_register(target, first, second);
    vector_push(known, answer);
    return answer.shared;
}
