// The edits that go with a split or a spill, and what each new instruction is for.
#include "engine/llvm/decisions/recorder.h"

#include "engine/ir/edit.h"

#include <string.h>

// One run of edits.
typedef struct Edits {
    DecisionRecorder *recorder;
    Function *function;
    Register subject;
    uint32_t known; // the virtual registers before it
    EditCounts *counts;
    VECTOR(const char *) removed; // how each read
} Edits;

static Register virtual_result(const Instruction *instruction) {
    return instruction->operand_count && operand_writes(instruction->operands) &&
                   is_virtual(register_in(instruction->operands))
               ? instruction->operands[0].reg
               : 0;
}

bool edits_begin(DecisionRecorder *recorder, const Numbers *indexes) {
    Function *function = recorder->function;
    recorder->originals = function->virtuals.count;
    vector_extend(&recorder->first_def, function->virtuals.count);
    vector_extend(&recorder->next_def, function->entries.count);
    uint32_t last = 0;
    each_entry (entry, function) {
        uint32_t index = !entry->block                ? last + SLOT_DISTANCE
                         : entry->id < indexes->count ? indexes->items[entry->id]
                                                      : 0;
        if (is_numbered(entry) && (last ? index <= last : index != 1)) {
            text_add(recorder->cause, "the code that it was given lacks slot indexes");
            edit_forget_indexes(function);
            return false;
        }
        if (is_numbered(entry)) {
            edit_give_index(function, entry, (last = index) - 1);
            vector_push(&recorder->numbered, entry);
        }
        if (!virtual_result(entry))
            continue;
        uint32_t *first = &recorder->first_def.items[virtual_index(virtual_result(entry))];
        recorder->next_def.items[entry->id] = *first;
        *first = entry->id + 1;
    }
    return true;
}

// The place in `numbered` of the first entry with this index or a later one.
static uint32_t place_from(const DecisionRecorder *recorder, uint32_t index) {
    const Instructions *numbered = &recorder->numbered;
    uint32_t low = 0;
    bisect(low, numbered->count, given_index(recorder->function, numbered->items[low]) - 1 < index);
    return low;
}

Instruction *instruction_at(const DecisionRecorder *recorder, uint32_t index) {
    uint32_t place = place_from(recorder, index);
    Instruction *found = place < recorder->numbered.count ? recorder->numbered.items[place] : NULL;
    return found && given_index(recorder->function, found) == index + 1 ? found : NULL;
}

// Lineage

static Register original_register(const DecisionRecorder *recorder, Register reg) {
    while (is_virtual(reg) && virtual_index(reg) >= recorder->originals)
        reg = virtual_of(recorder->function, reg)->parent;
    return is_virtual(reg) ? reg : 0;
}

// A new register comes of the one that stood in its place, or else of the subject.
static void find_parents(const Edits *edits, const Instruction *model, const Instruction *old) {
    for (uint32_t index = 0; index < model->operand_count; index++) {
        Register reg = register_in(&model->operands[index]);
        if (!is_virtual(reg) || virtual_index(reg) < edits->known)
            continue;
        Register before = old && old->opcode == model->opcode && index < old->operand_count
                              ? register_in(&old->operands[index])
                              : 0;
        Register *parent = &virtual_of(edits->function, reg)->parent;
        if (is_virtual(before) && virtual_index(before) < edits->known)
            *parent = before;
        else if (!*parent)
            *parent = edits->subject;
    }
}

static bool same_but_for_registers(const Instruction *one, const Instruction *other) {
    bool same = one->opcode == other->opcode;
    for (uint32_t index = 0; same && index < MINIMUM(one->operand_count, other->operand_count);
         index++) {
        const Operand *left = &one->operands[index], *right = &other->operands[index];
        same = left->kind == right->kind &&
               (left->kind != OPERAND_IMMEDIATE || left->immediate == right->immediate) &&
               (left->kind != OPERAND_TEXT || !strcmp(left->text, right->text));
    }
    return same;
}

// The def that a rematerialised instruction repeats. It may be gone by now.
static const Instruction *repeated_def(const DecisionRecorder *recorder, const Instruction *model) {
    Register original = original_register(recorder, virtual_result(model));
    uint32_t link = original ? recorder->first_def.items[virtual_index(original)] : 0;
    for (; link; link = recorder->next_def.items[link - 1])
        if (same_but_for_registers(recorder->function->entries.items[link - 1], model))
            return recorder->function->entries.items[link - 1];
    return NULL;
}

static Register first_virtual(const Instruction *instruction) {
    each_operand (operand, instruction)
        if (is_virtual(register_in(operand)))
            return operand->reg;
    return 0;
}

// Returns whether the instruction is news: it is new, or has just become spill code.
static bool give_role(const Edits *edits, Instruction *model, const Instruction *old) {
    EditCounts *counts = edits->counts;
    if (old) {
        model->role = old->role;
        model->origin = old->origin;
        model->subject = old->subject;
        model->folded = old->folded;
    }
    bool uses_slot = spill_slot_operand(model) && !(old && spill_slot_operand(old));
    if (edits->recorder->joining || (old && !uses_slot))
        return false;
    model->subject =
        original_register(edits->recorder, edits->subject ? edits->subject : first_virtual(model));
    if (uses_slot) {
        const Numbers *first = &edits->recorder->first_spilled;
        uint32_t slot = spill_slot_operand(model)->number;
        if (slot < first->count && first->items[slot])
            model->subject = original_register(edits->recorder, first->items[slot]);
        bool stores = model->memory && strstr(model->memory, "into %stack.");
        model->role = stores ? ROLE_SPILL : ROLE_RELOAD;
        model->folded = old && old->opcode != OP_COPY;
        ++*(model->folded ? &counts->folds : stores ? &counts->stores : &counts->reloads);
    } else if (model->opcode == OP_COPY ||
               strstr(opcode_of(edits->function, model)->name, "COPY")) {
        model->role = ROLE_SPLIT;
    } else if (virtual_result(model) && model->opcode != OP_KILL) {
        model->role = ROLE_REMATERIALISED;
        model->origin = repeated_def(edits->recorder, model);
        counts->repeats++;
    }
    return true;
}

// Editing

static uint32_t bundle_size(const Instruction *head) {
    uint32_t size = 1;
    while ((head = head->next)->bundled)
        size++;
    return size;
}

static void remove_instruction(Edits *edits, uint32_t place) {
    Instruction *head = edits->recorder->numbered.items[place];
    for (uint32_t left = bundle_size(head); left--; head = head->next)
        edit_remove(edits->function, head);
    vector_remove(&edits->recorder->numbered, place);
}

static void insert_instruction(Edits *edits, uint32_t place, uint32_t index, Instruction *model) {
    DecisionRecorder *recorder = edits->recorder;
    Instructions *numbered = &recorder->numbered;
    Instruction *next = numbered->items[place];
    Instruction *head = NULL;
    for (uint32_t left = bundle_size(model); left--; model = model->next) {
        find_parents(edits, model, NULL);
        give_role(edits, model, NULL);
        Instruction *made = edit_insert(edits->function, next, model);
        vector_push(&edits->counts->made, made);
        head = head ? head : made;
    }
    vector_insert(numbered, place, head);
    edit_give_index(edits->function, head, index);
}

static bool same_operands(const Instruction *old, const Instruction *model) {
    bool same = old->operand_count == model->operand_count && same_but_for_registers(old, model);
    for (uint32_t index = 0; same && index < old->operand_count; index++)
        same = register_in(&old->operands[index]) == register_in(&model->operands[index]) &&
               old->operands[index].flags == model->operands[index].flags;
    return same;
}

static void change_instruction(Edits *edits, Instruction *old, Instruction *model) {
    for (uint32_t left = bundle_size(old); left--; old = old->next, model = model->next) {
        if (same_operands(old, model))
            continue;
        find_parents(edits, model, old);
        if (give_role(edits, model, old))
            vector_push(&edits->counts->made, old);
        edit_replace(edits->function, old, model);
    }
}

static bool make_edit(Edits *edits, const AllocatorEvent *event) {
    DecisionRecorder *recorder = edits->recorder;
    uint32_t place = place_from(recorder, event->index);
    Instruction *old = instruction_at(recorder, event->index);
    // The coalescer may edit what it has added without a word.
    if (recorder->joining && !old)
        return true;
    if (event->kind == ALLOCATOR_RENUMBER) {
        if (old)
            edit_give_index(edits->function, old, event->new_index);
        return true;
    }
    if (event->kind == ALLOCATOR_INSERT ? old || !place || place == recorder->numbered.count
                                        : !old || old->opcode == OP_NONE)
        return false;
    if (event->kind == ALLOCATOR_REMOVE) {
        if (edits->counts->removals++ < MOST_ROWS)
            vector_push(&edits->removed, phrase(edits->function, "{}\t{}", old->block, old));
        remove_instruction(edits, place);
        return true;
    }
    const Translator *translator = recorder->translator;
    Instruction *model = translator->read_instruction(translator->context, event->text);
    if (!model)
        return false;
    if (old && bundle_size(old) == bundle_size(model)) {
        change_instruction(edits, old, model);
        return true;
    }
    if (old)
        remove_instruction(edits, place);
    insert_instruction(edits, place, event->index, model);
    return true;
}

static const char *purpose_of(const Instruction *made) {
    if (made->folded)
        return made->role == ROLE_SPILL ? "folded store" : "folded reload";
    return made->role == ROLE_SPILL            ? "store"
           : made->role == ROLE_RELOAD         ? "reload"
           : made->role == ROLE_SPLIT          ? "copy"
           : made->role == ROLE_REMATERIALISED ? "rematerialise"
                                               : "added";
}

static void list_edits(const Edits *edits) {
    Function *function = edits->function;
    Instructions *made = &edits->counts->made;
    OWNED Keys order = {0};
    vector_each (Instruction *, instruction, made)
        if (!(*instruction)->removed)
            vector_push(&order,
                        (uint64_t)entry_key(function, *instruction) << 32 | (*instruction)->id);
    keys_sort(&order);
    made->count = 0;
    if (order.count || edits->removed.count)
        explain_heading(function, "change\tblock\tinstruction");
    vector_each (uint64_t, key, &order) {
        Instruction *instruction = function->entries.items[(uint32_t)*key];
        vector_push(made, instruction);
        explain_about(function, instruction);
        explain_row(function, "{}\t{}\t{}", purpose_of(instruction), instruction->block,
                    instruction);
    }
    for (uint32_t index = edits->removed.count; index--;)
        explain_row(function, "removed\t{}", edits->removed.items[index]);
}

bool make_edits(DecisionRecorder *recorder, Register subject, EditCounts *counts) {
    Function *function = recorder->function;
    Edits edits = {recorder, function, subject, function->virtuals.count, .counts = counts};
    bool fits = true;
    for (; fits && recorder->next < recorder->end && is_edit(recorder->next); recorder->next++)
        if (!(fits = make_edit(&edits, recorder->next)))
            text_format(recorder->cause, "its edit at slot index %u does not fit the code",
                        recorder->next->index);
    list_edits(&edits);
    vector_free(&edits.removed);
    return fits;
}
