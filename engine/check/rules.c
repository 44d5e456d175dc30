// What the machine demands of registers and slots, whatever values they hold.
#include "engine/check/proof.h"
#include "engine/target/teaching.h"

static Register physical_in(const Operand *operand) {
    return is_physical(register_in(operand)) ? operand->reg : 0;
}

static bool is_assembly(const Instruction *code) {
    return code->opcode == OP_INLINEASM || code->opcode == OP_INLINEASM_BR;
}

// The class that the instruction demands of one of its operands, or 0.
static uint32_t class_demanded(const Proof *proof, const Instruction *code,
                               const Operand *operand) {
    const Opcode *opcode = &proof->listings.target->opcodes.items[code->opcode];
    if (!opcode->operands || operand->kind != OPERAND_REGISTER || operand->flags & IS_IMPLICIT)
        return 0;
    uint32_t index = (uint32_t)(operand - code->operands);
    return index < opcode->operand_count ? opcode->operands[index].register_class : 0;
}

static void check_class(Proof *proof, const CodeAction *action, Register reg, uint32_t demanded) {
    if (reg && demanded && !bits_has(&proof->listings.target->classes.items[demanded].members, reg))
        report(proof, FINDING_CLASS, action->source, NULL, "{} uses {r}, which is not in class {c}",
               mention(proof, action->source), reg, demanded);
}

// LLVM's coalescer may have a value computed straight into a reserved register that it was copied
// to.
static bool is_copied_to(const Proof *proof, Register reg) {
    vector_each (const CodeAction, action, &proof->listings.sides[SIDE_BEFORE].actions)
        if (action->to && physical_in(action->to) == reg)
            return true;
    return false;
}

static void check_not_reserved(Proof *proof, const CodeAction *action, const Operand *def) {
    Register reg = physical_in(def);
    if (!is_fixed(version_of(proof, SIDE_AFTER), reg) || proof->judgement.unlisted)
        return;
    bool doubtful = is_copied_to(proof, reg);
    report(proof, doubtful ? FINDING_UNPAIRED : FINDING_RESERVED, action->source, NULL,
           "{} writes {r}, which is reserved", mention(proof, action->source), reg);
}

static void check_slot(Proof *proof, const CodeAction *action, const Operand *operand,
                       uint32_t bytes, uint32_t alignment) {
    const ListedSlot *slot =
        operand->kind == OPERAND_STACK ? &proof->listings.slots.items[operand->number] : NULL;
    if (slot && slot->size && slot->size < bytes)
        report(proof, FINDING_SLOT, action->source, NULL, "{} needs {n byte}, but {} has {}",
               mention(proof, action->source), bytes, slot->name, slot->size);
    else if (slot && slot->alignment && slot->alignment < alignment)
        report(proof, FINDING_SLOT, action->source, NULL,
               "{} needs an alignment of {}, but {} has {}", mention(proof, action->source),
               alignment, slot->name, slot->alignment);
}

static void check_ties(Proof *proof, const CodeAction *action) {
    const Instruction *code = &action->code;
    each_operand (operand, code) {
        Register use = operand->tie && !operand_writes(operand) ? physical_in(operand) : 0;
        Register def = use ? physical_in(&code->operands[operand->tie - 1]) : 0;
        if (def && def != use)
            report(proof, FINDING_TIE, action->source, NULL,
                   "{} has {r} and {r}, which are tied, so they must be one register",
                   mention(proof, action->source), def, use);
    }
}

static void check_position(Proof *proof, const CodeAction *action) {
    const Function *function = version_of(proof, SIDE_AFTER);
    const Instruction *source = action->source;
    if (action->follows_branch && !source->bundled &&
        !has_flag(function, source, OPCODE_TERMINATOR))
        report(proof, FINDING_MISPLACED, source, NULL, "{} follows a branch, so it may not run",
               mention(proof, source));
    if (action->code.block->landing_pad && source->next->opcode == OP_EH_LABEL && !is_phi(source) &&
        block_after_phis(function, source->block) == source &&
        source->previous->opcode != OP_EH_LABEL && source->opcode != OP_IMPLICIT_DEF)
        report(proof, FINDING_MISPLACED, source, NULL,
               "{} precedes the label that the unwinder jumps to", mention(proof, source));
}

void check_added(Proof *proof, const CodeAction *action) {
    if (!is_judging(proof) || (action->kind == ACTION_WORK && action->effect && !action->to))
        return;
    each_operand (operand, &action->code) {
        if (action->to && operand_writes(operand) && !(operand->flags & IS_IMPLICIT))
            check_not_reserved(proof, action, operand);
        if (operand_writes(operand))
            check_class(proof, action, physical_in(operand),
                        class_demanded(proof, &action->code, operand));
        check_slot(proof, action, operand, action->bytes, action->alignment);
    }
    if (action->kind != ACTION_MOVE)
        check_ties(proof, action);
    check_position(proof, action);
}

// A physical register that no class governs is there by a convention, which must be kept.
static bool is_prescribed(const Proof *proof, const Instruction *original, const Operand *operand) {
    bool tied_elsewhere = operand->tie && !operand_writes(operand) &&
                          original->operands[operand->tie - 1].reg != operand->reg;
    return physical_in(operand) && !tied_elsewhere &&
           (operand_writes(operand)
                ? is_fixed(version_of(proof, SIDE_BEFORE), operand->reg) ||
                      !class_demanded(proof, original, operand)
                : original->opcode != OP_COPY && !class_demanded(proof, original, operand));
}

static void check_register(Proof *proof, const Task *task, const CodeAction *work,
                           const OperandPair *pair) {
    const Instruction *original = &task->action->code;
    Register reg = physical_in(pair->after);
    if (pair->before == pair->after || (reg && reg == register_in(pair->before)))
        return;
    if (is_prescribed(proof, original, pair->before)) {
        report(proof, FINDING_FIXED, work->source, task->action->source,
               "{} has {} where the original must have {r}", mention(proof, work->source),
               operand_name(proof, SIDE_AFTER, pair->after), pair->before->reg);
        return;
    }
    if (operand_writes(pair->after))
        check_not_reserved(proof, work, pair->after);
    uint32_t demanded = class_demanded(proof, &work->code, pair->after);
    if (is_assembly(original) && is_virtual(register_in(pair->before)) &&
        !pair->before->subregister)
        demanded = virtual_of(version_of(proof, SIDE_BEFORE), pair->before->reg)->register_class;
    check_class(proof, work, reg, demanded);
    check_slot(proof, work, pair->after, pair->bytes, 0);
}

static bool results_collide(const Proof *proof, const OperandPair *one, const OperandPair *other) {
    const Target *target = proof->listings.target;
    Register first = physical_in(one->after), second = physical_in(other->after);
    return operand_writes(other->before) && one->before->reg != other->before->reg &&
           (is_virtual(one->before->reg) || is_virtual(other->before->reg)) && first && second &&
           !target->registers.items[first].constant && target_overlap(target, first, second);
}

// Whether an early-clobber result lands on a defined input other than the one tied to it.
static bool destroys_early(Proof *proof, const Task *task, const CodeAction *work,
                           const OperandPair *def, const OperandPair *read) {
    if (!is_read(read) || !register_in(read->before) ||
        (is_physical(def->before->reg) && is_physical(read->before->reg)) ||
        (read->after->tie && &work->code.operands[read->after->tie - 1] == def->after))
        return false;
    TokenRun run = run_of(proof, task, read->before);
    Cells results = cells_of(&proof->storage, SIDE_AFTER, def->after, 0);
    Cells places = cells_read(proof, read);
    for (uint32_t index = 0; index < MINIMUM(run.count, places.count); index++)
        for (uint32_t result = 0; result < results.count; result++)
            if (results.items[result] == places.items[index] &&
                cell_kind(&proof->storage, places.items[index]) != CELL_CONSTANT &&
                !state_undefined(&proof->state, proof->tokens.items[run.first + index]))
                return true;
    return false;
}

void check_paired(Proof *proof, const Task *task, const CodeAction *work, const Reading *reading) {
    const OperandPair *end = reading->pairs + reading->count;
    for (const OperandPair *pair = reading->pairs; pair < end; pair++) {
        check_register(proof, task, work, pair);
        if (!operand_writes(pair->before))
            continue;
        bool early = (pair->before->flags | pair->after->flags) & IS_EARLY_CLOBBER;
        for (const OperandPair *other = reading->pairs; other < (early ? end : pair); other++) {
            if (other < pair && results_collide(proof, pair, other))
                report(proof, FINDING_SHARED_RESULT, work->source, task->action->source,
                       "{} puts two results in {r}", mention(proof, work->source),
                       pair->after->reg);
            if (early && destroys_early(proof, task, work, pair, other))
                report(proof, FINDING_EARLY_CLOBBER, work->source, task->action->source,
                       "{} may write {r} before it reads `{}` from there",
                       mention(proof, work->source), register_in(pair->after),
                       operand_name(proof, SIDE_BEFORE, other->before));
        }
    }
    check_ties(proof, work);
    if (!work->effect)
        check_position(proof, work);
}

void check_repeat(Proof *proof, const CodeAction *original, const CodeAction *work,
                  const Reading *reading) {
    check_added(proof, work);
    const OperandPair *result = reading->pairs, *end = result + reading->count;
    Register written = physical_in(result->after);
    bool early = (result->before->flags | result->after->flags) & IS_EARLY_CLOBBER;
    for (const OperandPair *pair = result; is_judging(proof) && pair < end; pair++) {
        Register read = is_read(pair) ? physical_in(pair->after) : 0;
        check_class(proof, work, read, class_demanded(proof, &work->code, pair->after));
        if (early && read && written && !pair->after->tie &&
            target_overlap(proof->listings.target, written, read))
            report(proof, FINDING_EARLY_CLOBBER, work->source, original->source,
                   "{} may write {r} before it reads `{}` from there", mention(proof, work->source),
                   written, operand_name(proof, SIDE_BEFORE, pair->before));
    }
}

bool check_parameters(Proof *proof) {
    const Function *function = version_of(proof, SIDE_AFTER);
    const Signature *before = version_of(proof, SIDE_BEFORE)->signature,
                    *after = function->signature;
    if (!before || before->infers_parameters || after->infers_parameters)
        return true;
    for (uint32_t index = 0; index < before->parameters.count; index++) {
        Register reg = before->parameters.items[index].reg;
        if (reg && (index >= after->parameters.count || after->parameters.items[index].reg != reg))
            report(proof, FINDING_FIXED, function->first, NULL,
                   "argument {} must arrive in {r}, as the original's heading says", index + 1,
                   reg);
    }
    if (!proof->judgement.findings.count && after->parameters.count != before->parameters.count)
        report(proof, FINDING_FIXED, function->first, NULL,
               "its heading has {n parameter}, but callers pass the original's {}",
               after->parameters.count, before->parameters.count);
    return !proof->judgement.findings.count;
}

// An unknown register is taken to overlap no other, which is safe only if both versions have it.
static const char *unknown_name(const Function *function, const Operand *operand, Bits *unknown,
                                Side side) {
    const Target *target = function->target;
    Register reg = register_in(operand);
    if (is_virtual(reg) && !class_of(function, reg)->known)
        return virtual_of(function, reg)->name;
    if (reg && operand->subregister && !target->subregisters.items[operand->subregister].known)
        return target->subregisters.items[operand->subregister].name;
    if (!is_physical(reg) || physical_of(function, reg)->known)
        return NULL;
    if (side == SIDE_BEFORE)
        bits_add(unknown, reg);
    return bits_has(unknown, reg) ? NULL : physical_of(function, reg)->name;
}

bool check_described(Proof *proof) {
    const Instruction *start = version_of(proof, SIDE_AFTER)->first;
    OWNED Bits unknown = {0};
    if (!proof->listings.target->described) {
        report(proof, FINDING_UNDESCRIBED, start, NULL,
               "the target has no description that says which registers overlap");
        return false;
    }
    for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        vector_each (const CodeAction, action, &proof->listings.sides[side].actions) {
            each_operand (operand, &action->code) {
                const char *name = unknown_name(version_of(proof, side), operand, &unknown, side);
                if (!name)
                    continue;
                report(proof, FINDING_UNDESCRIBED, side == SIDE_AFTER ? action->source : start,
                       side == SIDE_AFTER ? NULL : action->source,
                       "the description does not say how wide {} is, in `{}`", name,
                       quote(proof, side, action->source));
                return false;
            }
        }
    }
    return true;
}
