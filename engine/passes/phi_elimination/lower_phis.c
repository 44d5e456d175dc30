// Each PHI gets a new "incoming" register, which every predecessor fills and the PHI's own block
// copies out:
//
//     bb.1:                                  bb.1:  %in = COPY %a
//     bb.2:                            =>    bb.2:  %in = COPY %b
//     bb.3:  %x = PHI %a bb.1, %b bb.2       bb.3:  %x = COPY %in
//
// The register in between is what makes this safe. Copying straight into %x would overwrite it
// while another PHI of the block (the swap problem) or a later reader (the lost copy) still needs
// its old value.
//
// The PHI stays, reading %in from the edges done, until its last copy is placed. So the code is
// right at every step.
#include "engine/passes/phi_elimination/phi_elimination.h"

#include "engine/analysis/obstacles.h"
#include "engine/ir/annotations.h"
#include "engine/ir/edit.h"
#include "engine/ir/question.h"

// A PHI with more sources than this has all its copies in one step, as rows of a table.
enum { MOST_SEPARATE_COPIES = 24 };

typedef struct PhiLowering {
    Function *function;
    Bits defined;      // virtuals that have some def other than IMPLICIT_DEF
    Numbers undefined; // sources that have none
    Numbers served;    // by block id: the incoming register that it filled last
    NameTable lowered; // a PHI's sources, as bytes, to its id
    Arena signatures;
} PhiLowering;

typedef struct InsertionPoint {
    Instruction *next;
    const char *rule, *reason;
} InsertionPoint;

static bool is_undefined(const PhiLowering *lowering, const Operand *source) {
    return source->flags & IS_UNDEF || !bits_has(&lowering->defined, virtual_index(source->reg));
}

// Control leaves for a landing pad in the middle of a call, and for an asm goto's target in the
// middle of the assembly, so a copy at the block's end would come too late.
static InsertionPoint place_before_early_exit(const Function *function, const Block *from,
                                              const Block *to, Register source) {
    InsertionPoint place = {block_after_phis(function, from), "block-top",
                            "at its top, as nothing in it can leave early"};
    for (Instruction *at = from->end->previous; at != from->label && !is_phi(at);
         at = at->previous) {
        if (instruction_writes(at, source))
            return (InsertionPoint){
                at->next, "after-def",
                "just after the source's def, as control may leave before the block's end"};
        if (to->landing_pad && has_flag(function, at, OPCODE_CALL))
            return (InsertionPoint){at, "before-call",
                                    "before the call, which may throw to the landing pad"};
        if (at->opcode == OP_INLINEASM_BR)
            return (InsertionPoint){at, "before-asm-goto",
                                    "before the inline assembly, which may jump"};
    }
    return place;
}

static InsertionPoint place_copy(const Function *function, const Block *from, const Block *to,
                                 Register source) {
    InsertionPoint place = {block_first_terminator(function, from), "before-terminator",
                            "just before its branch, the last point on the way to the PHI"};
    if (to->landing_pad || to->asm_target)
        place = place_before_early_exit(function, from, to, source);
    else if (place.next == from->end)
        place = (InsertionPoint){from->end, "block-end",
                                 "at its end, as it runs on into the next block with no jump"};
    while (place.next->bundled)
        place.next = place.next->previous;
    return place;
}

static Instruction *terminator_defining(const Function *function, const Block *block,
                                        Register reg) {
    for (Instruction *at = block_first_terminator(function, block); at != block->end; at = at->next)
        if (instruction_writes(at, reg))
            return at;
    return NULL;
}

// What was done for one source. Its sentence waits, since the step may yet remove the PHI.
typedef struct SourceOutcome {
    const Instruction *made;
    StepKind kind;
    const char *rule, *words;
} SourceOutcome;

static void ask_for_block(Function *function, const Instruction *phi, const Operand *source) {
    ask(function, "The PHI at {i} needs a copy of {r}. Which block does that go in?", phi,
        source->reg);
    answer_chosen(function, "{}", source[1].block);
    each_source(other, phi) {
        if (other->reg == source->reg)
            answer_right(function, "{}\tits edge brings {r}", other[1].block, other->reg);
        else if (other->reg == phi->operands[0].reg)
            answer_wrong(function, "{}\tit has its copy already", other[1].block);
        else
            answer_wrong(function, "{}\tits edge brings {r}", other[1].block, other->reg);
    }
    answer_wrong(function, "{}\tby then it is too late to tell which edge was taken", phi->block);
}

static SourceOutcome serve(PhiLowering *lowering, Instruction *phi, uint32_t index) {
    Function *function = lowering->function;
    Operand source = phi->operands[index];
    const Block *from = phi->operands[index + 1].block;
    Register incoming = phi->operands[0].reg;
    explain_about_register(function, incoming);
    explain_about_register(function, source.reg);
    edit_operand(function, phi, index, use_of(incoming, 0));

    if (lowering->served.items[from->id] == incoming)
        return (SourceOutcome){
            phi, STEP_SKIP_COPY, "repeated-predecessor",
            phrase(function,
                   "No second copy in {}: the PHI names it more than once, and one copy serves all",
                   from)};
    lowering->served.items[from->id] = incoming;
    const Instruction *terminator = terminator_defining(function, from, source.reg);
    if (terminator) {
        edit_merge_register(function, source.reg, incoming, 0);
        return (SourceOutcome){
            terminator, STEP_RETARGET, "defined-by-terminator",
            phrase(function,
                   "No copy in {}: nothing can follow the branch that defines {r}, so "
                   "that defines {r} instead",
                   from, source.reg, incoming)};
    }
    InsertionPoint place = place_copy(function, from, phi->block, source.reg);
    if (is_undefined(lowering, &source)) {
        vector_push(&lowering->undefined, source.reg);
        return (SourceOutcome){
            edit_insert_implicit_def(function, place.next, def_of(incoming, 0), ROLE_PHI_SOURCE,
                                     phi),
            STEP_UNDEFINED_SOURCE, "undefined-source",
            phrase(function,
                   "Give {r} an IMPLICIT_DEF in {}, which costs nothing: {r} holds no "
                   "defined value to copy",
                   incoming, from, source.reg)};
    }
    return (SourceOutcome){
        edit_insert_copy(function, place.next, def_of(incoming, 0), source, ROLE_PHI_SOURCE, phi),
        STEP_PHI_COPY, place.rule,
        phrase(function, "Copy {r} into {r} in {}, {}", source.reg, incoming, from, place.reason)};
}

// Where a predecessor is named twice, a defined source must be the one that is copied.
static void order_sources(const PhiLowering *lowering, const Instruction *phi, Numbers *order) {
    for (int undefined = 0; undefined <= 1; undefined++)
        for (uint32_t end = phi->operand_count; end > 1; end -= 2)
            if (is_undefined(lowering, &phi->operands[end - 2]) == undefined)
                vector_push(order, end - 2);
}

static void fill_incoming(PhiLowering *lowering, Instruction *phi) {
    Function *function = lowering->function;
    Register incoming = phi->operands[0].reg;
    OWNED Numbers order = {0};
    order_sources(lowering, phi, &order);
    bool together = order.count > MOST_SEPARATE_COPIES;
    if (together)
        explain_heading(function, "copy");
    for (uint32_t done = 1; done <= order.count; done++) {
        const Operand *source = &phi->operands[order.items[done - 1]];
        if (!together && !is_undefined(lowering, source))
            ask_for_block(function, phi, source);
        SourceOutcome outcome = serve(lowering, phi, order.items[done - 1]);
        if (done == order.count)
            edit_remove(function, phi);
        if (together) {
            explain_row(function, "{}.", outcome.words);
            continue;
        }
        explain_about(function, outcome.made);
        if (done == order.count)
            explain_note(function, "Every edge now brings {r}, so the PHI is gone.", incoming);
        explain(function, outcome.kind, outcome.rule, "{}.", outcome.words);
    }
    if (together)
        explain(function, STEP_PHI_COPY, "many-sources",
                "Fill {r} on all {} edges into {}, and drop the PHI.", incoming, order.count,
                phi->block);
}

// The incoming register of an earlier PHI with the same sources, or 0 if this is the first.
static Register shared_incoming(PhiLowering *lowering, const Instruction *phi) {
    const Function *function = lowering->function;
    const Block *block = phi->block;
    uint32_t *signature = ARENA_NEW(&lowering->signatures, uint32_t, phi->operand_count * 2),
             *at = signature;
    *at++ = class_number_of(function, phi->operands[0].reg);
    *at++ = block->landing_pad || block->asm_target ? block->id + 1 : 0;
    each_source(source, phi) {
        *at++ = source->reg;
        *at++ = source->subregister | (source->flags & IS_UNDEF) << 16;
        *at++ = source[1].block->id;
    }
    size_t length = (size_t)(at - signature) * sizeof *at;
    uint32_t twin = names_find(&lowering->lowered, (const char *)signature, length);
    if (twin != NAME_ABSENT)
        return function->entries.items[twin]->operands[0].reg;
    names_set(&lowering->lowered, (const char *)signature, length, phi->id);
    return 0;
}

void keep_debug_number(Function *function, const Instruction *phi, Register result,
                       Instruction *next) {
    uint32_t number = debug_instruction_number(phi);
    Operand operands[] = {use_of(result, 0), {.kind = OPERAND_IMMEDIATE, .immediate = number}};
    if (number)
        edit_insert(function, next,
                    &(Instruction){.opcode = OP_DBG_PHI,
                                   .operands = operands,
                                   .operand_count = 2,
                                   .role = ROLE_PHI_RESULT,
                                   .origin = phi});
}

static void lower_phi(PhiLowering *lowering, Instruction *phi, Instruction **top) {
    Function *function = lowering->function;
    Register result = phi->operands[0].reg;
    bool all_undefined = true;
    each_source(source, phi) {
        all_undefined &= is_undefined(lowering, source);
    }
    if (all_undefined) {
        each_source(source, phi) {
            vector_push(&lowering->undefined, source->reg);
        }
        *top = edit_insert_implicit_def(function, *top, def_of(result, 0), ROLE_PHI_RESULT, phi);
        edit_remove(function, phi);
        if (register_only_def(function, result))
            bits_remove(&lowering->defined, virtual_index(result));
        explain_about(function, *top);
        explain(function, STEP_LOWER_PHI, "all-undefined",
                "The PHI for {r} becomes an IMPLICIT_DEF: none of its sources holds a defined "
                "value, so there is nothing to copy.",
                result);
        return;
    }

    Register shared = shared_incoming(lowering, phi);
    Register incoming = shared ? shared : edit_derive_register(function, result);
    *top = edit_insert_copy(function, *top, def_of(result, 0), use_of(incoming, 0), ROLE_PHI_RESULT,
                            phi);
    keep_debug_number(function, phi, result, (*top)->next);
    explain_about(function, *top);
    if (shared) {
        edit_remove(function, phi);
        explain(function, STEP_LOWER_PHI, "identical-phi",
                "Copy {r} from {r}, and drop its PHI: the PHI for {r} had the same sources on the "
                "same edges, so no new copies are needed.",
                result, shared, virtual_of(function, shared)->parent);
        return;
    }
    edit_operand(function, phi, 0, def_of(incoming, 0));
    explain_note(function,
                 "The PHI stays for now. As each edge gets its copy, its source there becomes {r}.",
                 incoming);
    explain_about(function, phi);
    explain(
        function, STEP_LOWER_PHI, "incoming-register",
        "Copy {r} from a new register, {r}, which each block that leads to {} will fill. Writing "
        "{r} there directly could destroy a value that is still needed.",
        result, incoming, phi->block, result);
    fill_incoming(lowering, phi);
}

static void remove_unread_implicit_defs(PhiLowering *lowering) {
    Function *function = lowering->function;
    each_item (Register, reg, &lowering->undefined) {
        Instruction *def = register_only_def(function, reg);
        if (!def || def->opcode != OP_IMPLICIT_DEF || register_use_count(function, reg) > 1)
            continue;
        edit_remove(function, def);
        explain(function, STEP_REMOVE_DEF, "unread-implicit-def",
                "Remove the IMPLICIT_DEF of {r} from {}: only PHIs read it.", reg, def->block);
    }
}

void lower_phis_early(Function *function, const Bits *blocks) {
    PhiLowering lowering = {.function = function};
    vector_extend(&lowering.served, function->blocks.count);
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand_writes(operand) && is_virtual(operand->reg) &&
                entry->opcode != OP_IMPLICIT_DEF)
                bits_add(&lowering.defined, virtual_index(operand->reg));
    each_block (block, function) {
        Instruction *top = block_after_phis(function, block);
        while (is_phi(block->label->next) && (!blocks || bits_has(blocks, block->id)) &&
               keep_going(function, "phi-elim", block->id, function->blocks.count))
            lower_phi(&lowering, block->label->next, &top);
    }
    remove_unread_implicit_defs(&lowering);

    vector_free(&lowering.defined, &lowering.undefined, &lowering.served);
    names_free(&lowering.lowered);
    arena_free(&lowering.signatures);
}

// Whether the source's def may write the incoming register instead: only this edge reads it.
static bool can_retarget(Function *function, const Instruction *phi, const Operand *source) {
    each_use (other, phi, source->reg)
        if (other == phi->operands || other[1].block != source[1].block)
            return false;
    return register_use_count(function, source->reg) == 2 && !source->subregister;
}

static bool source_obstacle(Function *function, const Instruction *phi, const Operand *source,
                            Text *reason) {
    const Block *from = source[1].block;
    const Instruction *last = block_first_terminator(function, from)->previous;
    while (last->debug)
        last = last->previous;
    if (lacks_opcode(function, last, "whether it is a branch, which a copy must precede", reason))
        return true;
    if (!terminator_defining(function, from, source->reg) || can_retarget(function, phi, source))
        return false;
    describe(reason, function, "a branch in {} defines {r}, and no copy can follow a branch", from,
             source->reg);
    return true;
}

bool early_lowering_obstacle(Function *function, const Block *block, Text *reason) {
    each_phi (phi, block)
        each_source(source, phi) {
            if (source_obstacle(function, phi, source, reason))
                return true;
        }
    return false;
}
