// `origin`: where a register's value came from.
#include "db/snapshot/lanes.h"
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/views/shared/listing.h"

#include <string.h>

// "%7" or "%7.qsub1". A name may have dots of its own, as x.2 has.
static bool name_source(const Scene *scene, const char *name, uint32_t *reg, uint32_t *subregister,
                        Error *error) {
    const Trace *trace = scene->trace;
    const char *dot = strrchr(name, '.');
    *reg = register_named(scene, name, error);
    if (*reg)
        return true;
    OWNED Text whole = {0};
    text_add_bytes(&whole, name, dot ? (size_t)(dot - name) : 0);
    *reg = dot ? trace_register_called(trace, text_string(&whole)) : 0;
    if (!*reg)
        return false;
    vector_each (const uint32_t, id, register_subregisters(scene->snapshot, *reg))
        if (!strcmp(trace_subregister(trace, *id).name, dot + 1))
            *subregister = *id;
    return *subregister ||
           fail(error, "%s has no part '%s' at this step", register_name(trace, *reg), dot + 1);
}

// A physical register or a slot holds many values in turn, so the cursor picks one if it can: that
// which the line writes or reads, or which is live across it.
static uint32_t place_meant(const Scene *scene, uint32_t reg, uint32_t position) {
    const Trace *trace = scene->trace;
    const InstructionRow *line = &scene->snapshot->lines[position];
    if (register_kind(trace, reg) == REGISTER_VIRTUAL)
        return NOWHERE;
    LiveRange range = liveness_main_range(&scene->snapshot->liveness, trace_family(trace, reg));
    bool held = mentions_register(trace, &line->writes, reg) ||
                mentions_register(trace, &line->reads, reg) ||
                live_at(range, point_at(position, 0));
    return held ? position : NOWHERE;
}

static bool run_origin(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    if (!require_no_quiz(scene, error))
        return false;
    uint32_t position = scene_code_position(scene), reg = scene->selected, subregister = 0;
    position = position < scene->trace->entries.count ? position : 0;
    const Numbers *writes = &scene->snapshot->lines[position].writes;
    if (*argument && !name_source(scene, argument, &reg, &subregister, error))
        return false;
    if (!reg && !writes->count)
        return fail_usage(error, "name a register, select one, or move to a line that writes one");
    reg = reg ? reg : writes->items[0];
    Topic topic = {reg, place_meant(scene, reg, position)};
    view_ask(scene, &origin_view, (Inquiry){.topic = topic, .subregister = subregister});
    return present_answer(session, &origin_view);
}

const Command origin_commands[] = {
    {"origin", "[REGISTER[.PART]]",
     "follow a value back through copies, PHIs and spills to where it is made", .run = run_origin,
     .complete = complete_register},
    {0},
};
