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
//   regrouping.c  misreads that may only be other arithmetic
#include "engine/check/proof.h"
#include "engine/target/teaching.h"

// Running one region

void commit(Proof *proof, Side side, const CodeAction *action) {
    if (proof->stopped)
        proof->state.staged.count = 0;
    if (!proof->state.staged.count)
        return;
    if (side == SIDE_BEFORE && proof->readers.count)
        stage_expressions(proof);
    state_commit(&proof->state, action);
}

static void stage_phis(Proof *proof, Side side, const Block *from, const Block *to) {
    vector_each (const EdgeMove, source, &proof->leaving[side][from->id]) {
        if (source->phi->code.block == to)
            stage_phi(proof, side, source);
    }
}

// For a trace, the writes of one edge's PHIs join the history, and the run ends.
static void stop_on_edge(Proof *proof) {
    commit(proof, SIDE_BEFORE, NULL);
    proof->stopped = true;
}

void leave_region(Proof *proof, const CodeAction *early) {
    const PairedRegion *region = proof->region;
    vector_each (const RegionExit, exit, &region->exits) {
        const PairedRegion *to = exit->region;
        if (exit->early != early || proof->stopped ||
            (proof->phase != PHASE_SOLVING && to != proof->stop_edge))
            continue;
        const CellSet *needed[SIDE_COUNT];
        for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
            if (region->sides[side].tail)
                stage_phis(proof, side, region->sides[side].tail, to->sides[side].head);
            needed[side] = &proof->needed[side][to->sides[side].head->id];
        }
        if (proof->phase != PHASE_SOLVING) {
            stop_on_edge(proof);
            continue;
        }
        stage_expressions(proof);
        if (state_meet(&proof->state, needed, &proof->known[to->number]))
            bits_add(&proof->waiting, to->number);
    }
}

// The PHIs of a region's first block have acted on the edge to it. Any later block has one edge.
static void run_move(Proof *proof, Side side, const CodeAction *move) {
    const Instruction *code = &move->code;
    if (!is_phi(code)) {
        stage_move(proof, side, move);
    } else if (code->block != proof->region->sides[side].head &&
               move == proof->listings.sides[side].blocks[code->block->id].first) {
        stage_phis(proof, side, code->block->predecessors.items[0], code->block);
    }
    commit(proof, side, move);
}

static void give_task_results(Proof *proof) {
    const Task *task = &vector_last(&proof->tasks);
    stage_losses(proof, SIDE_BEFORE, task->action);
    each_operand (operand, &task->action->code)
        if (operand_writes(operand) && !(operand->flags & IS_MARKER))
            stage_tokens(proof, cells_of(&proof->storage, SIDE_BEFORE, operand, 0),
                         run_of(proof, task, operand));
    commit(proof, SIDE_BEFORE, task->action);
}

static const ListedBlock *block_of(const Proof *proof, const CodeAction *original) {
    return &proof->listings.sides[SIDE_BEFORE].blocks[original->code.block->id];
}

// Runs the earlier version to the region's end, or to where control may leave before that, and
// returns that action. A call that throws gives no results; an asm goto gives them on every edge.
static const CodeAction *run_before(Proof *proof, const CodeAction *paused) {
    const RegionSide *side = &proof->region->sides[SIDE_BEFORE];
    if (paused && paused == block_of(proof, paused)->throwing)
        give_task_results(proof);
    while (proof->ran < side->actions.count) {
        const CodeAction *action = side->actions.items[proof->ran++];
        if (action->kind != ACTION_WORK) {
            run_move(proof, SIDE_BEFORE, action);
            continue;
        }
        add_task(proof, action);
        stage_masks(proof, SIDE_BEFORE, action);
        commit(proof, SIDE_BEFORE, action);
        if (action != block_of(proof, action)->throwing)
            give_task_results(proof);
        if (action == block_of(proof, action)->throwing ||
            action == block_of(proof, action)->jumping)
            return action;
    }
    return NULL;
}

static void receive_from_unwinder(Proof *proof, const Block *pad) {
    vector_each (const LiveIn, live_in, &pad->live_ins) {
        Operand reg = use_of(live_in->reg, 0);
        Cells names = cells_of(&proof->storage, SIDE_BEFORE, &reg, 0);
        for (uint32_t index = 0; index < names.count; index++) {
            if (cell_kind(&proof->storage, names.items[index]) != CELL_NAME)
                continue;
            Token token = state_new_tokens(&proof->state, 1);
            state_stage(&proof->state, names.items[index], token);
            state_stage(&proof->state, cell_twin(&proof->storage, names.items[index]), token);
        }
    }
    commit(proof, SIDE_BEFORE, NULL);
}

static void count_added(Proof *proof, const CodeAction *action) {
    Tally *tally = tally_of(proof);
    bool repeats = action->from && action->from->kind == OPERAND_CONSTANT;
    check_added(proof, action);
    *(repeats ? &tally->repeats : action->bytes ? &tally->transfers : &tally->moves) += 1;
}

void run_region(Proof *proof, const PairedRegion *region) {
    const RegionSide *before = &region->sides[SIDE_BEFORE];
    proof->region = region;
    proof->ran = 0;
    proof->stopped = false;
    *tally_of(proof) = (Tally){0};
    state_enter(&proof->state, &proof->known[region->number]);
    if (before->tail && before->head->landing_pad)
        receive_from_unwinder(proof, before->head);
    const CodeAction *paused = run_before(proof, NULL);
    vector_each (const CodeAction *, next, &region->sides[SIDE_AFTER].actions) {
        const CodeAction *action = *next;
        if (action->kind != ACTION_WORK) {
            if (is_judging(proof))
                count_added(proof, action);
            run_move(proof, SIDE_AFTER, action);
            continue;
        }
        const CodeAction *original = pair_work(proof, action);
        commit(proof, SIDE_AFTER, action);
        if (!original || original != paused)
            continue;
        if (paused == block_of(proof, paused)->jumping)
            leave_region(proof, paused);
        paused = run_before(proof, paused);
    }
    while (paused)
        paused = run_before(proof, paused);
    leave_region(proof, NULL);
    close_tasks(proof);
}

// The whole function

// An argument that the earlier version fetches may reach the later one in a register, or vice
// versa.
static void receive_arguments(Proof *proof) {
    const Signature *before = version_of(proof, SIDE_BEFORE)->signature;
    const Signature *after = version_of(proof, SIDE_AFTER)->signature;
    OWNED Bits prescribed = {0};
    vector_each (const Parameter, parameter, &before->parameters)
        bits_add(&prescribed, parameter->reg);
    for (uint32_t index = 0; index < MINIMUM(before->parameters.count, after->parameters.count);
         index++) {
        Operand reg = use_of(after->parameters.items[index].reg, 0);
        if (before->parameters.items[index].reg || bits_has(&prescribed, reg.reg))
            continue;
        Operand argument = argument_constant(&proof->listings, index + 1);
        Cells places = cells_of(&proof->storage, SIDE_AFTER, &reg, 0);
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

// False if the work is cancelled, or takes more than `most_effort`.
static bool solve(Proof *proof, uint64_t most_effort) {
    uint32_t count = proof->regions.order.count;
    proof->phase = PHASE_SOLVING;
    enter_function(proof);
    for (uint32_t at = 0; at != BITS_END;) {
        if (!keep_going(version_of(proof, SIDE_AFTER), "check", at, count) ||
            proof->state.effort > most_effort)
            return false;
        bits_remove(&proof->waiting, at);
        bits_remove(&proof->assuming, at);
        run_region(proof, proof->regions.order.items[at]);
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
    proof->hopeful = false;
    report_regions(proof);
    add_up_tallies(proof);
    if (exhausted || (proof->patience < 0 && proof->judgement.findings.count))
        report(proof, FINDING_UNPAIRED, version_of(proof, SIDE_AFTER)->first, NULL,
               "so much has changed that the search for each instruction's counterpart gave up");
    doubt_failure(proof);
    trace_misreads(proof);
    reach_verdict(proof);
}

// One try at a proof, which leaves its judgement in `proof`. False if it did not come to an end.
static bool attempt(Proof *proof, uint64_t most_effort) {
    enum { LEAST_PATIENCE = 1000000, PATIENCE_PER_ACTION = 10 };
    int64_t patience = LEAST_PATIENCE + (int64_t)PATIENCE_PER_ACTION *
                                            proof->listings.sides[SIDE_AFTER].actions.count;
    state_free(&proof->state);
    state_open(&proof->state, &proof->storage);
    proof->judgement = (Judgement){0};
    proof->doubtful = false;
    proof->misreads.count = proof->undone.count = 0;
    proof->patience = patience;
    // A region's last run while solving has its final facts, so if every run is judged and none has
    // a fault, that is the proof.
    proof->hopeful = !proof->searches && !explaining(version_of(proof, SIDE_AFTER));
    bool solved = solve(proof, most_effort);
    if (solved && proof->hopeful) {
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

// Most code keeps its order and repeats only constants, so that is tried first.
static void prove(Proof *proof) {
    enum { LEAST_EFFORT = 10000000, MOST_TIMES_THE_EFFORT = 8 };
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
            const Operand *operands = action->code.operands;
            for (uint32_t index = 1; is_phi(&action->code) && index < action->code.operand_count;
                 index += 2)
                vector_push_in(&proof->arena, &proof->leaving[side][operands[index + 1].block->id],
                               (EdgeMove){action, &operands[index]});
        }
    }
    proof->tallies = ARENA_NEW(&proof->arena, Tally, proof->regions.order.count);
    proof->known = ARENA_NEW(&proof->arena, Knowledge, proof->regions.order.count);
    proof->recollections =
        ARENA_NEW(&proof->arena, Recollection, proof->listings.sides[SIDE_AFTER].actions.count);
}

static void close_proof(Proof *proof) {
    state_free(&proof->state);
    storage_free(&proof->storage);
    listings_free(&proof->listings);
    arena_free(&proof->regions.arena);
    arena_free(&proof->arena);
    vector_free(&proof->waiting, &proof->assuming, &proof->history, &proof->unexplained);
    vector_free(&proof->tasks, &proof->runs, &proof->tokens, &proof->misreads, &proof->undone);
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
    if (!flaw && check_described(&proof) && pair_flow(&proof)) {
        open_proof(&proof);
        prove(&proof);
    } else {
        reach_verdict(&proof);
    }
    close_proof(&proof);
    return proof.judgement;
}
