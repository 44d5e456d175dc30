#include "tui/commands/arguments.h"

#include "db/query/why/chain.h"
#include "engine/ir/slots.h"
#include "tui/views/pager.h"
#include "tui/views/shared/chronicle.h"
#include "tui/views/shared/source.h"

#include <ctype.h>
#include <string.h>

Text path_for(const char *argument) {
    Text path = {0};
    const char *home = string_starts_with(argument, "~/") ? getenv("HOME") : NULL;
    text_format(&path, "%s%s", home ? home : "", argument + (home != NULL));
    return path;
}

bool take_count(const char *argument, uint32_t *count, Error *error) {
    *count = 1;
    return !*argument || parse_number(argument, count) ||
           fail_usage(error, "'%s' is not a whole number", argument);
}

uint32_t register_named(const Scene *scene, const char *name, Error *error) {
    uint32_t reg = trace_register_called(scene->trace, name);
    if (!reg)
        fail(error, "there is no register '%s' in %s%s", name, scene->trace->heading.function,
             strchr(name, ' ') ? "; a query begins `sql select`" : "");
    return reg;
}

uint32_t label_named(const Snapshot *snapshot, const char *name) {
    for (uint32_t block = 0; block < snapshot->trace->block_count; block++) {
        const BlockRow *row = &snapshot->blocks[block];
        if (row->name && !strcmp(row->name, name))
            return snapshot->trace->positions.items[row->label];
    }
    return NOWHERE;
}

uint32_t position_named(const Snapshot *snapshot, const char *name) {
    uint32_t label = label_named(snapshot, name);
    if (label != NOWHERE)
        return label;
    char *letter;
    unsigned long long number = strtoull(name, &letter, 10);
    bool valid = isdigit((unsigned char)*name) && number <= UINT32_MAX &&
                 (!*letter || (strchr(SLOT_LETTERS, *letter) && !letter[1]));
    return valid ? snapshot_position_numbered(snapshot, (uint32_t)number) : NOWHERE;
}

// A register with several values stands for one of them on the line that defines it.
static Topic topic_in_code(const Scene *scene) {
    Topic topic = {scene->selected, scene_code_position(scene)};
    if (topic.position >= scene->trace->entries.count)
        topic.position = topic.reg ? NOWHERE : 0;
    if (topic.reg && register_kind(scene->trace, topic.reg) == REGISTER_VIRTUAL &&
        live_value_count(liveness_main_range(&scene->snapshot->liveness, topic.reg)) < 2)
        topic.position = NOWHERE;
    return topic;
}

Topic topic_at_cursor(Session *session) {
    const Scene *scene = &session->scene;
    const View *view = scene->view;
    Place cursor = pager_scroll(scene)->cursor;
    if (view->lists_code || !view->choose || cursor.item == NOWHERE)
        return topic_in_code(scene);
    Jump jump = jump_from(scene, cursor);
    text_free(&jump.argument);
    if (jump.topic.reg || jump.topic.position != NOWHERE)
        return jump.topic;
    // In the other views of the function, it is whatever Enter would lead to.
    if (view != &steps_view && (view->has_tab || view == &intervals_view)) {
        session_select(session, jump.reg == NOWHERE ? 0 : jump.reg);
        scene_place_cursor(scene, jump.position);
    }
    return topic_in_code(scene);
}

// "%7:1"
static bool value_named(const Scene *scene, const char *name, Topic *topic, Error *error) {
    const char *colon = strrchr(name, ':');
    OWNED Text reg = {0};
    uint32_t number;
    text_add_bytes(&reg, name, (size_t)(colon - name));
    topic->reg = trace_register_called(scene->trace, text_string(&reg));
    if (!topic->reg || register_kind(scene->trace, topic->reg) != REGISTER_VIRTUAL ||
        !parse_number(colon + 1, &number))
        return fail(error, "'%s' is no value; give a virtual register, a colon and a number", name);
    LiveRange range = liveness_main_range(&scene->snapshot->liveness, topic->reg);
    vector_each (LiveSegment *, segment, &range)
        if ((*segment)->value == number)
            topic->position = point_position((*segment)->def);
    return topic->position != NOWHERE || fail(error, "%s has no value %u at this step",
                                              register_name(scene->trace, topic->reg), number);
}

Numbers variable_holders(const Scene *scene, const char *name) {
    Numbers holders = {0};
    vector_each (const VariableRow, variable, &scene_source(scene)->variables) {
        if (strcmp(variable->name, name) != 0)
            continue;
        const Chronicle *chronicle = scene_chronicle(scene);
        uint32_t holder = survivor_at(chronicle, variable->reg, scene->trace->heading.last_step);
        if (numbers_contain(&holders, holder))
            continue;
        vector_push(&holders, holder);
        if (spilled_piece_of(chronicle, holder) && !spilled_piece_of(chronicle, holders.items[0])) {
            vector_last(&holders) = holders.items[0];
            holders.items[0] = holder;
        }
    }
    return holders;
}

static bool is_in_name(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

// The first of the function's source lines that has the name as a word; or NULL.
static const SourceRow *line_naming(const Scene *scene, const char *name) {
    vector_each (const SourceRow, line, &scene_source(scene)->lines)
        for (const char *at = line->text; (at = strstr(at, name)); at++)
            if ((at == line->text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
                return line;
    return NULL;
}

// Leaves `*reg` alone if the source has no such name. Fails if it is in no register.
static bool variable_named(const Scene *scene, const char *name, uint32_t *reg, Error *error) {
    OWNED Numbers holders = variable_holders(scene, name);
    *reg = holders.count ? holders.items[0] : *reg;
    const SourceRow *line =
        isalpha((unsigned char)*name) || *name == '_' ? line_naming(scene, name) : NULL;
    if (holders.count || !line)
        return true;
    OWNED Text place = {0};
    print_source_place(&place, line);
    return fail(error,
                "%s names %s, but the debug information puts it in no register; such a variable "
                "stays in memory, is a constant, or was optimised away",
                place.bytes, name);
}

// A bare number is a slot index, so %7 needs its sign; but a node of a problem may be called so.
bool topic_named(Session *session, const char *name, Topic *topic, Error *error) {
    Scene *scene = &session->scene;
    Place cursor = pager_scroll(scene)->cursor;
    if (!*name && (scene->view == &assembly_view || scene->view == &spills_view) &&
        cursor.item != NOWHERE) {
        Jump jump = jump_from(scene, cursor);
        if (jump.refusal)
            return fail_usage(error, "%s", jump.refusal);
        session_go(session, jump.step);
    }
    *topic = *name ? register_topic(0) : topic_at_cursor(session);
    if (!*name)
        return true;
    if ((topic->position = find_ir_value(scene->trace, scene->snapshot, name)) != NOWHERE)
        return true;
    if (strchr(name, ':'))
        return value_named(scene, name, topic, error);
    if ((topic->reg = trace_register_named(scene->trace, name, strlen(name))))
        return true;
    if (!isdigit((unsigned char)*name))
        topic->reg = trace_register_called(scene->trace, name);
    if (!topic->reg)
        topic->position = position_named(scene->snapshot, name);
    if (!topic->reg && topic->position == NOWHERE &&
        !variable_named(scene, name, &topic->reg, error))
        return false;
    if (!topic->reg && topic->position == NOWHERE)
        return fail(error, "there is no register, block or slot index '%s' at step %u", name,
                    scene->snapshot->step);
    uint32_t number = topic->reg ? 0 : snapshot_number(scene->snapshot, topic->position);
    if (isdigit((unsigned char)*name) && number != strtoul(name, NULL, 10))
        return fail(error, "no line has the slot index %s; a register is written %%%s", name, name);
    return true;
}

void complete_register(const Scene *scene, Strings *words) {
    for (uint32_t reg = 1; reg < scene->trace->registers.count; reg++)
        vector_push(words, register_name(scene->trace, reg));
}

void complete_block(const Scene *scene, Strings *words) {
    for (uint32_t block = 0; block < scene->trace->block_count; block++)
        if (scene->snapshot->blocks[block].name)
            vector_push(words, scene->snapshot->blocks[block].name);
}

void complete_pass(const Scene *scene, Strings *words) {
    vector_each (const PassRow, pass, &scene->trace->passes)
        vector_push(words, pass->name);
}

void complete_bookmark(const Scene *scene, Strings *words) {
    vector_each (const Bookmark, bookmark, &scene->trace->bookmarks)
        if (*bookmark->name)
            vector_push(words, bookmark->name);
}
