// Which block of the dump is which of the function's. Most passes keep the numbers. After one that
// does not, blocks are known by their code and by the IR block that they came from.
#include "engine/llvm/log/replay.h"

#include <string.h>

typedef enum Clue { BY_NUMBER, BY_CODE, BY_TITLE, BY_NOTHING } Clue;

typedef struct BlockLayout {
    Blocks blocks;
    Keys titles, code, keys;
    Numbers partners;
} BlockLayout;

// Its name in the IR, or the 7 of "%ir-block.7"; 0 for a block that the back end made.
static uint64_t title_key(const Block *block) {
    const char *unnamed = block->attributes ? strstr(block->attributes, "%ir-block.") : NULL;
    if (block->title)
        return hash_string(0, block->title) | 1;
    return unnamed ? 2 + 2 * strtoull(unnamed + strlen("%ir-block."), NULL, 10) : 0;
}

static uint64_t code_key(const Function *function, const Block *block) {
    uint64_t key = title_key(block);
    // A block's branches change with its place.
    each_instruction (instruction, block) {
        bool branches = has_flag(function, instruction, OPCODE_BRANCH);
        each_operand (operand, instruction)
            branches |= operand->kind == OPERAND_BLOCK;
        if (!branches && !instruction->debug && !instruction->bundled)
            key = hash_number(key, instruction_key(instruction, LIKE_ANYWHERE));
    }
    return key | 1;
}

static BlockLayout lay_out(const Function *function) {
    BlockLayout layout = {0};
    each_block (block, function) {
        vector_push(&layout.blocks, block);
        vector_push(&layout.titles, title_key(block));
        vector_push(&layout.code, code_key(function, block));
        vector_push(&layout.partners, NO_PARTNER);
    }
    vector_extend(&layout.keys, layout.blocks.count);
    return layout;
}

static void layout_free(BlockLayout *layout) {
    vector_free(&layout->blocks, &layout->titles, &layout->code, &layout->keys, &layout->partners);
}

// All but the entry block, which stays the entry block.
static Stretch keyed(BlockLayout *layout, Clue clue) {
    for (uint32_t place = 0; place < layout->blocks.count; place++)
        layout->keys.items[place] = clue == BY_NUMBER  ? layout->blocks.items[place]->number + 1
                                    : clue == BY_CODE  ? layout->code.items[place]
                                    : clue == BY_TITLE ? layout->titles.items[place]
                                                       : !layout->titles.items[place];
    return (Stretch){layout->keys.items, layout->partners.items, 1, layout->blocks.count};
}

static void unpair(BlockLayout *layout) {
    vector_each (uint32_t, partner, &layout->partners)
        *partner = NO_PARTNER;
}

// Pairs them by number, unless titles or code show that the numbers have changed hands.
static bool match_by_number(BlockLayout *old, BlockLayout *fresh) {
    uint32_t same = 0, different = 0;
    align_in_any_order(keyed(old, BY_CODE), keyed(fresh, BY_CODE), PAIR_UNIQUE);
    for (uint32_t place = 1; place < fresh->blocks.count; place++) {
        uint32_t partner = fresh->partners.items[place];
        if (partner != NO_PARTNER)
            ++*(old->blocks.items[partner]->number == fresh->blocks.items[place]->number
                    ? &same
                    : &different);
    }
    unpair(old);
    unpair(fresh);
    align_in_any_order(keyed(old, BY_NUMBER), keyed(fresh, BY_NUMBER), PAIR_UNIQUE);
    bool kept = different * 8 <= same;
    for (uint32_t place = 1; kept && place < fresh->blocks.count; place++) {
        uint32_t partner = fresh->partners.items[place];
        kept = partner == NO_PARTNER || old->titles.items[partner] == fresh->titles.items[place];
    }
    if (!kept) {
        unpair(old);
        unpair(fresh);
    }
    return kept;
}

static void note_partners(Blocks *blocks, const BlockLayout *old, const BlockLayout *fresh) {
    for (uint32_t place = 1; place < fresh->blocks.count; place++)
        if (fresh->partners.items[place] != NO_PARTNER)
            blocks->items[fresh->blocks.items[place]->id] =
                old->blocks.items[fresh->partners.items[place]];
}

// A block that is known to have moved takes no part in what follows.
static Stretch keyed_unless(BlockLayout *layout, Clue clue, const Numbers *taken) {
    Stretch stretch = keyed(layout, clue);
    for (uint32_t place = 0; place < taken->count; place++)
        if (taken->items[place] != NO_PARTNER)
            layout->keys.items[place] = 0;
    return stretch;
}

static Numbers copy_of(const Numbers *numbers) {
    Numbers copy = {0};
    vector_each (const uint32_t, number, numbers)
        vector_push(&copy, *number);
    return copy;
}

void match_blocks(Replay *replay) {
    BlockLayout old = lay_out(replay->function), fresh = lay_out(replay->dump.code);
    replay->blocks.count = replay->sources.count = 0;
    vector_extend(&replay->blocks, fresh.blocks.count);
    vector_extend(&replay->sources, fresh.blocks.count);
    replay->blocks.items[fresh.blocks.items[0]->id] = old.blocks.items[0];

    bool by_number = match_by_number(&old, &fresh);
    for (Clue clue = BY_CODE; !by_number && clue <= BY_TITLE; clue++)
        align_in_any_order(keyed(&old, clue), keyed(&fresh, clue), PAIR_UNIQUE);
    note_partners(&replay->sources, &old, &fresh);
    OWNED Numbers old_taken = copy_of(&old.partners), fresh_taken = copy_of(&fresh.partners);
    align_uncross(keyed(&old, BY_NOTHING), keyed(&fresh, BY_NOTHING));
    for (Clue clue = BY_CODE; !by_number && clue <= BY_NOTHING; clue++)
        align_in_order(keyed_unless(&old, clue, &old_taken),
                       keyed_unless(&fresh, clue, &fresh_taken));
    note_partners(&replay->blocks, &old, &fresh);
    if (!by_number) {
        align_in_any_order(keyed_unless(&old, BY_CODE, &old_taken),
                           keyed_unless(&fresh, BY_CODE, &fresh_taken), PAIR_IN_TURN);
        note_partners(&replay->sources, &old, &fresh);
    }
    for (uint32_t id = 0; id < replay->blocks.count; id++)
        if (replay->blocks.items[id])
            replay->sources.items[id] = NULL;
    layout_free(&old);
    layout_free(&fresh);
}
