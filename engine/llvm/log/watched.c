// An allocator that was watched: its events are read from the log and given to the recorder, and
// what they lead to is compared with the dumps that follow.
#include "engine/llvm/log/replay.h"

#include "engine/ir/edit.h"
#include "engine/ir/slots.h"
#include "engine/llvm/decisions/record.h"
#include "engine/llvm/watcher/protocol.h"

#include <string.h>

// The translator

// A slot is made in each turn at most, so a number far beyond the last is no slot's.
enum { MOST_UNSEEN_OBJECTS = 1 << 16 };

static Register find_register(void *context, const char *name) {
    const Replay *replay = context;
    uint32_t index = names_find(&replay->register_names, name, strlen(name));
    return index != NAME_ABSENT && bits_has(&replay->introduced, index) ? index | VIRTUAL_BIT : 0;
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
    each_member(member, head) {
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

void replay_decisions(Replay *replay) {
    OWNED AllocatorEvents events = {0};
    OWNED Text cause = {0};
    Arena arena = {0};
    read_events(replay, &events, &arena);
    replay->flow_changed = false;
    replay_announce(replay, replay->place);
    Translator translator = {replay, find_register, find_slot, read_instruction};
    if (!record_decisions(replay->function, &events, &translator, &replay->indexes, &cause) &&
        replay->disagreement && !replay->disagreement->length)
        text_add(replay->disagreement, cause.bytes);
    dump_free(&replay->dump);
    arena_free(&arena);
}

// The trial

#define disagree(replay, ...)                                                                      \
    ((replay)->disagreement->length                                                                \
         ? (void)0                                                                                 \
         : describe((replay)->disagreement, (replay)->function, __VA_ARGS__))

void compare_decided_code(Replay *replay) {
    const Instruction *entry = replay->function->first;
    const Dump *dump = &replay->dump;
    each_entry (fresh, dump->code) {
        while (entry && entry->debug)
            entry = entry->next;
        if (fresh->debug)
            continue;
        if (!entry || member_key(entry) != member_key(fresh) ||
            (fresh->block && given_index(replay->function, entry) !=
                                 dump->indexes.items[fresh->line - dump->first_line])) {
            disagree(replay, "they lead to other code than line {} of the log", fresh->line);
            return;
        }
        entry = entry->next;
    }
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
