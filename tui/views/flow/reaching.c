#include "tui/views/view.h"

#include "db/snapshot/rebuild.h"
#include "engine/analysis/reaching.h"
#include "tui/views/shared/links.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/words.h"

enum { SLOT_END = 18, BLOCK_COLUMN = 20, BLOCK_WIDTH = 11, NAME_WIDTH = 8 };

typedef struct AskedDefs {
    uint32_t reg, position;
    uint32_t units;
    bool virtuals_left;
    Reaches defs;
} AskedDefs;

VIEW_MEMORY(kept, AskedDefs, &reaching_view, vector_free(&memory->defs))

static bool writes_virtuals(const Snapshot *snapshot) {
    for (uint32_t at = 0; at < snapshot->trace->entries.count; at++)
        vector_each (const uint32_t, reg, &snapshot->lines[at].writes)
            if (register_kind(snapshot->trace, *reg) == REGISTER_VIRTUAL)
                return true;
    return false;
}

// It follows the step.
static const AskedDefs *answered(const Scene *scene) {
    const Snapshot *snapshot = scene->snapshot;
    const Rebuilt *rebuilt = snapshot_rebuild(snapshot);
    if (!view_renew(scene, &reaching_view, rebuilt->serial))
        return kept(scene);
    Topic topic = view_state(scene, &reaching_view)->inquiry.topic;
    AskedDefs *asked = kept(scene);
    *asked = (AskedDefs){topic.reg, topic.position, .virtuals_left = writes_virtuals(snapshot)};
    if (!asked->reg || !snapshot_line(snapshot, asked->position))
        return asked;
    const Instruction *line =
        rebuilt_entry(snapshot, snapshot_slot_holder(snapshot, asked->position));
    asked->units = MINIMUM(physical_of(rebuilt->function, asked->reg)->units.count, 64);
    find_reaching(rebuilt->function, use_of(asked->reg, 0),
                  line->opcode == OP_NONE ? line : line->previous, false, &asked->defs);
    return asked;
}

static uint32_t count(const Scene *scene) {
    return answered(scene)->defs.count;
}

// A register of one unit needs no column for them.
static int code_column(const AskedDefs *asked) {
    int units = (int)asked->units;
    return BLOCK_COLUMN + BLOCK_WIDTH + (units > 1 ? units + 1 + NAME_WIDTH : 0);
}

static void add_units(Line *line, const Scene *scene, const AskedDefs *asked, const Reach *reach) {
    for (uint32_t unit = 0; unit < asked->units; unit++) {
        bool has = reach->lanes >> unit & 1;
        line_add(line, has ? ACCENT : FAINT, has ? "■" : "·");
    }
    uint32_t part = (uint32_t)__builtin_popcountll(reach->lanes) == asked->units
                        ? asked->reg
                        : register_of_units(snapshot_rebuild(scene->snapshot)->function, asked->reg,
                                            reach->lanes);
    line_format(line, FAINT, " %s{plain} ", part ? register_name(scene->trace, part) : "");
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const AskedDefs *asked = answered(scene);
    const Reach *reach = &asked->defs.items[item];
    area_line(area, 2, 0, STYLED(BOLD, "%8u", reach->distance));
    Line line = {0};
    add_slot_link(&line, scene->snapshot, ACCENT | UNDERLINED,
                  position_of(scene->trace, reach->def));
    area_line_before(area, SLOT_END, 0, &line);
    line_format(&line, PLAIN, "%s ", reach->def->block->name);
    line_pad(&line, BLOCK_WIDTH);
    if (asked->units > 1)
        add_units(&line, scene, asked, reach);
    line_pad(&line, code_column(asked) - BLOCK_COLUMN);
    line_add(&line, REMOVED, reach->kind == REACH_CLOBBER ? "clobbered by " : "");
    if (reach->kind == REACH_ENTRY)
        line_add(&line, FAINT, "as the caller left it");
    else
        add_instruction(&line, scene, position_of(scene->trace, reach->def));
    return area_wrap(area, BLOCK_COLUMN, 0, MINIMUM(code_column(asked), area.width * 2 / 3), &line);
}

static void decorate(const Scene *scene, const Window *window) {
    const AskedDefs *asked = answered(scene);
    Area area = window->heading;
    Line line = {0};
    line_add(&line, BOLD, "Defs of ");
    add_register(&line, scene, scene->snapshot, asked->reg);
    line_add(&line, BOLD, " that reach ");
    add_place(&line, scene, asked->position);
    area_line(area, 2, 0, &line);
    uint32_t nearest = asked->defs.items[0].distance;
    area_line(area, 2, 1, STYLED(FAINT, "The nearest is %u back; that is the clearance.", nearest));
    if (asked->virtuals_left)
        area_text(area, 2, 2, CHANGED, "Virtual registers are left, and their defs do not count.");
    area_text(area, 2, 3, FAINT, "distance    slot  block");
    if (asked->units > 1)
        area_text(area, BLOCK_COLUMN + BLOCK_WIDTH, 3, FAINT, "units");
    area_text(area, code_column(asked), 3, FAINT, "def");
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const AskedDefs *asked = answered(scene);
    jump->reg = asked->reg;
    jump->position = jump->topic.position =
        position_of(scene->trace, asked->defs.items[place.item].def);
    jump->returns = true;
}

const View reaching_view = {
    .name = "reaching",
    .summary = "the answer to the last `reaching`: a physical register's defs, nearest first",
    .moves_by_item = true,
    .names_topics = true,
    .count = count,
    .draw = draw,
    .empty = "No def reaches the line, or it is not there at this step. `reaching REGISTER` asks "
             "about the cursor's line.",
    .decorate = decorate,
    .heading = 4,
    .choose = choose,
};
