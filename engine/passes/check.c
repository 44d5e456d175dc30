// The checker as the last pass: the code as it stands against the input.
#include "engine/check/check.h"

#include "engine/analysis/obstacles.h"
#include "engine/check/witness.h"
#include "engine/ir/explain.h"
#include "engine/passes/passes.h"

static void explain_blocks(Function *function, const Judgement *judgement) {
    vector_each (const ProvedBlock, proved, &judgement->blocks) {
        if (!keep_going(function, "check", (uint64_t)(proved - judgement->blocks.items),
                        judgement->blocks.count))
            return;
        if (proved->values.count)
            explain_heading(function, "input value\ton every path in, it is in");
        vector_each (const Whereabouts, value, &proved->values)
            explain_row(function, "{r}\t{}", value->value, value->places);
        explain(function, STEP_CHECK_BLOCK, "reads-agree",
                "In {}, each read gets the value that it got in the input: {n read} proved.",
                proved->block, proved->reads);
    }
}

static void explain_proof(Function *function, const Witness *witness, const Judgement *judgement) {
    explain_blocks(function, judgement);
    explain_heading(function, "instructions\tcount");
    explain_row(function, "the input's work\t{}", judgement->tally.kept);
    explain_row(function, "dropped, with no effect\t{}", judgement->tally.dropped);
    explain_row(function, "copies and other moves\t{}", judgement->tally.moves);
    explain_row(function, "spills and reloads\t{}", judgement->tally.transfers);
    explain_row(function, "made again\t{}", judgement->tally.repeats);
    if (witness->after)
        explain_note(function, "The checker does not cover {}, or any pass before it.",
                     witness->after);
    explain(function, STEP_CHECKED, "all-reads-agree",
            "The code after {} does what {} did: {n read} proved on every path, and no effect lost "
            "or reordered.",
            witness->passes.length ? text_string(&witness->passes) : "the passes",
            witness->after ? phrase(function, "the code after {}", witness->after) : "the input",
            judgement->tally.reads);
}

// The passes do nothing that the checker cannot follow, so a doubt is a failure too.
static bool reject(Run *run, const Judgement *judgement) {
    Function *function = run->function;
    const Finding *first = judgement->findings.items;
    OWNED Text text = {0};
    for (uint32_t index = 1; index < judgement->findings.count; index++)
        explain_note(function, "Also, {}.", first[index].sentence);
    explain_about(function, first->at);
    if (first->wanted)
        explain_about_register(function, first->wanted);
    describe(&text, function, "the checker {} {}",
             judgement->verdict == VERDICT_WRONG ? "rejects" : "cannot prove", function->name);
    if (first->at->opcode != OP_NONE)
        describe(&text, function, " at `{}`", first->at);
    describe(&text, function, " in {}: ", first->at->block);
    print_finding(&text, first);
    return fail_at(run->error, (Location){function->file, first->line, 0}, "%s", text.bytes);
}

static bool compare(Run *run) {
    Function *function = run->function;
    Judgement judgement = check(run->witness->code, function);
    bool proved = judgement.verdict == VERDICT_PROVED;
    if (function->cancelled)
        proved = fail_cancelled(run->error);
    else if (!proved)
        reject(run, &judgement);
    else if (explaining(function))
        explain_proof(function, run->witness, &judgement);
    judgement_free(&judgement);
    return proved;
}

// Code always does what it does, so a proof of that would only mislead.
static bool run(Run *run) {
    Function *function = run->function;
    const Witness *witness = run->witness;
    if (!witness_is_unchanged(witness, function))
        return compare(run);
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
    each_entry (entry, function) {
        each_operand (operand, entry) {
            if (!entry->debug && register_in(operand) && operand->subregister &&
                !function->target->subregisters.items[operand->subregister].known) {
                describe(reason, function, "the description does not say how wide {p} is",
                         operand->subregister);
                return true;
            }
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
