#include "engine/llvm/log/failure.h"

#include "engine/analysis/intervals.h"
#include "engine/analysis/units.h"

#include <string.h>

// The instruction

static bool is_inline_assembly(const Instruction *instruction) {
    return instruction->opcode == OP_INLINEASM || instruction->opcode == OP_INLINEASM_BR;
}

static bool must_differ(const Instruction *instruction, uint32_t first, uint32_t second) {
    const Operand *one = &instruction->operands[first], *other = &instruction->operands[second];
    if (!is_virtual(register_in(one)) || !register_in(other) || one->reg == other->reg)
        return false;
    if (operand_writes(one) && operand_writes(other))
        return true;
    const Operand *use = operand_writes(one) ? other : one, *rest = use == one ? other : one;
    return operand_reads(use) &&
           (operand_writes(rest) ? (rest->flags & IS_EARLY_CLOBBER) && !use->tie
                                 : operand_reads(rest));
}

static bool shares_wrongly(const Target *target, const Instruction *old, const Instruction *fresh) {
    uint32_t count = MINIMUM(old->operand_count, fresh->operand_count);
    for (uint32_t first = 0; first < count; first++)
        for (uint32_t second = 0; second < count; second++) {
            Register one = register_in(&fresh->operands[first]);
            Register other = register_in(&fresh->operands[second]);
            if (is_physical(one) && is_physical(other) && must_differ(old, first, second) &&
                target_overlap(target, one, other))
                return true;
        }
    return false;
}

// An allocator that has run out takes a register that is not free. So the instruction is the one
// where two operands that must differ end up together. Instructions are paired by their order among
// those of one opcode, for the opcodes whose number the allocator has not changed.
static const Instruction *find_wrong_sharing(const Function *function, const Function *allocated) {
    uint32_t opcodes = function->target->opcodes.count;
    OWNED Instructions *fresh = memory_allocate(opcodes, sizeof *fresh);
    OWNED uint32_t *counts = memory_allocate(opcodes, sizeof *counts);
    OWNED uint32_t *seen = memory_allocate(opcodes, sizeof *seen);
    each_entry (entry, allocated)
        vector_push(&fresh[entry->opcode], entry);
    each_entry (entry, function)
        counts[entry->opcode]++;
    const Instruction *found = NULL;
    each_entry (entry, function) {
        const Instructions *alike = &fresh[entry->opcode];
        if (!found && !entry->debug && alike->items && alike->count == counts[entry->opcode] &&
            shares_wrongly(function->target, entry, alike->items[seen[entry->opcode]++]))
            found = entry;
    }
    for (uint32_t opcode = 0; opcode < opcodes; opcode++)
        vector_free(&fresh[opcode]);
    return found;
}

static const Instruction *find_starved(Replay *replay, const DumpPlaces *places) {
    const DumpPlace *place = replay->place;
    while (place < &vector_last(places) && !place->allocated)
        place++;
    if (place == replay->place || (!is_allocator(place) && !is_rewriter(place)))
        return NULL;
    Dump dump;
    Error ignored; // the message stands without its instruction
    const Instruction *found =
        dump_read(replay->module, replay->function->name, place, &dump, &ignored)
            ? find_wrong_sharing(replay->function, dump.code)
            : NULL;
    dump_free(&dump);
    return found;
}

static const Instruction *find_instruction(Replay *replay, const DumpPlaces *places,
                                           const LlvmMessage *message) {
    if (replay->place != message->shown)
        return NULL;
    const Instruction *starved = is_out_of_registers(message) ? find_starved(replay, places) : NULL;
    if (starved || !message->offset)
        return starved;
    // The function has the lines of the first of a run of equal dumps.
    const DumpPlace *read = message->shown;
    while (read > places->items && read->hash == read[-1].hash)
        read--;
    each_entry (entry, replay->function)
        if (entry->line == read->line + message->offset)
            return entry;
    return NULL;
}

// What was live, and what was clobbered

static const char *need_of(Function *function, const Instruction *at, Register reg) {
    bool reads = instruction_reads(at, reg), writes = instruction_writes(at, reg);
    if (reads || writes)
        return !writes ? "read" : reads ? "read and written" : "written";
    const Range *range = &interval_of(function, reg)->main;
    return range_value_at(function, range, slot_at(at, SLOT_REGISTER)) == NO_VALUE ? NULL
                                                                                   : "live across";
}

static void add_name(Text *list, const Function *function, Register reg) {
    text_add(list, list->length ? " " : "");
    print_register(list, function, reg);
}

static void note_registers(Function *function, const char *lead, const Bits *registers) {
    OWNED Text list = {0};
    bits_each (reg, registers)
        add_name(&list, function, reg);
    if (list.length)
        explain_note(function, "{}: {}.", lead, list.bytes);
}

// The log does not say which registers this function reserves, so fewer may be left.
static void note_what_is_left(Function *function, uint32_t class, const Bits *taken) {
    const Variant *variant = function->variant;
    if (class >= variant->classes.count || !variant->classes.items[class].order.count)
        return;
    OWNED Text list = {0};
    uint32_t count = 0;
    vector_each (const uint32_t, reg, &variant->classes.items[class].order) {
        bool is_left = !is_reserved(function, *reg);
        bits_each (other, taken)
            is_left = is_left && !target_overlap(function->target, *reg, other);
        if (is_left)
            add_name(&list, function, *reg);
        count += is_left;
    }
    explain_note(function, "That leaves at most {n register} of class {c}{}{}.", count, class,
                 count ? ": " : "", text_string(&list));
}

static void explain_physical(Function *function, const Instruction *at, const Bits *classes) {
    OWNED Bits clobbered = {0}, live = {0};
    OWNED UnitSegments segments = {0};
    each_operand (operand, at)
        if (is_physical(register_in(operand)) && operand_writes(operand))
            bits_add(&clobbered, operand->reg);
    block_unit_segments(function, at->block, &segments);
    Slot slot = slot_at(at, SLOT_EARLY);
    vector_each (const UnitSegment, segment, &segments)
        if (slot_before(function, segment->start, slot) &&
            slot_before(function, slot, segment->end))
            bits_add(&live, segment->reg);
    note_registers(function, "Clobbered or written here", &clobbered);
    note_registers(function, "Physical registers that are live here", &live);
    // An input may share a register with an output that is written late.
    OWNED Bits taken = {0};
    each_operand (operand, at)
        if (is_physical(register_in(operand)) && (operand->flags & IS_EARLY_CLOBBER))
            bits_add(&taken, operand->reg);
    bits_each (class, classes)
        note_what_is_left(function, class, &taken);
}

static void explain_demand(Function *function, const Instruction *at) {
    OWNED Bits classes = {0};
    bool headed = false;
    // Its own operands come first, since the others could have been spilled.
    for (int own = 1; own >= 0; own--)
        each_virtual (reg, function) {
            const char *need = need_of(function, at, reg);
            if (!need || own != (instruction_reads(at, reg) || instruction_writes(at, reg)))
                continue;
            if (!headed)
                explain_heading(function, "register\tclass\there");
            headed = true;
            uint32_t class = virtual_of(function, reg)->register_class;
            explain_row(function, "{r}\t{c}\t{}", reg, class, need);
            if (own) {
                explain_about_register(function, reg);
                bits_add(&classes, class);
            }
        }
    explain_physical(function, at, &classes);
}

// The step

static void explain_words(const Replay *replay, const LlvmMessage *first) {
    const Log *log = replay->module->source;
    for (const LlvmMessage *message = first; message <= &vector_last(&log->messages); message++) {
        if (message->about != first->about)
            continue;
        if (message != first)
            explain_note(replay->function, "{}", message->words);
        for (uint32_t index = 0; index < message->details.count; index++)
            explain_note(replay->function, "{}", message->details.items[index]);
    }
}

bool explain_failure(Replay *replay, const DumpPlaces *places, const LlvmMessage *message) {
    Function *function = replay->function;
    const Instruction *at = find_instruction(replay, places, message);
    OWNED Text text = {0};
    describe(&text, function, "LLVM {} on {}", message->kind == MESSAGE_CRASH ? "crashes" : "fails",
             function->name);
    // Inline assembly is too long to quote in a sentence.
    if (at && is_inline_assembly(at))
        describe(&text, function, ", at the {} in {}", opcode_of(function, at)->name, at->block);
    else if (at && at->opcode != OP_NONE)
        describe(&text, function, ", at `{}` in {}", at, at->block);
    else if (at)
        describe(&text, function, ", in {}", at->block);
    describe(&text, function, ": {}", message->words);
    fail_at(replay->error, (Location){function->file, message->line, 0}, "%s", text.bytes);
    if (at && explaining(function))
        explain_about(function, at);
    if (at && explaining(function) && is_out_of_registers(message))
        explain_demand(function, at);
    explain_words(replay, message);
    if (strstr(message->words, " at line "))
        explain_note(function,
                     "llc's \"line\" is clang's own mark for the statement, not its line.");
    explain_note(function, "That is line {} of the log, and the code is the dump at line {}.{}",
                 message->line, replay->place->line,
                 replay->place < &vector_last(places) ? " --no-check shows the later ones." : "");
    explain(function, STEP_FAILURE, "llvm", "{}", text.bytes);
    return false;
}
