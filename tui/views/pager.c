#include "tui/views/pager.h"

#include "tui/session/keys.h"

enum { PRINTED_PAGE = 60 };

typedef struct Pager {
    const Scene *scene;
    const View *view;
    Scroll *scroll;
    uint32_t count;
    uint32_t measured; // the item whose height is known
    int height;
} Pager;

static int height_of(Pager *pager, uint32_t item) {
    if (item != pager->measured)
        pager->height =
            pager->view->draw(pager->scene, item, (Area){.width = pager->scroll->width});
    pager->measured = item;
    return pager->height;
}

// The first item that shows, from this one on in one direction; or NOWHERE.
static uint32_t shown_from(Pager *pager, uint32_t item, int direction) {
    while (item < pager->count && !height_of(pager, item))
        item += (uint32_t)direction;
    return item < pager->count ? item : NOWHERE;
}

static Place nearest_shown(Pager *pager, Place place) {
    uint32_t item = shown_from(pager, place.item == NOWHERE ? 0 : place.item, 1);
    if (item == NOWHERE)
        item = shown_from(pager, MINIMUM(place.item, pager->count - 1), -1);
    return (Place){item, item == place.item && item != NOWHERE
                             ? MINIMUM(place.row, height_of(pager, item) - 1)
                             : 0};
}

static bool advance(Pager *pager, Place *place, int direction) {
    int row = place->row + direction;
    if (row >= 0 && row < height_of(pager, place->item)) {
        place->row = row;
        return true;
    }
    uint32_t item = shown_from(pager, place->item + (uint32_t)direction, direction);
    if (item != NOWHERE)
        *place = (Place){item, direction > 0 ? 0 : height_of(pager, item) - 1};
    return item != NOWHERE;
}

// Returns how many rows it could go.
static int walk(Pager *pager, Place *place, int rows) {
    int done = 0;
    while (done < abs(rows) && advance(pager, place, rows > 0 ? 1 : -1))
        done++;
    return done;
}

static Pager open_pager(const Scene *scene, int width) {
    const View *view = scene->view;
    Scroll *scroll = &view_state(scene, view->lists_code ? &code_view : view)->scroll;
    Pager pager = {scene, view, scroll, view->count(scene), .measured = NOWHERE};
    scroll->width = width ? width : scroll->width;
    uint32_t focus = scroll->placed ? NOWHERE : view->focus ? view->focus(scene) : 0;
    if (focus != NOWHERE)
        scroll->cursor = (Place){.item = focus};
    scroll->placed = true;
    scroll->cursor = nearest_shown(&pager, scroll->cursor);
    return pager;
}

Scroll *pager_scroll(const Scene *scene) {
    return open_pager(scene, 0).scroll;
}

void pager_move(const Scene *scene, int rows) {
    Pager pager = open_pager(scene, 0);
    Place *cursor = &pager.scroll->cursor, start = *cursor;
    if (cursor->item == NOWHERE)
        return;
    walk(&pager, cursor, rows);
    // An item too tall for the window must still be read row by row.
    bool tall = !scene->batch && height_of(&pager, cursor->item) > pager.scroll->shown.height / 2;
    if (!pager.view->moves_by_item || tall)
        return;
    uint32_t next = shown_from(&pager, cursor->item + 1, 1);
    bool onward = rows > 0 && cursor->item == start.item && next != NOWHERE;
    *cursor = (Place){.item = onward ? next : cursor->item};
}

static bool comes_before(Place left, Place right) {
    return left.item != right.item ? left.item < right.item : left.row < right.row;
}

// How far below the top the cursor is; anything past `limit` rows either way counts as that.
static int cursor_offset(Pager *pager, int limit) {
    Place at = pager->scroll->top, cursor = pager->scroll->cursor;
    int direction = comes_before(cursor, at) ? -1 : 1, offset = 0;
    while (abs(offset) < limit && (at.item != cursor.item || at.row != cursor.row) &&
           advance(pager, &at, direction))
        offset += direction;
    return offset;
}

// Scrolls no more than it must for a cursor that is near, and centres one that has jumped.
static void keep_cursor_in_view(Pager *pager, int rows) {
    Scroll *scroll = pager->scroll;
    scroll->top = nearest_shown(pager, scroll->top);
    int margin = rows / 5, offset = cursor_offset(pager, rows + 1);
    if (offset < 0 || offset >= rows)
        offset = rows / 3;
    int item_rest = pager->view->lists_code || scroll->cursor.row
                        ? 0
                        : height_of(pager, scroll->cursor.item) - 1;
    offset = MAXIMUM(MINIMUM(offset, rows - 1 - MAXIMUM(margin, item_rest)), margin);
    scroll->top = scroll->cursor;
    walk(pager, &scroll->top, pager->view->choose ? -offset : 0);
    Place bottom = scroll->top;
    walk(pager, &scroll->top, walk(pager, &bottom, rows - 1) - (rows - 1));
    if (!pager->view->choose)
        scroll->cursor = scroll->top;
}

// Returns false if the view ends in this window; otherwise `place` is the next window's top.
static bool draw_window(Pager *pager, Window *window, Place *place, Finder *finder) {
    const View *view = pager->view;
    Area rest = window->body;
    rest.finder = finder;
    bool more = true;
    while (more && rest.height) {
        Area area = rest;
        area.scrolled = place->row;
        int height = view->draw(pager->scene, place->item, area);
        for (int row = place->row; row < height && rest.height && more; row++) {
            if (view->choose && !pager->scene->batch && place->item == pager->scroll->cursor.item &&
                row == pager->scroll->cursor.row)
                window->cursor = (int)window->rows.count;
            vector_push(&window->rows, *place);
            area_take_top(&rest, 1);
            more = advance(pager, place, 1);
        }
    }
    if (window->cursor >= 0)
        area_put(window->body, 0, window->cursor, ACCENT | BOLD, L'▶');
    if (view->decorate)
        view->decorate(pager->scene, window);
    return more;
}

static Window window_in(Pager *pager, Area area) {
    Window window = {.body = area, .cursor = -1};
    pager->scroll->height = area.height;
    const View *view = pager->view;
    int rows = view->decorate ? MAXIMUM(view->heading, 1) : 0;
    window.heading =
        area_take_top(&window.body, view->heading_rows ? view->heading_rows(pager->scene) : rows);
    return window;
}

static int draw_absence(const Pager *pager, Area area, int x, int y) {
    OWNED Text words = {0};
    if (pager->view->filters && pager->scene->search.length)
        text_format(&words, "Nothing matches '%s'.", pager->scene->search.bytes);
    else
        keys_add_sentence(&words,
                          pager->view->empty ? pager->view->empty : "There is nothing here.");
    return area_wrap_text(area, x, y, x, FAINT, words.bytes);
}

void pager_draw(const Scene *scene, Area area) {
    Pager pager = open_pager(scene, MAXIMUM(area.width, 1));
    Window window = window_in(&pager, area);
    pager.scroll->shown = window.body;
    if (pager.scroll->cursor.item == NOWHERE)
        draw_absence(&pager, area, 2, 1);
    if (pager.scroll->cursor.item == NOWHERE || !window.body.height)
        return;
    keep_cursor_in_view(&pager, window.body.height);
    Finder finder = {.wanted = *STYLED(PLAIN, "%s", text_string(&scene->search))};
    Place place = pager.scroll->top;
    draw_window(&pager, &window, &place, finder.wanted.count ? &finder : NULL);
    vector_free(&finder.wanted, &finder.rows, &window.rows);
}

void pager_each_page(const Scene *scene, int width, PageTaker *take, void *context) {
    Pager pager = open_pager(scene, width);
    Place place = nearest_shown(&pager, (Place){0});
    Grid grid = {0};
    for (bool more = true; more;) {
        Area area = grid_clear(&grid, width, PRINTED_PAGE);
        Window window = window_in(&pager, area);
        if (place.item == NOWHERE) {
            grid.height = draw_absence(&pager, area, 0, 0);
            more = false;
        } else {
            more = draw_window(&pager, &window, &place, NULL);
            grid.height = window.heading.height + (int)window.rows.count;
        }
        more &= take(context, &grid);
        vector_free(&window.rows);
    }
    grid_free(&grid);
}

bool page_append(void *text, const Grid *page) {
    grid_print(text, page);
    return true;
}

static bool print_page(void *file, const Grid *page) {
    OWNED Text text = {0};
    grid_print(&text, page);
    (void)fputs(text_string(&text), file);
    return !ferror(file);
}

void pager_print(const Scene *scene, int width, FILE *file) {
    pager_each_page(scene, width, print_page, file);
}

// Of the rows where the finder saw its text, the first past `from` in the direction; or -1.
static int row_found(const Finder *finder, int from, int direction) {
    int best = -1;
    vector_each (uint32_t, seen, &finder->rows) {
        int row = (int)*seen;
        if ((row - from) * direction > 0 && (best < 0 || (row - best) * direction < 0))
            best = row;
    }
    return best;
}

bool pager_find(const Scene *scene, bool backwards) {
    Pager pager = open_pager(scene, 0);
    Place at = pager.scroll->cursor;
    Finder finder = {.wanted = *STYLED(PLAIN, "%s", text_string(&scene->search))};
    int found = -1;
    for (uint32_t tried = 0; at.item != NOWHERE && found < 0 && tried <= pager.count; tried++) {
        finder.rows.count = 0;
        pager.view->draw(scene, at.item, (Area){.width = pager.scroll->width, .finder = &finder});
        found = row_found(&finder, at.row, backwards ? -1 : 1);
        if (found >= 0)
            pager.scroll->cursor = (Place){at.item, found};
        at.item = (at.item + (backwards ? pager.count - 1 : 1)) % pager.count;
        at.row = backwards ? INT32_MAX : -1;
    }
    vector_free(&finder.wanted, &finder.rows);
    return found >= 0;
}

bool pager_point(const Scene *scene, int x, int y) {
    Pager pager = open_pager(scene, 0);
    Area shown = pager.scroll->shown;
    Place place = pager.scroll->top;
    x -= shown.left;
    y -= shown.top;
    if (!pager.view->choose || pager.scroll->cursor.item == NOWHERE || x < 0 || x >= shown.width ||
        y < 0 || y >= shown.height || walk(&pager, &place, y) < y)
        return false;
    pager.scroll->cursor = place;
    return true;
}
