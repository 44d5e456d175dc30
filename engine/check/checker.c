// The checker runs the input and the final code side by side, on symbols instead of numbers.
//
//     input                 final                     known afterwards
//     %a = LOAD ...         $r0 = LOAD ...            $r0 holds %a
//     %b = COPY %a                                    $r0 holds %a and %b
//                           STORE $r0, %stack.0       so does %stack.0
//     CALL f                CALL f                    now only %stack.0 does
//                           $r1 = LOAD %stack.0       $r1 holds %a and %b
//     RET %b                RET $r1                   proved: $r1 holds %b
//
// An instruction that both sides have must read the same values on both, and then gives the same
// results. Everything else is a move on one side alone. Where paths meet, a fact survives if all
// of them bring it. Facts are only ever lost, so going round the loops comes to an end, and a read
// that fails on the way would fail at the end too.
//
// It is told nothing of what the passes decided, and uses none of their analyses of liveness.
#include "engine/check/checker.h"

#include "engine/analysis/flow.h"
#include "engine/analysis/obstacles.h"
#include "engine/check/needed.h"
#include "engine/check/proof.h"
#include "engine/ir/explain.h"

static void note_phi(Proof *proof, Side side, const Instruction *phi) {
    for (uint32_t index = 1; index < phi->operand_count; index += 2)
        vector_push_in(&proof->matching.arena,
                       &proof->blocks[phi->operands[index + 1].block->id].leaving,
                       (EdgeMove){phi, &phi->operands[index], side});
}

static void note_constant(Proof *proof, const Instruction *input) {
    Cells result;
    cells_of(&proof->storage, SIDE_INPUT, input->operands, 0, &result);
    if (!proof->constants[input->id])
        proof->constants[input->id] = storage_add_constant(&proof->storage, result.count);
}

static void open_proof(Proof *proof) {
    Function *function = proof->function;
    storage_open(&proof->storage, function, proof->witness);
    proof->blocks = ARENA_NEW(&proof->matching.arena, BlockProof, function->blocks.count);
    proof->constants = ARENA_NEW(&proof->matching.arena, Cell, proof->witness->by_id.count);
    vector_each (const Instruction, input, &proof->witness->code)
        if (is_phi(input))
            note_phi(proof, SIDE_INPUT, input);
    each_entry (final, function) {
        if (is_phi(final))
            note_phi(proof, SIDE_FINAL, final);
        if (proof->matching.matches[final->id].kind == MATCH_CLONE)
            note_constant(proof, proof->matching.matches[final->id].input);
    }
    proof->needed = find_needed(&proof->storage);
    state_open(&proof->state, &proof->storage);
}

static void close_proof(Proof *proof) {
    for (uint32_t id = 0; id < proof->function->blocks.count; id++)
        vector_free(&proof->blocks[id].facts);
    for (uint32_t id = 0; id < proof->witness->blocks.count; id++)
        vector_free(&proof->needed[id]);
    free(proof->needed);
    vector_free(&proof->waiting);
    state_free(&proof->state);
    storage_free(&proof->storage);
}

// The input's PHIs act as control leaves the input's block, before any block that was put on the
// edge. The final code's act as it enters theirs.
static void follow_edge(Proof *proof, const Block *from, const Block *to) {
    const Block *to_in_input = block_in_input(proof->witness, to);
    vector_each (const EdgeMove, move, &proof->blocks[from->id].leaving)
        if (move->phi->block == (move->side == SIDE_INPUT ? to_in_input : to))
            stage_copy(proof, move->side, move->phi->operands, 0, move->source);
    BlockProof *next = &proof->blocks[to->id];
    if (state_meet(&proof->state, &proof->needed[to_in_input->id], !next->reached, &next->facts))
        bits_add(&proof->waiting, flow_of(proof->function)->order_position.items[to->id]);
    next->reached = true;
}

// Follows the edges that leave at an instruction of the input, or with NULL at the block's end.
static void leave_at(Proof *proof, const Block *block, const Instruction *input) {
    const WitnessBlock *before = witness_block(proof->witness, block);
    vector_each (const Edge, edge, &block->successors) {
        const Block *to = block_in_input(proof->witness, edge->block);
        if (!before || witness_early_exit(before, to) == input ||
            (!input && to == before->onward && !to->landing_pad))
            follow_edge(proof, block, edge->block);
    }
}

// Instructions that only the input has.
static void run_input(Proof *proof, const Instruction *input, const Instruction *end) {
    for (; input != end; input++) {
        if (is_move(proof->function, input))
            stage_move(proof, SIDE_INPUT, input);
        else
            stage_results(proof, input, NULL);
        state_commit(&proof->state, NULL);
    }
}

// A call that throws gives no results; an asm goto gives them on every edge.
static bool run_both(Proof *proof, const Instruction *input, const Instruction *final) {
    const WitnessBlock *before = witness_block(proof->witness, final->block);
    if (!check_reads(proof, final))
        return false;
    stage_masks(proof, input);
    state_commit(&proof->state, final);
    if (input == before->throwing)
        leave_at(proof, final->block, input);
    stage_results(proof, input, final);
    state_commit(&proof->state, final);
    if (input == before->jumping)
        leave_at(proof, final->block, input);
    return true;
}

static void receive_from_unwinder(Proof *proof, const WitnessBlock *pad) {
    vector_each (const LiveIn, live_in, &pad->live_ins) {
        Operand reg = use_of(live_in->reg, 0);
        Cells names;
        cells_of(&proof->storage, SIDE_INPUT, &reg, 0, &names);
        for (uint32_t index = 0; index < names.count; index++) {
            if (proof->storage.owners.items[names.items[index]].kind != CELL_NAME)
                continue;
            Token token = proof->state.next_token++;
            state_stage(&proof->state, names.items[index], token);
            state_stage(&proof->state, cell_twin(&proof->storage, names.items[index]), token);
        }
    }
    state_commit(&proof->state, NULL);
}

static bool run_block(Proof *proof, const Block *block) {
    const WitnessBlock *before = witness_block(proof->witness, block);
    const Instruction *next = before ? before->first : NULL;
    state_enter(&proof->state, &proof->blocks[block->id].facts);
    proof->blocks[block->id].reads = 0;
    if (before && block->landing_pad)
        receive_from_unwinder(proof, before);
    each_instruction (final, block) {
        const Match *match = &proof->matching.matches[final->id];
        if (match->kind == MATCH_KEPT) {
            run_input(proof, next, match->input);
            next = match->input + 1;
            if (!run_both(proof, match->input, final))
                return false;
        } else if (match->kind == MATCH_MOVE) {
            stage_move(proof, SIDE_FINAL, final);
        } else if (match->kind == MATCH_TRANSFER) {
            stage_transfer(proof, final);
        } else if (match->kind == MATCH_CLONE) {
            stage_results(proof, NULL, final);
        }
        state_commit(&proof->state, final);
    }
    if (before)
        run_input(proof, next, before->end);
    leave_at(proof, block, NULL);
    return true;
}

// At first the physical registers agree, and the virtual ones are undefined.
static void enter_function(Proof *proof) {
    BlockProof *entry = &proof->blocks[proof->function->first->block->id];
    vector_each (const Cell, name, &proof->needed[proof->witness->entry->id]) {
        Cell twin = cell_twin(&proof->storage, *name);
        vector_push(&entry->facts, (Fact){*name, twin ? twin : ANY_VALUE});
    }
    entry->reached = true;
    bits_add(&proof->waiting, 0);
}

static bool prove(Proof *proof) {
    Function *function = proof->function;
    const Blocks *order = &flow_of(function)->order;
    enter_function(proof);
    for (uint32_t at = 0; at != BITS_END;) {
        if (!keep_going(function, "check", at, order->count))
            return fail_cancelled(proof->matching.error);
        bits_remove(&proof->waiting, at);
        if (!run_block(proof, order->items[at]))
            return false;
        at = bits_next(&proof->waiting, at);
        at = at == BITS_END ? bits_next(&proof->waiting, 0) : at;
    }
    return true;
}

bool check_against(Function *function, const Witness *witness, Error *error) {
    Proof proof = {.function = function,
                   .witness = witness,
                   .matching = {.function = function, .witness = witness, .error = error}};
    bool proved = match_code(&proof.matching);
    if (proved && witness->entry) {
        open_proof(&proof);
        proved = prove(&proof);
        if (proved && explaining(function))
            explain_proof(&proof);
        close_proof(&proof);
    }
    arena_free(&proof.matching.arena);
    return proved;
}

// Code always does what it does, so a proof of that would only mislead.
static bool run(Run *run) {
    Function *function = run->function;
    const Witness *witness = run->witness;
    if (!witness_is_unchanged(witness, function))
        return check_against(function, witness, run->error);
    if (run->may_have_changed) {
        explain(function, STEP_NOTHING, "nothing-to-compare",
                "Nothing is proved: the code is still {}, so there is nothing to compare it with.",
                witness->after ? phrase(function, "as {} left it", witness->after) : "the input");
        return true;
    }
    return fail_at(run->error, (Location){function->file, function->line, 0},
                   "check cannot run on %s: there is nothing to compare it with. The checker "
                   "compares the code before and after passes such as allocate, and none has run "
                   "since %s",
                   function->name, witness->after ? witness->after : "the input was read");
}

static bool obstacle(Function *function, Text *reason) {
    if (lacks_description(function, "which registers overlap", reason))
        return true;
    each_virtual (reg, function) {
        if (register_use_count(function, reg) && !class_of(function, reg)->known) {
            describe(reason, function, "{r} has no class that says how wide it is", reg);
            return true;
        }
    }
    return false;
}

static bool wanted(const Function *function, const PassOptions *options) {
    return !options->no_check && function->target->described && has_virtual_registers(function);
}

const Pass check_pass = {
    .name = "check",
    .summary = "Proves that every read gets the value that it got in the input, on every path.",
    .wanted = wanted,
    .obstacle = obstacle,
    .run = run,
    .only_looks = true,
};
