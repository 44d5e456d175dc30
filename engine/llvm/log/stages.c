// LLVM IR on the timeline. The function is one block, with an opaque instruction for each line of
// text, so it has no registers and no intervals. Each pass that changes the text is one step.
#include "engine/llvm/log/replay.h"

#include "engine/formats/mir/debug_info.h"
#include "engine/ir/edit.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static void print_line(Text *text, const Function *function, const Instruction *line,
                       Detail detail) {
    (void)function, (void)detail;
    text_add(text, line->operands[0].text);
}

static void print_heading(Text *text, const Function *function, const Block *block, Detail detail) {
    (void)block, (void)detail;
    text_format(text, "LLVM IR of %s:", function->name);
}

static const Syntax ir_syntax = {
    .name = "mir", .print_instruction = print_line, .print_label = print_heading};

// Reading

// Without comments, debug records and the numbers of metadata and attributes, which depend on how
// much of the module is printed.
static void add_tidied(Text *text, const char *line) {
    if (string_starts_with(line, "#dbg_") || strstr(line, "call void @llvm.dbg.") || *line == '}')
        return;
    bool quoted = false, defines = string_starts_with(line, "define ");
    for (const char *at = line; *at; at++) {
        quoted ^= *at == '"';
        bool attaches = string_starts_with(at, ", !") && isalpha((unsigned char)at[3]);
        if (!quoted && (*at == ';' || attaches || (defines && (*at == '!' || !at[1]))))
            break;
        size_t digits = !quoted && strchr("#!", *at) ? strspn(at + 1, "0123456789") : 0;
        if (digits && *at == '#' && text->length)
            text_truncate(text, text->length - 1);
        else
            text_add_character(text, *at);
        at += digits;
    }
    while (text->length && text->bytes[text->length - 1] == ' ')
        text_truncate(text, text->length - 1);
}

static DebugLines read_stage(const Module *module, const IrStage *stage, Arena *arena) {
    DebugLines read = {0};
    LineReader lines = {.file = ((const Log *)module->source)->file};
    // The banner shows what prefix the lines have.
    bool found = stage->kind != STAGE_DELETED && !fseeko(lines.file, stage->banner, SEEK_SET) &&
                 log_next_line(&lines) && !fseeko(lines.file, stage->offset, SEEK_SET);
    OWNED Text tidy = {0};
    const char *line;
    for (uint32_t left = stage->line_count; found && left-- && (line = log_next_line(&lines));) {
        text_truncate(&tidy, 0);
        add_tidied(&tidy, line + strspn(line, " \t"));
        if (!tidy.length)
            continue;
        bool heads =
            tidy.bytes[tidy.length - 1] == ':' || string_starts_with(tidy.bytes, "define ");
        vector_push(&read, arena_format(arena, "%s%s", heads ? "" : "  ", tidy.bytes));
    }
    free(lines.line);
    return read;
}

// Comparing

// Unnamed values are numbered afresh in each dump.
static uint64_t key_but_for_numbers(const char *line) {
    uint64_t key = 1;
    line += line[strspn(line, "0123456789")] == ':' ? strspn(line, "0123456789") : 0;
    for (; *line; line += 1 + (*line == '%' ? strspn(line + 1, "0123456789") : 0))
        key = hash_number(key, (unsigned char)*line);
    return key | 1;
}

static uint64_t key_of_name(const char *line) {
    if (string_starts_with(line, "define "))
        return 1;
    uint64_t key = 0;
    if (string_starts_with(line, "  %") && !isdigit((unsigned char)line[3]))
        for (line += 2; *line && *line != ' '; line++)
            key = hash_number(key, (unsigned char)*line) | 1;
    return key;
}

static void list_keys(Version *version, const DebugLines *lines, uint64_t (*key_of)(const char *)) {
    version->keys.count = 0;
    each_item (const char *, line, lines)
        vector_push(&version->keys, key_of(line));
    while (version->partners.count < lines->count)
        vector_push(&version->partners, NO_PARTNER);
}

static Stretch whole(const Version *version) {
    return (Stretch){version->keys.items, version->partners.items, 0, version->keys.count};
}

static void pair_lines(Version *old, const DebugLines *before, Version *fresh,
                       const DebugLines *after) {
    uint64_t (*const likenesses[])(const char *) = {key_of_name, key_but_for_numbers};
    for (size_t index = 0; index < COUNT_OF(likenesses); index++) {
        list_keys(old, before, likenesses[index]);
        list_keys(fresh, after, likenesses[index]);
        if (before->count && after->count)
            align_in_order(whole(old), whole(fresh));
    }
}

// Editing

static Instruction model_of_line(Function *function, const char *line) {
    Operand text = {.kind = OPERAND_TEXT,
                    .text = arena_string(&function->arena, line, strlen(line))};
    return (Instruction){.opcode = target_opcode(function->target, IR_LINE, strlen(IR_LINE)),
                         .operands = arena_copy(&function->arena, &text, sizeof text),
                         .operand_count = 1};
}

static void insert_line(Function *function, Instruction *next, const char *line) {
    Instruction model = model_of_line(function, line);
    edit_insert(function, next, &model);
}

static void change_lines(Function *function, const DebugLines *after) {
    OWNED DebugLines before = {0};
    Version old = {0}, fresh = {0};
    each_instruction (line, function->first->block) {
        vector_push(&old.heads, line);
        vector_push(&before, line->operands[0].text);
    }
    pair_lines(&old, &before, &fresh, after);
    uint32_t added = 0, removed = 0, changed = 0;
    explain_heading(function, "line\ttext");
    for (uint32_t from = 0, to = 0; from < before.count || to < after->count;) {
        Instruction *next = from < before.count ? old.heads.items[from] : function->end;
        if (from < before.count && old.partners.items[from] == NO_PARTNER) {
            explain_row(function, "removed\t{}", before.items[from]);
            edit_remove(function, next);
            removed++, from++;
            continue;
        }
        const char *line = after->items[to];
        if (fresh.partners.items[to++] == NO_PARTNER) {
            explain_row(function, "added\t{}", line);
            insert_line(function, next, line);
            added++;
        } else if (strcmp(before.items[from++], line) != 0) {
            Instruction model = model_of_line(function, line);
            if (key_but_for_numbers(line) != key_but_for_numbers(next->operands[0].text)) {
                explain_row(function, "was\t{}", next->operands[0].text);
                explain_row(function, "is\t{}", line);
            }
            edit_replace(function, next, &model);
            changed++;
        }
    }
    if (after->count)
        explain(function, STEP_CHANGES, OBSERVED,
                "In the IR, LLVM adds {n line}, removes {} and changes {}.", added, removed,
                changed);
    else
        explain(function, STEP_REMOVE, OBSERVED,
                "The module no longer has the function. This pass has deleted it, or one since the "
                "module was last printed.");
    version_free(&old);
    version_free(&fresh);
}

static bool has_lines(const Function *function, const DebugLines *lines) {
    const Instruction *entry = function->first->next;
    each_item (const char *, line, lines) {
        if (!entry->block || strcmp(entry->operands[0].text, line) != 0)
            return false;
        entry = entry->next;
    }
    return !entry->block;
}

Function *read_first_stage(Module *module, const IrFunction *ir) {
    Function *function = function_new(ir->name, module->target, &ir_syntax);
    function->file = module->file;
    function->line = ir->stages.items->line;
    edit_new_block(function, NULL, 0);
    OWNED DebugLines lines = read_stage(module, ir->stages.items, &function->arena);
    each_item (const char *, line, &lines)
        insert_line(function, function->end, line);
    return function;
}

// The timeline

// The passes since the last step.
typedef struct PassedOver {
    Text unchanged, loops;
    Text changers; // those over loops whose dumps have shown a new line, each followed by +
    Keys seen;     // the function's lines and those, in order of key
} PassedOver;

static void note_loop_pass(const Function *function, PassedOver *passed, const IrStage *stage,
                           const DebugLines *lines) {
    Keys *seen = &passed->seen;
    if (!passed->loops.length)
        each_instruction (line, function->first->block)
            vector_push(seen, key_but_for_numbers(line->operands[0].text));
    keys_sort(seen);
    uint32_t known = seen->count;
    each_item (const char *, line, lines) {
        uint64_t key = key_but_for_numbers(line);
        uint32_t place = 0;
        bisect(place, known, seen->items[place] < key);
        if (place == known || seen->items[place] != key)
            vector_push(seen, key);
    }
    if (!words_contain(text_string(&passed->loops), stage->pass))
        text_format(&passed->loops, "%s ", stage->pass);
    OWNED Text word = {0};
    text_format(&word, "%s+", stage->pass);
    if ((seen->count > known || !lines->count) &&
        !strstr(text_string(&passed->changers), word.bytes))
        text_add(&passed->changers, word.bytes);
}

static void hand_over_unchanged(Replay *replay, PassedOver *passed) {
    text_truncate(&passed->unchanged, passed->unchanged.length - !!passed->unchanged.length);
    replay->observed->unchanged = replay_keep(replay, text_string(&passed->unchanged));
    text_truncate(&passed->unchanged, 0);
}

static const char *announce_stage(Replay *replay, const IrStage *stage, PassedOver *passed) {
    Arena *arena = &replay->function->arena;
    hand_over_unchanged(replay, passed);
    const char *summary = arena_format(
        arena, "%s LLVM's %s%s%s%s",
        string_starts_with(stage->pass, "before-") ? "The IR that reaches" : "On the IR,",
        stage->title, passed->loops.length ? ", and before it " : ".", text_string(&passed->loops),
        passed->loops.length ? "of which the log shows only single loops." : "");
    return replay_begin_pass(
        replay, arena_format(arena, "%s%s", text_string(&passed->changers), stage->pass), summary);
}

bool replay_stages(Replay *replay, const IrFunction *ir, const char *stop) {
    Function *function = replay->function;
    PassedOver passed = {0};
    bool stopped = stop && !strcasecmp(stop, ir->stages.items->pass);
    for (uint32_t number = 1; !stopped && number < ir->stages.count &&
                              keep_going(function, "LLVM IR", number, ir->stages.count);
         number++) {
        const IrStage *stage = &ir->stages.items[number];
        Arena arena = {0};
        OWNED DebugLines lines = read_stage(replay->module, stage, &arena);
        if (stage->kind == STAGE_LOOP) {
            note_loop_pass(function, &passed, stage, &lines);
        } else if (has_lines(function, &lines)) {
            text_add(&passed.unchanged, text_string(&passed.loops));
            if (!string_starts_with(stage->pass, "before-"))
                text_format(&passed.unchanged, "%s ", stage->pass);
        } else {
            const char *name = announce_stage(replay, stage, &passed);
            change_lines(function, &lines);
            stopped = stop && !strcasecmp(stop, name);
        }
        if (stage->kind != STAGE_LOOP) {
            text_truncate(&passed.loops, 0);
            text_truncate(&passed.changers, 0);
            passed.seen.count = 0;
        }
        arena_free(&arena);
    }
    hand_over_unchanged(replay, &passed);
    text_free(&passed.unchanged);
    text_free(&passed.loops);
    text_free(&passed.changers);
    vector_free(&passed.seen);
    return stopped;
}

// Instruction selection

void select_instructions(Replay *replay) {
    Function *function = replay->function;
    const Function *code = replay->dump.code;
    Block *text = function->first->block;
    vector_extend(&replay->blocks, code->blocks.count);
    adopt_registers(replay);
    each_block (fresh, code) {
        Block *block = replay->blocks.items[fresh->id] =
            edit_new_block(function, NULL, fresh->number);
        label_as(replay, block, fresh);
        edit_set_live_ins(function, block, fresh->live_ins.items, fresh->live_ins.count);
    }
    edit_remove_block(function, text);
    function->syntax = code->syntax;
    adopt_block_operands(replay);
    each_block (fresh, code) {
        Block *block = replay->blocks.items[fresh->id];
        connect_as(replay, block, fresh);
        each_instruction (instruction, fresh) {
            Instruction model = model_of(replay, instruction);
            edit_insert(function, block->end, &model);
        }
    }
    function->line = replay->dump.first_line;
    if (replay->observed->source) {
        mir_read_dump_debug_info(replay->observed->source, text_string(&replay->dump.text),
                                 function);
        log_place_sources(replay->observed->source, replay->module->source);
    }
    explain(function, STEP_REPLACE, OBSERVED, "LLVM turns the IR into machine code, of {n block}.",
            code->blocks.count);
}
