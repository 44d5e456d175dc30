// The edits of the splitter and the spiller, as far as a debug log tells them. One that does not
// fit is left out: the next dump then shows what remains.
#include "engine/llvm/decisions/debug_reader.h"

#include <ctype.h>
#include <string.h>

// Registers in an instruction's text

static const char *find_name(const char *text, const char *name) {
    size_t length = strlen(name);
    const char *at = text && length ? strstr(text, name) : NULL;
    while (at && (isalnum((unsigned char)at[length]) || at[length] == '_'))
        at = strstr(at + 1, name);
    return at;
}

static const char *after_results(const char *text) {
    const char *equals = strstr(text, " = ");
    return equals ? equals : text;
}

static bool defines(const char *text, const char *name) {
    const char *found = find_name(text, name);
    return found && found < after_results(text);
}

static const char *renamed(Arena *arena, const char *text, const char *from, const char *to,
                           bool results, bool others) {
    Text made = {0};
    const char *boundary = after_results(text);
    for (const char *at; (at = find_name(text, from)); text = at + strlen(from))
        text_format(&made, "%.*s%s", (int)(at - text), text,
                    (at < boundary ? results : others) ? to : from);
    text_add(&made, text);
    return text_keep(&made, arena);
}

static uint32_t original_of(const GreedyReader *reader, const char *name) {
    return names_find(&reader->originals, name, strlen(name));
}

void debug_note_def(GreedyReader *reader, const char *text) {
    const char *name = debug_register(reader->arena, text, '%');
    if (!defines(text, name))
        return;
    if (original_of(reader, name) != NAME_ABSENT) {
        reader->defs.items[original_of(reader, name)] = NULL;
        return;
    }
    names_set(&reader->originals, name, strlen(name), reader->defs.count);
    vector_push(&reader->defs, text);
}

// Insertions

// Among the places where an instruction would get this index, the one that fits best: a store
// follows the def that was printed last, and anything else comes before a use of the subject.
static IndexedLine *insert_at(GreedyReader *reader, uint32_t index, bool is_store) {
    IndexList *code = &reader->code;
    uint32_t found = NO_PLACE;
    for (uint32_t place = index_list_from(code, index), tries = 2; place-- && tries--;) {
        if (index_list_predict(code, place) != index)
            continue;
        uint32_t next = index_list_neighbour(code, place, true);
        if (found == NO_PLACE ||
            (is_store
                 ? code->lines.items[place] == reader->last
                 : next != NO_PLACE && find_name(code->lines.items[next]->text, reader->subject)))
            found = place;
    }
    return index_list_insert(code, found);
}

// enterIntvAtEnd %bb.3, 1228d: valno 0 [16r;128B):1 [1208r;1232B):1
static void enter_at_end(GreedyReader *reader, const char *rest, uint32_t last) {
    uint32_t found = 0, slot;
    for (; (rest = strchr(rest, '[')); rest++)
        if (debug_slot(rest + 1, &slot) && slot % 4 == SLOT_REGISTER &&
            slot <= last + SLOT_DISTANCE / 2)
            found = slot;
    insert_at(reader, index_of_slot(found), false);
}

// A copy into a piece goes as late in its gap as it can, and a copy out of one as early.
static void read_editor_call(GreedyReader *reader, const char *line) {
    IndexList *code = &reader->code;
    const char *comma = strchr(line, ','), *argument = strchr(line, ' ');
    argument = argument && argument[1] == '%' && comma && comma[1] ? comma + 1 : argument;
    uint32_t slot;
    const char *rest = argument ? debug_slot(argument + 1, &slot) : NULL;
    if (!rest || !string_starts_with(rest, ": valno"))
        return;
    reader->splits = true;
    if (string_starts_with(line, "enterIntvAtEnd")) {
        enter_at_end(reader, rest, slot);
        return;
    }
    uint32_t place = index_list_find(code, index_of_slot(slot));
    if (place == NO_PLACE)
        return;
    const char *text = code->lines.items[place]->text;
    if (string_starts_with(line, "enterIntvAfter"))
        place = index_list_neighbour(code, place, true);
    if (place != NO_PLACE && *line == 'e')
        place--;
    else if (string_starts_with(line, "leaveIntvBefore") ||
             (string_starts_with(line, "leaveIntvAfter") && reader->copies_early &&
              find_name(text, reader->subject) && !defines(text, reader->subject)))
        place = index_list_neighbour(code, place, false);
    index_list_insert(code, place);
}

// rewr %bb.2	224r:1	INSTRUCTION
static void read_renaming(GreedyReader *reader, const char *rest) {
    uint32_t slot;
    rest += strcspn(rest, " \t");
    if (!(rest = debug_slot(rest + strspn(rest, " \t"), &slot)))
        return;
    reader->splits = true;
    IndexedLine *line = index_list_line(&reader->code, index_of_slot(slot));
    // A copy that was hoisted shows here for the first time.
    line = line ? line : insert_at(reader, index_of_slot(slot), false);
    rest += strspn(rest, ":0123456789");
    index_list_rewrite(&reader->code, line, rest + strspn(rest, " \t"));
}

// WORDS SLOT INSTRUCTION
static bool read_indexed_edit(GreedyReader *reader, const char *line, bool is_use) {
    static const struct {
        const char *words;
        AllocatorEventKind kind;
    } forms[] = {{"remat:", ALLOCATOR_INSERT},   {"reload:", ALLOCATOR_INSERT},
                 {"spill:", ALLOCATOR_INSERT},   {"hoisted:", ALLOCATOR_INSERT},
                 {"rewrite:", ALLOCATOR_CHANGE}, {"folded:", ALLOCATOR_CHANGE},
                 {"Removing", ALLOCATOR_REMOVE}, {"Deleting dead def", ALLOCATOR_REMOVE}};
    const char *rest = is_use ? line : NULL;
    AllocatorEventKind kind = ALLOCATOR_CHANGE;
    for (size_t index = 0; !rest && index < COUNT_OF(forms); index++)
        if ((rest = debug_after(line, forms[index].words)))
            kind = forms[index].kind;
    uint32_t slot;
    if (!rest || !(rest = debug_slot(rest, &slot)))
        return false;
    reader->last = kind == ALLOCATOR_INSERT
                       ? insert_at(reader, index_of_slot(slot), strchr("sh", *line))
                       : index_list_line(&reader->code, index_of_slot(slot));
    if (kind == ALLOCATOR_REMOVE)
        index_list_remove(&reader->code, reader->last);
    else
        index_list_rewrite(&reader->code, reader->last, rest);
    return true;
}

void debug_read_edit(GreedyReader *reader, const char *line) {
    const char *rest;
    bool is_use = reader->awaits_use && isdigit((unsigned char)*line);
    reader->awaits_use = string_starts_with(line, "remat:");
    if (read_indexed_edit(reader, line, is_use))
        return;
    if (string_starts_with(line, "enterIntv") || string_starts_with(line, "leaveIntv"))
        read_editor_call(reader, line);
    else if ((rest = debug_after(line, "rewr ")))
        read_renaming(reader, rest);
    else if (string_starts_with(line, "Best local split range"))
        reader->copies_early = false;
    else if (string_starts_with(line, "Split ") && (rest = strstr(line, " components: ")))
        vector_push(&reader->separated, debug_register(reader->arena, rest, '%'));
}

// What only an interval shows

// LLVM gives each unconnected part a register of its own, without a word.
static void rename_part(GreedyReader *reader, const char *name, PrintedSegment segment) {
    IndexList *code = &reader->code;
    uint32_t first = index_of_slot(segment.start), last = index_of_slot(segment.end);
    for (uint32_t place = index_list_from(code, first);
         place < code->lines.count && code->lines.items[place]->index <= last; place++) {
        IndexedLine *line = code->lines.items[place];
        each_item (const char *, whole, &reader->separated)
            if (find_name(line->text, whole))
                index_list_rewrite(code, line,
                                   renamed(reader->arena, line->text, whole, name,
                                           line->index < last || first == last,
                                           line->index > first));
    }
}

// The splitter prints no def that it repeats in place of a copy. It can be only the original's.
static void repeat_def(GreedyReader *reader, const char *name, uint32_t slot) {
    IndexedLine *line = index_list_line(&reader->code, index_of_slot(slot));
    uint32_t original = original_of(reader, name);
    const char *def = original == NAME_ABSENT ? NULL : reader->defs.items[original];
    if (line && !line->text && def && !strstr(def, " COPY "))
        index_list_rewrite(&reader->code, line,
                           renamed(reader->arena, def, debug_register(reader->arena, def, '%'),
                                   name, true, false));
}

void debug_note_new_interval(GreedyReader *reader, const char *interval) {
    const char *name = debug_register(reader->arena, interval, '%'), *range = debug_range(interval);
    if (original_of(reader, name) != NAME_ABSENT)
        return;
    if (original_of(reader, reader->subject) != NAME_ABSENT)
        names_set(&reader->originals, name, strlen(name), original_of(reader, reader->subject));
    bool named = false;
    each_item (IndexedLine *, line, &reader->code.touched)
        named = named || find_name(line->text, name);
    for (PrintedSegment segment; debug_segment(&range, &segment);) {
        if (!named && reader->separated.count)
            rename_part(reader, name, segment);
        repeat_def(reader, name, segment.start);
    }
}
