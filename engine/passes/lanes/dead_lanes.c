// Dead lanes. A register that is put together from parts often has some that hold nothing, or that
// nobody reads. This pass says so in flags, before copies are made for them.
//
//     %a = IMPLICIT_DEF                           dead %a = IMPLICIT_DEF
//     %b = LOAD                                   %b = LOAD
//     %c = LOAD                            =>     dead %c = LOAD
//     %t = REG_SEQUENCE %a, %b, %c                %t = REG_SEQUENCE undef %a, %b, undef %c
//     STORE %t.qsub0_qsub1                        STORE %t.qsub0_qsub1
#include "engine/analysis/obstacles.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"
#include "engine/passes/lane_names.h"
#include "engine/passes/lanes/lane_flow.h"
#include "engine/passes/passes.h"

// The flow

static void explain_defined(const LaneFlow *flow, Register reg) {
    Function *function = flow->function;
    const RegisterLanes *lanes = lanes_of(flow, reg);
    if (lanes->first == lanes->end || lanes->defined == class_of(function, reg)->lanes)
        return;
    explain_heading(function, "input\tfills\tdefines");
    for (uint32_t index = lanes->first; index < lanes->end; index++) {
        const Channel *channel = &flow->channels.items[index];
        explain_row(function, "{}\t{}\t{}",
                    subregister_phrase(function, channel_source(channel)->reg,
                                       channel->piece.source_subregister),
                    lanes_phrase(function, reg, channel->shown),
                    lanes_phrase(function, reg, channel_gives(flow, channel)));
    }
    explain(function, STEP_DEFINED_LANES, "forward",
            "{r} has {} defined: the {} at {i} passes on only what its inputs define.", reg,
            lanes->defined
                ? phrase(function, "only {}", lanes_phrase(function, reg, lanes->defined))
                : "no lane",
            opcode_of(function, lanes->def)->name, lanes->def);
}

static void explain_used(const LaneFlow *flow, Register reg) {
    Function *function = flow->function;
    const RegisterLanes *lanes = lanes_of(flow, reg);
    if (lanes->used == class_of(function, reg)->lanes || !lanes->defined ||
        register_use_count(function, reg) < 2)
        return;
    bool passed_on = false;
    explain_heading(function, "at\treader\tuses");
    each_user (reader, function, reg) {
        each_use (operand, reader, reg) {
            if (!operand_reads(operand) || reader->debug)
                continue;
            passed_on |= channel_at(flow, reader, operand) != NULL;
            explain_row(function, "{i}\t{}\t{}", reader, opcode_of(function, reader)->name,
                        lanes_phrase(function, reg, operand_uses(flow, reader, operand)));
        }
    }
    explain_about(function, lanes->def);
    explain(function, STEP_USED_LANES, passed_on ? "backward" : "parts-read",
            "{r} has {} used: {}.", reg,
            lanes->used ? phrase(function, "only {}", lanes_phrase(function, reg, lanes->used))
                        : "no lane",
            passed_on ? "a copy uses only what is used of its result" : "no reader names the rest");
}

// Registers with every lane defined and used make no step.
static void explain_flow(const LaneFlow *flow) {
    Function *function = flow->function;
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand_writes(operand) && is_virtual(operand->reg))
                explain_defined(flow, operand->reg);
    for (const Instruction *entry = function->end; entry; entry = entry->previous)
        each_operand (operand, entry)
            if (operand_writes(operand) && is_virtual(operand->reg))
                explain_used(flow, operand->reg);
}

// The flags

static void add_flag(const LaneFlow *flow, Instruction *instruction, const Operand *operand,
                     uint16_t flag) {
    Function *function = flow->function;
    edit_flags(function, instruction, operand, (operand->flags & ~IS_KILLED) | flag);
    const Channel *channel = flag == IS_UNDEF ? channel_at(flow, instruction, operand) : NULL;
    Register shown[] = {operand->reg, channel ? instruction->operands[0].reg : 0};
    explain_heading(function, "register\tdefined\tused");
    for (const Register *reg = shown; reg < shown + COUNT_OF(shown) && *reg; reg++)
        explain_row(function, "{r}\t{}\t{}", *reg,
                    lanes_phrase(function, *reg, lanes_of(flow, *reg)->defined),
                    lanes_phrase(function, *reg, lanes_of(flow, *reg)->used));
}

static void judge_def(const LaneFlow *flow, Instruction *instruction, const Operand *def) {
    if (lanes_of(flow, def->reg)->used || def->flags & IS_DEAD)
        return;
    add_flag(flow, instruction, def, IS_DEAD);
    explain(flow->function, STEP_MARK_DEAD, "no-lane-used",
            "Mark the def of {r} at {i} dead: none of its lanes is used.", def->reg, instruction);
}

// Returns whether the masks must be found again: a read from another register file was counted as
// a use, and is one no longer.
static bool judge_read(const LaneFlow *flow, Instruction *instruction, const Operand *read) {
    Function *function = flow->function;
    const RegisterLanes *lanes = lanes_of(flow, read->reg);
    const Channel *channel = channel_at(flow, instruction, read);
    Lanes defined = lanes->defined & operand_lanes(function, read);
    bool unused_input = channel && !channel_is_used(flow, channel);
    if (defined & lanes->used && !unused_input)
        return false;
    add_flag(flow, instruction, read, IS_UNDEF);
    explain_about_register(function, read->reg);
    explain(function, STEP_MARK_UNDEF,
            !defined       ? "not-defined"
            : unused_input ? "result-unused"
                           : "not-used",
            "Mark the read of {} at {i} undef: {}.",
            subregister_phrase(function, read->reg, read->subregister), instruction,
            !defined       ? "none of the lanes that it names is defined"
            : unused_input ? phrase(function, "nothing uses what it puts into {r}",
                                    instruction->operands[0].reg)
                           : "those of its lanes that are defined are not used");
    return defined & lanes->used && channel->crosses;
}

static bool set_flags(const LaneFlow *flow) {
    bool again = false;
    each_entry (entry, flow->function) {
        each_operand (operand, entry) {
            if (!is_virtual(register_in(operand)) || entry->debug)
                continue;
            if (operand_writes(operand))
                judge_def(flow, entry, operand);
            else if (operand_reads(operand))
                again |= judge_read(flow, entry, operand);
        }
    }
    return again;
}

static bool run(Run *run) {
    Function *function = run->function;
    if (explain_untracked(function))
        return true;
    LaneFlow flow = {.function = function};
    lane_flow_solve(&flow);
    if (explaining(function))
        explain_flow(&flow);
    while (set_flags(&flow) && keep_going(function, "dead-lanes", 0, 1)) {
        lane_flow_solve(&flow);
        explain(function, STEP_ROUND, "crossing-copy",
                "Follow the lanes again: a copy between register files counted as a use of all "
                "that it names, and now reads nothing.");
    }
    lane_flow_free(&flow);
    return true;
}

static bool obstacle(Function *function, Text *reason) {
    if (!function->tracks_lanes)
        return false;
    each_entry (entry, function) {
        if (entry->bundled) {
            text_add(reason, "it has bundles, whose members read each other's lanes unseen");
            return true;
        }
    }
    return lacks_description(function, "what lanes there are", reason) ||
           allocated_already(function, reason);
}

// Once registers are written twice, it is too late to learn much.
static bool wanted(const Function *function, const PassOptions *options) {
    (void)options;
    OWNED Bits twice = {0};
    return function->tracks_lanes && function->target->described &&
           find_redefined(function, &twice) && !twice.count;
}

const Pass dead_lanes_pass = {
    .name = "dead-lanes",
    .summary = "Follows lanes through copies, and flags what is never defined or never used.",
    .wanted = wanted,
    .obstacle = obstacle,
    .run = run,
};
