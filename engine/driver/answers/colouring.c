// Marking the places of a written answer.
//
// Code goes to the checker with each name in its register, and a spilled name as a place of its
// own. A problem without code has no reads to check, so there its interference is looked at. A name
// with several registers may move between them: wherever it is live, one of them must be free.
// Names that are given one stack slot must not be live at once with different values.
#include "engine/analysis/interference.h"
#include "engine/analysis/intervals.h"
#include "engine/driver/answers/marker.h"
#include "engine/ir/edit.h"

#include <strings.h>

typedef struct GivenPlaces {
    Marker *marker;
    Numbers *choices;             // by virtual index: its registers; none if it is spilled
    Bits given, copied, reported; // virtual indexes
    Register holders[MOST_TEACHING_REGISTERS + 1];
    Bits tried, shared;     // registers
    NameTable slot_numbers; // from 1
    Numbers slots; // by virtual index: the number of the stack slot that is its one place, or 0
    bool shares_slots;
    bool moves; // some name has a choice
} GivenPlaces;

bool means_memory(const char *place) {
    return !strcasecmp(place, "spill") || !strcasecmp(place, "spilled") ||
           string_starts_with(place, SLOT_PREFIX);
}

static Register register_placed(Marker *marker, const Term *place) {
    uint32_t count = teaching_register_count(marker->function->target);
    char *end;
    unsigned long long number = strtoull(place->text, &end, 10);
    number = *end ? machine_register_called(marker, place->text) : number;
    if (number >= 1 && number <= count)
        return (Register)number;
    mark_error(marker, NULL, 0, 0,
               "line {} of the answer has `{}`, but the registers to give out are {r} to {r}",
               place->location.line, place->text, 1, count);
    return 0;
}

static void take_slot(GivenPlaces *places, Register reg, const char *name) {
    uint32_t fresh = places->slot_numbers.count + 1;
    uint32_t number = names_intern(&places->slot_numbers, name, fresh);
    places->slots.items[virtual_index(reg)] = number;
    places->shares_slots |= number != fresh;
}

static void take_places(GivenPlaces *places, const WrittenClaim *claim) {
    Marker *marker = places->marker;
    Register reg = register_claimed(marker, &claim->subject);
    uint32_t line = claim->subject.location.line;
    if (is_physical(reg))
        mark_error(marker, NULL, 0, 0, "line {} of the answer gives a place to the machine's {r}",
                   line, reg);
    if (!is_virtual(reg))
        return;
    if (bits_has(&places->given, virtual_index(reg))) {
        mark_error(marker, NULL, reg, 0, "line {} of the answer gives `{r}` a place again", line,
                   reg);
        return;
    }
    bits_add(&places->given, virtual_index(reg));
    if (!claim->terms.count) {
        mark_error(marker, NULL, reg, 0, "line {} of the answer leaves `{r}` unanswered", line,
                   reg);
        return;
    }
    Numbers *choices = &places->choices[virtual_index(reg)];
    Placement *placement = edit_placement(marker->function, reg);
    vector_each (const Term, place, &claim->terms) {
        placement->spilled |= means_memory(place->text);
        Register physical = means_memory(place->text) ? 0 : register_placed(marker, place);
        if (physical && !numbers_contain(choices, physical))
            vector_push(choices, physical);
    }
    if (claim->terms.count == 1 && string_starts_with(claim->terms.items->text, SLOT_PREFIX))
        take_slot(places, reg, claim->terms.items->text);
    bool must_stay = marker->function->problem && claim->terms.count > 1;
    if (must_stay)
        mark_error(
            marker, NULL, reg, 0,
            "line {} of the answer gives `{r}` several places, but with no code it cannot move",
            line, reg);
    choices->count = placement->spilled || must_stay ? 0 : choices->count;
    placement->assigned = choices->count == 1 ? choices->items[0] : 0;
    places->moves |= choices->count > 1;
    Register precolour = virtual_of(marker->function, reg)->precolour;
    if (precolour && placement->assigned != precolour)
        mark_error(marker, NULL, reg, 0, "line {} of the answer moves `{r}`, which must be in {r}",
                   line, reg, precolour);
}

// A precoloured name has its place already.
static void require_places(GivenPlaces *places) {
    Function *function = places->marker->function;
    each_virtual (reg, function) {
        Register precolour = virtual_of(function, reg)->precolour;
        if (bits_has(&places->given, virtual_index(reg)) || !register_use_count(function, reg))
            continue;
        edit_placement(function, reg)->assigned = precolour;
        if (precolour)
            vector_push(&places->choices[virtual_index(reg)], precolour);
        else
            mark_error(places->marker, NULL, reg, 0, "`{r}` has no place", reg);
    }
}

// Problems without code

static void mark_clashes(Marker *marker) {
    Function *function = marker->function;
    live_at_end(marker, function->first->block);
    OWNED VECTOR(Numbers) holders = {0}; // by register; some of them may be dead by now
    vector_extend(&holders, function->target->registers.count);
    for (const Instruction *at = function->end->previous; at != function->first;
         at = at->previous) {
        each_operand (operand, at)
            if (operand_writes(operand) && !is_live(marker, operand->reg))
                vector_push(&holders.items[assigned_to(function, operand->reg)], operand->reg);
        each_operand (operand, at) {
            Register reg = register_in(operand), colour = reg ? assigned_to(function, reg) : 0;
            Numbers *others = &holders.items[colour];
            if (!colour || !operand_writes(operand))
                continue;
            uint32_t kept = 0;
            each_item (Register, other, others) {
                if (other == reg)
                    continue;
                others->items[kept++] = other;
                mark_error(marker, at, other, reg, "`{r}` and `{r}` are both in {r}, but they {}",
                           reg, other, colour,
                           function->problem == BARE_GRAPH ? "interfere" : "overlap");
            }
            others->count = marker->judgement->unlisted ? 0 : kept;
        }
        each_operand (operand, at)
            if (operand_reads(operand))
                vector_push(&holders.items[assigned_to(function, operand->reg)], operand->reg);
        live_step_back(marker, at);
    }
    vector_each (Numbers, list, &holders)
        vector_free(list);
}

// Names with several registers, or with a slot in common

// Finds it a register, moving others if need be: an augmenting path.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are registers
static bool match_register(GivenPlaces *places, Register reg) {
    each_item (Register, physical, &places->choices[virtual_index(reg)]) {
        if (!keep_marking(places->marker, 1) || bits_has(&places->tried, physical))
            continue;
        bits_add(&places->tried, physical);
        Register holder = places->holders[physical];
        if (!holder || (is_virtual(holder) && match_register(places, holder))) {
            places->holders[physical] = reg;
            return true;
        }
    }
    return false;
}

// The def that its value at the instruction comes from, through any copies.
static uint64_t value_origin(Marker *marker, Register reg, const Instruction *at) {
    Function *function = marker->function;
    uint32_t value = range_value_at(function, range_of(function, reg), slot_at(at, SLOT_REGISTER));
    while (value != NO_VALUE && keep_marking(marker, 4)) {
        Slot slot = range_of(function, reg)->values.items[value];
        const Instruction *def = slot_entry(function, slot);
        if (!is_plain_copy(def) || !is_virtual(def->operands[1].reg))
            break;
        reg = def->operands[1].reg;
        value = range_value_before(function, range_of(function, reg), slot);
    }
    return (uint64_t)reg << 32 | value;
}

// Two names of one value need only one register, which neither may then leave.
static bool share_register(GivenPlaces *places, Register reg, const Instruction *at) {
    each_item (Register, physical, &places->choices[virtual_index(reg)]) {
        Register holder = places->holders[physical];
        if (is_virtual(holder) &&
            value_origin(places->marker, holder, at) == value_origin(places->marker, reg, at)) {
            bits_add(&places->shared, physical);
            return true;
        }
    }
    return false;
}

// `before` is what the verdict was without it.
static void doubt_last_error(Judgement *judgement, Verdict before) {
    if (!judgement->unlisted)
        vector_last(&judgement->findings).certain = false;
    judgement->verdict = before == VERDICT_WRONG ? before : VERDICT_UNDECIDED;
}

static void report_unmatched(GivenPlaces *places, const Instruction *at, Register reg) {
    Marker *marker = places->marker;
    Judgement *judgement = marker->judgement;
    bool may_share = bits_has(&places->copied, virtual_index(reg));
    bits_each (physical, &places->tried)
        may_share |= is_virtual(places->holders[physical]) &&
                     bits_has(&places->copied, virtual_index(places->holders[physical]));
    Verdict verdict = judgement->verdict;
    bits_add(&places->reported, virtual_index(reg));
    mark_error(marker, at, reg, 0, "at line {}, none of the registers of `{r}` is free for it{}",
               at->line, reg, may_share ? ", unless it shares one with a copy" : "");
    if (may_share)
        doubt_last_error(judgement, verdict);
}

// Those with one register go first: the checker has judged them, so they may share it. With a mask,
// this is during a call.
static void match_all(GivenPlaces *places, const Instruction *at, const Mask *mask) {
    Marker *marker = places->marker;
    Function *function = marker->function;
    for (Register reg = 1; reg < function->target->registers.count; reg++)
        places->holders[reg] =
            is_live(marker, reg) || (mask && !bits_has(&mask->preserved, reg)) ? reg : 0;
    bits_clear(&places->shared);
    each_item (Register, reg, &marker->live.list)
        if (is_virtual(reg) && assigned_to(function, reg))
            places->holders[assigned_to(function, reg)] = reg;
    each_item (Register, reg, &marker->live.list) {
        if (!is_virtual(reg) || places->choices[virtual_index(reg)].count < 2 ||
            bits_has(&places->reported, virtual_index(reg)) ||
            (mask && instruction_writes(at, reg)))
            continue;
        if (share_register(places, reg, at))
            continue;
        bits_copy(&places->tried, &places->shared);
        if (!match_register(places, reg) && keep_marking(marker, 0))
            report_unmatched(places, at, reg);
    }
    keep_marking(marker, function->target->registers.count + marker->live.list.count);
}

static void mark_shared_slot(GivenPlaces *places, const Instruction *at, Register written) {
    Marker *marker = places->marker;
    uint32_t slot = is_virtual(written) ? places->slots.items[virtual_index(written)] : 0;
    if (!slot || !keep_marking(marker, marker->live.list.count))
        return;
    each_item (Register, live, &marker->live.list) {
        if (!is_virtual(live) || places->slots.items[virtual_index(live)] != slot ||
            bits_has(&places->reported, virtual_index(live)) ||
            value_origin(marker, live, at) == value_origin(marker, written, at))
            continue;
        bool may_agree =
            !marker->function->problem && (bits_has(&places->copied, virtual_index(live)) ||
                                           bits_has(&places->copied, virtual_index(written)));
        Verdict verdict = marker->judgement->verdict;
        bits_add(&places->reported, virtual_index(written));
        mark_error(marker, at, live, written,
                   "`{r}` and `{r}` share a slot, but at line {} they interfere{}", written, live,
                   at->line, may_agree ? ", unless they hold one value" : "");
        if (may_agree)
            doubt_last_error(marker->judgement, verdict);
        return;
    }
}

// Whether its result may be the value of another name.
static bool may_copy(const Function *function, const Instruction *entry) {
    return entry->opcode == OP_COPY || is_phi(entry) ||
           teaching_operation(function->target, entry->opcode) == DO_UNDEFINED;
}

static void mark_sharing(GivenPlaces *places) {
    Marker *marker = places->marker;
    each_entry (entry, marker->function)
        each_operand (operand, entry)
            if (may_copy(marker->function, entry) && is_virtual(register_in(operand)))
                bits_add(&places->copied, virtual_index(operand->reg));
    each_block (block, marker->function) {
        if (keep_marking(marker, 0))
            live_at_end(marker, block);
        for (const Instruction *at = block->end->previous;
             at != block->label && keep_marking(marker, 0); at = at->previous) {
            if (instruction_mask(marker->function, at))
                match_all(places, at, instruction_mask(marker->function, at));
            live_add_results(marker, at);
            match_all(places, at, NULL);
            each_operand (operand, at)
                if (operand_writes(operand))
                    mark_shared_slot(places, at, operand->reg);
            live_step_back(marker, at);
        }
    }
}

// The lines are those of the problem, which is all the code that there is.
static void mark_code(Marker *marker, Function *before) {
    Judgement *judgement = marker->judgement, checked = check(before, marker->function);
    vector_each (Finding, finding, &judgement->findings) {
        finding->sentence = arena_format(&checked.arena, "%s", finding->sentence);
        vector_push_in(&checked.arena, &checked.findings, *finding);
    }
    checked.verdict = judgement->verdict ? judgement->verdict : checked.verdict;
    checked.unlisted += judgement->unlisted;
    judgement_free(judgement);
    *judgement = checked;
}

void mark_places(Marker *marker, Function *before) {
    Function *function = marker->function;
    GivenPlaces places = {.marker = marker,
                          .choices = memory_allocate(function->virtuals.count, sizeof(Numbers))};
    vector_extend(&places.slots, function->virtuals.count);
    vector_each (const WrittenClaim, claim, marker->claims)
        if (claim->kind == CLAIM_PLACE)
            take_places(&places, claim);
    require_places(&places);
    if (function->problem)
        mark_clashes(marker);
    else
        mark_code(marker, before);
    if (places.moves || places.shares_slots)
        mark_sharing(&places);
    each_virtual (reg, function)
        vector_free(&places.choices[virtual_index(reg)]);
    free(places.choices);
    vector_free(&places.given, &places.copied, &places.reported, &places.tried, &places.shared,
                &places.slots);
    names_free(&places.slot_numbers);
}
