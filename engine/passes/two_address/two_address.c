// Two-address lowering. Many instructions overwrite one of their inputs: that input is "tied" to
// the result, and both must name one register.
//
//     %c = ADD %a, %b      =>      %c = COPY %a
//                                  %c = ADD %c, %b
//
// REG_SEQUENCE and INSERT_SUBREG, which build a register from parts, become copies here too.
// After sink.c has moved what it can, every choice is made, and only then carried out.
#include "engine/alloc/code/forms.h"
#include "engine/analysis/obstacles.h"
#include "engine/check/verifier.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"
#include "engine/passes/passes.h"
#include "engine/passes/two_address/choice.h"

static void explain_inputs(Function *function, const TieChoice *choice) {
    if (!choice->other)
        return;
    explain_heading(function, "input\trole\tvalue dies here");
    explain_row(function, "{r}\ttied\t{}", choice->tied, choice->tied_dies ? "yes" : "no");
    explain_row(function, "{r}\tother\t{}", choice->other, choice->other_dies ? "yes" : "no");
}

static const char *choice_reason(Function *function, const TieChoice *choice) {
    return phrase(function, choice->reason, choice->tied, choice->other);
}

static void commute(Function *function, const TieChoice *choice) {
    Instruction *instruction = choice->instruction;
    apply_rewrite(function, instruction, choice->commute, 0);
    explain_inputs(function, choice);
    explain(function, STEP_COMMUTE, choice->rule,
            "Tie {r} to {r} instead of {r}, by swapping the inputs at {i}: {}.", choice->other,
            instruction->operands[0].reg, choice->tied, instruction,
            choice_reason(function, choice));
}

static bool untie(Function *function, const TieChoice *choice) {
    Instruction *instruction = choice->instruction;
    const Rewrite *rewrite = find_rewrite(function, instruction, REWRITE_THREE_ADDRESS, 0);
    if (!rewrite)
        return false;
    const char *old = opcode_of(function, instruction)->name;
    apply_rewrite(function, instruction, rewrite, 0);
    explain_about_register(function, instruction->operands[0].reg);
    explain(
        function, STEP_THREE_ADDRESS, choice->input_dies ? "physical-conflict" : "source-survives",
        "Turn the {} at {i} into {}, which has no tie and needs no copy: {r} {}.", old, instruction,
        opcode_of(function, instruction)->name, choice->commute ? choice->other : choice->tied,
        choice->input_dies ? "comes from one physical register and the result goes to another"
                           : "lives on, so a copy of it would stay");
    return true;
}

// Other reads of the source take the copy too, so that the source can die at the copy.
static void rename_other_reads(Function *function, Instruction *instruction, Operand source,
                               Operand result) {
    if (result.flags & IS_EARLY_CLOBBER || result.subregister || !is_virtual(result.reg) ||
        !is_virtual(source.reg))
        return;
    uint32_t result_class = class_number_of(function, result.reg);
    bool same_class = !source.subregister && class_number_of(function, source.reg) == result_class;
    for (uint32_t index = 0; index < instruction->operand_count; index++) {
        Operand read = instruction->operands[index], renamed = use_of(result.reg, 0);
        if (register_in(&read) != source.reg || read.subregister != source.subregister ||
            read.tie || operand_writes(&read))
            continue;
        renamed.flags = read.flags & (uint16_t)~IS_KILLED;
        bool ruled = index < opcode_of(function, instruction)->operand_count &&
                     instruction->opcode != OP_INLINEASM;
        if (same_class || (ruled && class_as_operand(function, &renamed, instruction->opcode,
                                                     index) == result_class))
            edit_operand(function, instruction, index, renamed);
    }
}

// Outside SSA the result may be another input too, which a copy into it would destroy.
static void protect_result(Function *function, Instruction *instruction, uint32_t index) {
    Operand result = instruction->operands[index], temporary = result;
    bool is_input = false;
    each_operand (operand, instruction)
        is_input |= register_in(operand) == result.reg && !operand_writes(operand) &&
                    operand_reads(operand);
    if (!is_input || !is_virtual(result.reg))
        return;
    temporary.reg = edit_derive_register(function, result.reg);
    temporary.flags |= result.subregister ? IS_UNDEF : 0;
    edit_operand(function, instruction, index, temporary);
    edit_insert_copy(function, instruction->next, result, use_of(temporary.reg, result.subregister),
                     ROLE_TIE_COPY, instruction);
    explain_note(function, "{r} is an input here too, so the result passes through {r}.",
                 result.reg, temporary.reg);
}

static void meet_tie(Function *function, const TieChoice *choice, uint32_t index) {
    Instruction *instruction = choice->instruction;
    Operand source = instruction->operands[index];
    uint32_t result_index = source.tie - 1U;
    source.flags |= source.reg ? 0 : IS_UNDEF; // RISC-V's vector code ties $noreg
    if (operand_reads(&source))
        protect_result(function, instruction, result_index);
    Operand result = instruction->operands[result_index],
            input = use_of(result.reg, result.subregister);
    input.flags = source.flags & (IS_UNDEF | IS_IMPLICIT);
    edit_operand(function, instruction, index, input);
    if (!operand_reads(&source)) {
        explain(function, STEP_TIE, "undefined-input",
                "Rename the tied input at {i} to {r}, with no copy: it is undefined, so any "
                "contents will do.",
                instruction, result.reg);
        return;
    }
    const Instruction *copy =
        edit_insert_copy(function, instruction, result, source, ROLE_TIE_COPY, instruction);
    rename_other_reads(function, instruction, source, result);
    result.flags &= (uint16_t)~IS_UNDEF;
    edit_operand(function, instruction, result_index, result);

    explain_about(function, copy);
    if (choice->rule && !choice->commute) {
        explain_inputs(function, choice);
        explain_note(function, "The inputs are not swapped: {}.", choice_reason(function, choice));
    }
    explain(
        function, STEP_TIE,
        !choice->tied        ? "tied-input"
        : choice->input_dies ? "source-dies"
                             : "source-survives",
        "Copy {r} into {r} first, because the {} at {i} overwrites that input with its result{}.",
        source.reg, result.reg, opcode_of(function, instruction)->name, instruction,
        !choice->tied ? ""
        : choice->input_dies
            ? "; the source dies here, so the copy may well go again"
            : "; the source's value is still needed, so the copy is likely to stay");
}

static void become_copy(Function *function, Instruction *instruction, Operand result,
                        Operand source) {
    source.flags &= IS_UNDEF;
    result.tie = source.tie = 0;
    Instruction model = *instruction;
    model.opcode = OP_COPY;
    model.operands = (Operand[]){result, source};
    model.operand_count = 2;
    model.role = ROLE_PART_COPY;
    edit_replace(function, instruction, &model);
}

static Operand subregister_of_result(const Instruction *instruction, uint32_t subregister,
                                     bool first) {
    Operand piece = def_of(instruction->operands[0].reg, subregister);
    piece.flags |= first ? IS_UNDEF : 0;
    return piece;
}

static void lower_insert(Function *function, Instruction *insert) {
    Operand base = insert->operands[1], piece = insert->operands[2];
    Register result = insert->operands[0].reg;
    uint32_t subregister = insert->operands[3].number;
    bool undefined = !operand_reads(&base);
    if (!undefined && base.reg != result)
        explain_about(function, edit_insert_copy(function, insert, def_of(result, 0), base,
                                                 ROLE_TIE_COPY, insert));
    become_copy(function, insert, subregister_of_result(insert, subregister, undefined), piece);
    explain_about(function, insert);
    if (undefined)
        explain(function, STEP_INSERT_SUBREG, "undefined-base",
                "INSERT_SUBREG becomes a copy into {r}.{p} from {r}, marked undef because the "
                "other lanes hold nothing.",
                result, subregister, piece.reg);
    else if (base.reg == result)
        explain(function, STEP_INSERT_SUBREG, "own-base",
                "INSERT_SUBREG becomes a copy into {r}.{p} from {r}: the other lanes are in place "
                "already.",
                result, subregister, piece.reg);
    else
        explain(function, STEP_INSERT_SUBREG, "copy-base",
                "INSERT_SUBREG becomes two copies into {r}: all of {r}, then {r} over its {p}.",
                result, base.reg, piece.reg, subregister);
}

static void lower_extract(Function *function, Instruction *extract) {
    Operand source = extract->operands[1];
    source.subregister =
        (uint16_t)target_compose(function->target, source.subregister, extract->operands[2].number);
    become_copy(function, extract, extract->operands[0], source);
    explain(function, STEP_EXTRACT_SUBREG, "part-copy",
            "EXTRACT_SUBREG at {i} becomes a copy into {r} from {r}.{p}.", extract,
            extract->operands[0].reg, source.reg, source.subregister);
}

static void lower_sequence(Function *function, Instruction *sequence) {
    Register result = sequence->operands[0].reg;
    uint32_t copies = 0;
    explain_about_register(function, result);
    explain_heading(function, "part\tsource");
    for (uint32_t index = 1; index < sequence->operand_count; index += 2) {
        Operand source = sequence->operands[index];
        uint32_t subregister = sequence->operands[index + 1].number;
        explain_row(function, operand_reads(&source) ? "{p}\t{r}" : "{p}\tundefined: no copy",
                    subregister, source.reg);
        if (!operand_reads(&source))
            continue;
        explain_about_register(function, source.reg);
        explain_about(function,
                      edit_insert_copy(function, sequence,
                                       subregister_of_result(sequence, subregister, !copies++),
                                       source, ROLE_PART_COPY, sequence));
    }
    if (!copies)
        explain_about(function, edit_insert_implicit_def(function, sequence, def_of(result, 0),
                                                         ROLE_PART_COPY, sequence));
    edit_remove(function, sequence);
    if (copies)
        explain(function, STEP_REG_SEQUENCE, "part-copies",
                "REG_SEQUENCE becomes {n copy} into parts of {r}; the first is marked undef, as it "
                "has no earlier lanes to keep.",
                copies, result);
    else
        explain(function, STEP_REG_SEQUENCE, "all-undefined",
                "REG_SEQUENCE becomes an IMPLICIT_DEF of {r}: none of its inputs is defined.",
                result);
}

static void lower_ties(Function *function, const TieChoice *choice) {
    Instruction *instruction = choice->instruction;
    if (choice->commute)
        commute(function, choice);
    if (choice->untie && untie(function, choice))
        return;
    for (uint32_t index = 0; index < instruction->operand_count; index++) {
        const Operand *input = &instruction->operands[index];
        const Operand *result = input->tie ? &instruction->operands[input->tie - 1] : NULL;
        if (result && !operand_writes(input) &&
            (result->reg != input->reg || result->subregister != input->subregister))
            meet_tie(function, choice, index);
    }
}

static bool run(Run *run) {
    Function *function = run->function;
    OWNED VECTOR(TieChoice) choices = {0};
    // A textbook's code stays in the order that it was written in.
    if (!function->signature)
        sink_below_last_reads(function);
    each_entry (entry, function)
        if (needs_lowering(entry))
            vector_push(&choices, choose_for_tie(function, entry));
    for (uint32_t index = 0;
         index < choices.count && keep_going(function, "two-address", index, choices.count);
         index++) {
        Instruction *instruction = choices.items[index].instruction;
        if (instruction->opcode == OP_REG_SEQUENCE)
            lower_sequence(function, instruction);
        else if (instruction->opcode == OP_INSERT_SUBREG)
            lower_insert(function, instruction);
        else if (instruction->opcode == OP_EXTRACT_SUBREG)
            lower_extract(function, instruction);
        else
            lower_ties(function, &choices.items[index]);
    }
    return true;
}

// Whether the copy for some tie would overwrite a physical register that another operand reads.
static bool copy_destroys_input(const Function *function, const Instruction *instruction) {
    each_operand (result, instruction) {
        if (!result->tie || !operand_writes(result) || !is_physical(result->reg) ||
            instruction->operands[result->tie - 1].reg == result->reg)
            continue;
        each_operand (input, instruction)
            if (is_physical(register_in(input)) && operand_reads(input) &&
                target_overlap(function->target, input->reg, result->reg))
                return true;
    }
    return false;
}

static bool overwrites_another_input(const Instruction *instruction) {
    each_operand (result, instruction)
        if (result->tie && operand_writes(result) &&
            instruction->operands[result->tie - 1].reg != result->reg &&
            instruction_reads(instruction, result->reg))
            return true;
    return false;
}

// What keeps an instruction that needs lowering from it, as the end of a sentence.
static const char *lowering_fault(const Function *function, const Instruction *instruction) {
    if (instruction->bundled || instruction->next->bundled)
        return "is in a bundle, where no copy can go";
    if (copy_destroys_input(function, instruction))
        return "ties its result to a physical register that another input needs";
    if (has_flag(function, instruction, OPCODE_TERMINATOR) &&
        (instruction != block_first_terminator(function, instruction->block) ||
         overwrites_another_input(instruction)))
        return "would need a copy after a branch";
    uint32_t opcode = instruction->opcode;
    if (opcode != OP_REG_SEQUENCE && opcode != OP_INSERT_SUBREG && opcode != OP_EXTRACT_SUBREG)
        return NULL;
    const Operand *whole = &instruction->operands[opcode == OP_EXTRACT_SUBREG];
    if (!is_virtual(whole->reg) || instruction->operands[0].subregister)
        return "does not work on a whole virtual register";
    for (uint32_t index = 1; index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        if (operand->kind == OPERAND_IMMEDIATE)
            return "gives a sub-register index as a number, whose meaning depends on LLVM's "
                   "version";
        if (register_in(operand) == instruction->operands[0].reg && opcode != OP_EXTRACT_SUBREG &&
            (opcode == OP_REG_SEQUENCE || index != 1))
            return "reads its own result";
    }
    return NULL;
}

static bool obstacle(Function *function, Text *reason) {
    const char *need = "which operands are tied";
    if (lacks_description(function, need, reason))
        return true;
    each_entry (entry, function) {
        if (lacks_opcode(function, entry, need, reason))
            return true;
        const char *fault = needs_lowering(entry) ? lowering_fault(function, entry) : NULL;
        if (fault) {
            text_format(reason, "the %s on line %u %s", opcode_of(function, entry)->name,
                        entry->line, fault);
            return true;
        }
    }
    return false;
}

// Textbook code has its ties met as it is written, until `ssa` renames the results.
static bool wanted(const Function *function, const PassOptions *options) {
    bool renamed = ssa_pass.wanted(function, options);
    each_entry (entry, function)
        if (needs_lowering(entry) || (renamed && entry->operand_count && entry->operands->tie) ||
            (entry->opcode != OP_NONE && !opcode_of(function, entry)->known))
            return has_virtual_registers(function);
    return false;
}

const Pass two_address_pass = {
    .name = "two-address",
    .summary = "Makes each tied input name its result's register, by a copy or a cheaper form.",
    .wanted = wanted,
    .obstacle = obstacle,
    .run = run,
    .promises = PROMISE_TIES_MET,
};
