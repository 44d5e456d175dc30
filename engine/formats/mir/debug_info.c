// This works on the text, since the function itself may have been read without any of it. A line's
// number ties the two together.
#include "engine/formats/mir/debug_info.h"

#include "engine/formats/mir/metadata.h"

#include <ctype.h>
#include <string.h>

#define LOCATION " debug-location "
#define NUMBER " debug-instr-number "

// Bounds the chains that the input could make endless: of inlining, and of substitutions.
enum { LONGEST_CHAIN = 256 };

static const char *next_line_of(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static const char *first_annotation(const char *at) {
    const char *number = find_unquoted(at, NUMBER);
    return number ? number : find_unquoted(at, LOCATION);
}

static void strip_line(Text *plain, const char *line) {
    for (const char *found; (found = first_annotation(line));) {
        text_add_bytes(plain, line, (size_t)(found - line) - (found > line && found[-1] == ','));
        line = skip_value(strchr(found + 1, ' ') + 1);
    }
    text_add_bytes(plain, line, (size_t)(next_line_of(line) - line));
}

void mir_strip_debug_info(Text *plain, const char *mir) {
    const char *functions = strstr(mir, "\n...\n");
    functions = functions ? functions : mir;
    text_add_bytes(plain, mir, (size_t)(functions - mir));
    for (const char *line = functions; *line; line = next_line_of(line))
        if (string_starts_with(line + strspn(line, " \t"), "DBG_"))
            text_add_character(plain, '\n');
        else
            strip_line(plain, line);
}

// What "dbg-instr-ref(number, operand)" may mean. With no register, it stands for another.
typedef struct Numbered {
    uint32_t number, operand;
    Register reg;
    uint32_t other_number, other_operand;
} Numbered;

typedef struct Reference {
    uint32_t number, operand;
    const char *variable; // its name, in quotes
} Reference;

typedef struct DebugReader {
    SourceMap *map;
    Function *function;
    Metadata metadata;
    bool in_dump;
    NameTable registers; // by name
    NameTable variables; // by "register name", to keep out repeats
    VECTOR(Numbered) numbered;
    VECTOR(Reference) references;
    const Instruction *next; // the first that is not above the line being read
    Text scratch;
} DebugReader;

static uint32_t number_at(const char *at) {
    return at ? (uint32_t)strtoul(at, NULL, 10) : 0;
}

static const char *node_in(const DebugReader *reader, const char *node, const char *field) {
    return metadata_node(&reader->metadata, metadata_field(node, field));
}

// Returns the kept copy of the scratch text, or NULL if the table had it.
static const char *enter_scratch(DebugReader *reader, NameTable *table, uint32_t *number) {
    const Text *key = &reader->scratch;
    uint32_t known = names_find(table, key->bytes, key->length);
    if (known != NAME_ABSENT) {
        *number = known;
        return NULL;
    }
    const char *kept = arena_string(&reader->map->arena, key->bytes, key->length);
    names_set(table, kept, key->length, *number);
    return strchr(kept, ' ') + 1;
}

// Locations

// The scratch text has its number and its file.
static uint32_t enter_line(DebugReader *reader, uint32_t number) {
    uint32_t line = reader->map->lines.count + 1;
    const char *path = enter_scratch(reader, &reader->map->line_numbers, &line);
    if (path)
        vector_push(&reader->map->lines, (SourceLine){.file = path, .number = number});
    return line;
}

static uint32_t line_of(DebugReader *reader, const char *location) {
    uint32_t number = number_at(metadata_field(location, "line"));
    const char *file = node_in(reader, node_in(reader, location, "scope"), "file");
    const char *name = metadata_field(file, "filename"),
               *folder = metadata_field(file, "directory");
    if (!number || !name)
        return 0;
    text_truncate(&reader->scratch, 0);
    text_format(&reader->scratch, "%u ", number);
    if (folder && !string_starts_with(folder, "\"\"") && !string_starts_with(name, "\"/")) {
        add_ir_string(&reader->scratch, folder);
        text_add_character(&reader->scratch, '/');
    }
    add_ir_string(&reader->scratch, name);
    return enter_line(reader, number);
}

// It replaces any that an earlier dump gave. As in LLVM's line table, a prologue takes no line from
// the code that follows it.
static void set_place(SourceMap *map, const Instruction *instruction, SourcePlace place) {
    if (instruction->flags && strstr(instruction->flags, "frame-setup"))
        return;
    vector_extend(&map->placed, place.entry + 1);
    if (!map->placed.items[place.entry]) {
        vector_push(&map->places, place);
        map->placed.items[place.entry] = map->places.count;
    }
    map->places.items[map->placed.items[place.entry] - 1] = place;
}

static void read_location(DebugReader *reader, const Instruction *instruction, const char *value) {
    const char *location = metadata_node(&reader->metadata, value), *outermost = location;
    for (int left = LONGEST_CHAIN; left && node_in(reader, outermost, "inlinedAt"); left--)
        outermost = node_in(reader, outermost, "inlinedAt");
    SourcePlace place = {.entry = instruction->id, .line = line_of(reader, location)};
    if (!place.line)
        return;
    place.caller = outermost == location ? 0 : line_of(reader, outermost);
    set_place(reader->map, instruction, place);
}

// file ':' line [':' column]
static uint32_t line_in_comment(DebugReader *reader, const char *place) {
    const char *colon = place + strcspn(place, ":\n");
    while (*colon == ':' && !isdigit((unsigned char)colon[1]))
        colon += 1 + strcspn(colon + 1, ":\n");
    uint32_t number = *colon == ':' ? number_at(colon + 1) : 0;
    if (!number)
        return 0;
    text_truncate(&reader->scratch, 0);
    text_format(&reader->scratch, "%u %.*s", number, (int)(colon - place), place);
    return enter_line(reader, number);
}

// ; f.h:3:9 @[ f.c:12:5 ]
static void read_comment(DebugReader *reader, const Instruction *instruction, const char *line) {
    const char *comment = find_unquoted(line, "; "), *outermost = NULL;
    SourcePlace place = {.entry = instruction->id};
    if (!comment || !find_unquoted(line, LOCATION) ||
        !(place.line = line_in_comment(reader, comment + strlen("; "))))
        return;
    while ((comment = find_unquoted(comment + 1, " @[ ")))
        outermost = comment + strlen(" @[ ");
    place.caller = outermost ? line_in_comment(reader, outermost) : 0;
    set_place(reader->map, instruction, place);
}

// Variables

// An argument is described by its physical register, just above the copies that take those over.
static Register register_named(const DebugReader *reader, const char *name) {
    const Function *function = reader->function;
    size_t length = strcspn(name, ",: \n");
    uint32_t reg = names_find(&reader->registers, name, length);
    if (*name != '$')
        return reg == NAME_ABSENT ? 0 : reg;
    for (const Instruction *at = reader->next; at->debug || at->opcode == OP_COPY; at = at->next) {
        if (at->debug || at->operand_count != 2)
            continue;
        if (!is_virtual(at->operands[0].reg))
            break;
        if (is_physical(at->operands[1].reg) &&
            string_is(physical_of(function, at->operands[1].reg)->name, name + 1, length - 1))
            return at->operands[0].reg;
    }
    return 0;
}

static void name_register(DebugReader *reader, Register reg, const char *name) {
    if (!name || !is_virtual(reg))
        return;
    text_truncate(&reader->scratch, 0);
    text_format(&reader->scratch, "%u ", reg);
    add_ir_string(&reader->scratch, name);
    name = enter_scratch(reader, &reader->variables, &(uint32_t){0});
    if (name && *name)
        vector_push(&reader->map->variables, (SourceVariable){reg, name});
}

// Under any other expression the register is not the variable, but something it is computed from.
static bool is_plainly_it(const char *line) {
    return find_unquoted(line, "!DIExpression()") ||
           find_unquoted(line, "!DIExpression(DW_OP_LLVM_arg, 0)");
}

static const char *after(const char *line, const char *words) {
    const char *found = line ? find_unquoted(line, words) : NULL;
    return found ? found + strlen(words) : NULL;
}

// DBG_VALUE register, $noreg, variable, expression
// DBG_PHI register, number
// DBG_INSTR_REF variable, expression, dbg-instr-ref(number, operand)
// DBG_INSTR_REF number, operand, variable, expression                  before LLVM 16
static void read_debug_instruction(DebugReader *reader, const char *line) {
    const char *first = after(line, " "), *second = after(first, ", ");
    const char *variable =
        reader->in_dump
            ? after(line, "!")
            : metadata_field(metadata_node(&reader->metadata, find_unquoted(line, "!")), "name");
    if (!second)
        return;
    if (string_starts_with(line, "DBG_PHI ")) {
        vector_push(&reader->numbered,
                    (Numbered){.number = number_at(second), .reg = register_named(reader, first)});
    } else if (string_starts_with(line, "DBG_INSTR_REF ") && is_plainly_it(line)) {
        const char *number = *first == '!' ? after(line, "dbg-instr-ref(") : first;
        vector_push(&reader->references,
                    (Reference){number_at(number), number_at(after(number, ", ")), variable});
    } else if (string_starts_with(line, "DBG_VALUE ") && string_starts_with(second, "$noreg") &&
               is_plainly_it(line)) {
        name_register(reader, register_named(reader, first), variable);
    }
}

static int compare_numbered(const void *left, const void *right) {
    const Numbered *first = left, *second = right;
    return first->number != second->number ? COMPARE(first->number, second->number)
                                           : COMPARE(first->operand, second->operand);
}

static void resolve_references(DebugReader *reader) {
    vector_sort(&reader->numbered, compare_numbered);
    vector_each (Reference, reference, &reader->references) {
        Numbered found = {.other_number = reference->number, .other_operand = reference->operand};
        for (int left = LONGEST_CHAIN; left && found.other_number && reader->numbered.count;
             left--) {
            Numbered key = {.number = found.other_number, .operand = found.other_operand};
            const Numbered *match = bsearch(&key, reader->numbered.items, reader->numbered.count,
                                            sizeof key, compare_numbered);
            found = match ? *match : (Numbered){0};
        }
        name_register(reader, found.reg, reference->variable);
    }
}

// A result that arrives in a physical register, as a call's does, is copied out just after.
static Register virtual_result(const Function *function, const Instruction *instruction,
                               Register reg) {
    for (const Instruction *at = instruction->next; is_physical(reg) && at->opcode != OP_NONE;
         at = at->next) {
        if (at->opcode == OP_COPY && at->operand_count == 2 && at->operands[1].reg == reg)
            return at->operands[0].reg;
        each_operand (operand, at)
            if (operand->kind == OPERAND_MASK ||
                (operand_writes(operand) && is_physical(operand->reg) &&
                 target_overlap(function->target, operand->reg, reg)))
                return 0;
    }
    return reg;
}

static void read_instruction_line(DebugReader *reader, const char *line) {
    const Instruction *instruction = reader->next;
    uint32_t number = number_at(after(line, NUMBER));
    if (reader->in_dump)
        read_comment(reader, instruction, line);
    else
        read_location(reader, instruction, after(line, LOCATION));
    for (uint32_t index = 0; number && index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        if (operand_writes(operand) && !(operand->flags & IS_DEAD))
            vector_push(
                &reader->numbered,
                (Numbered){.number = number,
                           .operand = index,
                           .reg = virtual_result(reader->function, instruction, operand->reg)});
    }
}

static void read_line(DebugReader *reader, const char *line, uint32_t number) {
    while (reader->next != reader->function->end && reader->next->line < number)
        reader->next = reader->next->next;
    line += strspn(line, " \t");
    if (string_starts_with(line, "DBG_"))
        read_debug_instruction(reader, line);
    else if (reader->next->line == number)
        read_instruction_line(reader, line);
    else if (string_starts_with(line, "- { srcinst: "))
        vector_push(&reader->numbered, (Numbered){number_at(after(line, "srcinst: ")),
                                                  number_at(after(line, "srcop: ")), 0,
                                                  number_at(after(line, "dstinst: ")),
                                                  number_at(after(line, "dstop: "))});
}

static DebugReader begin_reading(SourceMap *map, Function *function) {
    DebugReader reader = {
        .map = map, .function = function, .next = function->blocks.items[0]->label};
    each_virtual (reg, function) {
        const char *name = virtual_of(function, reg)->name;
        if (name)
            names_set(&reader.registers, name, strlen(name), reg);
    }
    return reader;
}

static void end_reading(DebugReader *reader) {
    resolve_references(reader);
    metadata_free(&reader->metadata);
    names_free(&reader->registers);
    names_free(&reader->variables);
    vector_free(&reader->numbered, &reader->references);
    text_free(&reader->scratch);
}

static void read_document(DebugReader *reader, const Module *module, const MirDocument *document) {
    const char *line = text_string(module->debug_text.length ? &module->debug_text : &module->text);
    for (uint32_t number = 1; number < document->line; number++)
        line = next_line_of(line);
    uint32_t number = document->line;
    for (const char *plain = document->yaml.text.start; plain < document->yaml.text.end;
         plain = next_line_of(plain), line = next_line_of(line))
        read_line(reader, line, number++);
}

void mir_read_debug_info(SourceMap *map, const Module *module, uint32_t index, Function *function) {
    DebugReader reader = begin_reading(map, function);
    metadata_index(&reader.metadata, *(const Span *)module->source);
    if (reader.metadata.nodes.count)
        read_document(&reader, module, module->functions.items[index].source);
    end_reading(&reader);
}

void mir_read_dump_debug_info(SourceMap *map, const char *dump, Function *function) {
    DebugReader reader = begin_reading(map, function);
    reader.in_dump = true;
    for (uint32_t number = function->line; *dump; dump = next_line_of(dump))
        read_line(&reader, dump, number++);
    end_reading(&reader);
}

void mir_read_dump_locations(SourceMap *map, const char *dump, Function *function) {
    DebugReader reader = {.map = map, .function = function};
    uint32_t number = function->line;
    each_entry (entry, function) {
        for (; number < entry->line && *dump; number++)
            dump = next_line_of(dump);
        if (number == entry->line && entry->opcode != OP_NONE && !entry->debug)
            read_comment(&reader, entry, dump);
    }
    text_free(&reader.scratch);
}
