#include "tui/views/allocation/pressure.h"

#include "db/query/pressure.h"
#include "db/query/why/chain.h"
#include "tui/views/code/chart_area.h"
#include "tui/views/shared/chronicle.h"
#include "tui/views/shared/words.h"

typedef struct Pressure {
    Text name; // of the class or bank
    uint32_t step;
    Peak peak;
} Pressure;

VIEW_MEMORY(kept, Pressure, &pressure_view, text_free(&memory->name),
            vector_free(&memory->peak.live))

bool pressure_choose_class(const Scene *scene, const char *name, uint32_t *position) {
    Pressure *pressure = kept(scene);
    uint32_t bank = chart_bank(scene);
    Peak peak;
    name = *name || bank == NO_BANK ? name : scene->trace->banks.items[bank].name;
    if (!find_peak(&peak, scene->snapshot, name))
        return false;
    Text copy = {0};
    text_add(&copy, name);
    text_free(&pressure->name);
    vector_free(&pressure->peak.live);
    *pressure = (Pressure){copy, scene->snapshot->step, peak};
    *position = peak.position;
    return true;
}

// It follows the step, so that one can watch the peak fall.
static const Pressure *pressure_now(const Scene *scene) {
    Pressure *pressure = kept(scene);
    uint32_t position;
    if (!pressure->name.length || pressure->step != scene->snapshot->step)
        pressure_choose_class(scene, text_string(&pressure->name), &position);
    return pressure;
}

static uint32_t count(const Scene *scene) {
    return pressure_now(scene)->peak.live.count;
}

enum { CLASS_COLUMN = 14, WEIGHT_COLUMN = 28, LIVE_COLUMN = 37, FATE_COLUMN = 54 };

static void next_column(Line *line, int column) {
    line_pad(line, MAXIMUM(column - 2, line_width(line) + 1));
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const Snapshot *snapshot = scene->snapshot;
    uint32_t reg = pressure_now(scene)->peak.live.items[item];
    const VirtualRow *virtual = &snapshot->virtuals[reg];
    Line line = {0};
    add_register(&line, scene, snapshot, reg);
    next_column(&line, CLASS_COLUMN);
    if (register_kind(scene->trace, reg) != REGISTER_VIRTUAL) {
        line_add(&line, FAINT, "physical");
        return area_wrap(area, 2, 0, CLASS_COLUMN, &line);
    }
    line_add(&line, FAINT, virtual->class ? scene->trace->classes.items[virtual->class].name : "");
    uint32_t width = register_width(snapshot, reg);
    if (!scene->batch)
        line_cut(&line, WEIGHT_COLUMN - 3 - (width > 1 ? (int)sizeof " x8" - 1 : 0));
    if (width > 1)
        line_format(&line, PLAIN, " ×%u", width);
    next_column(&line, WEIGHT_COLUMN);
    if (virtual->weight > 0)
        add_real(&line, PLAIN, virtual->weight);
    next_column(&line, LIVE_COLUMN);
    LiveRange range = liveness_main_range(&snapshot->liveness, reg);
    add_point(&line, snapshot, PLAIN, range.items[0]->start);
    line_add(&line, FAINT, "–");
    add_point(&line, snapshot, PLAIN, vector_last(&range)->end);
    next_column(&line, FATE_COLUMN);
    OWNED Text fate = {0};
    if (!scene->quiz.on)
        print_fate(&fate, scene_chronicle(scene), reg);
    add_words(&line, scene, PLAIN, text_string(&fate));
    return area_wrap(area, 2, 0, MINIMUM(FATE_COLUMN, area.width * 2 / 3), &line);
}

static void decorate(const Scene *scene, const Window *window) {
    const Snapshot *snapshot = scene->snapshot;
    const Pressure *pressure = pressure_now(scene);
    const Peak *peak = &pressure->peak;
    uint32_t block = scene->trace->entries.items[peak->position].row.block;
    Line line = {0};
    line_format(&line, BOLD, "Highest pressure in %s: ", pressure->name.bytes);
    line_format(&line, peak->limit && peak->demand > peak->limit ? REMOVED | BOLD : BOLD, "%u live",
                peak->demand);
    if (peak->limit)
        line_format(&line, BOLD, ", for %u register%s", COUNTED(peak->limit));
    else if (peak->outlined)
        line_add(&line, BOLD, peak->demand == 1 ? " register" : " registers");
    else
        line_add(&line, BOLD, peak->demand == 1 ? " value" : " values");
    if (peak->demand != peak->live.count)
        line_format(&line, PLAIN, ", in %u value%s", COUNTED(peak->live.count));
    if (peak->ties)
        line_format(&line, FAINT, " (as on %u more line%s)", COUNTED(peak->ties));
    area_line(window->heading, 2, 0, &line);
    bool top = scene->trace->entries.items[peak->position].label;
    line_format(&line, PLAIN, top ? "at %u, the top of %s" : "after %u, in %s: ",
                snapshot_number(snapshot, peak->position), snapshot->blocks[block].name);
    if (!top)
        add_code(&line, scene, snapshot, peak->position, PLAIN,
                 snapshot->lines[peak->position].brief);
    area_line(window->heading, 2, 1, &line);
    if (!peak->limit && !peak->outlined)
        area_text(window->heading, 2, 2, FAINT,
                  "No description tells their banks or widths, so this is no count of registers.");
    else if (snapshot->placed_count)
        area_text(window->heading, 2, 2, FAINT,
                  "What is spilled no longer counts; go back before allocation to see the demand.");
    area_text(window->heading, 2, 3, FAINT, "register");
    area_text(window->heading, CLASS_COLUMN, 3, FAINT, "class");
    area_text(window->heading, WEIGHT_COLUMN, 3, FAINT, "weight");
    area_text(window->heading, LIVE_COLUMN, 3, FAINT, "live");
    area_text(window->heading, FATE_COLUMN, 3, FAINT, "ends");
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const Peak *peak = &pressure_now(scene)->peak;
    jump->reg = jump->topic.reg = peak->live.items[place.item];
    jump->position = peak->position;
    jump->returns = true;
}

const View pressure_view = {
    .name = "pressure",
    .summary = "what is live where the pressure in a class is highest",
    .moves_by_item = true,
    .names_topics = true,
    .holds_answer = true,
    .count = count,
    .draw = draw,
    .empty = "No register of this class is live at this step.",
    .decorate = decorate,
    .heading = 4,
    .choose = choose,
};
