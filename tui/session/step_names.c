#include "tui/session/step_names.h"

// The passes before it that the run has or that the function needs, and then itself.
static void list_passes(Text *list, const Scene *scene, const Function *function,
                        const Pass *last) {
    PassOptions given = scene_run_options(scene), options = pipeline_options(function, &given);
    for (uint32_t index = 0; pass_at(index) != last; index++) {
        const Pass *pass = pass_at(index);
        if (trace_pass_named(scene->trace, pass->name) ||
            (pass->wanted && pass->wanted(function, &options)))
            text_format(list, "%s,", pass->name);
    }
    text_add(list, last->name);
}

bool advise_running(const Scene *scene, const char *name, Error *error) {
    const Pass *pass = pass_named(name);
    Module *module = scene_run_module(scene);
    Error unused = {0};
    uint32_t index;
    if (!pass || !module || scene->trace->heading.observed ||
        !module_find_function(module, scene->trace->heading.function, &index, &unused))
        return false;
    Function *function = module_read_function(module, index, &unused);
    if (!function)
        return false;
    OWNED Text list = {0};
    list_passes(&list, scene, function, pass);
    bool stops = scene_run_options(scene).stop_after;
    fail_usage(error, "%s did not run; to run it, `try passes %s%s`, or start with --passes %s",
               name, list.bytes, stops ? " stop-after default" : "", list.bytes);
    function_free(function);
    return true;
}

bool steps_named(const Scene *scene, const char *word, const char *others, Steps *steps,
                 Error *error) {
    const Trace *trace = scene->trace;
    uint32_t step, last = trace->heading.last_step;
    const PassRow *named = trace_pass_named(trace, word), *earlier = NULL;
    const Bookmark *bookmark = bookmark_named(&trace->bookmarks, word);
    if (!strcmp(word, "start") || !strcmp(word, "end")) {
        step = *word == 's' ? 0 : last;
    } else if (!strcmp(word, "here")) {
        step = scene->snapshot->step;
    } else if (named || bookmark) {
        step = named ? named->last_step : bookmark->step;
    } else if ((earlier = trace_pass_before_unchanged(trace, word))) {
        step = earlier->last_step;
    } else if (!parse_number(word, &step)) {
        OWNED Text names = {0};
        vector_each (const PassRow, pass, &trace->passes)
            text_add_listed(&names, pass->name);
        return !advise_running(scene, word, error) &&
               fail(error, "no pass '%s' ran; give %s, %s", word, names.bytes, others);
    }
    *steps = (Steps){named ? named->first_step : step, step, earlier};
    return step <= last || fail(error, "there is no step %s; the last is %u", word, last);
}
