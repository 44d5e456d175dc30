// The rewriter's section of a debug log holds two dumps in one. It prints each block as it finds
// it, and then each of the block's instructions as it leaves it:
//
//     0B	bb.0:
//     16B	  %11:gr64 = COPY $rdi
//     > renamable $rdi = COPY $rdi
//     Identity copy: renamable $rdi = COPY $rdi
//       deleted.
#include "engine/llvm/log/log.h"

#include "engine/llvm/decisions/debug_text.h"

#include <ctype.h>
#include <string.h>

SectionLine classify_rewriter_line(const char *line, bool *in_bundle) {
    uint32_t slot;
    const char *text = debug_slot(line, &slot);
    if (text && string_starts_with(text, "bb."))
        return SECTION_LABEL;
    if (string_starts_with(line, "successors:") || string_starts_with(line, "liveins:"))
        return SECTION_HEADING;
    if (string_starts_with(line, "> "))
        return SECTION_REWRITTEN;
    if (*in_bundle && *line == '}') {
        *in_bundle = false;
        return SECTION_BRACE;
    }
    if (!text && !string_starts_with(line, "DBG_") && !(*in_bundle && *line))
        return SECTION_OTHER;
    *in_bundle |= line[strlen(line) - 1] == '{';
    return SECTION_INSTRUCTION;
}

// [%0 -> fi#0] GR64
static void read_spill_slot(Module *module, Dump *dump, const char *line) {
    const char *slot = *line == '[' ? strstr(line, "-> fi#") : NULL;
    char *end;
    unsigned long number = slot ? strtoul(slot + strlen("-> fi#"), &end, 10) : 0;
    if (!slot || number > dump->objects.count + MOST_UNSEEN_OBJECTS)
        return;
    OWNED Text name = {0};
    for (end += strspn(end, "] "); *end; end++)
        text_add_character(&name, (char)tolower((unsigned char)*end));
    uint32_t found = target_class(module->target, text_string(&name), name.length);
    const RegisterClass *register_class = &module->target->classes.items[found];
    vector_extend(&dump->objects, (uint32_t)number + 1);
    FrameObject *object = &dump->objects.items[number];
    object->size = MAXIMUM(object->size, register_class->spill_size);
    object->alignment = MAXIMUM(1, register_class->spill_alignment);
}

// The new text takes the line of the old, and so its index and its place in a bundle.
static const char *rewritten(Arena *arena, const char *old, const char *text) {
    size_t length = strlen(old);
    return arena_format(arena, "%.*s %s%s", (int)strspn(old, "0123456789B"), *old == 'B' ? "" : old,
                        text, length && old[length - 1] == '{' ? " {" : "");
}

void read_rewriter_section(Module *module, const DumpPlace *place, Dump *dump, Text *text) {
    Arena arena = {0};
    DebugLines lines = log_read_section(module, place->offset, false, &arena);
    lines.count = MINIMUM(lines.count, place->line_count - 1);
    OWNED Numbers waiting = {0};
    uint32_t done = 0;
    bool in_bundle = false;
    for (uint32_t number = 0; number < lines.count; number++) {
        const char *line = lines.items[number], *rest = debug_after(line, "replace by:");
        SectionLine kind = classify_rewriter_line(line, &in_bundle);
        if (kind == SECTION_INSTRUCTION)
            vector_push(&waiting, number);
        if (kind != SECTION_OTHER && kind != SECTION_REWRITTEN)
            continue;
        lines.items[number] = "";
        read_spill_slot(module, dump, line);
        if (kind == SECTION_REWRITTEN && done++ < waiting.count)
            rest = line + strlen("> ");
        if (place->form != DUMP_REWRITTEN || !done || done > waiting.count)
            continue;
        const char **old = &lines.items[waiting.items[done - 1]];
        if (rest)
            *old = rewritten(&arena, *old, rest);
        else if (!strcmp(line, "deleted.") && !in_bundle && isdigit((unsigned char)**old) &&
                 (*old)[strlen(*old) - 1] != '{')
            *old = "";
    }
    text_add(text, OPENING ": TracksLiveness\n");
    for (uint32_t number = 1; number < lines.count; number++)
        text_format(text, " %s\n", lines.items[number]);
    vector_free(&lines);
    arena_free(&arena);
}
