// Commands that ask about the paths through the code, as it stands at this step.
#include "db/query/why/chain.h"
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/views/shared/chronicle.h"

// Up to two words, each named as for `why`. One that is missing has no register and no position.
static bool take_topics(Session *session, const char *argument, Topic topics[2], Error *error) {
    OWNED Strings words = split_words(argument, " \t");
    topics[0] = topics[1] = (Topic){0, NOWHERE};
    for (uint32_t index = 0; index < words.count; index++) {
        if (index == 2)
            return fail_usage(error, "'%s' is one argument too many", words.items[index]);
        if (!topic_named(session, words.items[index], &topics[index], error))
            return false;
        if (topics[index].position == session->scene.trace->entries.count - 1)
            return fail(error, "that slot index is the function's end, where there is no line");
    }
    return true;
}

static void complete_register_or_block(const Scene *scene, Strings *words) {
    complete_register(scene, words);
    complete_block(scene, words);
}

static bool require_physical(const Scene *scene, uint32_t reg, Error *error) {
    const Trace *trace = scene->trace;
    if (!reg)
        return fail_usage(error, "reaching needs a physical register: name or select one");
    uint32_t assigned = scene->snapshot->virtuals[reg].assigned;
    return register_kind(trace, reg) == REGISTER_PHYSICAL ||
           fail(error, "%s is not a physical register%s%s", register_name(trace, reg),
                assigned ? "; it has been given " : "",
                assigned ? register_name(trace, assigned) : "");
}

// The cursor may be on a line that the step has removed.
static uint32_t line_at_cursor(const Scene *scene) {
    uint32_t position = scene_code_position(scene);
    position = position < scene->trace->entries.count - 1 ? position : 0;
    for (; position + 1 < scene->trace->entries.count; position++)
        if (snapshot_line(scene->snapshot, position))
            return position;
    return NOWHERE;
}

static bool run_reaching(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    Topic topics[2];
    if (!take_topics(session, argument, topics, error))
        return false;
    uint32_t reg = *argument ? topics[0].reg : scene->selected;
    if (!require_physical(scene, reg, error))
        return false;
    if (topics[1].reg)
        return fail(error, "%s is a register; give a slot index or a block",
                    register_name(scene->trace, topics[1].reg));
    uint32_t position = topics[1].position == NOWHERE ? line_at_cursor(scene) : topics[1].position;
    if (position == NOWHERE)
        return fail(error, "the cursor is on no line; give a slot index or a block");
    view_ask(scene, &reaching_view, (Inquiry){.topic = {reg, position}});
    return present_answer(session, &reaching_view);
}

// A register stands for its one def. A value that is a PHI-def stands for its block.
static bool find_def(const Scene *scene, Topic *topic, Error *error) {
    const Trace *trace = scene->trace;
    if (topic->position != NOWHERE && trace->entries.items[topic->position].label)
        topic->reg = 0;
    if (!topic->reg || topic->position != NOWHERE)
        return true;
    const char *name = register_name(trace, topic->reg);
    if (register_kind(trace, topic->reg) != REGISTER_VIRTUAL)
        return fail(error, "%s is not a virtual register; give the slot index of one of its defs",
                    name);
    uint32_t defs = 0;
    for (uint32_t at = 0; at < trace->entries.count; at++) {
        if (numbers_contain(&scene->snapshot->lines[at].writes, topic->reg)) {
            topic->position = at;
            defs++;
        }
    }
    if (defs > 1)
        return fail(error,
                    "%s has %u defs at this step; give a slot index, or a value such as %s:0", name,
                    defs, name);
    if (defs)
        return true;
    OWNED Text versions = {0};
    bool renamed = print_versions(&versions, scene_chronicle(scene), scene->snapshot, topic->reg);
    return fail(error, "%s has no def at this step%s%s", name,
                renamed ? "; in SSA form it is called " : "", text_string(&versions));
}

static bool run_dominates(Session *session, const char *argument, Error *error) {
    Topic topics[2];
    if (!require_no_quiz(&session->scene, error) ||
        !take_topics(session, argument, topics, error) ||
        !find_def(&session->scene, &topics[0], error) ||
        !find_def(&session->scene, &topics[1], error))
        return false;
    if (topics[1].position == NOWHERE && !topics[0].reg)
        return fail_usage(error, "dominates needs B, unless A is a register with a def");
    view_ask(&session->scene, &dominates_view,
             (Inquiry){.topic = topics[0], .position = topics[1].position});
    return present_answer(session, &dominates_view);
}

const Command flow_commands[] = {
    {"reaching", "[REGISTER [SLOT|BLOCK]]",
     "the defs of a physical register that reach a line, and how far back each is",
     .run = run_reaching, .complete = complete_register_or_block},
    {"dominates", "A [B]",
     "whether a block, line or register's def dominates another, or all its own reads",
     .run = run_dominates, .complete = complete_register_or_block},
    {0},
};
