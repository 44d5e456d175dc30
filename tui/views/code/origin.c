// A value's chain of defs, from the register that was asked about back to where it is made.
#include "tui/views/view.h"

#include "db/query/why/chain.h"
#include "db/snapshot/rebuild.h"
#include "engine/analysis/origins.h"
#include "tui/views/shared/chronicle.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/words.h"

enum { DEEPEST_INDENT = 8, WIDEST_NAME = 34, WIDEST_CLASS = 12 };

typedef struct AskedOrigin {
    uint32_t reg, subregister, at;
    Origins origins;
    bool complete;
    int name_width, class_width;
} AskedOrigin;

static const char *const endings[] = {
    [ORIGIN_COMPUTED] = "it is computed here, not copied",
    [ORIGIN_UNDEFINED] = "it is undefined",
    [ORIGIN_INCOMING] = "it comes into the function",
    [ORIGIN_CLOBBERED] = "the call destroys it",
    [ORIGIN_COMPOSED] = "it is a part of a part of the source",
    [ORIGIN_NO_SUCH_SUBREGISTER] = "the source has no such part",
    [ORIGIN_UNWRITTEN] = "no source fills that part",
    [ORIGIN_SEEN] = "it is followed above",
};

VIEW_MEMORY(kept, AskedOrigin, &origin_view, vector_free(&memory->origins))

static void add_name(Line *line, const Scene *scene, uint32_t reg, uint32_t subregister) {
    if (reg)
        add_register(line, scene, scene->snapshot, reg);
    else
        line_add(line, FAINT, "undef");
    if (subregister)
        line_format(line, PLAIN, ".%s", trace_subregister(scene->trace, subregister).name);
}

// The lines of the branches that hold the row. With `opening` false they only pass by.
static void add_branches(Line *line, const Origins *origins, uint32_t item, bool opening) {
    const char *marks[DEEPEST_INDENT];
    const Origin *row = &origins->items[item];
    uint32_t depth = MINIMUM(row->depth, DEEPEST_INDENT);
    for (uint32_t level = depth; level; level--) {
        while (row != origins->items && row->depth > level)
            row--;
        bool opens = opening && row == &origins->items[item] && row->opens_branch;
        marks[level - 1] = row->in_last_branch ? (opens ? "└ " : "  ") : (opens ? "├ " : "│ ");
    }
    for (uint32_t level = 0; level < depth; level++)
        line_add(line, RULE, marks[level]);
}

static void add_source(Line *line, const Scene *scene, const Origins *origins, uint32_t item) {
    const Origin *origin = &origins->items[item];
    add_branches(line, origins, item, true);
    if (origin->edge)
        line_format(line, FAINT, "%s: ", origin->edge->name);
    add_name(line, scene, place_id(&origin->place), origin->place.subregister);
}

static const char *class_name(const Scene *scene, uint32_t reg) {
    uint32_t class = scene->snapshot->virtuals[reg].class;
    bool named = scene->trace->classes.count > 2 && class < scene->trace->classes.count &&
                 scene->trace->classes.items[class].name;
    return named ? scene->trace->classes.items[class].name : "";
}

static const AskedOrigin *answer(const Scene *scene) {
    const Inquiry *inquiry = &view_state(scene, &origin_view)->inquiry;
    const Rebuilt *rebuilt = snapshot_rebuild(scene->snapshot);
    if (!view_renew(scene, &origin_view, rebuilt->serial) || !inquiry->topic.reg)
        return kept(scene);
    AskedOrigin *asked = kept(scene);
    *asked = (AskedOrigin){inquiry->topic.reg, inquiry->subregister, .at = inquiry->topic.position};
    asked->complete = find_origins(
        rebuilt->function, rebuilt->subregisters,
        place_with_id(scene->trace, asked->reg, asked->subregister),
        asked->at == NOWHERE ? NULL : rebuilt_entry(scene->snapshot, asked->at), &asked->origins);
    for (uint32_t item = 0; item < asked->origins.count; item++) {
        OWNED Line line = {0};
        add_source(&line, scene, &asked->origins, item);
        int class_width =
            text_width(class_name(scene, place_id(&asked->origins.items[item].place)));
        asked->name_width = MAXIMUM(asked->name_width, MINIMUM(line_width(&line), WIDEST_NAME));
        asked->class_width = MAXIMUM(asked->class_width, MINIMUM(class_width, WIDEST_CLASS));
    }
    return asked;
}

// The title, the rows and a remark.
static uint32_t count(const Scene *scene) {
    const AskedOrigin *asked = answer(scene);
    return asked->reg ? asked->origins.count + 2 : 0;
}

static int draw_title(const Scene *scene, const AskedOrigin *asked, Area area) {
    Line line = {0};
    line_add(&line, BOLD, "Where ");
    add_name(&line, scene, asked->reg, asked->subregister);
    if (asked->at != NOWHERE)
        line_format(&line, BOLD, " at %u", snapshot_number(scene->snapshot, asked->at));
    line_format(&line, BOLD, " comes from, at step %u", scene->snapshot->step);
    return area_wrap(area, 2, 0, 2, &line) + 1;
}

static int draw_remark(const Scene *scene, const AskedOrigin *asked, Area area) {
    const Snapshot *snapshot = scene->snapshot;
    const VirtualRow *virtual = &snapshot->virtuals[asked->reg];
    uint32_t successor = virtual->merged_into ? virtual->merged_into : virtual->assigned;
    Line line = {0};
    if (!asked->complete)
        line_format(&line, FAINT, "Only the first %d rows are shown.", MOST_ORIGINS);
    if (asked->origins.count)
        return line.count ? area_wrap(area, 2, 0, 2, &line) : 0;
    line_add(&line, PLAIN, "Nothing writes it at this step");
    if (successor)
        add_register(line_format(&line, PLAIN, ". It has become "), scene, snapshot, successor);
    OWNED Text versions = {0};
    if (print_versions(&versions, scene_chronicle(scene), snapshot, asked->reg))
        add_words(line_format(&line, PLAIN, ". In SSA form it is called "), scene, PLAIN,
                  versions.bytes);
    return area_wrap(area, 2, 0, 2, line_format(&line, PLAIN, "."));
}

static int draw_origin(const Scene *scene, const AskedOrigin *asked, uint32_t item, Area area) {
    const Origin *origin = &asked->origins.items[item];
    int x = listing_number_width(scene->trace) + 4, y = 1;
    uint32_t def = origin->def ? position_of(scene->trace, origin->def) : NOWHERE;
    if (origin->def)
        area_line_before(area, x - 2, 0,
                         STYLED(FAINT, "%u", snapshot_number(scene->snapshot, def)));
    Line line = {0};
    add_source(&line, scene, &asked->origins, item);
    line_pad(&line, asked->name_width);
    line_format(&line, FAINT, "  %s", class_name(scene, place_id(&origin->place)));
    line_pad(&line, asked->name_width + (asked->class_width ? asked->class_width + 2 : 0));
    line_add(&line, PLAIN, asked->class_width ? "  " : "");
    int code = x + line_width(&line);
    area_line(area, x, 0, &line);
    if (origin->def) {
        add_instruction(&line, scene, def);
        y = area_wrap(area, code, 0, code + 2, &line);
    }
    if (origin->end)
        y = area_wrap(area, code, origin->def ? y : 0, code + 2,
                      STYLED(ACCENT, "stop: %s", endings[origin->end]));
    for (int row = 1; row < y; row++) {
        add_branches(&line, &asked->origins, item, false);
        area_line(area, x, row, &line);
    }
    return y;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const AskedOrigin *asked = answer(scene);
    if (!item)
        return draw_title(scene, asked, area);
    return item > asked->origins.count ? draw_remark(scene, asked, area)
                                       : draw_origin(scene, asked, item - 1, area);
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const Origins *origins = &answer(scene)->origins;
    const Origin *origin =
        place.item && place.item <= origins->count ? &origins->items[place.item - 1] : NULL;
    if (origin && origin->def) {
        jump->reg = place_id(&origin->place);
        jump->position = position_of(scene->trace, origin->def);
        jump->returns = true;
    }
}

const View origin_view = {
    .name = "origin",
    .summary = "the answer to the last `origin`: the copies that a value came through",
    .moves_by_item = true,
    .count = count,
    .draw = draw,
    .empty =
        "Nothing has been asked. Select a register and press {o}, or type :origin and its name.",
    .choose = choose,
};
