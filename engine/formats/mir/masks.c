// A call's mask as a dump prints it: by its registers, where MIR has its name.
#include "engine/formats/mir/mir.h"

#include <string.h>

#define MASK_OPENING "<regmask"

// <regmask $bh $bl and 3 more...> lists the first few of the registers that a call preserves.
typedef struct MaskListing {
    Bits listed;
    uint32_t count, more;
} MaskListing;

static MaskListing read_mask_listing(Target *target, const char *text) {
    MaskListing listing = {0};
    for (const char *at = text; (at = strchr(at, '$')); listing.count++) {
        at++;
        bits_add(&listing.listed, target_register(target, at, strcspn(at, " >")));
    }
    const char *more = strstr(text, " and ");
    listing.more = more ? (uint32_t)strtoul(more + strlen(" and "), NULL, 10) : 0;
    return listing;
}

static bool mask_fits(const Mask *mask, const MaskListing *listing) {
    uint32_t count = 0, listed = 0;
    bits_each (reg, &mask->preserved) {
        count++;
        listed += bits_has(&listing->listed, reg);
    }
    return mask->known && listed == listing->count && count == listed + listing->more;
}

// The usual mask if it fits, or else the one set of registers that does; 0 if that is unclear.
static uint32_t described_mask(const Target *target, const MaskListing *listing) {
    const Mask *masks = target->masks.items;
    if (mask_fits(&masks[target->usual_mask], listing))
        return target->usual_mask;
    uint32_t found = 0;
    for (uint32_t number = 1; number < target->masks.count; number++) {
        if (!mask_fits(&masks[number], listing))
            continue;
        found = found ? found : number;
        bits_each (reg, &masks[number].preserved)
            if (!bits_has(&masks[found].preserved, reg))
                return 0;
    }
    return found;
}

static uint32_t mask_listed_as(Target *target, const char *text) {
    size_t length = strlen(text);
    uint32_t number = names_find(&target->mask_names, text, length);
    if (number != NAME_ABSENT)
        return number;
    MaskListing listing = read_mask_listing(target, text);
    number = target->described ? described_mask(target, &listing) : 0;
    if (number) {
        names_set(&target->mask_names, arena_string(&target->arena, text, length), length, number);
    } else {
        number = target_mask(target, text, length);
        target->masks.items[number].known = target->described && !listing.more;
        bits_copy(&target->masks.items[number].preserved, &listing.listed);
    }
    vector_free(&listing.listed);
    return number;
}

void mir_read_listed_masks(Function *function) {
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand->kind == OPERAND_TEXT && string_starts_with(operand->text, MASK_OPENING))
                *operand = (Operand){.kind = OPERAND_MASK,
                                     .number = mask_listed_as(function->target, operand->text)};
}
