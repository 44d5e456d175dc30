// The steps for instructions. Each change is a step, but for those that plainly belong together:
// the copies that replace a PHI, and a run of instructions that another run replaces.
#include "engine/llvm/log/replay.h"

#include "engine/formats/mir/debug_info.h"
#include "engine/ir/edit.h"

#include <string.h>

// Places in the two versions. Either may be NO_PARTNER.
typedef struct Change {
    uint32_t old, fresh;
    uint32_t leader, order; // changes with one leader share a step
} Change;

typedef struct Editor {
    Replay *replay;
    Function *function;
    VECTOR(Change) changes;
    Instructions made; // by place in the dump: the function's instruction, once there is one
} Editor;

// Edits

Instruction model_of(Replay *replay, Instruction *fresh) {
    introduce_registers(replay, fresh);
    each_operand (operand, fresh)
        operand->text = replay_keep(replay, operand->text);
    Instruction model = *fresh;
    model.flags = replay_keep(replay, fresh->flags);
    model.annotations = replay_keep(replay, fresh->annotations);
    model.memory = replay_keep(replay, fresh->memory);
    return model;
}

void rewrite_as(Replay *replay, Instruction *kept, Instruction *fresh) {
    each_member (member, fresh) {
        Instruction model = model_of(replay, member);
        edit_replace(replay->function, kept, &model);
        kept = kept->next;
    }
}

static void remove_bundle(Function *function, Instruction *head) {
    each_member (member, head)
        edit_remove(function, member);
}

// It goes after the instruction before it in the dump, and after any that are about to leave.
static Instruction *insert(Editor *editor, uint32_t place) {
    Replay *replay = editor->replay;
    Instruction *fresh = replay->fresh.heads.items[place];
    if (!fresh->debug)
        edit_forget_indexes(editor->function);
    const Block *block = replay->blocks.items[fresh->block->id];
    uint32_t after = place;
    while (after > replay->fresh.first_in.items[block->id] && !editor->made.items[after - 1])
        after--;
    Instruction *next = after > replay->fresh.first_in.items[block->id]
                            ? editor->made.items[after - 1]->next
                            : block->label->next;
    while (next->bundled || bits_has(&replay->leaving, next->id))
        next = next->next;
    each_member (member, fresh) {
        Instruction model = model_of(replay, member);
        Instruction *made = edit_insert(editor->function, next, &model);
        if (member == fresh)
            editor->made.items[place] = made;
    }
    return editor->made.items[place];
}

// Listing the changes

static void add_change(Editor *editor, uint32_t old, uint32_t fresh) {
    uint32_t order = editor->changes.count;
    vector_push(&editor->changes, (Change){old, fresh, order, order});
}

// What leaves and what comes between two instructions that stay.
static void list_gap(Editor *editor, uint32_t old, uint32_t old_end, uint32_t fresh,
                     uint32_t fresh_end) {
    const Replay *replay = editor->replay;
    uint32_t first = editor->changes.count;
    for (; old < old_end; old++) {
        const Instruction *head = replay->old.heads.items[old];
        if (!head->debug && !head->removed && bits_has(&replay->lost, head->id))
            add_change(editor, old, NO_PARTNER);
    }
    bool replaces = editor->changes.count > first;
    for (; fresh < fresh_end; fresh++) {
        if (replay->fresh.heads.items[fresh]->debug)
            continue;
        add_change(editor, replay->fresh.distant.items[fresh], fresh);
        if (!replaces || vector_last(&editor->changes).old != NO_PARTNER)
            continue;
        vector_last(&editor->changes).leader = first;
        for (Change *removal = &editor->changes.items[first + 1];
             removal->fresh == NO_PARTNER && removal->leader != first; removal++)
            removal->leader = first;
    }
}

static void list_block(Editor *editor, const Block *block) {
    const Replay *replay = editor->replay;
    uint32_t old = replay->old.first_in.items[block->id];
    uint32_t fresh = replay->fresh.first_in.items[block->id];
    uint32_t end = replay->fresh.end_in.items[block->id];
    for (uint32_t place = fresh; place < end; place++) {
        const Instruction *kept = kept_as(replay, place);
        if (!kept || kept->debug)
            continue;
        uint32_t partner = replay->fresh.partners.items[place];
        list_gap(editor, old, partner, fresh, place);
        if (!are_alike(kept, replay->fresh.heads.items[place], LIKE_IN_ESSENCE))
            add_change(editor, partner, place);
        old = partner + 1;
        fresh = place + 1;
    }
    list_gap(editor, old, replay->old.end_in.items[block->id], fresh, end);
}

static int compare_changes(const void *left, const void *right) {
    const Change *one = left, *other = right;
    return one->leader != other->leader ? COMPARE(one->leader, other->leader)
                                        : COMPARE(one->order, other->order);
}

// A copy that was made for a PHI or a tie joins the change to that instruction.
static void group_changes(Editor *editor) {
    const Replay *replay = editor->replay;
    OWNED uint32_t *leader_of = memory_allocate(editor->function->entries.count, sizeof *leader_of);
    vector_each (const Change, change, &editor->changes)
        if (change->old != NO_PARTNER)
            leader_of[replay->old.heads.items[change->old]->id] = change->leader + 1;
    vector_each (Change, change, &editor->changes) {
        const Instruction *fresh =
            change->old == NO_PARTNER ? replay->fresh.heads.items[change->fresh] : NULL;
        if (fresh && (fresh->role == ROLE_PHI_SOURCE || fresh->role == ROLE_TIE_COPY) &&
            fresh->origin && leader_of[fresh->origin->id])
            change->leader = leader_of[fresh->origin->id] - 1;
    }
    vector_sort(&editor->changes, compare_changes);
}

// Making them

typedef struct Outcome {
    const Instruction *before, *after; // either may be NULL
    const char *was;                   // how `before` read
    bool in_place, same;
} Outcome;

static void note_subjects(Function *function, const Instruction *instruction) {
    explain_about(function, instruction);
    explain_about_register(function, instruction->subject);
    each_operand (operand, instruction)
        if (!(operand->flags & IS_IMPLICIT))
            explain_about_register(function, register_in(operand));
}

static Outcome make_change(Editor *editor, const Change *change) {
    Replay *replay = editor->replay;
    Function *function = editor->function;
    Instruction *old = change->old == NO_PARTNER ? NULL : replay->old.heads.items[change->old];
    Instruction *fresh =
        change->fresh == NO_PARTNER ? NULL : replay->fresh.heads.items[change->fresh];
    Outcome outcome = {.before = old,
                       .was = old ? phrase(function, "{}", old) : "",
                       .in_place = fresh && kept_as(replay, change->fresh),
                       .same = old && fresh && are_alike(old, fresh, LIKE_IN_ESSENCE)};
    if (outcome.in_place) {
        rewrite_as(replay, old, fresh);
        outcome.after = old;
    } else {
        outcome.after = fresh ? insert(editor, change->fresh) : NULL;
        if (old)
            remove_bundle(function, old);
    }
    note_subjects(function, outcome.after ? outcome.after : old);
    return outcome;
}

static StepKind insertion_kind(const Instruction *made) {
    return made->role == ROLE_SPILL            ? STEP_STORE
           : made->role == ROLE_RELOAD         ? STEP_RELOAD
           : made->role == ROLE_REMATERIALISED ? STEP_REMATERIALISE
                                               : STEP_INSERT;
}

static void explain_change(Function *function, const Outcome *outcome) {
    const Instruction *before = outcome->before, *after = outcome->after;
    if (!after)
        explain(function, STEP_REMOVE, OBSERVED, "LLVM removes `{}` from {}.", before,
                before->block);
    else if (!before)
        explain(function, insertion_kind(after), OBSERVED, "LLVM adds `{}` to {}.", after,
                after->block);
    else if (outcome->same && before->block == after->block)
        explain(function, STEP_MOVE, OBSERVED, "LLVM moves `{}` within {}.", after, after->block);
    else if (outcome->same)
        explain(function, STEP_MOVE, OBSERVED, "LLVM moves `{}` from {} to {}.", after,
                before->block, after->block);
    else if (!strcmp(outcome->was, phrase(function, "{}", after)))
        explain(function, STEP_CHANGE, OBSERVED, "LLVM changes the implicit operands of `{}`.",
                after);
    else
        explain(function, STEP_CHANGE, OBSERVED, "LLVM turns `{}` into `{}`.", outcome->was, after);
}

static void list_outcome(Function *function, const Outcome *outcome) {
    const Instruction *before = outcome->before, *after = outcome->after;
    if (before && !outcome->same)
        explain_row(function, "{}\t{}\t{}", after ? "was" : "removed", before->block, outcome->was);
    if (after)
        explain_row(function, "{}\t{}\t{}",
                    !before         ? "added"
                    : outcome->same ? "moved to"
                                    : "is now",
                    after->block, after);
}

static void make_step(Editor *editor, const Change *first, const Change *end) {
    Function *function = editor->function;
    replay_announce(editor->replay, editor->replay->place);
    if (end == first + 1) {
        Outcome outcome = make_change(editor, first);
        explain_change(function, &outcome);
        return;
    }
    explain_heading(function, "change\tblock\tinstruction");
    Outcome leading = {0};
    const Instruction *addition = NULL;
    uint32_t gone = 0, added = 0;
    for (const Change *change = first; change < end; change++) {
        Outcome outcome = make_change(editor, change);
        list_outcome(function, &outcome);
        leading = leading.before ? leading : outcome;
        addition = outcome.before ? addition : outcome.after;
        gone += outcome.before != NULL;
        added += outcome.after != NULL;
    }
    if (first->leader != end[-1].leader || !leading.before)
        explain(function, STEP_CHANGES, OBSERVED,
                "LLVM makes {n change}, too many for a step each.", (uint32_t)(end - first));
    else if (gone == 1 && added == 1)
        explain(function, STEP_REPLACE, OBSERVED, "LLVM replaces `{}` with `{}`.", leading.was,
                addition);
    else if (gone == 1 && added == 2 && addition && addition->role == ROLE_TIE_COPY &&
             leading.after)
        explain(function, STEP_TIE, OBSERVED,
                "LLVM adds `{}`, so that `{}` reads the register that it writes.", addition,
                leading.after);
    else if (gone == 1)
        explain(function, is_phi(leading.before) ? STEP_LOWER_PHI : STEP_REPLACE, OBSERVED,
                "LLVM replaces `{}` with {n instruction}.", leading.was, added);
    else
        explain(function, STEP_REPLACE, OBSERVED, "LLVM replaces {n instruction} in {} with {}.",
                gone, leading.before->block, added);
}

static void make_steps(Editor *editor) {
    const Change *changes = editor->changes.items;
    uint32_t count = editor->changes.count, groups = 0;
    for (uint32_t index = 0; index < count; index++)
        groups += !index || changes[index].leader != changes[index - 1].leader;
    uint32_t per_step = changes_per_step(editor->replay, groups);
    for (uint32_t first = 0, end = 0; first < count && replay_goes_on(editor->replay);
         first = end) {
        for (uint32_t taken = 0; end < count && taken < per_step; end++)
            taken += end + 1 == count || changes[end + 1].leader != changes[end].leader;
        make_step(editor, changes + first, changes + end);
    }
}

// What is left changes nothing that the code does.
static void update_annotations(Editor *editor) {
    Replay *replay = editor->replay;
    Function *function = editor->function;
    uint32_t flagged = 0, debug = 0;
    vector_each (Instruction *, head, &replay->old.heads) {
        if (!(*head)->debug || !bits_has(&replay->lost, (*head)->id))
            continue;
        replay_announce(replay, replay->place);
        remove_bundle(function, *head);
        debug++;
    }
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++) {
        Instruction *made = editor->made.items[place], *fresh = replay->fresh.heads.items[place];
        if (made && are_alike(made, fresh, LIKE_EXACTLY))
            continue;
        replay_announce(replay, replay->place);
        if (made)
            rewrite_as(replay, made, fresh);
        explain_about(function, made ? made : insert(editor, place));
        ++*(fresh->debug ? &debug : &flagged);
    }
    if (flagged && debug)
        explain_note(function, "It also adds, changes or removes {n debug instruction}.", debug);
    if (flagged)
        explain(function, STEP_FLAGS, OBSERVED,
                "LLVM changes only flags, such as `killed`, or annotations on {n instruction}.",
                flagged);
    else if (debug)
        explain(function, STEP_DEBUG, OBSERVED,
                "LLVM adds, changes or removes {n debug instruction}.", debug);
}

void take_lines(Replay *replay) {
    Function *function = replay->function;
    vector_extend(&replay->indexes, function->entries.count);
    function->line = replay->dump.first_line;
    each_block (fresh, replay->dump.code) {
        Instruction *entry = replay->blocks.items[fresh->id]->label;
        for (const Instruction *model = fresh->label; model != fresh->end; model = model->next) {
            entry->line = model->line;
            replay->indexes.items[entry->id] =
                replay->dump.indexes.items[model->line - replay->dump.first_line];
            entry = entry->next;
        }
    }
    SourceMap *source = replay->observed->source;
    if (source && source->lines.count) {
        mir_read_dump_locations(source, text_string(&replay->dump.text), function);
        log_place_sources(source, replay->module->source);
    }
}

void replay_instructions(Replay *replay) {
    Editor editor = {.replay = replay, .function = replay->function};
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++)
        vector_push(&editor.made, kept_as(replay, place));
    each_block (block, editor.function)
        list_block(&editor, block);
    group_changes(&editor);
    make_steps(&editor);
    if (replay_goes_on(replay))
        update_annotations(&editor);
    vector_free(&editor.changes, &editor.made);
}
