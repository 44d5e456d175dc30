// Reads a JIT's JSON, and writes a description of its machine: an opcode for each shape of
// instruction, and a mask for each set of clobbers.
#include "engine/formats/jit/jit.h"
#include "engine/formats/json.h"

#include <ctype.h>

enum { DEEPEST = 12, LARGEST_MB = 64, MOST_REGISTERS = 1000, MOST_CLASSES = 64 };
enum { MOST_JIT_OPERANDS = 100, MOST_SHAPES = 4000, LONGEST_NAME = 32 };

typedef struct JitReader {
    JsonReader json;
    Module *module;
    NameList registers, classes;
    Numbers banks; // by register: the first class that has it
    NameTable register_indexes, shapes;
    NameTable values; // of the function, to their classes
    Text class_lines, masks, opcodes;
} JitReader;

// A misspelt key would be a rule that goes unchecked.
static void expect_keys(JitReader *reader, const yaml_node_t *object, const char *keys) {
    JsonReader *json = &reader->json;
    if (object->type != YAML_MAPPING_NODE) {
        json_reject(json, object, "expected an object, with keys among: %s", keys);
        return;
    }
    for (const yaml_node_pair_t *pair = object->data.mapping.pairs.start;
         pair < object->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&json->document, pair->key);
        if (!json_scalar(key) || !words_contain(keys, json_scalar(key)))
            json_reject(json, key, "the keys here are: %s", keys);
    }
}

static bool truth_from(JitReader *reader, const yaml_node_t *node) {
    const char *word = json_scalar(node) ? json_scalar(node) : "";
    if (node && !words_contain("true false 1 0", word))
        json_reject(&reader->json, node, "expected true or false");
    return words_contain("true 1", word);
}

// NULL if there is no node, and "" after a failure.
static const char *name_from(JitReader *reader, const yaml_node_t *node) {
    const char *name = json_scalar(node);
    if (node && (!name || !*name || strcspn(name, "\n\t") != node->data.scalar.length))
        json_reject(&reader->json, node, "expected a name, on one line");
    return reader->json.failed ? ""
           : name              ? arena_format(&reader->module->arena, "%s", name)
                               : NULL;
}

// Of a register or a class, which the description has to spell.
static const char *word_from(JitReader *reader, const yaml_node_t *node) {
    const char *name = name_from(reader, node), *end = name;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    if (!isalpha((unsigned char)*name) || *end || end - name > LONGEST_NAME ||
        !strcmp(name, "noreg"))
        json_reject(&reader->json, node, "expected a letter, then up to %d letters and digits",
                    LONGEST_NAME - 1);
    return name;
}

static uint32_t number_from(JitReader *reader, const yaml_node_t *node, uint32_t end) {
    const char *digits = json_scalar(node) ? json_scalar(node) : "";
    unsigned long long number = strtoull(digits, NULL, 10);
    if (!*digits || digits[strspn(digits, "0123456789")] || number >= end)
        json_reject(&reader->json, node, "expected a whole number below %u", end);
    return reader->json.failed ? 0 : (uint32_t)number;
}

static uint32_t register_index(JitReader *reader, const yaml_node_t *node) {
    const char *name = name_from(reader, node);
    uint32_t index = names_find(&reader->register_indexes, name, strlen(name));
    if (index == NAME_ABSENT)
        json_reject(&reader->json, node, "no class has the register %s", name);
    return reader->json.failed ? 0 : index;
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
    JsonReader *json = &reader->json;
    const char *name = word_from(reader, key);
    uint32_t bank = reader->classes.count;
    OWNED Text members = {0};
    each_json (node, json, list) {
        const char *reg = word_from(reader, node);
        uint32_t index = names_intern(&reader->register_indexes, reg, reader->registers.count);
        if (index == reader->registers.count) {
            vector_push(&reader->registers, reg);
            vector_push(&reader->banks, reader->classes.count);
        }
        bank = MINIMUM(bank, reader->banks.items[index]);
        text_format(&members, "%s%s", members.length ? "," : "", reg);
        if (reader->registers.count > MOST_REGISTERS)
            json_reject(json, node, "a machine may have %d registers", MOST_REGISTERS);
    }
    each_item (const char *, other, &reader->classes)
        if (!strcmp(other, name))
            json_reject(json, key, "there is already a class %s", name);
    vector_push(&reader->classes, name);
    if (!members.length || reader->classes.count > MOST_CLASSES)
        json_reject(json, key, "there may be %d classes, each with a register or more",
                    MOST_CLASSES);
    text_format(&reader->class_lines,
                "class %s allocatable bank=%s size=8 alignment=8 members=%s\n", name,
                reader->classes.items[bank], text_string(&members));
}

static void read_classes(JitReader *reader, const yaml_node_t *object) {
    JsonReader *json = &reader->json;
    if (object->type != YAML_MAPPING_NODE ||
        object->data.mapping.pairs.start == object->data.mapping.pairs.top) {
        json_reject(json, object, "expected classes, as in {\"int\": [\"r0\", \"r1\"]}");
        return;
    }
    for (const yaml_node_pair_t *pair = object->data.mapping.pairs.start;
         pair < object->data.mapping.pairs.top && !json->failed; pair++)
        read_class(reader, yaml_document_get_node(&json->document, pair->key),
                   yaml_document_get_node(&json->document, pair->value));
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
        json_reject(&reader->json, node, "this is past the limit of %d shapes of instruction",
                    MOST_SHAPES);
    return names_intern(&reader->shapes, *name, count) == count;
}

static const char *describe_clobbers(JitReader *reader, const yaml_node_t *list) {
    OWNED Bits lost = {0};
    OWNED Text kept = {0};
    each_json (node, &reader->json, list)
        bits_add(&lost, register_index(reader, node));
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
    return target_parse("the JIT's machine", text.bytes, reader->json.error);
}

// The code

// A value has the class that its first mention gives, or else the first class.
static const char *class_from(JitReader *reader, const yaml_node_t *node, const char *value) {
    uint32_t index = 0;
    const char *name = name_from(reader, node);
    while (node && index < reader->classes.count && strcmp(reader->classes.items[index], name) != 0)
        index++;
    if (index == reader->classes.count)
        json_reject(&reader->json, node, "there is no class %s", name);
    if (reader->json.failed)
        return "";
    uint32_t own = names_intern(&reader->values, value, index);
    if (node && own != index)
        json_reject(&reader->json, node, "%s is in class %s where it is first named", value,
                    reader->classes.items[own]);
    return reader->classes.items[own];
}

static void read_operand(JitReader *reader, const yaml_node_t *node, JitInstruction *code,
                         uint32_t defs, bool is_def) {
    JsonReader *json = &reader->json;
    expect_keys(reader, node,
                is_def                  ? "value at class fixed early"
                : code->kind == JIT_PHI ? "value at class from"
                                        : "value at class fixed tied");
    JitOperand operand = {name_from(reader, json_required(json, node, "value")), .is_def = is_def};
    operand.register_class = class_from(reader, json_member(json, node, "class"), operand.value);
    operand.at = place_from(reader, json_member(json, node, "at"));
    const yaml_node_t *fixed = json_member(json, node, "fixed"),
                      *tied = json_member(json, node, "tied");
    operand.fixed = fixed ? reader->registers.items[register_index(reader, fixed)] : NULL;
    operand.tie = tied ? 1 + number_from(reader, tied, defs) : 0;
    operand.early = truth_from(reader, json_member(json, node, "early"));
    if (code->kind == JIT_PHI && !is_def)
        operand.from = name_from(reader, json_required(json, node, "from"));
    if ((fixed || tied || operand.early) && (code->kind == JIT_COPY || code->kind == JIT_PHI))
        json_reject(json, node, "the operands of a copy or a phi have no rules");
    if (tied && !json->failed && (fixed || code->operands.items[operand.tie - 1].fixed))
        json_reject(json, node, "in place of a tie, make both operands fixed");
    if (operand.at.slot && !json->failed && (fixed || tied || operand.early))
        json_reject(json, node, "an operand that is fixed, tied or early must be in a register");
    if (tied && !json->failed && code->operands.items[operand.tie - 1].at.slot)
        json_reject(json, node, "a def that is tied must be in a register");
    if (code->operands.count == MOST_JIT_OPERANDS)
        json_reject(json, node, "an instruction may have %d operands", MOST_JIT_OPERANDS);
    vector_push_in(&reader->module->arena, &code->operands, operand);
}

// `kind` is what it is if it does work.
static JitInstruction read_instruction(JitReader *reader, const yaml_node_t *node, JitKind kind) {
    JsonReader *json = &reader->json;
    JitInstruction code = {JIT_MOVE, .location = json_location(json, node)};
    if (json_member(json, node, "move")) {
        expect_keys(reader, node, "move to");
        for (uint32_t end = 0; end < 2; end++) {
            JitOperand operand = {
                .at = place_from(reader, json_required(json, node, end ? "move" : "to"))};
            vector_push_in(&reader->module->arena, &code.operands, operand);
        }
        return code;
    }
    expect_keys(reader, node, "op defs uses clobbers");
    code.op = name_from(reader, json_required(json, node, "op"));
    code.kind = !strcmp(code.op, "copy") ? JIT_COPY : !strcmp(code.op, "phi") ? JIT_PHI : kind;
    each_json (def, json, json_member(json, node, "defs"))
        read_operand(reader, def, &code, 0, true);
    uint32_t defs = code.operands.count;
    each_json (use, json, json_member(json, node, "uses"))
        read_operand(reader, use, &code, defs, false);
    code.mask = describe_clobbers(reader, json_member(json, node, "clobbers"));
    if (code.kind == kind)
        describe_opcode(reader, node, &code);
    else if (defs != 1 || code.mask || (code.kind == JIT_COPY && code.operands.count != 2))
        json_reject(json, node,
                    "a copy has one def and one use, a phi one def, and neither clobbers");
    else if (kind != JIT_WORK)
        json_reject(json, node, "a block with no successor, or several, ends with what leaves it");
    if (code.kind == kind && kind != JIT_WORK && defs)
        json_reject(json, node, "the branch or return that ends a block cannot have a def");
    return code;
}

static JitBlock read_block(JitReader *reader, const yaml_node_t *node) {
    JsonReader *json = &reader->json;
    Arena *arena = &reader->module->arena;
    expect_keys(reader, node, "name successors instructions");
    JitBlock block = {name_from(reader, json_required(json, node, "name")),
                      .location = json_location(json, node)};
    each_json (successor, json, json_member(json, node, "successors"))
        vector_push_in(arena, &block.successors, name_from(reader, successor));
    const yaml_node_t *list = json_required(json, node, "instructions"), *leaving = NULL;
    each_json (code, json, list)
        leaving = json_member(json, code, "move") || block.successors.count == 1 ? leaving : code;
    if (!leaving && block.successors.count != 1)
        json_reject(json, node, "a block with no successor, or several, ends with what leaves it");
    each_json (code, json, list) {
        JitKind kind = code != leaving          ? JIT_WORK
                       : block.successors.count ? JIT_BRANCH
                                                : JIT_RETURN;
        vector_push_in(arena, &block.instructions, read_instruction(reader, code, kind));
    }
    return block;
}

static void read_function(JitReader *reader, const yaml_node_t *node, NameTable *names) {
    JsonReader *json = &reader->json;
    Module *module = reader->module;
    JitFunction *function = ARENA_NEW(&module->arena, JitFunction, 1);
    expect_keys(reader, node, "name blocks");
    ModuleFunction listed = {name_from(reader, json_required(json, node, "name")),
                             json_location(json, node).line, .source = function};
    if (names_intern(names, listed.name, module->functions.count) != module->functions.count)
        json_reject(json, node, "there is already a function %s", listed.name);
    uint32_t line = 0;
    each_json (block, json, json_required(json, node, "blocks")) {
        vector_push_in(&module->arena, &function->blocks, read_block(reader, block));
        vector_each (const JitInstruction, code, &vector_last(&function->blocks).instructions) {
            function->shares_lines |= code->location.line == line;
            line = code->location.line;
            listed.size++;
        }
    }
    if (!function->blocks.count)
        json_reject(json, node, "a function needs a block");
    vector_push(&module->functions, listed);
    names_free(&reader->values);
}

static void read_file(JitReader *reader, const yaml_node_t *root) {
    JsonReader *json = &reader->json;
    expect_keys(reader, root, "classes functions");
    const yaml_node_t *classes = json_required(json, root, "classes");
    if (classes)
        read_classes(reader, classes);
    OWNED NameTable names = {0};
    each_json (function, json, json_required(json, root, "functions"))
        read_function(reader, function, &names);
    if (!json->failed && !reader->module->target)
        json->failed = !(reader->module->target = describe_machine(reader));
}

bool looks_like_jit(const char *text) {
    return strstr(text, "\"classes\"") && !strstr(text, "\"instrs\"");
}

bool jit_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    (void)progress;
    JitReader reader = {{module->file, "JIT's allocation", .error = error}, .module = module};
    Location file = {.file = module->file};
    if (module->text.length > LARGEST_MB << 20)
        return fail_at(error, file, "it is larger than the limit of %d MB", LARGEST_MB);
    if (module->target && (!module->options.machine || strcmp(module->target->name, "jit") != 0))
        return fail_at(error, file, "this describes its own machine, so it can be for no other");
    const yaml_node_t *root = json_open(&reader.json, text_string(&module->text), DEEPEST);
    if (root)
        read_file(&reader, root);
    module->read_function = jit_lower;
    vector_free(&reader.registers, &reader.classes, &reader.banks);
    names_free(&reader.register_indexes);
    names_free(&reader.shapes);
    text_free(&reader.class_lines);
    text_free(&reader.masks);
    text_free(&reader.opcodes);
    return json_close(&reader.json);
}
