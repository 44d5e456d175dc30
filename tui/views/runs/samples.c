// The samples built into the program, with a preview of the one at the cursor.
#include "tui/session/input.h"
#include "tui/session/keys.h"
#include "tui/views/pager.h"
#include "tui/views/shared/words.h"

#include <string.h>

enum { LEAST_PREVIEW = 6 };

typedef struct Sample {
    const char *name, *file, *title, *introduction;
} Sample;

typedef struct Samples {
    VECTOR(Sample) all;
    Arena arena;
    int name_width;
    Session preview;
    uint32_t previewed;
} Samples;

VIEW_MEMORY(kept, Samples, &samples_view, vector_free(&memory->all), arena_free(&memory->arena),
            session_end(&memory->preview))

static Sample describe_sample(uint32_t index, Arena *arena) {
    Error error;
    Text name = sample_name(index);
    const char *file = text_keep(&name, arena);
    Module *module = input_open(file, &(InputOptions){0}, NULL, &error);
    const char *words = module ? module->introduction : error.message;
    const char *rest = words + strcspn(words, "\n");
    Sample sample = {file + strlen(SAMPLE_PREFIX), file,
                     arena_string(arena, words, (size_t)(rest - words)),
                     arena_string(arena, rest, strlen(rest)) + strspn(rest, "\n")};
    module_free(module);
    return sample;
}

static Samples *samples_of(const Scene *scene) {
    Samples *samples = kept(scene);
    if (samples->all.count)
        return samples;
    samples->previewed = NOWHERE;
    session_begin(&samples->preview, scene->workspace->catalogue, scene->workspace->options, NULL);
    for (uint32_t index = 0; sample_at(index); index++) {
        vector_push(&samples->all, describe_sample(index, &samples->arena));
        int width = text_width(vector_last(&samples->all).name);
        samples->name_width = MAXIMUM(samples->name_width, width);
    }
    return samples;
}

static uint32_t count(const Scene *scene) {
    return samples_of(scene)->all.count;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const Samples *samples = samples_of(scene);
    const Sample *sample = &samples->all.items[item];
    if (!scene_matches(scene, sample->name) && !scene_matches(scene, sample->title))
        return 0;
    bool current = view_state(scene, &samples_view)->scroll.cursor.item == item;
    Line line = {0};
    line_add(&line, current ? ACCENT | BOLD : ACCENT, sample->name);
    line_pad(&line, samples->name_width + 2);
    line_add(&line, current ? BOLD : PLAIN, sample->title);
    return area_wrap(area, 2, 0, samples->name_width + 4, &line);
}

static void decorate(const Scene *scene, const Window *window) {
    if (scene->batch)
        return;
    Line line = {0};
    line_format(&line, FAINT, "%u lessons, then ", lesson_count());
    OWNED Text key = {0};
    keys_add_sentence(&key, "{>}");
    line_add_link(&line, ACCENT | BOLD, key.bytes, (Link){"down", "all"});
    line_format(&line, FAINT, " %u compiled functions. Your own code: passwalk FILE",
                count(scene) - lesson_count());
    area_line(window->heading, 2, 0, &line);
}

static void panel(const Scene *scene, Area rule, Area area) {
    Samples *samples = samples_of(scene);
    uint32_t item = pager_scroll(scene)->cursor.item;
    if (item == NOWHERE)
        return;
    const Sample *sample = &samples->all.items[item];
    Session *preview = &samples->preview;
    Error error;
    if (samples->previewed != item && session_open_file(preview, sample->file, NULL, &error))
        samples->previewed = item;
    area_line(rule, 0, 0, STYLED(ACCENT | BOLD, " %s ", sample->name));
    if (samples->previewed != item)
        return;
    area_take_top(&area, draw_prose(&preview->scene, area, 0, PLAIN, sample->introduction) + 1);
    if (area.height < LEAST_PREVIEW)
        return;
    pager_draw(&preview->scene, area);
    for (int y = 0; y < area.height; y++) {
        area_put(area, 0, y, PLAIN, ' ');
        for (int x = 0; x < area.width; x++)
            area_link(area, x, y, (Link){0});
    }
}

// The open sample.
static uint32_t first_item(const Scene *scene) {
    const Samples *samples = samples_of(scene);
    for (uint32_t item = 0; scene->workspace->file && item < samples->all.count; item++)
        if (!strcmp(samples->all.items[item].file, scene->workspace->file))
            return item;
    return NOWHERE;
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    jump->command = "open";
    text_add(&jump->argument, samples_of(scene)->all.items[place.item].file);
}

const View samples_view = {
    .name = "samples",
    .summary = "the built-in samples, to pick from",
    .shows = SHOWS_ITSELF,
    .filters = true,
    .panel_leads = true,
    .count = count,
    .draw = draw,
    .decorate = decorate,
    .panel = panel,
    .focus = first_item,
    .choose = choose,
    .choice = "open",
};
