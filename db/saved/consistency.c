// Checks that every step's snapshot will be whole: what a row names exists for as long as the row
// does, a register's segments do not overlap, and links between registers come to an end.
// The ids in these rows are already known to exist.
#include "db/saved/validator.h"

#include "db/store/operands.h"

static bool lives(const Validator *validator, TableId table, uint32_t thing, Lifetime life) {
    return spans_cover(&validator->lives[table], thing, life);
}

static bool register_lives(Validator *validator, uint32_t reg, Lifetime life) {
    return expect(validator,
                  !is_allowed(validator, A_VIRTUAL, reg) ||
                      lives(validator, TABLE_VIRTUALS, reg, life),
                  "a register is named while it does not exist");
}

static bool registers_live(Validator *validator, const Numbers *registers, Lifetime life) {
    vector_each (uint32_t, reg, registers)
        if (!register_lives(validator, *reg, life))
            return false;
    return true;
}

bool check_step(Validator *validator, const void *row) {
    const StepRow *step = row;
    const uint32_t *ends = validator->pass_ends.items;
    return expect(validator,
                  step->step <= ends[step->pass] &&
                      (!step->pass || step->step > ends[step->pass - 1]),
                  "one is in the wrong pass") &&
           registers_live(validator, &step->registers, (Lifetime){step->step, step->step + 1});
}

static bool check_incoming(Validator *validator, const InstructionRow *phi) {
    const Numbers *incoming = &phi->incoming;
    bool sound = incoming->count % 2 == 0 && (!incoming->count || phi->writes.count);
    for (uint32_t index = 0; sound && index < incoming->count; index += 2)
        sound = incoming->items[index] <= validator->register_count &&
                is_allowed(validator, A_BLOCK, incoming->items[index + 1]);
    return expect(validator, sound, "a PHI has the wrong operands");
}

static bool check_pieces(Validator *validator, const InstructionRow *move) {
    const Numbers *pieces = &move->pieces;
    bool sound = pieces->count % 3 == 0 && (!pieces->count || move->writes.count) &&
                 move->written_subregisters.count <= move->writes.count &&
                 move->read_subregisters.count <= move->reads.count;
    for (uint32_t index = 0; sound && index < pieces->count; index++)
        sound = pieces->items[index] <=
                (index % 3 == 1 ? validator->register_count : validator->subregister_count);
    return expect(validator, sound, "one has the wrong parts or pieces");
}

static bool is_sound_operand(const Validator *validator, const Operand *operand) {
    uint32_t id = operand->number;
    switch (operand->kind) {
    case OPERAND_REGISTER:
        return !id || is_allowed(validator, A_VIRTUAL, id) || is_allowed(validator, A_PHYSICAL, id);
    case OPERAND_STACK:
        return is_allowed(validator, A_SPILL_SLOT, id);
    case OPERAND_BLOCK:
        return is_allowed(validator, A_BLOCK, id);
    case OPERAND_MASK:
        return is_allowed(validator, A_MASK, id);
    case OPERAND_SUBREGISTER:
        return id <= validator->subregister_count;
    default:
        return operand->kind == OPERAND_IMMEDIATE || operand->kind == OPERAND_TEXT;
    }
}

// A PHI has its result, and then a source and a block for each edge.
static bool check_operands(Validator *validator, const InstructionRow *line, bool instruction) {
    bool phi = !strcmp(line->opcode, "PHI") || !strcmp(line->opcode, "G_PHI");
    bool sound = instruction == (*line->opcode != '\0');
    uint32_t count = 0;
    each_packed (operand, &line->operands) {
        bool is_register = operand.kind == OPERAND_REGISTER;
        sound &= is_sound_operand(validator, &operand) &&
                 operand.subregister <= (is_register ? validator->subregister_count : 0) &&
                 (!phi || (count && count % 2 == 0 ? operand.kind == OPERAND_BLOCK
                                                   : is_register || operand.kind == OPERAND_STACK));
        count++;
    }
    each_packed (operand, &line->operands)
        sound &= operand.tie <= count;
    return expect(validator, sound && (!phi || count % 2), "one has the wrong operands");
}

// While it exists, no other label may stand between an instruction and its block's.
static bool lies_in_its_block(const Validator *validator, const KnownEntry *entry, Lifetime life) {
    for (const KnownEntry *at = entry; !at->label || at->block != entry->block;
         at = known_entry(validator, at->label_before))
        if (at->label && spans_meet(&validator->lives[TABLE_BLOCKS], at->block, life))
            return false;
    return lives(validator, TABLE_BLOCKS, entry->block, life);
}

bool check_instruction(Validator *validator, const void *row) {
    const InstructionRow *line = row;
    const KnownEntry *entry = known_entry(validator, line->entry);
    bool has_operands =
        line->writes.count || line->reads.count || line->incoming.count || line->mask;
    return expect(validator, entry->first_step <= line->life.since,
                  "one is older than its entry") &&
           expect(validator, !has_operands || (line->entry && !entry->label),
                  "a label has operands") &&
           expect(validator, !line->entry || lies_in_its_block(validator, entry, line->life),
                  "one is outside its block") &&
           registers_live(validator, &line->writes, line->life) &&
           registers_live(validator, &line->reads, line->life) &&
           register_lives(validator, line->subject, line->life) &&
           check_incoming(validator, line) && check_pieces(validator, line) &&
           check_operands(validator, line, line->entry && !entry->label);
}

bool check_block(Validator *validator, const void *row) {
    const BlockRow *block = row;
    const KnownEntry *label = known_entry(validator, block->label);
    bool successors_live = true;
    vector_each (uint32_t, successor, &block->successors)
        successors_live &= lives(validator, TABLE_BLOCKS, *successor, block->life);
    return expect(validator,
                  label->label && label->block == block->block &&
                      lives(validator, TABLE_INSTRUCTIONS, block->label, block->life),
                  "one has the wrong label") &&
           expect(validator, successors_live, "an edge outlives the block that it leads to");
}

bool check_access(Validator *validator, const void *row) {
    const AccessRow *access = row;
    return expect(validator, access->states.count == access->predecessors.count,
                  "a phi's states and blocks do not pair up");
}

// Registers

bool check_virtual(Validator *validator, const void *row) {
    const VirtualRow *virtual = row;
    Lifetime rest = {virtual->life.since, validator->last_step + 1};
    vector_push(&validator->links,
                (RegisterLink){rest.since, virtual->reg, virtual->parent, virtual->merged_into});
    return register_lives(validator, virtual->reg, rest) &&
           register_lives(validator, virtual->parent, rest) &&
           register_lives(validator, virtual->merged_into, rest) &&
           expect(validator, !is_allowed(validator, A_SPILL_SLOT, virtual->merged_into),
                  "one is merged into a spill slot");
}

static int compare_links(const void *left, const void *right) {
    return COMPARE(((const RegisterLink *)left)->since, ((const RegisterLink *)right)->since);
}

static bool chain_ends(const Validator *validator, const uint32_t *next, uint32_t reg) {
    for (uint32_t length = 0; reg && length <= validator->register_count; length++)
        reg = next[reg];
    return !reg;
}

// A cycle must pass through a link that has just changed.
bool check_links(Validator *validator) {
    vector_sort(&validator->links, compare_links);
    OWNED uint32_t *parents = memory_allocate(validator->register_count + 1, sizeof *parents);
    OWNED uint32_t *merges = memory_allocate(validator->register_count + 1, sizeof *merges);
    const RegisterLink *links = validator->links.items;
    bool ends = true, wanted = true;
    for (uint32_t first = 0, end = 0; ends && wanted && first < validator->links.count;) {
        for (; end < validator->links.count && links[end].since == links[first].since; end++) {
            parents[links[end].reg] = links[end].parent;
            merges[links[end].reg] = links[end].merged_into;
        }
        for (; ends && wanted && first < end; first++) {
            ends = chain_ends(validator, parents, links[first].reg) &&
                   chain_ends(validator, merges, links[first].reg);
            wanted = progress_continue(validator->progress, "checking the trace", 0, 0);
        }
    }
    validator->table = "virtuals";
    return wanted ? expect(validator, ends, "one comes from itself, or is merged into itself")
                  : fail_cancelled(validator->error);
}

// Segments

static uint32_t point_of_slot(const Validator *validator, uint32_t slot) {
    return known_entry(validator, slot >> 2)->position << 2 | (slot & 3);
}

bool check_segment(Validator *validator, const void *row) {
    const SegmentRow *segment = row;
    SegmentRow placed = *segment;
    placed.start_slot = point_of_slot(validator, segment->start_slot);
    placed.end_slot = point_of_slot(validator, segment->end_slot);
    placed.def_slot = point_of_slot(validator, segment->def_slot);
    vector_push(&validator->segments, placed);
    bool physical = is_allowed(validator, A_PHYSICAL, segment->reg) && !segment->lanes;
    return expect(validator, physical || is_allowed(validator, A_VIRTUAL, segment->reg),
                  "one belongs to the wrong kind of register") &&
           expect(validator, placed.start_slot < placed.end_slot && segment->start_slot >> 2,
                  "one ends before it starts") &&
           expect(validator,
                  lives(validator, TABLE_INSTRUCTIONS, segment->start_slot >> 2, segment->life),
                  "one starts at an instruction that does not exist") &&
           register_lives(validator, segment->reg, segment->life);
}

static int compare_ranges(const SegmentRow *left, const SegmentRow *right) {
    return left->reg != right->reg ? COMPARE(left->reg, right->reg)
                                   : COMPARE(left->lanes, right->lanes);
}

static int compare_segments(const void *left, const void *right) {
    const SegmentRow *first = left, *second = right;
    int order = compare_ranges(first, second);
    return order ? order : COMPARE(first->start_slot, second->start_slot);
}

// Replays the range's history. A segment that begins need only clear its two neighbours.
static bool is_disjoint(const SegmentRow *range, uint32_t count) {
    const uint32_t begins = UINT32_C(1) << 31;
    OWNED Keys events = {0};
    for (uint32_t index = 0; index < count; index++) {
        vector_push(&events, (uint64_t)range[index].life.since << 32 | begins | index);
        vector_push(&events, (uint64_t)range[index].life.until << 32 | index);
    }
    keys_sort(&events);
    OWNED Bits rising = {0}, falling = {0}; // a mirror image, to find the nearest member below
    bool disjoint = true;
    vector_each (uint64_t, event, &events) {
        uint32_t index = (uint32_t)*event & ~begins, mirrored = count - 1 - index;
        if (!(*event & begins)) {
            bits_remove(&rising, index);
            bits_remove(&falling, mirrored);
            continue;
        }
        uint32_t after = bits_next(&rising, index);
        uint32_t before = bits_next(&falling, mirrored);
        disjoint &= after == BITS_END || range[index].end_slot <= range[after].start_slot;
        disjoint &=
            before == BITS_END || range[count - 1 - before].end_slot <= range[index].start_slot;
        bits_add(&rising, index);
        bits_add(&falling, mirrored);
    }
    return disjoint;
}

static bool has_its_defs(const SegmentRow *range, uint32_t count) {
    OWNED Spans defs = {0};
    for (const SegmentRow *segment = range; segment < range + count; segment++)
        if (segment->start_slot == segment->def_slot)
            vector_push(&defs, (LifeSpan){segment->def_slot, segment->life});
    bool found = spans_join(&defs);
    for (const SegmentRow *segment = range; found && segment < range + count; segment++)
        found = spans_cover(&defs, segment->def_slot, segment->life);
    return found;
}

bool check_ranges(Validator *validator) {
    vector_sort(&validator->segments, compare_segments);
    validator->table = "segments";
    for (uint32_t first = 0, count; first < validator->segments.count; first += count) {
        const SegmentRow *range = &validator->segments.items[first];
        for (count = 1; first + count < validator->segments.count; count++)
            if (compare_ranges(range, &range[count]))
                break;
        if (!expect(validator, is_disjoint(range, count), "two of one register overlap") ||
            !expect(validator, has_its_defs(range, count), "a value is not live at its def"))
            return false;
    }
    return true;
}
