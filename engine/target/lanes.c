#include "engine/target/lanes.h"

#include <string.h>

// Each single-lane part inside this one says where one lane goes. The lanes that none of them names
// go together, as the one lane of a part with no parts does.
static Lanes translate(const Target *target, uint32_t subregister, Lanes lanes, bool outward) {
    if (!subregister)
        return lanes;
    Lanes rest_inside = ALL_LANES, rest_outside = target->subregisters.items[subregister].lanes,
          result = 0;
    for (uint32_t inner = 1; inner < target->subregisters.count; inner++) {
        Lanes inside = target->subregisters.items[inner].lanes;
        uint32_t composed = inside & (inside - 1) ? 0 : target_compose(target, subregister, inner);
        if (!composed)
            continue;
        Lanes outside = target->subregisters.items[composed].lanes;
        if (lanes & (outward ? inside : outside))
            result |= outward ? outside : inside;
        rest_inside &= ~inside;
        rest_outside &= ~outside;
    }
    if (lanes & (outward ? rest_inside : rest_outside))
        result |= outward ? rest_outside : rest_inside;
    return result;
}

Lanes lanes_in_whole(const Target *target, uint32_t subregister, Lanes of_subregister) {
    return translate(target, subregister, of_subregister, true);
}

Lanes lanes_in_subregister(const Target *target, uint32_t subregister, Lanes of_whole) {
    return translate(target, subregister, of_whole, false);
}

void list_class_subregisters(const Target *target, uint32_t register_class, Numbers *subregisters) {
    uint32_t member = bits_next(&target->classes.items[register_class].members, 0);
    if (member == BITS_END)
        return;
    vector_each (const RegisterSubregister, subregister,
                 &target->registers.items[member].subregisters)
        if (target_class_with_subregister(target, register_class, subregister->subregister, 0) ==
            register_class)
            vector_push(subregisters, subregister->subregister);
}

// The part number `index` of a register, counting the whole as the last.
static uint32_t register_within(const Target *target, uint32_t whole, uint32_t index) {
    const PhysicalRegister *physical = &target->registers.items[whole];
    return index < physical->subregisters.count ? physical->subregisters.items[index].physical
                                                : whole;
}

// The physical register that this side names if `physical` is given to it, or 0.
static uint32_t side_in(const Target *target, ClassSubregister side, uint32_t physical) {
    return bits_has(&target->classes.items[side.register_class].members, physical)
               ? target_sub_register(target, physical, side.subregister)
               : 0;
}

// Looks for a register that holds one of each class, placed so that the two parts coincide.
static bool fit_in_one_register(const Target *target, ClassSubregister first,
                                ClassSubregister second) {
    for (uint32_t whole = 1; whole < target->registers.count; whole++) {
        uint32_t count = target->registers.items[whole].subregisters.count + 1;
        for (uint32_t one = 0; one < count; one++) {
            uint32_t shared = side_in(target, first, register_within(target, whole, one));
            for (uint32_t other = 0; shared && other < count; other++)
                if (side_in(target, second, register_within(target, whole, other)) == shared)
                    return true;
        }
    }
    return false;
}

bool share_register_file(const Target *target, FileAnswers *known, ClassSubregister first,
                         ClassSubregister second) {
    if (first.register_class == second.register_class)
        return true;
    if (!first.subregister || !second.subregister) {
        ClassSubregister wide = first.subregister ? first : second,
                         narrow = first.subregister ? second : first;
        return target_class_with_subregister(target, wide.register_class, wide.subregister,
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
