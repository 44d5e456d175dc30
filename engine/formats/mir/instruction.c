// One instruction of a MIR body. Operands that no pass looks into are kept as text, so forms that
// a later LLVM adds pass through.
#include "engine/formats/mir/reader.h"

#include "engine/check/verifier.h"
#include "engine/ir/edit.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

enum { DEEPEST_BRACKETS = 64 };

#define TIE_RULE "a tie must join a read to a def that has no other tie"

static const char *const annotation_words[] = {
    "debug-location",      "debug-instr-number", "pre-instr-symbol", "post-instr-symbol",
    "heap-alloc-marker",   "pcsections",         "cfi-type",         "mmra",
    "deactivation-symbol",
};

// What begins with % and is neither a register, a block nor a part.
static const char *const text_prefixes[] = {
    "%stack.", "%fixed-stack.", "%const.", "%jump-table.", "%ir-block.", "%ir.",
};

static uint16_t take_register_flags(Reader *reader) {
    uint16_t flags = 0;
    for (const FlagWord *flag = flag_words; *reader->at >= 'a' && flag->word;) {
        bool taken = *flag->word == *reader->at && take(reader, flag->word);
        flags |= taken ? flag->flags : 0;
        flag = taken ? flag_words : flag + 1;
    }
    return flags;
}

static bool at_register(Reader *reader) {
    const char *start = reader->at;
    if (take_register_flags(reader)) {
        reader->at = start;
        return true;
    }
    // In a log, $0:[regdef] leads a group of inline assembly's operands.
    if (start == reader->end || (reader->from_log && *start == '$' && is_digit(start[1])))
        return false;
    if (*start != '%')
        return *start == '$' || (*start == '_' && !isalnum((unsigned char)start[1]));
    if (is_digit(start[1]))
        return true;
    for (size_t index = 0; index < COUNT_OF(text_prefixes); index++)
        if (string_starts_with(start, text_prefixes[index]))
            return false;
    return !string_starts_with(start, "%bb.") && !string_starts_with(start, "%subreg.");
}

static bool at_memory_operands(const Reader *reader) {
    return reader->at[0] == ':' && reader->at[1] == ':';
}

static bool at_operand_end(const Reader *reader) {
    return reader->at == reader->end || *reader->at == ',' || at_memory_operands(reader);
}

// Moves over one character, or a whole string or /* comment */.
static bool skip_item(Reader *reader) {
    const char *start = reader->at;
    const char *close = *start == '"' ? "\"" : start[0] == '/' && start[1] == '*' ? "*/" : NULL;
    const char *found = close ? span_find((Span){start + 1, reader->end}, close) : NULL;
    if (close && !found)
        return syntax_error(reader, start, "this %s is not closed",
                            *close == '"' ? "string" : "comment");
    reader->at = found ? found + strlen(close) : start + 1;
    return true;
}

// Moves over a word, an item, or a bracket and all that it holds.
static bool skip_group(Reader *reader) {
    static const char openers[] = "(<[{", closers[] = ")>]}";
    const char *open[DEEPEST_BRACKETS];
    size_t depth = 0;
    do {
        if (reader->at == reader->end)
            return syntax_error(reader, open[depth - 1], "this '%c' is not closed",
                                *open[depth - 1]);
        if (is_alphanumeric(*reader->at)) {
            take_word(reader, "");
            continue;
        }
        const char *closer = strchr(closers, *reader->at);
        if (closer && (!depth || *open[--depth] != openers[closer - closers]))
            return syntax_error(reader, reader->at, "this '%c' closes nothing", *closer);
        if (strchr(openers, *reader->at)) {
            if (depth == DEEPEST_BRACKETS)
                return syntax_error(reader, reader->at, "brackets nest more than %d deep",
                                    DEEPEST_BRACKETS);
            open[depth++] = reader->at;
        }
        if (!skip_item(reader))
            return false;
    } while (depth);
    return true;
}

static bool read_subregister(Reader *reader, uint32_t *subregister) {
    Span name = take_word(reader, "_");
    if (!span_length(name))
        return syntax_error(reader, reader->at, "expected the name of a sub-register index");
    *subregister = target_subregister(reader->target, name.start, span_length(name));
    return *subregister <= UINT16_MAX ||
           syntax_error(reader, name.start, "there are too many sub-register indexes");
}

static bool read_class(Reader *reader, Register reg) {
    Span name = take_word(reader, "_");
    if (!span_length(name))
        return syntax_error(reader, reader->at, "expected a register class after ':'");
    uint32_t register_class = class_named(reader, name);
    VirtualRegister *virtual = virtual_of(reader->function, reg);
    if (virtual->register_class && virtual->register_class != register_class)
        return syntax_error(reader, name.start, "%s already has class %s", virtual->name,
                            class_of(reader->function, reg)->name);
    virtual->register_class = register_class;
    return true;
}

// suffix: '(' 'tied-def' number ')' | '(' type ')'
static bool read_register_suffix(Reader *reader, Operand *operand) {
    const char *start = reader->at;
    take(reader, "(");
    if (take(reader, "tied-def")) {
        uint64_t def = 0;
        if (!take_number(reader, &def))
            return false;
        // A log prints inline assembly's first two operands as one.
        const Operand *first = reader->operands.items;
        def -= reader->from_log && def && reader->operands.count && first->kind == OPERAND_TEXT &&
               *first->text == '&';
        if (def >= MOST_OPERANDS || operand_writes(operand))
            return syntax_error(reader, start, TIE_RULE);
        operand->tie = (uint16_t)(def + 1);
        return take(reader, ")") || syntax_error(reader, reader->at, "expected ')'");
    }
    reader->at = start;
    if (!skip_group(reader))
        return false;
    operand->text = keep(reader, (Span){start, reader->at});
    if (is_virtual(operand->reg))
        virtual_of(reader->function, operand->reg)->type = operand->text;
    return true;
}

// register: flag* ('$' name | '%' name | '_') ['.' part] [':' class] suffix*
static bool read_register(Reader *reader, Operand *operand) {
    operand->flags |= take_register_flags(reader);
    const char *start = reader->at;
    if (start == reader->end || !is_any_of("$%_", *start))
        return syntax_error(reader, start, "expected a register");
    reader->at++;
    Span name = take_word(reader, *start == '$' ? "_" : "_-$");
    if (*start != '_' && !span_length(name))
        return syntax_error(reader, reader->at, "expected a register's name after '%c'", *start);
    Span digits = *start == '%' ? digits_at(name.start) : (Span){0};
    if (span_length(digits) && (digits.end != name.end || span_length(digits) > MOST_DIGITS))
        return syntax_error(reader, start,
                            "a virtual register has a number of up to %d digits, or a name that "
                            "begins with a letter",
                            MOST_DIGITS);
    if (*start == '%')
        operand->reg = virtual_named(reader, (Span){start, name.end});
    else if (*start == '$')
        operand->reg = physical_named(reader, name);

    uint32_t subregister = 0;
    skip_spaces(reader);
    bool has_subregister = take(reader, ".");
    if (has_subregister && !read_subregister(reader, &subregister))
        return false;
    operand->subregister = (uint16_t)subregister;
    skip_spaces(reader);
    bool has_class = !at_memory_operands(reader) && take(reader, ":");
    if ((has_subregister || has_class) && !is_virtual(operand->reg))
        return syntax_error(reader, start,
                            "only a virtual register takes a sub-register index or a class");
    if (!(operand->flags & IS_DEF))
        operand->flags &= (uint16_t)~IS_EARLY_CLOBBER;
    if (has_class && !read_class(reader, operand->reg))
        return false;
    for (skip_spaces(reader); reader->at < reader->end && *reader->at == '('; skip_spaces(reader))
        if (!read_register_suffix(reader, operand))
            return false;
    return true;
}

bool read_block_reference(Reader *reader, uint32_t *id) {
    const char *start = reader->at;
    if (!take(reader, "%bb."))
        return syntax_error(reader, start, "expected a block, such as %%bb.1");
    Span number = take_word(reader, "");
    number.start = digits_at(number.start).start;
    *id = names_find(&reader->blocks, number.start, span_length(number));
    if (*id == NAME_ABSENT)
        return syntax_error(reader, start, "there is no block bb.%.*s", (int)span_length(number),
                            number.start);
    take_word(reader, "._-$");
    skip_spaces(reader);
    return true;
}

// CustomRegMask($a, $b) lists the registers preserved.
static uint32_t read_custom_mask(Reader *reader, Span text) {
    uint32_t mask = target_mask(reader->target, text.start, span_length(text));
    const char *after = reader->at;
    for (const char *at = text.start; (at = span_find((Span){at, text.end}, "$"));
         at = reader->at) {
        reader->at = at + 1;
        Register reg = physical_named(reader, take_word(reader, "_"));
        bits_add(&reader->target->masks.items[mask].preserved, reg);
    }
    reader->target->masks.items[mask].known = true;
    reader->at = after;
    return mask;
}

// Takes an integer with, at most, a comment after it.
static bool read_immediate(Reader *reader, Operand *operand) {
    const char *start = reader->at;
    if (!is_digit(start[*start == '-']))
        return false;
    char *end;
    errno = 0;
    int64_t value = strtoll(start, &end, 10);
    reader->at = end;
    skip_spaces(reader);
    const char *comment = reader->at;
    if (string_starts_with(comment, "/*") && skip_item(reader))
        skip_spaces(reader);
    if (errno || !at_operand_end(reader)) {
        reader->at = start;
        return false;
    }
    *operand = (Operand){.kind = OPERAND_IMMEDIATE, .immediate = value};
    operand->text = reader->at > comment ? keep(reader, (Span){comment, reader->at}) : NULL;
    return true;
}

static bool read_other_operand(Reader *reader, uint32_t opcode_number, Operand *operand) {
    const Opcode *opcode = &reader->target->opcodes.items[opcode_number];
    const char *start = reader->at;
    Span word = take_word(reader, "_");
    skip_spaces(reader);
    bool bare = span_length(word) && at_operand_end(reader) && !is_digit(*start);
    bool takes_any = opcode->flags & OPCODE_LABEL || reader->from_log;
    if (bare && !takes_any) {
        if (opcode->known && !(opcode->flags & (OPCODE_CALL | OPCODE_VARIADIC)) &&
            names_find(&reader->target->mask_names, start, span_length(word)) == NAME_ABSENT)
            return syntax_error(reader, start,
                                "'%.*s' is no operand; a register begins with $ or %%",
                                (int)span_length(word), start);
        operand->kind = OPERAND_MASK;
        operand->number = target_mask(reader->target, start, span_length(word));
        return true;
    }
    if (!span_length(word) && (at_operand_end(reader) || !(takes_any || strchr("%@&!<-.", *start))))
        return syntax_error(reader, start, "expected an operand");
    // Text must not hide a register from the passes.
    for (reader->at = start; !at_operand_end(reader);) {
        if (!takes_any && reader->at > start && reader->at[-1] == ' ' && at_register(reader) &&
            strchr("$%", *reader->at))
            return syntax_error(reader, reader->at, "expected ',' before this register");
        if (!skip_group(reader))
            return false;
    }
    if (string_is("CustomRegMask", start, span_length(word))) {
        operand->kind = OPERAND_MASK;
        operand->number = read_custom_mask(reader, (Span){start, reader->at});
    } else {
        operand->kind = OPERAND_TEXT;
        operand->text = keep(reader, (Span){start, reader->at});
    }
    return true;
}

// Target flags must not hide a block from the control flow.
static void take_block_flags(Reader *reader, Operand *operand) {
    const char *start = reader->at;
    if (!reader->from_log && take(reader, "target-flags")) {
        const char *close = span_find((Span){start, reader->end}, ")");
        reader->at = close ? close + 1 : start;
        skip_spaces(reader);
    }
    if (reader->at > start && string_starts_with(reader->at, "%bb."))
        operand->text = keep(reader, (Span){start, reader->at});
    else
        reader->at = start;
}

static bool read_operand(Reader *reader, uint32_t opcode, Operand *operand) {
    if (read_immediate(reader, operand))
        return true;
    // The registers that a CFI_INSTRUCTION names are not read.
    bool only_named =
        reader->target->opcodes.items[opcode].flags & OPCODE_LABEL && *reader->at == '$';
    if (!only_named && ((operand->flags = take_register_flags(reader)) || at_register(reader)))
        return read_register(reader, operand);
    take_block_flags(reader, operand);
    if (string_starts_with(reader->at, "%bb.")) {
        operand->kind = OPERAND_BLOCK;
        return read_block_reference(reader, &operand->number);
    }
    if (take(reader, "%subreg.")) {
        operand->kind = OPERAND_SUBREGISTER;
        return read_subregister(reader, &operand->number);
    }
    return read_other_operand(reader, opcode, operand);
}

static bool add_operand(Reader *reader, Operand operand) {
    if (reader->operands.count == MOST_OPERANDS)
        return syntax_error(reader, reader->at, "an instruction may have at most %d operands",
                            MOST_OPERANDS);
    vector_push(&reader->operands, operand);
    skip_spaces(reader);
    return true;
}

static bool at_annotation(Reader *reader) {
    const char *start = reader->at;
    bool found = false;
    for (size_t index = 0; *start >= 'a' && !found && index < COUNT_OF(annotation_words); index++)
        found = *annotation_words[index] == *start && take(reader, annotation_words[index]);
    reader->at = start;
    return found;
}

// operands: [operand (',' operand)* [',']] [annotation ...] ['::' memory operands]
static bool read_operands(Reader *reader, Instruction *model) {
    for (; reader->at < reader->end && !at_memory_operands(reader) && !at_annotation(reader);
         take(reader, ",")) {
        Operand operand = {0};
        if (!read_operand(reader, model->opcode, &operand) || !add_operand(reader, operand))
            return false;
        if (!at_operand_end(reader))
            return syntax_error(reader, reader->at, "expected ',' or the end of the line");
    }
    const char *start = reader->at;
    while (reader->at < reader->end && !at_memory_operands(reader))
        if (!skip_group(reader))
            return false;
    if (reader->at > start)
        model->annotations = keep(reader, (Span){start, reader->at});
    if (take(reader, "::"))
        model->memory = keep(reader, (Span){reader->at, reader->end});
    return true;
}

// Flags are lower-case words before the opcode. New ones keep coming, so none is listed.
static bool skip_instruction_flag(Reader *reader) {
    const char *start = reader->at;
    while ((*reader->at >= 'a' && *reader->at <= 'z') || *reader->at == '-')
        reader->at++;
    if (reader->at > start && reader->at < reader->end &&
        (*reader->at == ' ' || *reader->at == '\t')) {
        skip_spaces(reader);
        if (isalpha((unsigned char)*reader->at) && !at_register(reader) && !at_annotation(reader))
            return true;
    }
    reader->at = start;
    return false;
}

// An opcode typed in the wrong letter case is the known one, if only one fits.
static uint32_t opcode_named(Target *target, Span name) {
    size_t length = span_length(name);
    uint32_t found = names_find(&target->opcode_names, name.start, length), matches = 0;
    if (found != NAME_ABSENT)
        return found;
    for (uint32_t index = 1; index < target->opcodes.count && target->opcodes.items[index].known;
         index++) {
        const char *known = target->opcodes.items[index].name;
        if (!strncasecmp(known, name.start, length) && !known[length]) {
            found = index;
            matches++;
        }
    }
    if (matches != 1)
        return target_opcode(target, name.start, length);
    names_set(&target->opcode_names, arena_string(&target->arena, name.start, length), length,
              found);
    return found;
}

// Inline assembly's operands come in groups, each led by a flag word that holds its size and, with
// the top bit, the number of the output group that it must share registers with.
static void tie_assembly_operands(Operand *operands, uint32_t count) {
    OWNED Numbers groups = {0};
    for (uint32_t at = 2, size; at < count && operands[at].kind == OPERAND_IMMEDIATE;
         at += size + 1) {
        uint32_t word = (uint32_t)operands[at].immediate, group = word >> 16 & 0x7FFF;
        size = (word & 0xFFFF) >> 3;
        for (uint32_t offset = 1;
             word >> 31 && group < groups.count && offset <= size && at + offset < count;
             offset++) {
            Operand *use = &operands[at + offset], *def = &operands[groups.items[group] + offset];
            if (register_in(use) && !operand_writes(use) && operand_writes(def) && !use->tie &&
                !def->tie) {
                use->tie = (uint16_t)(def - operands + 1);
                def->tie = (uint16_t)(use - operands + 1);
            }
        }
        vector_push(&groups, at);
    }
}

// An older LLVM may give an opcode other operands, and so other ties.
static uint32_t opcode_with_operands(const Target *target, const Instruction *model) {
    const Opcode *opcode = &target->opcodes.items[model->opcode];
    uint32_t count = 0;
    each_operand (operand, model)
        count += !(operand->flags & IS_IMPLICIT) && operand->kind != OPERAND_MASK;
    if (count == opcode->operand_count || opcode->flags & OPCODE_VARIADIC || !opcode->known)
        return model->opcode;
    OWNED Text name = {0};
    text_format(&name, "%s/%u", opcode->name, count);
    uint32_t former = names_find(&target->opcode_names, name.bytes, name.length);
    return former == NAME_ABSENT ? model->opcode : former;
}

// Outside a bundle or a debug instruction, these would only hide a real read.
static void drop_stray_flags(const Target *target, Instruction *model) {
    const Opcode *opcode = &target->opcodes.items[model->opcode];
    unsigned stray = (model->bundled ? 0 : IS_INTERNAL) |
                     (opcode->known && !(opcode->flags & OPCODE_DEBUG) ? IS_DEBUG : 0);
    each_operand (operand, model)
        operand->flags &= (uint16_t)~stray;
}

// LLVM puts implicit registers last wherever they are written, and ties count from that order.
static void move_implicit_last(Reader *reader) {
    uint32_t count = reader->operands.count, kept = 0, at = 1;
    Operand *operands = reader->operands.items;
    while (at < count &&
           (operands[at].flags & IS_IMPLICIT || !(operands[at - 1].flags & IS_IMPLICIT)))
        at++;
    if (at >= count)
        return;
    OWNED Operands implicit = {0};
    for (at = 0; at < count; at++)
        if (operands[at].flags & IS_IMPLICIT)
            vector_push(&implicit, operands[at]);
        else
            operands[kept++] = operands[at];
    vector_each (Operand, operand, &implicit)
        operands[kept++] = *operand;
}

// Only the reads say what they are tied to.
static bool tie_defs(Instruction *model) {
    each_operand (read, model) {
        if (!read->tie || operand_writes(read))
            continue;
        Operand *def = read->tie <= model->operand_count ? &model->operands[read->tie - 1] : NULL;
        if (!def || !operand_writes(def) || def->tie)
            return false;
        def->tie = (uint16_t)(read - model->operands + 1);
    }
    return true;
}

// Whether the ties that the opcode has of itself would undo one that is written.
static bool ties_conflict(const Function *function, const Instruction *model) {
    const Opcode *opcode = opcode_of(function, model);
    for (uint32_t index = 0; index < model->operand_count; index++) {
        uint16_t written = model->operands[index].tie, own = tie_by_opcode(opcode, model, index);
        if (own && written != own && (written || model->operands[own - 1].tie))
            return true;
    }
    return false;
}

// llc counts the operands of a COPY and its like, but hardly looks at them. One with the wrong
// kinds gets an opcode of its own, of the same name, so that nothing takes it for the real thing.
static bool check_shape(Reader *reader, Instruction *model, const char *start) {
    const char *fault = shape_fault(model);
    if (!fault)
        return true;
    const char *name = reader->target->opcodes.items[model->opcode].name;
    if (reader->from_log || is_phi(model) ||
        model->operand_count < (model->opcode == OP_IMPLICIT_DEF ? 1 : 2))
        return syntax_error(reader, start, "%s", fault);
    add_flaw(reader, reader->line, fault);
    text_truncate(&reader->scratch, 0);
    text_format(&reader->scratch, "%s/malformed", name);
    model->opcode = target_opcode(reader->target, reader->scratch.bytes, reader->scratch.length);
    reader->target->opcodes.items[model->opcode] = (Opcode){.name = name, .known = true};
    return true;
}

// instruction: [register (',' register)* '='] flag* opcode operands
bool read_instruction(Reader *reader, bool bundled) {
    const char *start = reader->at;
    reader->operands.count = 0;
    if (at_register(reader)) {
        do {
            Operand def = {.flags = IS_DEF};
            if (!read_register(reader, &def) || !add_operand(reader, def))
                return false;
        } while (take(reader, ","));
        if (!take(reader, "="))
            return syntax_error(reader, reader->at, "expected '=' after the registers defined");
    }
    Instruction model = {.line = reader->line, .bundled = bundled};
    Span flags = {reader->at, reader->at};
    while (skip_instruction_flag(reader))
        flags.end = reader->at;
    model.flags = span_length(flags) ? keep(reader, flags) : NULL;
    Span name = take_word(reader, "_");
    if (!span_length(name) || is_digit(*name.start))
        return syntax_error(reader, name.start, "expected an opcode");
    model.opcode = opcode_named(reader->target, name);
    if (model.opcode == OP_NONE)
        return syntax_error(reader, name.start, "expected an opcode");
    skip_spaces(reader);
    if (!read_operands(reader, &model))
        return false;
    bool assembly = model.opcode == OP_INLINEASM || model.opcode == OP_INLINEASM_BR;
    if (!assembly)
        move_implicit_last(reader);
    model.operands = reader->operands.items;
    model.operand_count = reader->operands.count;
    if (!tie_defs(&model))
        return syntax_error(reader, start, TIE_RULE);
    drop_stray_flags(reader->target, &model);
    model.opcode = opcode_with_operands(reader->target, &model);
    if (assembly)
        tie_assembly_operands(model.operands, model.operand_count);
    if (ties_conflict(reader->function, &model))
        return syntax_error(reader, start, "this ties other operands than its opcode does");
    if (!check_shape(reader, &model, start))
        return false;
    edit_insert(reader->function, reader->function->end, &model);
    return true;
}
