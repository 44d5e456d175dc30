#include "engine/formats/mir/mend.h"

#include "engine/ir/edit.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

// Local stack objects
//
// On ARM, AArch64 and RISC-V, llc gives the locals their places in one block before allocation, and
// may then reach one at a fixed distance from another. MIR lists the places but not that they bind,
// so a second llc lays the objects out afresh: in the order listed, each just below the last.

enum { SPARE_SAVE_SLOT = 8 };

typedef struct LocalObject {
    Span item, place; // its line, and the `local-offset` entry in that
    int64_t offset, size;
} LocalObject;

typedef VECTOR(LocalObject) LocalObjects;

static int64_t number_after(Span item, const char *key) {
    const char *at = span_find(item, key);
    return at ? strtol(at + strlen(key), NULL, 10) : 0;
}

static int compare_depths(const void *left, const void *right) {
    const LocalObject *first = left, *second = right;
    return first->offset != second->offset ? COMPARE(second->offset, first->offset)
                                           : COMPARE(first->item.start, second->item.start);
}

// The stack protector's slot goes above all the others, wherever it is listed.
static int64_t protector_id(const MirKept *kept) {
    const char *line = strstr(kept->keys, "stackProtector:");
    const char *slot = line ? span_find((Span){line, line + strcspn(line, "\n")}, "%stack.") : NULL;
    return slot ? strtol(slot + strlen("%stack."), NULL, 10) : -1;
}

static void write_filler(Text *text, uint32_t *id, int64_t size, int64_t alignment) {
    text_format(text, "  - { id: %u, size: %" PRId64 ", alignment: %" PRId64 " }\n", (*id)++, size,
                alignment);
}

static void write_local_block(Text *text, const Function *function, LocalObjects *locals) {
    int64_t alignment = function->variant->stack_alignment, top = 0;
    vector_each (const LocalObject, local, locals)
        alignment = MAXIMUM(alignment, number_after(local->item, ", alignment: "));
    qsort(locals->items, locals->count, sizeof *locals->items, compare_depths);
    uint32_t id = function->next_stack_number;
    // The first object that fits is moved into any spare slot among the saved registers.
    write_filler(text, &id, SPARE_SAVE_SLOT, MINIMUM(SPARE_SAVE_SLOT, alignment));
    write_filler(text, &id, 1, alignment);
    vector_each (const LocalObject, local, locals) {
        int64_t gap;
        if (!__builtin_sub_overflow(top, local->offset, &gap) && local->size >= 0 &&
            gap > local->size)
            write_filler(text, &id, gap - local->size, 1);
        top = local->offset;
        text_add_bytes(text, local->item.start, (size_t)(local->place.start - local->item.start));
        text_add_bytes(text, local->place.end, (size_t)(local->item.end - local->place.end));
    }
}

void write_stack_objects(Text *text, const Function *function) {
    static const char key[] = ", local-offset: ";
    const MirKept *kept = function->source;
    int64_t protector = protector_id(kept);
    OWNED LocalObjects locals = {0};
    OWNED Text others = {0};
    bool laid_out = false;
    for (Span item = {.end = kept->stack}; *(item.start = item.end);) {
        item.end += strcspn(item.end, "\n") + 1;
        laid_out |= number_after(item, ", offset: ") != 0;
        const char *place = span_find(item, key);
        if (!place || number_after(item, " id: ") == protector) {
            text_add_bytes(&others, item.start, span_length(item));
            continue;
        }
        char *end;
        int64_t offset = strtol(place + strlen(key), &end, 10);
        vector_push(&locals,
                    (LocalObject){item, {place, end}, offset, number_after(item, ", size: ")});
    }
    bool binds = locals.count > 1 && !laid_out;
    if (binds)
        write_local_block(text, function, &locals);
    text_add(text, binds ? text_string(&others) : kept->stack);
}

// Other functions
//
// llc gives an empty body to a function that has IR but no machine code. One that is marked as
// available elsewhere is left for the linker to find.

static const char *after_linkage(const char *at) {
    static const char linkages[] =
        "private internal available_externally linkonce linkonce_odr weak weak_odr external";
    size_t length = strcspn(at, " ");
    return at[length] && words_contain_bytes(linkages, at, length) ? at + length + 1 : at;
}

static void write_as_external(Text *text, Span line, const char *after_define) {
    text_add_bytes(text, line.start, (size_t)(after_define - line.start));
    text_add(text, "available_externally ");
    Span rest = {after_linkage(after_define), line.end};
    const char *comdat = span_find(rest, " comdat ");
    comdat = comdat ? comdat : span_find(rest, " comdat(");
    if (comdat) {
        text_add_bytes(text, rest.start, (size_t)(comdat - rest.start));
        const char *end = span_find((Span){comdat + 1, line.end}, " ");
        rest.start = end ? end : line.end - 1;
    }
    text_add_bytes(text, rest.start, span_length(rest));
}

// The name that an alias of a function ends in, with its @; else no span.
static Span aliased_function(Span line) {
    const char *alias = line.start[strspn(line.start, " ")] == '@' && !span_find(line, " c\"")
                            ? span_find(line, " alias ")
                            : NULL;
    const char *name = alias && span_find((Span){alias, line.end}, " (")
                           ? span_find((Span){alias, line.end}, "@")
                           : NULL;
    return name ? (Span){name, name + strcspn(name, "\r\n")} : (Span){0};
}

// `@name = alias void (ptr), ptr @other` becomes `declare void @name(ptr)`.
static void write_as_declaration(Text *text, Span line, const char *name) {
    const char *result = span_find(line, " alias ") + strlen(" alias");
    const char *parameters = span_find((Span){result, line.end}, " (") + 1, *end = parameters + 1;
    for (int depth = 1; depth && end < line.end; end++)
        depth += (*end == '(') - (*end == ')');
    text_format(text, "%.*sdeclare%.*s%.*s%.*s\n", (int)(name - line.start), line.start,
                (int)(parameters - result), result, (int)strcspn(name, " "), name,
                (int)(end - parameters), parameters);
}

static bool defines(const MirDocument *document, Span name) {
    const char *own = span_find(document->definition, "@");
    return own && !strncmp(own, name.start, span_length(name)) && own[span_length(name)] == '(';
}

void write_ir_for_one(Text *text, Span ir, const MirDocument *document) {
    for (Span line = {.end = ir.start}; (line.start = line.end) < ir.end;) {
        const char *last = span_find((Span){line.start, ir.end}, "\n");
        line.end = last ? last + 1 : ir.end;
        const char *word = line.start + strspn(line.start, " ");
        bool own =
            document->definition.start >= line.start && document->definition.start < line.end;
        Span aliased = aliased_function(line);
        if (string_starts_with(word, "define ") && !own) {
            write_as_external(text, line, word + strlen("define "));
        } else if (aliased.start && !defines(document, aliased)) {
            write_as_declaration(text, line, word);
        } else {
            text_add_bytes(text, line.start, span_length(line));
        }
    }
}

// Implicit defs
//
// Selection takes the def of the flags from an ARM add-with-carry that does not set them, and llc
// then refuses to read it. A def of a register that the instruction also reads hides no value.

static bool only_reads(const Instruction *instruction, Register reg) {
    bool reads = false;
    each_operand (operand, instruction) {
        if (register_in(operand) == reg && operand_writes(operand))
            return false;
        reads |= register_in(operand) == reg && operand->flags & IS_IMPLICIT;
    }
    return reads;
}

void write_with_implicit_defs(Text *text, const Function *function,
                              const Instruction *instruction) {
    const Opcode *opcode = opcode_of(function, instruction);
    Instruction copy = *instruction;
    OWNED Operands operands = {0};
    for (uint32_t index = 0; index < opcode->implicit_def_count; index++) {
        // llc does not look at a call's implicit operands.
        if (opcode->flags & OPCODE_CALL || !only_reads(instruction, opcode->implicit_defs[index]))
            continue;
        for (uint32_t place = operands.count; place < instruction->operand_count; place++)
            vector_push(&operands, instruction->operands[place]);
        vector_push(&operands, def_of(opcode->implicit_defs[index], 0));
        vector_last(&operands).flags |= IS_IMPLICIT;
        copy.operands = operands.items;
        copy.operand_count = operands.count;
    }
    mir_syntax.print_instruction(text, function, &copy, PRINT_FULL);
}

// Labels of asm goto
//
// MIR does not say that such a label needs a name, and in an object file it then gets none. The
// address of an IR block always has one.

#define IR_BLOCK "%ir-block."

bool label_needs_address(const Block *label) {
    return label->asm_target && label->attributes &&
           !strstr(label->attributes, "ir-block-address-taken") &&
           (label->title || string_starts_with(label->attributes, IR_BLOCK));
}

static void write_quoted(Text *text, const char *name) {
    text_add_character(text, '"');
    for (; *name; name++)
        text_format(text, isalnum((unsigned char)*name) || strchr("_.", *name) ? "%c" : "\\%02X",
                    (unsigned char)*name);
    text_add_character(text, '"');
}

void write_ir_block(Text *text, const Block *label) {
    if (!label->title) {
        text_add_bytes(text, label->attributes, strcspn(label->attributes, ","));
        return;
    }
    text_add(text, IR_BLOCK);
    write_quoted(text, label->title);
}

void write_block_address(Text *text, const Function *function, const Block *label) {
    text_add(text, "blockaddress(@");
    write_quoted(text, function->name);
    text_add(text, ", ");
    write_ir_block(text, label);
    text_add_character(text, ')');
}
