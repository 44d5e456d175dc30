// One sweep over the segments in layout order, with a list of those that are live.
#include "engine/analysis/interference.h"

#include "engine/analysis/intervals.h"
#include "engine/ir/observer.h"

#define BEGINS_AT_DEF (UINT32_C(1) << 31)

typedef struct Life {
    Register reg;
    uint32_t bank;
    Slot start;
    uint32_t end; // a key
} Life;

typedef VECTOR(Life) Lives;

bool is_plain_copy(const Instruction *instruction) {
    const Operand *operands = instruction->operands;
    return instruction->opcode == OP_COPY && instruction->operand_count == 2 &&
           register_in(&operands[0]) && !operands[0].subregister && !operands[1].subregister &&
           operand_reads(&operands[1]) && operands[0].reg != operands[1].reg;
}

// Every segment, and their order: by start, and at one slot those that begin at a def last.
static void gather_lives(Function *function, Lives *lives, Keys *order) {
    each_virtual (reg, function) {
        const Range *range = range_of(function, reg);
        vector_each (const Segment, segment, &range->segments) {
            bool at_def = !is_phi_def(segment->start) ||
                          (range->values.items[segment->value] == segment->start &&
                           is_phi(slot_entry(function, segment->start)->next));
            vector_push(order, (uint64_t)slot_key(function, segment->start) << 32 |
                                   (at_def ? BEGINS_AT_DEF : 0) | lives->count);
            vector_push(lives, (Life){reg, class_of(function, reg)->bank, segment->start,
                                      slot_key(function, segment->end)});
        }
    }
    keys_sort(order);
}

// Also drops from `live` what has ended. Returns how many edges it noted.
static uint32_t note_def(const Function *function, const InterferenceRules *rules, const Life *def,
                         Lives *live, Numbers *noted) {
    const Instruction *at = slot_entry(function, def->start);
    Register source =
        is_plain_copy(at) && rules->is_move(rules->context, at) ? at->operands[1].reg : 0;
    uint32_t now = slot_key(function, def->start), kept = 0, count = 0;
    vector_each (Life, other, live) {
        if (other->end <= now)
            continue;
        if (other->reg != source &&
            (other->bank == def->bank ||
             (rules->compete && rules->compete(rules->context, def->reg, other->reg)))) {
            vector_push(&noted[virtual_index(def->reg)], virtual_index(other->reg));
            vector_push(&noted[virtual_index(other->reg)], virtual_index(def->reg));
            count++;
        }
        live->items[kept++] = *other;
    }
    live->count = kept;
    return count;
}

bool find_interference(Function *function, InterferenceRules rules, uint32_t most,
                       Numbers *neighbours) {
    OWNED Lives lives = {0}, live = {0};
    OWNED Keys order = {0};
    OWNED Numbers *noted = memory_allocate(function->virtuals.count, sizeof *noted);
    uint32_t count = 0;
    gather_lives(function, &lives, &order);
    for (uint32_t index = 0; index < order.count && count <= most; index++) {
        const Life *life = &lives.items[order.items[index] & (BEGINS_AT_DEF - 1)];
        if (order.items[index] & BEGINS_AT_DEF)
            count += note_def(function, &rules, life, &live, noted);
        vector_push(&live, *life);
    }
    // Handing each in turn to its neighbours leaves every list sorted, with repeats side by side.
    for (uint32_t index = 0; index < function->virtuals.count; index++) {
        each_item (uint32_t, other, &noted[index])
            if (!neighbours[other].count || vector_last(&neighbours[other]) != index)
                vector_push(&neighbours[other], index);
        vector_free(&noted[index]);
    }
    return count <= most;
}

void find_neighbours(Function *function, InterferenceRules rules, Register reg,
                     Numbers *neighbours) {
    OWNED Lives lives = {0}, live = {0}, own = {0};
    OWNED Keys order = {0};
    OWNED Numbers *noted = memory_allocate(function->virtuals.count, sizeof *noted);
    gather_lives(function, &lives, &order);
    each_item (uint64_t, key, &order) {
        const Life *life = &lives.items[key & (BEGINS_AT_DEF - 1)];
        if (key & BEGINS_AT_DEF)
            note_def(function, &rules, life, life->reg == reg ? &live : &own, noted);
        vector_push(&live, *life);
        if (life->reg == reg)
            vector_push(&own, *life);
    }
    for (uint32_t index = 0; index < function->virtuals.count; index++) {
        if (noted[index].count && index != virtual_index(reg))
            vector_push(neighbours, index);
        vector_free(&noted[index]);
    }
}

static bool in_one_family(const Target *target, Register physical, Register other) {
    vector_each (const RegisterUnit, left, &target->registers.items[physical].units)
        vector_each (const RegisterUnit, right, &target->registers.items[other].units)
            if (target->units.items[left->unit].family == target->units.items[right->unit].family)
                return true;
    return false;
}

uint32_t colours_excluded(const Target *target, const Numbers *colours, const Numbers *neighbours) {
    uint32_t most = 0;
    each_item (uint32_t, taken, neighbours) {
        uint32_t lost = 0;
        each_item (uint32_t, colour, colours)
            lost += in_one_family(target, colour, taken);
        most = MAXIMUM(most, lost);
    }
    return most;
}

void report_edge(Function *function, Register reg, Register other) {
    if (function->reporter)
        vector_push(&function->reporter->step.edges, (uint64_t)reg << 32 | other);
}
