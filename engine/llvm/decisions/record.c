// A step for each of LLVM's decisions. The first step of a turn also says whose turn it is, and
// what stood in its way.
#include "engine/llvm/decisions/recorder.h"

#include "engine/analysis/flow.h"
#include "engine/ir/edit.h"

#include <math.h>
#include <string.h>

#define QUEUE "queue"

enum { MOST_PIECES_NAMED = 6, LONGEST_INTERVAL = 600 };

static Register register_called(const DecisionRecorder *recorder, const char *name) {
    const Translator *translator = recorder->translator;
    return name && *name ? translator->find_register(translator->context, name) : 0;
}

static float weigh(Function *function, Register reg, float weight) {
    if (weight > 0)
        edit_placement(function, reg)->weight = weight;
    return virtual_of(function, reg)->placement.weight;
}

// The queue

static void enqueue(DecisionRecorder *recorder, const AllocatorEvent *event) {
    Register reg = register_called(recorder, event->name);
    const Placement *placement = reg ? &virtual_of(recorder->function, reg)->placement : NULL;
    if (placement && !placement->assigned && !placement->worklist) {
        weigh(recorder->function, reg, event->weight);
        edit_placement(recorder->function, reg)->worklist = QUEUE;
    }
}

// LLVM queues victims and pieces as the turn ends. They are shown there from the step that frees
// them.
static void enqueue_others(DecisionRecorder *recorder) {
    for (const AllocatorEvent *event = recorder->turn; event < recorder->turn_end; event++)
        if (event->kind == ALLOCATOR_QUEUE && strcmp(event->name, recorder->turn->name) != 0)
            enqueue(recorder, event);
}

static void record_first_queue(DecisionRecorder *recorder) {
    uint32_t count = 0;
    for (; recorder->next < recorder->end && recorder->next->kind == ALLOCATOR_QUEUE; count++)
        enqueue(recorder, recorder->next++);
    if (count)
        explain(recorder->function, STEP_QUEUE, "priority",
                "LLVM weighs {n register} and queues them. Each then has a turn.", count);
}

// Turns

static void begin_turn(DecisionRecorder *recorder, const AllocatorEvent *event, Register reg) {
    recorder->turn = recorder->turn_end = event;
    do
        recorder->turn_end++;
    while (recorder->turn_end < recorder->end && recorder->turn_end->kind != ALLOCATOR_TURN &&
           recorder->turn_end->kind != ALLOCATOR_DONE);
    recorder->current = reg;
    recorder->introduced = recorder->evicted = false;
    weigh(recorder->function, reg, event->weight);
    edit_placement(recorder->function, reg)->worklist = NULL;
}

// Call before the edits of the turn's first step, whose sentence is to name its register first.
static Blockage introduce_turn(DecisionRecorder *recorder) {
    Function *function = recorder->function;
    if (!recorder->turn || recorder->introduced || !explaining(function))
        return (Blockage){0};
    recorder->introduced = true;
    Register reg = recorder->current;
    explain_about_register(function, reg);
    const char *interval = recorder->turn->text, *weight = strstr(interval, " weight:");
    size_t length = weight ? (size_t)(weight - interval) : strlen(interval);
    while (length && interval[length - 1] == ' ')
        length--;
    OWNED Text shown = {0};
    text_add_bytes(&shown, interval, MINIMUM(length, LONGEST_INTERVAL));
    text_add(&shown, length > LONGEST_INTERVAL ? " ..." : "");
    explain_note(function, "Turn of {r}: class {c}, weight {}, interval {}", reg,
                 virtual_of(function, reg)->register_class, weigh(function, reg, 0), shown.bytes);
    Blockage blockage = explain_attempts(recorder);
    blockage.derived = recorder->turn->obstacle == OBSTACLE_UNSEEN;
    if (blockage.by_call)
        explain_calls_crossed(recorder, reg);
    return blockage;
}

// " Of the 15 registers that it tried, calls destroy 9, others hold 6."
static const char *sum_up(Function *function, Blockage blockage) {
    OWNED Text words = {0};
    if (blockage.by_call)
        describe(&words, function, ", calls destroy {}", blockage.by_call);
    if (blockage.by_code)
        describe(&words, function, ", the code itself uses {}", blockage.by_code);
    if (blockage.by_holders)
        describe(&words, function, ", others hold {}", blockage.by_holders);
    const char *mark = blockage.derived ? "" : "derived: ";
    if (blockage.by_heavier == blockage.by_holders && blockage.by_holders)
        describe(&words, function, " ({}each has a holder at least as heavy)", mark);
    else if (blockage.by_heavier)
        describe(&words, function, " ({}{} with a holder at least as heavy)", mark,
                 blockage.by_heavier);
    if (words.length && blockage.derived)
        return phrase(function, " Derived: of the {n register} of its class{}.", blockage.tried,
                      words.bytes);
    if (words.length && blockage.tried > blockage.by_call + blockage.by_code + blockage.by_holders)
        text_add(&words, "; LLVM passes over what is free, as too costly");
    return words.length ? phrase(function, " Of the {n register} that it tried{}.", blockage.tried,
                                 words.bytes)
                        : "";
}

// For a turn whose first decision is about another register.
static void record_none_free(DecisionRecorder *recorder, EvictionReason reason) {
    Function *function = recorder->function;
    if (!recorder->turn || recorder->introduced)
        return;
    Blockage blockage = introduce_turn(recorder);
    bool all_taken = blockage.tried &&
                     blockage.tried == blockage.by_call + blockage.by_code + blockage.by_holders;
    if (reason == EVICTED_FOR_HINT)
        explain(function, STEP_NONE_FREE, "hint", "The register that {r} prefers is taken.",
                recorder->current);
    else if (all_taken || blockage.derived)
        explain(function, STEP_NONE_FREE, "all-taken", "LLVM finds no register free for {r}.{}",
                recorder->current, sum_up(function, blockage));
    else
        explain(function, STEP_NONE_FREE, "costly",
                "LLVM takes no free register for {r}, and looks for one that is cheaper to use.",
                recorder->current);
}

static void record_wait(DecisionRecorder *recorder, const AllocatorEvent *event) {
    Function *function = recorder->function;
    Blockage blockage = introduce_turn(recorder);
    enqueue(recorder, event);
    explain(
        function, STEP_DEFER, "cannot-evict",
        "{r} (weight {}) gets no register and evicts nobody, so LLVM puts it back in the queue.{}",
        recorder->current, weigh(function, recorder->current, 0), sum_up(function, blockage));
}

// Assignments

static void record_assignment(DecisionRecorder *recorder, Register reg, Register physical) {
    Function *function = recorder->function;
    bool own_turn = recorder->turn && reg == recorder->current;
    if (recorder->turn && !own_turn)
        record_none_free(recorder, EVICTED_LAST_CHANCE);
    Blockage blockage = introduce_turn(recorder);
    hold_register(recorder, reg, physical);
    edit_placement(function, reg)->worklist = NULL;
    if (!recorder->turn && reg == recorder->recoloured)
        explain(function, STEP_ASSIGN, "recolour",
                "LLVM moves {r} to {r}, to share a register with the other side of its copies.",
                reg, physical);
    else if (!recorder->turn)
        explain(function, STEP_ASSIGN, "shortened", "LLVM keeps {r} in {r} as it tidies up.", reg,
                physical);
    else if (!own_turn)
        explain(function, STEP_ASSIGN, "last-chance",
                "LLVM puts {r} in {r}, in its last-chance search for room for {r}.", reg, physical,
                recorder->current);
    else if (recorder->evicted)
        explain(function, STEP_ASSIGN, "evicted", "LLVM assigns {r} to {r}, which it has cleared.",
                reg, physical);
    else if (blockage.by_call)
        explain(function, STEP_ASSIGN, "across-call",
                "LLVM assigns {r} to {r}, which is free and outlasts its calls. They destroy {} of "
                "the {} that it tried.",
                reg, physical, blockage.by_call, blockage.tried);
    else
        explain(function, STEP_ASSIGN, "free",
                "LLVM assigns {r} to {r}, which is free for its whole interval.", reg, physical);
}

static void record_eviction(DecisionRecorder *recorder, const AllocatorEvent *event, Register reg) {
    Function *function = recorder->function;
    bool for_another = event->reason <= EVICTED_LAST_CHANCE;
    // The edit is part of the turn's split or spill, whose step is still to come.
    if (for_another)
        record_none_free(recorder, event->reason);
    Register physical = virtual_of(function, reg)->placement.assigned;
    Register evictor = register_called(recorder, event->other);
    evictor = evictor ? evictor : recorder->current;
    float weight = weigh(function, reg, event->weight);
    float rival = evictor ? weigh(function, evictor, 0) : 0;
    release_register(recorder, reg);
    recorder->recoloured = event->reason == EVICTED_TO_RECOLOUR ? reg : 0;
    if (for_another) {
        recorder->evicted = true;
        enqueue_others(recorder);
        explain_decision(function, reg, DECISION_EVICTED, evictor);
        explain_compared(function, weight, rival);
    }
    explain_about_register(function, reg);
    if (event->reason == EVICTED_TO_RECOLOUR)
        explain(function, STEP_EVICT, "recolour",
                "LLVM takes {r} out of {r}, to recolour it for its hints.", reg, physical);
    else if (event->reason == EVICTED_BY_EDIT)
        explain(function, STEP_EVICT, "shortened",
                "LLVM takes {r} out of {r}, since its interval is about to shrink or go.", reg,
                physical);
    else if (event->reason == EVICTED_LAST_CHANCE)
        explain(function, STEP_EVICT, "last-chance",
                "LLVM takes {r} out of {r}, in its last-chance search for room for {r}.", reg,
                physical, recorder->current);
    else if (event->reason == EVICTED_FOR_HINT)
        explain(function, STEP_EVICT, "hint",
                "{r} (weight {}) had {r}. {r} (weight {}) prefers that register, and evicts it.",
                reg, weight, physical, evictor, rival);
    else
        explain(function, STEP_EVICT,
                isinf(rival)     ? "unspillable"
                : rival > weight ? "heavier"
                                 : "cheapest",
                "{r} (weight {}) had {r}. {r} (weight {}) evicts it.", reg, weight, physical,
                evictor, rival);
}

// Splits and spills

// From where the copies stand: on both sides of a call, or outside the loops that use a piece.
static const char *describe_split(Function *function, const Instructions *made, uint32_t known) {
    uint32_t copy_depth = 0, use_depth = 0;
    const Block *busiest = NULL;
    bool one_block = true;
    vector_each (Instruction *, copy, made) {
        copy_depth = MAXIMUM(copy_depth, loop_depth(function, (*copy)->block));
        one_block &= (*copy)->block == made->items[0]->block;
    }
    for (Register piece = known | VIRTUAL_BIT; virtual_index(piece) < function->virtuals.count;
         piece++)
        vector_each (Instruction *, user, register_uses(function, piece))
            if (loop_depth(function, (*user)->block) > use_depth)
                use_depth = loop_depth(function, busiest = (*user)->block);
    if (made->count && use_depth > copy_depth)
        return phrase(function, " Derived: the cuts lie outside the loop round {}.", busiest);
    return made->count && one_block
               ? phrase(function, " Derived: every cut is in {}.", made->items[0]->block)
               : "";
}

// Returns their names.
static const char *explain_pieces(Function *function, uint32_t known) {
    WordList names = {.most = MOST_PIECES_NAMED};
    explain_heading(function, "piece\tclass\tweight\tinstructions");
    for (uint32_t index = known; index < function->virtuals.count; index++) {
        Register piece = index | VIRTUAL_BIT;
        explain_row(function, "{r}\t{c}\t{}\t{}", piece,
                    virtual_of(function, piece)->register_class, weigh(function, piece, 0),
                    register_use_count(function, piece));
        list_add(function, &names, "{r}", piece);
        if (names.count <= names.most)
            explain_about_register(function, piece);
    }
    return names.count ? list_phrase(function, &names) : "nothing that is needed";
}

static bool record_split(DecisionRecorder *recorder, Register reg) {
    Function *function = recorder->function;
    explain_about_register(function, reg);
    Blockage blockage = introduce_turn(recorder);
    uint32_t known = function->virtuals.count;
    EditCounts counts = {0};
    bool fits = make_edits(recorder, reg, &counts);
    enqueue_others(recorder);
    const char *names = explain_pieces(function, known);
    explain(function, STEP_SPLIT, "no-register", "LLVM splits {r} into {}.{}{}", reg, names,
            sum_up(function, blockage), describe_split(function, &counts.made, known));
    vector_free(&counts.made);
    return fits;
}

static const char *describe_edits(Function *function, const EditCounts *counts) {
    WordList edits = {.most = UINT32_MAX};
    if (counts->stores)
        list_add(function, &edits, "adds {n store}", counts->stores);
    if (counts->reloads)
        list_add(function, &edits, "adds {n reload}", counts->reloads);
    if (counts->folds)
        list_add(function, &edits, "folds the slot into {n instruction}", counts->folds);
    if (counts->repeats)
        list_add(function, &edits, "computes the value again in {n place}", counts->repeats);
    if (counts->removals)
        list_add(function, &edits, "removes {n instruction}", counts->removals);
    return edits.count ? edits.named : "adds no instruction";
}

static bool record_spill(DecisionRecorder *recorder, const AllocatorEvent *event, Register reg) {
    Function *function = recorder->function;
    if (reg != recorder->current)
        record_none_free(recorder, EVICTED_BY_WEIGHT);
    Blockage blockage = introduce_turn(recorder);
    explain(function, STEP_SPILL, reg == recorder->current ? "no-register" : "evicted",
            "LLVM spills {r} (weight {}).{}", reg, weigh(function, reg, event->weight),
            sum_up(function, blockage));
    // Registers whose intervals the spiller shortens lose their places first.
    uint32_t slot = 0;
    for (; recorder->next < recorder->end; recorder->next++) {
        const AllocatorEvent *next = recorder->next;
        Register other = register_called(recorder, next->name);
        if (next->kind == ALLOCATOR_SLOT)
            slot = recorder->translator->find_slot(recorder->translator->context, next->index);
        else if (next->kind == ALLOCATOR_EVICT && next->reason == EVICTED_BY_EDIT && other)
            record_eviction(recorder, next, other);
        else if (next->kind != ALLOCATOR_QUEUE && (next->kind != ALLOCATOR_EVICT || other))
            break;
    }
    explain_about_register(function, reg);
    edit_placement(function, reg)->spill_slot = slot;
    vector_extend(&recorder->first_spilled, slot);
    if (slot && !recorder->first_spilled.items[slot - 1])
        recorder->first_spilled.items[slot - 1] = reg;
    EditCounts counts = {0};
    bool fits = make_edits(recorder, reg, &counts);
    enqueue_others(recorder);
    if (slot)
        explain(function, STEP_SPILL_CODE, "slot", "{r} goes to %stack.{}. LLVM {}.", reg,
                function->spill_slots.items[slot - 1].number, describe_edits(function, &counts));
    else
        explain(function, STEP_SPILL_CODE, "rematerialised", "{r} needs no slot. LLVM {}.", reg,
                describe_edits(function, &counts));
    vector_free(&counts.made);
    return fits;
}

static bool record_tidying(DecisionRecorder *recorder) {
    Function *function = recorder->function;
    EditCounts counts = {0};
    bool fits = make_edits(recorder, 0, &counts);
    OWNED Bits slots = {0};
    vector_each (Instruction *, made, &counts.made)
        if (spill_slot_operand(*made))
            bits_add(&slots, spill_slot_operand(*made)->number);
    for (uint32_t slot = 0; slot < recorder->first_spilled.count; slot++)
        if (bits_has(&slots, slot)) {
            explain_about_register(function, recorder->first_spilled.items[slot]);
            explain_decision(function, recorder->first_spilled.items[slot], DECISION_STORES_MOVED,
                             0);
        }
    explain(function, STEP_MOVE_STORES, "tidy",
            "LLVM merges and hoists stores, and drops the defs that it no longer needs: it {}.",
            describe_edits(function, &counts));
    vector_free(&counts.made);
    return fits;
}

// An event about a register that no instruction has named shows nothing, and is passed over.
static bool record_event(DecisionRecorder *recorder) {
    Function *function = recorder->function;
    if (recorder->turn && recorder->next >= recorder->turn_end) {
        recorder->turn = recorder->turn_end = NULL;
        recorder->current = 0;
    }
    if (is_edit(recorder->next))
        return record_tidying(recorder);
    const AllocatorEvent *event = recorder->next++;
    const Translator *translator = recorder->translator;
    if (event->kind == ALLOCATOR_JOIN)
        return record_join(recorder, event);
    if (event->kind == ALLOCATOR_TURN && translator->make_register)
        translator->make_register(translator->context, event->name, event->other);
    Register reg = register_called(recorder, event->name), physical;
    switch (reg ? event->kind : ALLOCATOR_DONE) {
    case ALLOCATOR_TURN:
        begin_turn(recorder, event, reg);
        break;
    case ALLOCATOR_QUEUE:
        if (reg == recorder->current && !recorder->introduced)
            record_wait(recorder, event);
        break;
    case ALLOCATOR_ASSIGN:
        weigh(function, reg, event->weight);
        if ((physical = physical_called(function, event->other)))
            record_assignment(recorder, reg, physical);
        break;
    case ALLOCATOR_EVICT:
        record_eviction(recorder, event, reg);
        break;
    case ALLOCATOR_SPLIT:
        return record_split(recorder, reg);
    case ALLOCATOR_SPILL:
        return record_spill(recorder, event, reg);
    default:
        break;
    }
    return true;
}

bool record_decisions(Function *function, const AllocatorEvents *events,
                      const Translator *translator, const Numbers *indexes, Text *cause) {
    if (!events->count)
        return true;
    DecisionRecorder recorder = {.function = function,
                                 .translator = translator,
                                 .cause = cause,
                                 .next = events->items,
                                 .end = events->items + events->count};
    bool fits = edits_begin(&recorder, indexes);
    blockers_begin(&recorder);
    record_first_queue(&recorder);
    while (fits && recorder.next < recorder.end &&
           keep_going(function, "LLVM's decisions", (uint64_t)(recorder.next - events->items),
                      events->count))
        fits = record_event(&recorder);
    blockers_end(&recorder);
    vector_free(&recorder.numbered, &recorder.first_def, &recorder.next_def,
                &recorder.first_spilled);
    return fits;
}
