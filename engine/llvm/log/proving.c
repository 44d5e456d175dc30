#include "engine/llvm/log/proving.h"

#include "engine/analysis/obstacles.h"
#include "engine/check/check.h"
#include "engine/ir/copy.h"
#include "engine/ir/slots.h"

#define LOWERING_PASSES                                                                            \
    "phi-node-elimination twoaddressinstruction register-coalescer simple-register-coalescing"

bool only_moves_values(const DumpPlace *place) {
    return is_allocator(place) || is_rewriter(place) ||
           (!place->before && words_contain(LOWERING_PASSES, place->pass));
}

// The verdict is to owe nothing to how the replay pairs the dumps, so it rests on code that the
// replay has not touched.
void copy_for_checker(Replay *replay) {
    const DumpPlace *place = replay->place, *next = place + 1, *last = &vector_last(replay->places);
    while (next < last && next->hash == place->hash)
        next++;
    if (!replay->checks || place->form != DUMP_PLAIN ||
        !(only_moves_values(place) || (next <= last && only_moves_values(next))))
        return;
    replay->dump.untouched = function_copy(replay->dump.code);
    replay->dump.hash = place->hash;
    slots_spread(replay->dump.untouched);
}

// The dump's copy, with the lines of `place`, if it has the same text; else NULL.
static Function *reuse_copy(const Dump *dump, const DumpPlace *place) {
    Function *code = dump->untouched;
    if (!code || place->form != DUMP_PLAIN || place->hash != dump->hash)
        return NULL;
    each_entry (entry, code)
        entry->line += entry->line ? place->line - code->line : 0;
    code->line = place->line;
    return code;
}

// If `known` has no copy to use, the code is read into `spare`. NULL if there is an obstacle.
static Function *find_version(const Replay *replay, const DumpPlace *place, const Dump *known,
                              Dump *spare, Text *obstacle) {
    Error error;
    Function *code = reuse_copy(known, place);
    if (!code && !dump_read(replay->module, replay->function->name, place, spare, &error)) {
        text_add(obstacle, "a dump cannot be read");
        return NULL;
    }
    const Dump *dump = code ? known : spare;
    code = code ? code : spare->code;
    code->stack_objects.count = 0;
    vector_each (const FrameObject, object, &dump->objects)
        vector_push_in(&code->arena, &code->stack_objects,
                       (SpillSlot){code->stack_objects.count, object->size, object->alignment});
    bits_copy(&code->reserved, &replay->function->reserved);
    each_entry (entry, code)
        if (lacks_opcode(code, entry, "what it does", obstacle))
            return NULL;
    return code;
}

static bool lacks_any_name(const Function *code, Text *obstacle) {
    each_entry (entry, code)
        if (lacks_names(code, entry, "what it does", obstacle))
            return true;
    return false;
}

// The log does not give the processor's features, but LLVM marks no reserved register renamable.
static void release_renamable(Function *before, Function *after) {
    each_entry (entry, after)
        each_operand (operand, entry)
            if (is_physical(register_in(operand)) && operand->flags & IS_RENAMABLE)
                bits_remove(&after->reserved, operand->reg);
    bits_copy(&before->reserved, &after->reserved);
}

static bool is_proved(Function *before, Function *after) {
    Judgement judgement = check(before, after);
    bool proved = judgement.verdict == VERDICT_PROVED;
    judgement_free(&judgement);
    return proved;
}

static bool passes_with_any_masks(Function *before, Function *after) {
    GuessedMasks masks = suspend_guessed_masks(after);
    bool passes = masks.count && is_proved(before, after);
    restore_guessed_masks(&masks);
    return passes;
}

// Why an error that the checker finds may be no fault of the pass's; NULL if it is one.
static const char *excuse(Function *before, Function *after, const Finding *finding) {
    if (!finding->certain)
        return "it does more than the checker can follow";
    // The description is of one version of LLVM and one ABI, and the log may be of others.
    if (finding->kind == FINDING_RESERVED || finding->kind == FINDING_CLASS)
        return "the description may be for another ABI or version of LLVM";
    if (!is_proved(before, before))
        return "the checker cannot follow the dump before it either";
    if (passes_with_any_masks(before, after))
        return "the log lists only part of what a call preserves; with the likeliest mask";
    return NULL;
}

static void compare_versions(Function *before, Function *after, Fault *fault, Text *obstacle) {
    release_renamable(before, after);
    Judgement judgement = check(before, after);
    const Finding *first = judgement.findings.count ? judgement.findings.items : NULL;
    // A mask that is not described preserves at least what the log lists, which may do for a proof.
    if (first && (lacks_any_name(before, obstacle) || lacks_any_name(after, obstacle)))
        first = NULL;
    const char *reason = first ? excuse(before, after, first) : NULL;
    if (reason) {
        text_format(obstacle, "%s, ", reason);
        if (first->at->opcode != OP_NONE)
            describe(obstacle, after, "at `{}` ", first->at);
        describe(obstacle, after, "in {}: ", first->at->block);
        print_finding(obstacle, first);
    } else if (first) {
        fault->line = first->line;
        fault->rule = "checker";
        print_finding(&fault->cause, first);
    }
    judgement_free(&judgement);
}

void prove_pass(Replay *replay, Fault *fault, Text *obstacle) {
    if (lacks_description(replay->function, "which registers overlap", obstacle))
        return;
    if (!replay->follows_on) {
        text_add(obstacle, "the log has no dump from just before it");
        return;
    }
    Dump spares[2] = {0};
    const DumpPlace *place = replay->place;
    Function *before = find_version(replay, place - 1, &replay->earlier, &spares[0], obstacle);
    Function *after =
        before ? find_version(replay, place, &replay->dump, &spares[1], obstacle) : NULL;
    if (after)
        compare_versions(before, after, fault, obstacle);
    dump_free(&spares[0]);
    dump_free(&spares[1]);
}
