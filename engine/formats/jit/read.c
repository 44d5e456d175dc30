// Reads a JIT's JSON, and writes a description of its machine: an opcode for each shape of
// instruction, and a mask for each set of clobbers.
#include "engine/formats/jit/jit.h"
#include "engine/formats/json.h"

#include <ctype.h>

enum { DEEPEST = 12, LARGEST_MB = 64, MOST_REGISTERS = 1000, MOST_CLASSES = 64 };
enum { MOST_JIT_OPERANDS = 100, MOST_SHAPES = 4000, LONGEST_NAME = 32 };

typedef struct JitReader {
    Module *module;
    yaml_document_t document;
    Error *error;
    bool failed; // after which every question has an empty answer
    NameList registers, classes;
    Numbers banks; // by register: the first class that has it
    NameTable register_indexes, shapes;
    NameTable values; // of the function, to their classes
    Text class_lines, masks, opcodes;
} JitReader;

#define each_json(node, reader, list)                                                              \
    for (const yaml_node_t *node, *node##_list = (list), *node##_once = node##_list; node##_once;  \
         node##_once = NULL)                                                                       \
        for (uint32_t node##_index = 0; ((node) = item(reader, node##_list, node##_index));        \
             node##_index++)

static Location location_of(const JitReader *reader, const yaml_node_t *node) {
    return json_location(reader->module->file, node->start_mark);
}

PRINTF_LIKE(3, 4)
static void reject(JitReader *reader, const yaml_node_t *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!reader->failed)
        fail_at_list(reader->error, location_of(reader, node), format, arguments);
    va_end(arguments);
    reader->failed = true;
}

static const yaml_node_t *member(JitReader *reader, const yaml_node_t *object, const char *key) {
    return reader->failed ? NULL : json_member(&reader->document, object, key);
}

static const yaml_node_t *required(JitReader *reader, const yaml_node_t *object, const char *key) {
    const yaml_node_t *value = member(reader, object, key);
    if (!value)
        reject(reader, object, "this needs a \"%s\"", key);
    return value;
}

// A misspelt key would be a rule that goes unchecked.
static void expect_keys(JitReader *reader, const yaml_node_t *object, const char *keys) {
    if (object->type != YAML_MAPPING_NODE) {
        reject(reader, object, "expected an object, with keys among: %s", keys);
        return;
    }
    for (const yaml_node_pair_t *pair = object->data.mapping.pairs.start;
         pair < object->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&reader->document, pair->key);
        if (!json_scalar(key) || !words_contain(keys, json_scalar(key)))
            reject(reader, key, "the keys here are: %s", keys);
    }
}

static const yaml_node_t *item(JitReader *reader, const yaml_node_t *list, uint32_t index) {
    if (list->type != YAML_SEQUENCE_NODE)
        reject(reader, list, "expected a list");
    return reader->failed ? NULL : json_item(&reader->document, list, index);
}

// NULL if there is no node, and "" after a failure.
static const char *name_from(JitReader *reader, const yaml_node_t *node) {
    const char *name = json_scalar(node);
    if (node && (!name || !*name || strcspn(name, "\n\t") != node->data.scalar.length))
        reject(reader, node, "expected a name, on one line");
    return reader->failed ? "" : name ? arena_format(&reader->module->arena, "%s", name) : NULL;
}

// Of a register or a class, which the description has to spell.
static const char *word_from(JitReader *reader, const yaml_node_t *node) {
    const char *name = name_from(reader, node), *end = name;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    if (!isalpha((unsigned char)*name) || *end || end - name > LONGEST_NAME ||
        !strcmp(name, "noreg"))
        reject(reader, node, "expected a letter, then up to %d letters and digits",
               LONGEST_NAME - 1);
    return name;
}

static uint32_t number_from(JitReader *reader, const yaml_node_t *node, uint32_t end) {
    const char *digits = json_scalar(node) ? json_scalar(node) : "";
    unsigned long long number = strtoull(digits, NULL, 10);
    if (!*digits || digits[strspn(digits, "0123456789")] || number >= end)
        reject(reader, node, "expected a whole number below %u", end);
    return reader->failed ? 0 : (uint32_t)number;
}

static uint32_t register_index(JitReader *reader, const yaml_node_t *node) {
    const char *name = name_from(reader, node);
    uint32_t index = names_find(&reader->register_indexes, name, strlen(name));
    if (index == NAME_ABSENT)
        reject(reader, node, "no class has the register %s", name);
    return reader->failed ? 0 : index;
}

static JitPlace place_from(JitReader *reader, const yaml_node_t *node) {
    if (!node)
        return (JitPlace){0};
    if (json_is_string(node))
        return (JitPlace){.reg = reader->registers.items[register_index(reader, node)]};
    return (JitPlace){.slot = 1 + number_from(reader, node, MOST_INSTRUCTIONS)};
}

// The machine

static void read_class(JitReader *reader, const yaml_node_t *key, const yaml_node_t *list) {
    const char *name = word_from(reader, key);
    uint32_t bank = reader->classes.count;
    OWNED Text members = {0};
    each_json(node, reader, list) {
        const char *reg = word_from(reader, node);
        uint32_t index = names_intern(&reader->register_indexes, reg, reader->registers.count);
        if (index == reader->registers.count) {
            vector_push(&reader->registers, reg);
            vector_push(&reader->banks, reader->classes.count);
        }
        bank = MINIMUM(bank, reader->banks.items[index]);
        text_format(&members, "%s%s", members.length ? "," : "", reg);
        if (reader->registers.count > MOST_REGISTERS)
            reject(reader, node, "a machine may have %d registers", MOST_REGISTERS);
    }
    each_item (const char *, other, &reader->classes)
        if (!strcmp(other, name))
            reject(reader, key, "there is already a class %s", name);
    vector_push(&reader->classes, name);
    if (!members.length || reader->classes.count > MOST_CLASSES)
        reject(reader, key, "there may be %d classes, each with a register or more", MOST_CLASSES);
    text_format(&reader->class_lines,
                "class %s allocatable bank=%s size=8 alignment=8 members=%s\n", name,
                reader->classes.items[bank], text_string(&members));
}

static void read_classes(JitReader *reader, const yaml_node_t *object) {
    if (object->type != YAML_MAPPING_NODE ||
        object->data.mapping.pairs.start == object->data.mapping.pairs.top) {
        reject(reader, object, "expected classes, as in {\"int\": [\"r0\", \"r1\"]}");
        return;
    }
    for (const yaml_node_pair_t *pair = object->data.mapping.pairs.start;
         pair < object->data.mapping.pairs.top && !reader->failed; pair++)
        read_class(reader, yaml_document_get_node(&reader->document, pair->key),
                   yaml_document_get_node(&reader->document, pair->value));
}

// Names a shape by its words, so that two files name it alike. True if it is new.
static bool name_shape(JitReader *reader, const yaml_node_t *node, const Text *words,
                       const char **name) {
    uint64_t hash = UINT64_C(14695981039346656037);
    for (size_t index = 0; index < words->length; index++)
        hash = (hash ^ (unsigned char)words->bytes[index]) * UINT64_C(1099511628211);
    *name = arena_format(&reader->module->arena, "shape_%llx", (unsigned long long)hash);
    uint32_t count = reader->shapes.count;
    if (count > MOST_SHAPES)
        reject(reader, node, "this is past the limit of %d shapes of instruction", MOST_SHAPES);
    return names_intern(&reader->shapes, *name, count) == count;
}

static const char *describe_clobbers(JitReader *reader, const yaml_node_t *list) {
    OWNED Bits lost = {0};
    OWNED Text kept = {0};
    each_json(node, reader, list) {
        bits_add(&lost, register_index(reader, node));
    }
    if (!lost.count)
        return NULL;
    for (uint32_t index = 0; index < reader->registers.count; index++)
        if (!bits_has(&lost, index))
            text_format(&kept, "%s%s",
                        kept.length ? "," : " preserves=", reader->registers.items[index]);
    const char *name;
    if (name_shape(reader, list, &kept, &name))
        text_format(&reader->masks, "mask %s%s\n", name, text_string(&kept));
    return name;
}

// Nothing is known of what it does, so it has effects.
static void describe_opcode(JitReader *reader, const yaml_node_t *node, JitInstruction *code) {
    static const char *const flags[] = {[JIT_WORK] = "",
                                        [JIT_BRANCH] = "terminator branch barrier ",
                                        [JIT_RETURN] = "terminator barrier return "};
    OWNED Text words = {0};
    uint32_t defs = 0;
    vector_each (const JitOperand, operand, &code->operands)
        defs += operand->is_def;
    text_format(&words, "%s%sside-effects variadic defs=%u", flags[code->kind],
                code->mask ? "call " : "", defs);
    vector_each (const JitOperand, operand, &code->operands) {
        text_format(&words, "%s%s%s", operand == code->operands.items ? " operands=" : ",",
                    operand->fixed ? "_" : operand->register_class, operand->early ? ":early" : "");
        if (operand->tie)
            text_format(&words, ":%u", operand->tie - 1);
    }
    if (name_shape(reader, node, &words, &code->opcode))
        text_format(&reader->opcodes, "opcodes %s -> %s\n", words.bytes, code->opcode);
}

static Target *describe_machine(const JitReader *reader) {
    OWNED Text text = {0};
    text_add(&text, "passwalk-target 1\ntarget jit stack-alignment=8\n");
    each_item (const char *, name, &reader->registers)
        text_format(&text, "unit %s family=%s\nregister %s units=%s\n", name, name, name, name);
    text_format(&text,
                "%smask calls usual\n%s%s"
                "opcodes terminator branch barrier operands=_ -> jump\n"
                "opcodes stores operands=_,_ -> spill\n"
                "opcodes loads defs=1 operands=_,_ -> reload\njump jump\nvariant\n",
                text_string(&reader->class_lines), text_string(&reader->masks),
                text_string(&reader->opcodes));
    each_item (const char *, name, &reader->classes)
        text_format(&text, "allocate %s -> spill %%0 slot -> reload %%0 slot\n", name);
    text_add(&text, "end\n");
    return target_parse("the JIT's machine", text.bytes, reader->error);
}

// The code

// A value has the class that its first mention gives, or else the first class.
static const char *class_from(JitReader *reader, const yaml_node_t *node, const char *value) {
    uint32_t index = 0;
    const char *name = name_from(reader, node);
    while (node && index < reader->classes.count && strcmp(reader->classes.items[index], name) != 0)
        index++;
    if (index == reader->classes.count)
        reject(reader, node, "there is no class %s", name);
    if (reader->failed)
        return "";
    uint32_t own = names_intern(&reader->values, value, index);
    if (node && own != index)
        reject(reader, node, "%s is in class %s where it is first named", value,
               reader->classes.items[own]);
    return reader->classes.items[own];
}

static void read_operand(JitReader *reader, const yaml_node_t *node, JitInstruction *code,
                         uint32_t defs, bool is_def) {
    expect_keys(reader, node,
                is_def                  ? "value at class fixed early"
                : code->kind == JIT_PHI ? "value at class from"
                                        : "value at class fixed tied");
    JitOperand operand = {name_from(reader, required(reader, node, "value")), .is_def = is_def};
    operand.register_class = class_from(reader, member(reader, node, "class"), operand.value);
    operand.at = place_from(reader, member(reader, node, "at"));
    const yaml_node_t *fixed = member(reader, node, "fixed"), *tied = member(reader, node, "tied");
    const char *early = name_from(reader, member(reader, node, "early"));
    operand.fixed = fixed ? reader->registers.items[register_index(reader, fixed)] : NULL;
    operand.tie = tied ? 1 + number_from(reader, tied, defs) : 0;
    operand.early = early && strcmp(early, "false") != 0;
    if (code->kind == JIT_PHI && !is_def)
        operand.from = name_from(reader, required(reader, node, "from"));
    if ((fixed || tied || operand.early) && (code->kind == JIT_COPY || code->kind == JIT_PHI))
        reject(reader, node, "the operands of a copy or a phi have no rules");
    if (tied && !reader->failed && (fixed || code->operands.items[operand.tie - 1].fixed))
        reject(reader, node, "in place of a tie, make both operands fixed");
    if (operand.at.slot && !reader->failed && (fixed || tied || operand.early))
        reject(reader, node, "an operand that is fixed, tied or early must be in a register");
    if (tied && !reader->failed && code->operands.items[operand.tie - 1].at.slot)
        reject(reader, node, "a def that is tied must be in a register");
    if (code->operands.count == MOST_JIT_OPERANDS)
        reject(reader, node, "an instruction may have %d operands", MOST_JIT_OPERANDS);
    vector_push_in(&reader->module->arena, &code->operands, operand);
}

// `kind` is what it is if it does work.
static JitInstruction read_instruction(JitReader *reader, const yaml_node_t *node, JitKind kind) {
    JitInstruction code = {JIT_MOVE, .location = location_of(reader, node)};
    if (member(reader, node, "move")) {
        expect_keys(reader, node, "move to");
        for (uint32_t end = 0; end < 2; end++) {
            JitOperand operand = {
                .at = place_from(reader, required(reader, node, end ? "move" : "to"))};
            vector_push_in(&reader->module->arena, &code.operands, operand);
        }
        return code;
    }
    expect_keys(reader, node, "op defs uses clobbers");
    code.op = name_from(reader, required(reader, node, "op"));
    code.kind = !strcmp(code.op, "copy") ? JIT_COPY : !strcmp(code.op, "phi") ? JIT_PHI : kind;
    each_json(def, reader, member(reader, node, "defs")) {
        read_operand(reader, def, &code, 0, true);
    }
    uint32_t defs = code.operands.count;
    each_json(use, reader, member(reader, node, "uses")) {
        read_operand(reader, use, &code, defs, false);
    }
    code.mask = describe_clobbers(reader, member(reader, node, "clobbers"));
    if (code.kind == kind)
        describe_opcode(reader, node, &code);
    else if (defs != 1 || code.mask || (code.kind == JIT_COPY && code.operands.count != 2))
        reject(reader, node, "a copy has one def and one use, a phi one def, and neither clobbers");
    else if (kind != JIT_WORK)
        reject(reader, node, "a block with no successor, or several, ends with what leaves it");
    if (code.kind == kind && kind != JIT_WORK && defs)
        reject(reader, node, "the branch or return that ends a block cannot have a def");
    return code;
}

static JitBlock read_block(JitReader *reader, const yaml_node_t *node) {
    Arena *arena = &reader->module->arena;
    expect_keys(reader, node, "name successors instructions");
    JitBlock block = {name_from(reader, required(reader, node, "name")),
                      .location = location_of(reader, node)};
    each_json(successor, reader, member(reader, node, "successors")) {
        vector_push_in(arena, &block.successors, name_from(reader, successor));
    }
    const yaml_node_t *list = required(reader, node, "instructions"), *leaving = NULL;
    each_json(code, reader, list) {
        leaving = member(reader, code, "move") || block.successors.count == 1 ? leaving : code;
    }
    if (!leaving && block.successors.count != 1)
        reject(reader, node, "a block with no successor, or several, ends with what leaves it");
    each_json(code, reader, list) {
        JitKind kind = code != leaving          ? JIT_WORK
                       : block.successors.count ? JIT_BRANCH
                                                : JIT_RETURN;
        vector_push_in(arena, &block.instructions, read_instruction(reader, code, kind));
    }
    return block;
}

static void read_function(JitReader *reader, const yaml_node_t *node, NameTable *names) {
    Module *module = reader->module;
    JitFunction *function = ARENA_NEW(&module->arena, JitFunction, 1);
    expect_keys(reader, node, "name blocks");
    ModuleFunction listed = {name_from(reader, required(reader, node, "name")),
                             location_of(reader, node).line, .source = function};
    if (names_intern(names, listed.name, module->functions.count) != module->functions.count)
        reject(reader, node, "there is already a function %s", listed.name);
    uint32_t line = 0;
    each_json(block, reader, required(reader, node, "blocks")) {
        vector_push_in(&module->arena, &function->blocks, read_block(reader, block));
        vector_each (const JitInstruction, code, &vector_last(&function->blocks).instructions) {
            function->shares_lines |= code->location.line == line;
            line = code->location.line;
            listed.size++;
        }
    }
    if (!function->blocks.count)
        reject(reader, node, "a function needs a block");
    vector_push(&module->functions, listed);
    names_free(&reader->values);
}

bool looks_like_jit(const char *text) {
    return strstr(text, "\"classes\"") && !strstr(text, "\"instrs\"");
}

bool jit_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    (void)progress;
    JitReader reader = {.module = module, .error = error};
    Location file = {.file = module->file};
    if (module->text.length > LARGEST_MB << 20)
        return fail_at(error, file, "it is larger than the limit of %d MB", LARGEST_MB);
    if (module->target && (!module->options.machine || strcmp(module->target->name, "jit") != 0))
        return fail_at(error, file, "this describes its own machine, so it can be for no other");
    if (!json_load(&reader.document, module->file, text_string(&module->text), DEEPEST,
                   "JIT's allocation", error))
        return false;
    const yaml_node_t *root = yaml_document_get_root_node(&reader.document);
    OWNED NameTable names = {0};
    if (root) {
        expect_keys(&reader, root, "classes functions");
        const yaml_node_t *classes = required(&reader, root, "classes");
        if (classes)
            read_classes(&reader, classes);
        each_json(function, &reader, required(&reader, root, "functions")) {
            read_function(&reader, function, &names);
        }
    }
    if (root && !reader.failed && !module->target)
        reader.failed = !(module->target = describe_machine(&reader));
    module->read_function = jit_lower;
    yaml_document_delete(&reader.document);
    vector_free(&reader.registers, &reader.classes, &reader.banks);
    names_free(&reader.register_indexes);
    names_free(&reader.shapes);
    text_free(&reader.class_lines);
    text_free(&reader.masks);
    text_free(&reader.opcodes);
    return !reader.failed;
}
