// The answer to `why` for every line and register. A chain covers the whole run, so one serves at
// every step. Chains have most of their links in common, and each link is written once.
#include "tui/export/html/contents.h"
#include "tui/views/shared/chronicle.h"
#include "tui/views/shared/source.h"
#include "tui/views/trace/chain.h"

typedef struct ChainWriter {
    Text *contents;
    const Scene *scene;
    const Request *request;
    NameTable link_numbers; // by their JSON
    Arena arena;
    Bits cited, evidence; // steps
} ChainWriter;

static uint32_t number_link(ChainWriter *writer, const ChainLink *link) {
    OWNED Text json = {0};
    text_add_character(&json, '{');
    json_add_number(&json, "step", link->step);
    json_add_number(&json, "depth", link->depth);
    if (link->about.position != NOWHERE)
        json_add_number(&json, "position", link->about.position);
    if (link->calls.count)
        json_add_numbers(&json, "calls", &link->calls);
    uint32_t subject = link->about.reg;
    json_add_sentence(&json, "claim", writer->scene, &(Numbers){.items = &subject, .count = 1},
                      NO_STEP, text_string(&link->claim));
    text_add_character(&json, '}');
    uint32_t number = names_find(&writer->link_numbers, json.bytes, json.length);
    if (number != NAME_ABSENT)
        return number;
    number = writer->link_numbers.count;
    text_format(writer->contents, "link-%u %s\n", number, json.bytes);
    bits_add(&writer->cited, link->step);
    return names_intern(&writer->link_numbers, text_keep(&json, &writer->arena), number);
}

// A line's title and outcome are left out, since they speak of one step.
static void add_chain(ChainWriter *writer, Topic topic) {
    const Scene *scene = writer->scene;
    Text *contents = writer->contents;
    Chain chain = {0};
    find_why(&chain, scene_chronicle(scene), scene->snapshot, topic);
    OWNED Numbers links = {0};
    vector_each (const ChainLink, link, &chain.links)
        vector_push(&links, number_link(writer, link));
    if (topic.reg) {
        const Numbers subjects = {.items = &topic.reg, .count = 1};
        text_format(contents, "why-register-%u {", topic.reg);
        json_add_sentence(contents, "title", scene, &subjects, NO_STEP, text_string(&chain.title));
        json_add_sentence(contents, "outcome", scene, &subjects, NO_STEP,
                          text_string(&chain.outcome));
    } else {
        text_format(contents, "why-line-%u {", topic.position);
    }
    json_add_numbers(contents, "links", &links);
    json_add_number(contents, "evidence", chain.evidence);
    json_add_string(contents, "remark", text_string(&chain.remark));
    text_add(contents, "}\n");
    bits_add(&writer->cited, chain.evidence);
    bits_add(&writer->evidence, chain.evidence);
    chain_free(&chain);
}

// Names the variables as the run ends, which the step itself does not.
static void add_obstacles(Text *contents, const Scene *scene, const StepRow *step) {
    json_begin(contents, "obstacles", '[');
    Query query = obstacles_at(scene->trace, step->step);
    for (DetailRow row; query_row(&query, &row); row_free(TABLE_DETAILS, &row)) {
        json_begin(contents, NULL, '{');
        json_add_string(contents, "kind", row.kind);
        json_add_sentence(contents, "text", scene, &step->registers, NO_STEP, row.text);
        text_add_character(contents, '}');
    }
    text_add_character(contents, ']');
}

// A step as a chain quotes it, unless the page has it in the same words.
static void add_quotation(const ChainWriter *writer, uint32_t step) {
    const Scene *scene = writer->scene;
    bool held = writer->request->from <= step && step <= writer->request->to;
    bool evidence = bits_has(&writer->evidence, step);
    if (held && !evidence && !scene_source(scene)->variables.count)
        return;
    StepRow row;
    trace_step(scene->trace, step, &row);
    text_format(writer->contents, "quotation-%u {", step);
    json_add_string(writer->contents, "kind", row.kind ? row.kind : "");
    json_add_sentence(writer->contents, "text", scene, &row.registers, NO_STEP,
                      row.text ? row.text : "");
    if (evidence)
        add_obstacles(writer->contents, scene, &row);
    text_add(writer->contents, "}\n");
    row_free(TABLE_STEPS, &row);
}

// The lines that the page shows, and the registers that the run speaks of.
static bool is_worth_asking(const ChainWriter *writer, Topic topic) {
    const Trace *trace = writer->scene->trace;
    if (topic.position != NOWHERE)
        return trace->entries.items[topic.position].row.first_step <= writer->request->to;
    return topic.reg && (register_kind(trace, topic.reg) != REGISTER_PHYSICAL ||
                         scene_chronicle(writer->scene)->registers[topic.reg].steps.count);
}

bool html_add_chains(Text *contents, Scene *scene, const Request *request, Error *error) {
    ChainWriter writer = {.contents = contents, .scene = scene, .request = request};
    uint32_t lines = scene->trace->entries.count - 1,
             topics = lines + scene->trace->registers.count;
    bool wanted = true;
    for (uint32_t index = 0; wanted && index < topics; index++) {
        Topic topic = index < lines ? entry_topic(index) : register_topic(index - lines);
        if (is_worth_asking(&writer, topic))
            add_chain(&writer, topic);
        wanted = progress_continue(scene->workspace->progress, "exporting", index, topics);
    }
    for (uint32_t step = 1; wanted && (step = bits_next(&writer.cited, step)) != BITS_END; step++)
        add_quotation(&writer, step);
    names_free(&writer.link_numbers);
    arena_free(&writer.arena);
    vector_free(&writer.cited, &writer.evidence);
    return wanted || fail_cancelled(error);
}
