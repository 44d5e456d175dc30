#include "db/saved/work.h"

typedef enum Loss { LOSS_NOTE, LOSS_BOOKMARK, LOSS_WHAT_IF, LOSS_BREAKPOINT, LOSS_KINDS } Loss;

typedef VECTOR(WorkItem) WorkItems;

void work_add(Work *work, WorkItem item) {
    item.name = arena_string(&work->arena, item.name, strlen(item.name));
    item.text = arena_string(&work->arena, item.text, strlen(item.text));
    vector_push(work, item);
}

void work_free(Work *work) {
    vector_free(work);
    arena_free(&work->arena);
}

static Loss loss_of(const WorkItem *item) {
    if (item->kind == WORK_BOOKMARK)
        return *item->text ? LOSS_NOTE : LOSS_BOOKMARK;
    return item->kind == WORK_RUN ? LOSS_WHAT_IF : LOSS_BREAKPOINT;
}

static int compare_items(const void *first, const void *second) {
    const WorkItem *left = first, *right = second;
    if (left->kind != right->kind)
        return COMPARE(left->kind, right->kind);
    if (left->run != right->run)
        return COMPARE(left->run, right->run);
    if (left->step != right->step)
        return COMPARE(left->step, right->step);
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(left->text, right->text);
}

// Sorted, and with what is not to be compared left blank. A first run is no work of the user's.
static WorkItems comparable(const Work *work, bool scripted) {
    WorkItems items = {0};
    vector_each (const WorkItem, item, work) {
        WorkItem words = {.kind = item->kind, .name = "", .text = ""};
        if (item->kind == WORK_BOOKMARK)
            words.name = item->name, words.text = item->text;
        if (item->kind != WORK_RUN || item->run)
            vector_push(&items, scripted ? words : *item);
    }
    vector_sort(&items, compare_items);
    return items;
}

bool work_describe_loss(const Work *stored, const Work *held, bool scripted, Text *loss) {
    static const char *const nouns[] = {"note", "bookmark", "what-if", "breakpoint"};
    OWNED WorkItems old = comparable(stored, scripted), kept = comparable(held, scripted);
    uint32_t lost[LOSS_KINDS] = {0}, next = 0, kinds = 0;
    vector_each (const WorkItem, item, &old) {
        while (next < kept.count && compare_items(&kept.items[next], item) < 0)
            next++;
        if (next < kept.count && !compare_items(&kept.items[next], item))
            next++;
        else
            kinds += !lost[loss_of(item)]++;
    }
    for (uint32_t kind = 0, left = kinds; kind < LOSS_KINDS; kind++) {
        if (!lost[kind])
            continue;
        text_format(loss, "%u %s%s", lost[kind], nouns[kind], lost[kind] == 1 ? "" : "s");
        text_add(loss, --left > 1 ? ", " : left ? " and " : "");
    }
    return kinds;
}
