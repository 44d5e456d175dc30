// An allocator that was watched: its events are read from the log and given to the recorder, and
// what they lead to is compared with the dumps that follow.
#include "engine/llvm/log/replay.h"

#include "engine/ir/edit.h"
#include "engine/ir/slots.h"
#include "engine/llvm/decisions/record.h"
#include "engine/llvm/watcher/protocol.h"

#include <string.h>

// The translator

static Register find_register(void *context, const char *name) {
    const Replay *replay = context;
    uint32_t index = names_find(&replay->register_names, name, strlen(name));
    return index != NAME_ABSENT && bits_has(&replay->introduced, index) ? index | VIRTUAL_BIT : 0;
}

static Register make_register(void *context, const char *name, const char *register_class) {
    Replay *replay = context;
    if (!*name || !name[1])
        return 0;
    Function *function = replay->function;
    uint32_t number = *register_class
                          ? target_class(function->target, register_class, strlen(register_class))
                          : 0;
    Register reg =
        adopt_register(replay, &(VirtualRegister){.name = name, .register_class = number});
    introduce_registers(
        replay, &(Instruction){.operands = (Operand[]){def_of(reg, 0)}, .operand_count = 1});
    if (number && number != class_number_of(function, reg))
        edit_set_class(function, reg, number);
    return reg;
}

static uint32_t find_slot(void *context, uint32_t number) {
    Replay *replay = context;
    if (number > replay->slots.count + MOST_UNSEEN_OBJECTS)
        return 0;
    vector_extend(&replay->slots, number + 1);
    if (!replay->slots.items[number]) {
        replay->function->next_stack_number = number;
        replay->slots.items[number] = edit_new_spill_slot(replay->function, 1, 1) + 1;
    }
    return replay->slots.items[number];
}

static bool adopt_blocks(const Function *function, Instruction *model) {
    each_operand (operand, model) {
        if (operand->kind != OPERAND_BLOCK)
            continue;
        Block *block = function->first->block;
        while (block && block->number != operand->block->number)
            block = block->end->block;
        if (!(operand->block = block))
            return false;
    }
    return true;
}

static Instruction *read_instruction(void *context, const char *text) {
    Replay *replay = context;
    Function *function = replay->function;
    Error ignored;
    dump_free(&replay->dump);
    if (!dump_read_instruction(replay->module, text, &replay->dump, &ignored))
        return NULL;
    const Function *code = replay->dump.code;
    Instruction *head = code->end->previous->block->label->next;
    if (head == code->end || head->debug || head->bundled)
        return NULL;
    adopt_operands(replay, code);
    each_member (member, head) {
        if (!adopt_blocks(function, member))
            return NULL;
        *member = model_of(replay, member);
        member->line = 0;
    }
    vector_each (const VirtualRegister, fresh, &code->virtuals) {
        Register reg = find_register(replay, fresh->name);
        if (reg && fresh->register_class)
            edit_set_class(function, reg, fresh->register_class);
    }
    return head;
}

static void read_events(const Replay *replay, AllocatorEvents *events, Arena *arena) {
    LineReader lines = {.file = ((const Log *)replay->module->source)->file};
    bool found = !fseeko(lines.file, replay->place->events, SEEK_SET);
    for (char *line;
         found && (line = log_next_line(&lines)) && strcmp(line, WATCHER_PREFIX "end") != 0;)
        if (string_starts_with(line, WATCHER_PREFIX))
            read_watched_line(events, arena, line + strlen(WATCHER_PREFIX));
    free(lines.line);
}

static void read_debug_events(const Replay *replay, AllocatorEvents *events, Arena *arena) {
    bool allocates = is_allocator(replay->place);
    DebugLines lines =
        log_read_section(replay->module, replay->place->events - 1, allocates, arena);
    if (allocates)
        read_debug_allocation(events, arena, &lines, replay->function);
    else
        read_debug_joins(events, arena, &lines);
    vector_free(&lines);
}

static uint64_t steps_so_far(const Function *function) {
    return explaining(function) ? function->reporter->steps : 0;
}

void replay_decisions(Replay *replay) {
    OWNED AllocatorEvents events = {0};
    OWNED Text cause = {0};
    Arena arena = {0};
    bool from_debug = replay->place->debug_events;
    (from_debug ? read_debug_events : read_events)(replay, &events, &arena);
    replay->flow_changed = false;
    replay_announce(replay, replay->place);
    Translator translator = {replay, find_register, from_debug ? make_register : NULL, find_slot,
                             read_instruction};
    uint64_t steps = steps_so_far(replay->function);
    if (!record_decisions(replay->function, &events, &translator, &replay->indexes, &cause) &&
        replay->disagreement && !replay->disagreement->length)
        text_add(replay->disagreement, cause.bytes);
    if (from_debug && steps == steps_so_far(replay->function))
        explain(replay->function, STEP_NOTHING, OBSERVED,
                "The log gives no decision that passwalk can follow.");
    dump_free(&replay->dump);
    arena_free(&arena);
}

// The trial

#define disagree(replay, ...)                                                                      \
    ((replay)->disagreement->length                                                                \
         ? (void)0                                                                                 \
         : describe((replay)->disagreement, (replay)->function, __VA_ARGS__))

// The first entry of the dump that the function lacks, or NULL.
static const Instruction *first_difference(const Replay *replay) {
    const Instruction *entry = replay->function->first;
    const Dump *dump = &replay->dump;
    each_entry (fresh, dump->code) {
        while (entry && entry->debug)
            entry = entry->next;
        if (fresh->debug)
            continue;
        if (!entry || member_key(entry) != member_key(fresh) ||
            (fresh->block && given_index(replay->function, entry) !=
                                 dump->indexes.items[fresh->line - dump->first_line]))
            return fresh;
        entry = entry->next;
    }
    return NULL;
}

void compare_decided_code(Replay *replay) {
    const Instruction *fresh = replay->place->debug_events ? NULL : first_difference(replay);
    if (fresh)
        disagree(replay, "they lead to other code than line {} of the log", fresh->line);
}

bool begin_unprinted_edits(Replay *replay) {
    const Block *block = replay->function->first->block;
    each_block (fresh, replay->dump.code) {
        if (!block || replay->blocks.items[fresh->id] != block || replay->sources.items[fresh->id])
            edit_forget_indexes(replay->function);
        block = block ? block->end->block : NULL;
    }
    replay_flow(replay);
    bool differs = first_difference(replay);
    if (differs)
        edit_forget_indexes(replay->function);
    return differs;
}

void end_unprinted_edits(Replay *replay) {
    if (take_printed_indexes(replay))
        explain(replay->function, STEP_RENUMBER, OBSERVED,
                "That is all that the log left unsaid. The slot indexes are LLVM's again.");
}

// With no description there is no telling which part is which.
static bool is_rewritten_as(const Function *function, const Operand *operand, Register physical) {
    Register assigned = virtual_of(function, operand->reg)->placement.assigned;
    const PhysicalRegister *whole = physical_of(function, assigned);
    if (!operand->subregister)
        return assigned == physical;
    if (whole->known && function->target->subregisters.items[operand->subregister].known)
        return target_sub_register(function->target, assigned, operand->subregister) == physical;
    return true;
}

void compare_assignments(Replay *replay) {
    const Function *function = replay->function;
    vector_each (const Substitution, change, &replay->substitutions) {
        const Operand *operand = &kept_as(replay, change->place)->operands[change->operand];
        const Placement *placement = &virtual_of(function, change->from)->placement;
        if (!replay->by_index || !is_physical(change->to))
            continue;
        // One that never had a turn was placed by a pass of the target's own.
        if (placement->assigned ? !is_rewritten_as(function, operand, change->to)
                                : placement->weight > 0)
            disagree(replay, "{r} ends in {r}, where it was not seen to go", change->from,
                     change->to);
    }
}
