// The blocks, lines and values that an edit names.
#include "engine/analysis/flow.h"
#include "engine/ir/slots.h"
#include "engine/passes/edits/editor.h"

#include <errno.h>
#include <string.h>

bool refuse_with(Editor *editor, const Word *words) {
    OWNED Text text = {0};
    describe_words(&text, editor->function, words);
    return fail_usage(editor->error, "%s: %s", editor->kind->name, text.bytes);
}

// Bril's labels may be given without their dot.
static Block *find_block(const Function *function, const char *name, size_t length) {
    each_block (block, function) {
        const char *own = block->name + (*block->name == '.' && *name != '.');
        if (string_is(own, name, length))
            return block;
    }
    return NULL;
}

Block *take_block(Editor *editor, const char *name) {
    Block *block = find_block(editor->function, name, strlen(name));
    if (!block)
        refuse(editor, "{} has no block {} where the edits are made", editor->function->name, name);
    return block;
}

bool take_edge(Editor *editor, const char *const *names, Block **from, Block **to) {
    if (!(*from = take_block(editor, names[0])) || !(*to = take_block(editor, names[1])))
        return false;
    return block_has_successor(*from, *to) ||
           refuse(editor, "no edge leads from {} to {}", *from, *to);
}

bool require_reached(Editor *editor, const Block *block) {
    return is_reached(flow_of(editor->function), block) ||
           refuse(editor, "no path leads to {}", block);
}

static bool parse_integer(const char *text, int64_t *number) {
    char *end;
    errno = 0;
    *number = strtoll(text, &end, strstr(text, "0x") ? 16 : 10);
    return end != text && !*end && !errno;
}

static Instruction *line_numbered(Function *function, int64_t number, Block **block) {
    int64_t at = 0;
    for (Instruction *entry = function->first; entry->next; entry = entry->next) {
        if (at == number) {
            *block = entry->block;
            return entry->opcode == OP_NONE ? block_after_phis(function, *block) : entry;
        }
        at += SLOT_DISTANCE;
    }
    return NULL;
}

static Instruction *find_line(Function *function, const char *name, Block **block) {
    const char *plus = strrchr(name, '+');
    int64_t number = 0;
    if ((*block = find_block(function, name, strlen(name))))
        return block_after_phis(function, *block);
    if (!parse_integer(plus ? plus + 1 : name, &number))
        return NULL;
    if (!plus)
        return line_numbered(function, number, block);
    if (!(*block = find_block(function, name, (size_t)(plus - name))))
        return NULL;
    Instruction *line = block_after_phis(function, *block);
    for (; number > 0 && line != (*block)->end; number--)
        line = line->next;
    return number ? NULL : line;
}

Instruction *take_line(Editor *editor, const char *name, Block **block) {
    Function *function = editor->function;
    Instruction *line = find_line(function, name, block);
    if (!line)
        refuse(editor, "{} has no line {}; give a slot index, a block, or BLOCK+N", function->name,
               name);
    else if (is_phi(line))
        refuse(editor, "`{}` is a PHI, and those stay together at the top of their block", line);
    else if (has_flag(function, line->previous, OPCODE_TERMINATOR))
        refuse(editor, "that place comes after `{}`, where {} branches", line->previous, *block);
    else
        return line;
    return NULL;
}

static bool has_value_at(Function *function, Register reg, const Block *block,
                         const Instruction *next) {
    const Instruction *def = register_only_def(function, reg);
    if (def && def->block == block)
        return entry_key(function, def) < entry_key(function, next);
    return def && dominates(flow_of(function), def->block, block);
}

// Offers the versions that `ssa` has made of the name.
static bool refuse_name(Editor *editor, const char *name, const Block *block,
                        const Instruction *next) {
    Function *function = editor->function;
    OWNED Text versions = {0};
    each_virtual (reg, function) {
        const char *other = virtual_of(function, reg)->name;
        if (string_starts_with(other, name) && other[strlen(name)] == '.' &&
            has_value_at(function, reg, block, next))
            text_format(&versions, "%s%s", versions.length ? " or " : "; in SSA form, use ", other);
    }
    return refuse(editor, "{} has no value at that place in {}{}", name, block,
                  text_string(&versions));
}

bool take_value(Editor *editor, const char *name, const char *type, const Block *block,
                const Instruction *next, Operand *value) {
    Function *function = editor->function;
    *value = (Operand){.kind = OPERAND_IMMEDIATE};
    if (parse_integer(name, &value->immediate))
        return !is_bril(function) || refuse(editor, "Bril needs a name here, not {}", name);
    each_virtual (reg, function) {
        if (strcmp(virtual_of(function, reg)->name, name) != 0 ||
            !has_value_at(function, reg, block, next))
            continue;
        const char *own = register_only_def(function, reg)->operands[0].text;
        *value = use_of(reg, 0);
        return !type || !own || string_starts_with(own, type) ||
               refuse(editor, "{} has the type {}, not {}", name, own, type);
    }
    return refuse_name(editor, name, block, next);
}
