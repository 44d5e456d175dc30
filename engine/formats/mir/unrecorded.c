// Instruction selection leaves notes for the passes that lay out the frame and write the object
// file. MIR has no place for many of them, so a second llc goes on without, whoever allocated the
// registers. Each rule here finds the trace that one such note leaves in the code or in the IR.
#include "engine/formats/mir/unrecorded.h"

#include "engine/formats/mir/mir.h"
#include "engine/target/triple.h"

#include <string.h>

// AArch64 shortens a jump table's entries if its cases lie within 2^16 instructions. Some pseudos
// become several.
enum { MOST_INSTRUCTIONS_WITH_SHORT_TABLES = 50000 };

#define NO_REMEDY "let llc compile this function whole, and choose others with -f"

typedef struct WrittenFunction {
    const Function *function;
    const MirDocument *document;
    const MirKept *kept;
    Span ir;
    const char *family; // the first built-in target of its architecture, or ""
    Numbers opcodes;    // those that it has
} WrittenFunction;

typedef struct Rule {
    const char *targets; // the built-in targets whose triples it is for; NULL for every target
    const char *opcodes; // how the opcode may begin, as words; NULL for any entry
    bool (*applies)(const WrittenFunction *subject, const Instruction *entry); // NULL: it does
    // Instead of those two, one of these is about the function as a whole.
    bool (*holds)(const WrittenFunction *subject);
    const char *attributes; // words, of which its IR definition has one
    const char *lost, *remedy;
} Rule;

static bool starts_with_any(const char *string, const char *words) {
    for (const char *at = string; *words; at = string) {
        for (; *words && *words == *at; words++)
            at++;
        if (!*words || *words == ' ')
            return true;
        while (*words && *words++ != ' ')
            continue;
    }
    return false;
}

static bool span_has_word(Span span, const char *words) {
    char word[64];
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' ')) {
        memcpy(word, words, length);
        word[length] = '\0';
        for (const char *at = span.start; (at = span_find((Span){at, span.end}, word)); at++)
            if (at > span.start && at[-1] == ' ' &&
                (at + length == span.end || strchr(" ,)\r\n", at[length])))
                return true;
    }
    return false;
}

static bool is_defined_with(const WrittenFunction *subject, const char *words) {
    return span_has_word(subject->document->definition, words) ||
           span_has_word(subject->document->attributes, words);
}

static bool key_is_true(const WrittenFunction *subject, const char *key) {
    for (const char *at = subject->kept->keys; (at = strstr(at, key));) {
        at += strlen(key);
        if (string_starts_with(at + strspn(at, ": "), "true"))
            return true;
    }
    return false;
}

static bool is_nonzero(const Instruction *instruction, uint32_t index) {
    return index < instruction->operand_count &&
           instruction->operands[index].kind == OPERAND_IMMEDIATE &&
           instruction->operands[index].immediate;
}

static bool catches(const WrittenFunction *subject, const Instruction *entry) {
    return entry->block->landing_pad && is_defined_with(subject, "personality");
}

static bool has_nameless_label(const WrittenFunction *subject, const Instruction *entry) {
    (void)subject;
    each_operand (operand, entry)
        if (operand->kind == OPERAND_TEXT && strstr(operand->text, "<mcsymbol >"))
            return true;
    return entry->annotations && strstr(entry->annotations, "<mcsymbol >");
}

// The third operand counts the bytes that the sequence pushes itself.
static bool pushes_arguments(const WrittenFunction *subject, const Instruction *entry) {
    (void)subject;
    return is_nonzero(entry, 2);
}

static bool may_use_red_zone(const WrittenFunction *subject, const Instruction *entry) {
    (void)entry;
    return (*subject->kept->stack || subject->function->spill_slots.count) &&
           !key_is_true(subject, "adjustsStack") && !is_defined_with(subject, "noredzone");
}

// The distance is the operand before the mask.
static bool moves_arguments(const WrittenFunction *subject, const Instruction *entry) {
    (void)subject;
    for (uint32_t index = 1; index < entry->operand_count; index++)
        if (entry->operands[index].kind == OPERAND_MASK)
            return is_nonzero(entry, index - 1);
    return false;
}

static bool callee_pops(const WrittenFunction *subject, const Instruction *entry) {
    (void)subject;
    return is_nonzero(entry, 1);
}

static bool pops_arguments(const WrittenFunction *subject) {
    const char *fixed = strstr(subject->kept->keys, "fixedStack:");
    fixed = fixed ? fixed + strlen("fixedStack:") : "[]";
    return fixed[strspn(fixed, " ")] != '[' && is_defined_with(subject, "tailcc swifttailcc");
}

static bool sets_up_frame(const WrittenFunction *subject, const Instruction *entry) {
    (void)subject;
    return entry->flags && strstr(entry->flags, "frame-setup");
}

static bool destroys_frame_register(const WrittenFunction *subject, const Instruction *entry) {
    const Function *function = subject->function;
    const FrameRules *frame = &function->variant->frame;
    const Numbers *pointers[] = {&frame->frame_pointer, &frame->base_pointer};
    const Mask *mask = instruction_mask(function, entry);
    for (size_t index = 0; mask && mask->known && index < COUNT_OF(pointers); index++) {
        // A 32-bit convention preserves only the lower half of a pointer's registers.
        bool preserved = false;
        vector_each (const uint32_t, reg, pointers[index])
            preserved |= !is_reserved(function, *reg) || bits_has(&mask->preserved, *reg);
        if (pointers[index]->count && !preserved)
            return true;
    }
    return false;
}

// Arguments that come in registers, but are needed in memory, are stored just below the others.
static bool stores_argument_registers(const WrittenFunction *subject) {
    const char *at = strstr(subject->kept->keys, "fixedStack:");
    for (; at && (at = strchr(at, '\n')) && strchr(" -", at[1]) && at[1]; at++)
        if (span_find((Span){at, at + 1 + strcspn(at + 1, "\n")}, " offset: -"))
            return true;
    return false;
}

static bool has_target_constants(const WrittenFunction *subject) {
    return key_is_true(subject, "isTargetSpecific");
}

static bool has_long_jump_tables(const WrittenFunction *subject, const Instruction *entry) {
    const Function *function = subject->function;
    if (!function->jump_tables.count)
        return false;
    return entry->opcode == OP_INLINEASM || entry->opcode == OP_INLINEASM_BR ||
           (!entry->previous &&
            (function_instruction_count(function) > MOST_INSTRUCTIONS_WITH_SHORT_TABLES ||
             span_find(subject->document->attributes, "+force-32bit-jump-tables")));
}

// llc adds them as empty functions, which only instruction selection can give a first block.
static bool needs_thunks(const WrittenFunction *subject) {
    Span features = subject->document->attributes;
    return span_find(features, "+lvi-cfi") || (span_find(features, "+retpoline-indirect-") &&
                                               !span_find(features, "+retpoline-external-thunk"));
}

static bool has_windows_varargs(const WrittenFunction *subject) {
    if (!span_find(subject->document->definition, "...)"))
        return false;
    const char *triple = span_find(subject->ir, "target triple");
    return is_defined_with(subject, "win64cc") ||
           (triple && span_find((Span){triple, triple + strcspn(triple, "\n")}, "-windows"));
}

#define X86 "x86-64 i386"
#define AARCH64 "aarch64"
#define ARM "arm"

static const Rule rules[] = {
    {.applies = catches,
     .lost = "which calls unwind to its landing pads",
     .remedy = "compile it with clang -fno-exceptions, or choose other functions with -f"},
    {.applies = has_nameless_label,
     .lost = "the names of its temporary labels",
     .remedy = "make the MIR with llc -save-temp-labels"},
    {X86, "ADJCALLSTACKDOWN", pushes_arguments, .lost = "that this call's arguments are pushed",
     .remedy = "make the MIR with llc -no-x86-call-frame-opt"},
    {X86, "RDFLAGS WRFLAGS PUSHF POPF", may_use_red_zone,
     .lost = "that the flags are pushed, over anything that is kept in the red zone",
     .remedy = "compile it with clang -mno-red-zone"},
    {X86 " " AARCH64 " " ARM, "TCRETURN", moves_arguments,
     .lost = "the room that this tail call needs for its arguments", .remedy = NO_REMEDY},
    {AARCH64, "ADJCALLSTACKUP", callee_pops, .lost = "how many bytes of arguments a callee pops",
     .remedy = NO_REMEDY},
    {AARCH64 " " ARM, .holds = pops_arguments, .lost = "how many bytes of arguments it pops",
     .remedy = NO_REMEDY},
    {X86, "PLEA", .lost = "that its arguments are reached through a saved stack pointer",
     .remedy = "keep its inline assembly from clobbering the base pointer"},
    {X86, "MOV64rm MOV32rm", sets_up_frame, .lost = "where __builtin_setjmp saves the base pointer",
     .remedy = "use setjmp from the C library"},
    {X86, "CALL", destroys_frame_register,
     .lost = "that this call destroys the frame pointer or the base pointer",
     .remedy = "give the callee a calling convention that preserves them"},
    {X86, .holds = needs_thunks, .lost = "the thunks that its indirect branches go through",
     .remedy = "compile it with clang -mretpoline-external-thunk, and without -mlvi-cfi"},
    {X86, "PLDTILECFG PREALLOCATED_", .lost = "the stack area that this instruction works on",
     .remedy = NO_REMEDY},
    {AARCH64, NULL, has_long_jump_tables,
     .lost = "the width of jump table entries, and llc cannot work it out for this function",
     .remedy = "compile it with clang -fno-jump-tables"},
    {AARCH64, .holds = has_windows_varargs,
     .lost = "the area where its variable arguments are saved", .remedy = NO_REMEDY},
    {AARCH64, "IRGstack TAGPstack", .lost = "which stack object the memory tags are based on",
     .remedy = "compile it without -fsanitize=memtag"},
    {AARCH64, "MSRpstate COALESCER_BARRIER", .lost = "its changes of streaming mode and ZA state",
     .remedy = NO_REMEDY},
    {ARM, .holds = stores_argument_registers,
     .lost = "the area where its variable or by-value arguments are saved", .remedy = NO_REMEDY},
    {ARM, .holds = has_target_constants,
     .lost = "its constants for thread-local or position-independent addresses",
     .remedy = NO_REMEDY},
    {.attributes = "swiftasync", .lost = "its frame's Swift context", .remedy = NO_REMEDY},
    {.attributes = "\"split-stack\"",
     .lost = "the size of its arguments, which a split stack copies",
     .remedy = "compile it without -fsplit-stack"},
    {.attributes = "\"ocaml\" \"erlang\"",
     .lost = "its garbage collector's roots",
     .remedy = NO_REMEDY},
};

static const char *family_of(const Target *target) {
    const char *name;
    for (uint32_t index = 0; (name = target_built_in_name(index)); index++)
        if (target_same_architecture(name, target->triple ? target->triple : target->name))
            return name;
    return "";
}

// The first entry that the rule applies to, or NULL.
static const Instruction *find_offender(const WrittenFunction *subject, const Rule *rule) {
    const Function *function = subject->function;
    if (rule->targets && !words_contain(rule->targets, subject->family))
        return NULL;
    if (rule->holds)
        return rule->holds(subject) ? function->first : NULL;
    if (rule->attributes)
        return is_defined_with(subject, rule->attributes) ? function->first : NULL;
    OWNED Numbers named = {0};
    each_item (uint32_t, opcode, &subject->opcodes)
        if (rule->opcodes &&
            starts_with_any(function->target->opcodes.items[opcode].name, rule->opcodes))
            vector_push(&named, opcode);
    if (rule->opcodes && !named.count)
        return NULL;
    for (const Instruction *entry = function->first; entry != function->end; entry = entry->next)
        if ((!rule->opcodes || numbers_contain(&named, entry->opcode)) &&
            (!rule->applies || rule->applies(subject, entry)))
            return entry;
    return NULL;
}

static Numbers opcodes_in(const Function *function) {
    Numbers opcodes = {0};
    OWNED Bits seen = {0};
    each_entry (entry, function)
        if (!bits_has(&seen, entry->opcode)) {
            bits_add(&seen, entry->opcode);
            vector_push(&opcodes, entry->opcode);
        }
    return opcodes;
}

bool mir_records_enough(const Module *module, uint32_t index, const Function *function,
                        Error *error) {
    OWNED Numbers opcodes = opcodes_in(function);
    WrittenFunction subject = {function,
                               module->functions.items[index].source,
                               function->source,
                               *(const Span *)module->source,
                               family_of(function->target),
                               opcodes};
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        const Instruction *offender = find_offender(&subject, rule);
        if (offender)
            return fail_at(
                error,
                (Location){function->file, offender->line ? offender->line : function->line, 0},
                "llc would make a wrong program of %s, since MIR cannot record %s; %s. "
                "--emit code shows the result",
                function->name, rule->lost, rule->remedy);
    }
    return true;
}
