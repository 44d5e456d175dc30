// The checker runs two versions of a function side by side, on symbols instead of numbers.
//
//     before                after                     known afterwards
//     %a = LOAD ...         $r0 = LOAD ...            $r0 holds %a
//     %b = COPY %a                                    $r0 holds %a and %b
//                           STORE $r0, %stack.0       so does %stack.0
//     CALL f                CALL f                    now only %stack.0 does
//                           $r1 = LOAD %stack.0       $r1 holds %a and %b
//     RET %b                RET $r1                   proved: $r1 holds %b
//
// In each region the earlier version runs first, and leaves a list of the work that it did. Each
// piece of the later version's work must be one of those, with the same inputs, and then has the
// same results. Everything else is a move on one side alone. Where paths meet, a fact survives if
// all of them bring it. Facts are only ever lost, so going round the loops comes to an end.
//
// A proof never rests on the pairing being the one that was meant: any that passes is a proof. A
// failure does, so it counts as an error only if all the work on both sides has been paired.
//
//   effects.c  what moves do           pairing.c      which work is which
//   rules.c    what the machine bars   expressions.c  work that is repeated elsewhere
//   trace.c    how a read went wrong   findings.c     the sentences and the verdict
//   running.c  one run of a region     regrouping.c   misreads that may be other arithmetic
#include "engine/check/proof.h"
#include "engine/target/teaching.h"

static Operand place_of(const Proof *proof, const Parameter *parameter) {
    for (uint32_t number = 0; parameter->in_slot && number < proof->listings.slots.count; number++)
        if (!strcmp(proof->listings.slots.items[number].name, parameter->name))
            return (Operand){.kind = OPERAND_STACK, .number = number};
    return use_of(parameter->reg, 0);
}

// An argument that the earlier version fetches may reach the later one in a register or a slot.
static void receive_arguments(Proof *proof) {
    const Signature *before = version_of(proof, SIDE_BEFORE)->signature;
    const Signature *after = version_of(proof, SIDE_AFTER)->signature;
    OWNED Bits prescribed = {0};
    vector_each (const Parameter, parameter, &before->parameters)
        bits_add(&prescribed, parameter->reg);
    for (uint32_t index = 0; index < MINIMUM(before->parameters.count, after->parameters.count);
         index++) {
        Operand place = place_of(proof, &after->parameters.items[index]);
        if (before->parameters.items[index].reg ||
            (place.kind == OPERAND_REGISTER && (!place.reg || bits_has(&prescribed, place.reg))))
            continue;
        Operand argument = argument_constant(&proof->listings, index + 1);
        Cells places = cells_of(&proof->storage, SIDE_AFTER, &place, 0);
        Cells values = cells_of(&proof->storage, SIDE_AFTER, &argument, 0);
        for (uint32_t piece = 0; piece < MINIMUM(places.count, values.count); piece++)
            state_stage_copy(&proof->state, places.items[piece], values.items[piece]);
    }
}

// At first the physical registers agree, and the virtual ones are undefined.
static void enter_function(Proof *proof) {
    const CellSet *needed[SIDE_COUNT];
    for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        needed[side] = &proof->needed[side][version_of(proof, side)->first->block->id];
    state_enter(&proof->state, &(Knowledge){0});
    each_cell (name, needed[SIDE_BEFORE])
        state_stage(&proof->state, (Cell)name, cell_twin(&proof->storage, (Cell)name));
    if (version_of(proof, SIDE_BEFORE)->signature)
        receive_arguments(proof);
    state_meet(&proof->state, needed, proof->known);
    bits_add(&proof->waiting, 0);
}

// False if the work is cancelled, takes more than `most_effort`, or ceases to be faultless.
static bool solve(Proof *proof, uint64_t most_effort) {
    uint32_t count = proof->regions.order.count;
    bool began_faultless = proof->faultless;
    proof->phase = PHASE_SOLVING;
    bits_clear(&proof->waiting);
    bits_clear(&proof->assuming);
    enter_function(proof);
    for (uint32_t at = 0; at != BITS_END;) {
        if (!keep_going(version_of(proof, SIDE_AFTER), "check", at, count) ||
            proof->state.effort > most_effort)
            return false;
        bits_remove(&proof->waiting, at);
        bits_remove(&proof->assuming, at);
        run_region(proof, proof->regions.order.items[at]);
        if (began_faultless && !proof->faultless)
            return false;
        at = bits_next(&proof->waiting, at);
        at = at == BITS_END ? bits_next(&proof->waiting, 0) : at;
    }
    return true;
}

static void report_regions(Proof *proof) {
    proof->phase = PHASE_REPORTING;
    proof->stop_edge = NULL;
    proof->state.history = &proof->history;
    each_item (PairedRegion *, region, &proof->regions.order) {
        if (!proof->known[region->number].reached)
            continue;
        run_region(proof, region);
        if (explaining(version_of(proof, SIDE_AFTER)) && tally_of(proof)->reads)
            note_whereabouts(proof, tally_of(proof)->reads);
    }
}

static void add_up_tallies(Proof *proof) {
    Tally *total = &proof->judgement.tally;
    for (uint32_t number = 0; number < proof->regions.order.count; number++) {
        const Tally *tally = &proof->tallies[number];
        if (!proof->known[number].reached)
            continue;
        total->reads += tally->reads;
        total->kept += tally->kept;
        total->dropped += tally->dropped;
        total->moves += tally->moves;
        total->transfers += tally->transfers;
        total->repeats += tally->repeats;
    }
}

// Runs each region once more with its final facts, to say what is wrong.
static void judge(Proof *proof, int64_t patience) {
    bool exhausted = proof->patience < 0 && bits_next(&proof->assuming, 0) != BITS_END;
    proof->patience = patience;
    report_regions(proof);
    add_up_tallies(proof);
    if (exhausted || (proof->patience < 0 && proof->judgement.findings.count))
        report(proof, FINDING_UNPAIRED, version_of(proof, SIDE_AFTER)->first, NULL,
               "so much has changed that the search for each instruction's counterpart gave up");
    doubt_failure(proof);
    trace_misreads(proof);
    reach_verdict(proof);
}

static int64_t full_patience(const Proof *proof) {
    enum { LEAST_PATIENCE = 1000000, PATIENCE_PER_ACTION = 10 };
    return LEAST_PATIENCE +
           (int64_t)PATIENCE_PER_ACTION * proof->listings.sides[SIDE_AFTER].actions.count;
}

// One try at a proof, which leaves its judgement in `proof`. False if it did not come to an end.
static bool attempt(Proof *proof, uint64_t most_effort) {
    int64_t patience = full_patience(proof);
    state_free(&proof->state);
    state_open(&proof->state, &proof->storage);
    proof->judgement = (Judgement){0};
    proof->doubtful = false;
    proof->misreads.count = proof->undone.count = proof->vain.count = 0;
    proof->patience = patience;
    bool solved = solve(proof, most_effort);
    if (solved && proof->faultless) {
        add_up_tallies(proof);
        reach_verdict(proof);
    } else if (solved) {
        judge(proof, patience);
    }
    for (uint32_t number = 0; number < proof->regions.order.count; number++)
        knowledge_free(&proof->known[number]);
    return solved;
}

static uint32_t count_doubts(const Proof *proof) {
    return (proof->doubtful ? 2 * MOST_FINDINGS : 0) + proof->judgement.findings.count;
}

// A region's last run while solving has its final facts, so if every run is judged and none has a
// fault, that is a proof. Most code is right, and needs no more unless the proof is to be
// explained.
static bool prove_at_once(Proof *proof) {
    proof->patience = full_patience(proof);
    expect_repeats(proof);
    proof->faultless = proof->searches = true;
    bool proved = attempt(proof, UINT64_MAX);
    proof->faultless = proof->searches = false;
    return proved;
}

// Most code keeps its order and repeats only constants, so its faults are sought that way first.
static void prove(Proof *proof) {
    enum { LEAST_EFFORT = 10000000, MOST_TIMES_THE_EFFORT = 8 };
    if (!explaining(version_of(proof, SIDE_AFTER)) && prove_at_once(proof))
        return;
    if (!attempt(proof, UINT64_MAX)) {
        proof->judgement.verdict = VERDICT_UNDECIDED;
        return;
    }
    if (proof->judgement.verdict == VERDICT_PROVED)
        return;
    Judgement first = proof->judgement;
    uint32_t doubts = count_doubts(proof);
    find_expressions(proof);
    proof->searches = true;
    bool better = attempt(proof, LEAST_EFFORT + MOST_TIMES_THE_EFFORT * proof->state.effort) &&
                  count_doubts(proof) < doubts;
    judgement_free(better ? &first : &proof->judgement);
    proof->judgement = better ? proof->judgement : first;
}

static void open_proof(Proof *proof) {
    const Signature *signature = version_of(proof, SIDE_BEFORE)->signature;
    for (uint32_t number = 1; signature && number <= signature->parameters.count; number++)
        argument_constant(&proof->listings, number);
    storage_open(&proof->storage, &proof->listings);
    for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        const CodeListing *listing = &proof->listings.sides[side];
        proof->needed[side] = find_needed(&proof->storage, side, &(Keys){0}, &proof->arena);
        proof->leaving[side] = ARENA_NEW(&proof->arena, EdgeMoves, listing->function->blocks.count);
        vector_each (const CodeAction, action, &listing->actions) {
            if (!is_phi(&action->code))
                continue;
            each_source(source, &action->code)
                vector_push_in(&proof->arena, &proof->leaving[side][source[1].block->id],
                               (EdgeMove){action, source});
        }
    }
    proof->tallies = ARENA_NEW(&proof->arena, Tally, proof->regions.order.count);
    proof->known = ARENA_NEW(&proof->arena, Knowledge, proof->regions.order.count);
    proof->cached_readings =
        ARENA_NEW(&proof->arena, CachedReadings, proof->listings.sides[SIDE_AFTER].actions.count);
}

static void close_proof(Proof *proof) {
    state_free(&proof->state);
    storage_free(&proof->storage);
    listings_free(&proof->listings);
    arena_free(&proof->regions.arena);
    arena_free(&proof->arena);
    vector_free(&proof->waiting, &proof->assuming, &proof->history, &proof->unexplained);
    vector_free(&proof->tasks, &proof->runs, &proof->tokens, &proof->misreads, &proof->undone,
                &proof->vain);
    vector_free(&proof->expressions, &proof->expression_of, &proof->readers,
                &proof->read_by_expression);
    text_free(&proof->key);
}

static bool pair_flow(Proof *proof) {
    const Block *before = version_of(proof, SIDE_BEFORE)->first->block;
    const Function *after = version_of(proof, SIDE_AFTER);
    if (!before || !after->first->block) {
        if (before || after->first->block)
            report(proof, FINDING_FLOW, after->first, NULL, "only one of the two has any code");
        return false;
    }
    proof->regions = pair_regions(&proof->listings);
    const Block *const *parting = proof->regions.parting;
    if (parting[SIDE_BEFORE])
        report(proof, FINDING_FLOW, parting[SIDE_AFTER]->label, parting[SIDE_BEFORE]->label,
               "{} does not lead on as the original's {} does", parting[SIDE_AFTER],
               parting[SIDE_BEFORE]->name);
    return !parting[SIDE_BEFORE];
}

Judgement check(Function *before, Function *after) {
    Proof proof = {.phase = PHASE_REPORTING};
    const char *flaw = before->flaw ? before->flaw : after->flaw;
    proof.listings.sides[SIDE_AFTER].function = after;
    if (flaw)
        report(&proof, FINDING_UNDESCRIBED, after->first, NULL, "in {}, {}",
               before->flaw ? before->file : after->file, flaw);
    else
        listings_open(&proof.listings, before, after);
    if (!flaw && check_described(&proof) && check_parameters(&proof) && pair_flow(&proof)) {
        open_proof(&proof);
        prove(&proof);
    } else {
        reach_verdict(&proof);
    }
    close_proof(&proof);
    return proof.judgement;
}
