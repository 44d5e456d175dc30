#include "tui/terminal/interface.h"

#include "engine/base/process.h"
#include "tui/commands/commands.h"
#include "tui/session/keys.h"
#include "tui/session/recovery.h"
#include "tui/terminal/prompt.h"
#include "tui/terminal/terminal.h"
#include "tui/views/frame/frame.h"
#include "tui/views/pager.h"

#include <string.h>

// In milliseconds: work shorter than the first shows no progress.
enum { QUIET_WORK = 150, BETWEEN_REPORTS = 60, PROGRESS_WIDTH = 20 };

typedef struct Interface {
    Session session;
    Progress progress;
    Grid grid;
    Area last_line;
    int64_t next_report, next_move;
    bool cancelled;
    bool ascii; // the screen is drawn so, even while an export is drawn in UTF-8
} Interface;

static int64_t milliseconds_now(void) {
    return (int64_t)(1000 * seconds_now());
}

static void draw(Interface *interface) {
    int width, height;
    terminal_size(&width, &height);
    interface->last_line = frame_draw(&interface->session.scene, &interface->session.prompt,
                                      &interface->grid, width, height);
    int cursor = interface->session.prompt.kind ? prompt_draw(interface->last_line) : -1;
    terminal_show(&interface->grid, cursor);
}

// Covers the last line of what was drawn before the work began.
static bool report_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    Interface *interface = context;
    interface->cancelled |= terminal_interrupted();
    int64_t now = milliseconds_now();
    if (interface->cancelled || now < interface->next_report)
        return !interface->cancelled;
    interface->next_report = now + BETWEEN_REPORTS;
    // With no total, a short stretch runs along the bar.
    int start = total ? 0 : (int)(now / BETWEEN_REPORTS % PROGRESS_WIDTH) - 2;
    int end = total ? (int)(MINIMUM(done, total) * PROGRESS_WIDTH / total) : start + 4;
    bool ascii = line_use_ascii(interface->ascii);
    Line line = {0};
    for (int x = 0; x < PROGRESS_WIDTH; x++)
        line_add(&line, x >= start && x < end ? ACCENT : RULE, x >= start && x < end ? "━" : "─");
    line_add(&line, ACCENT | BOLD, "  ctrl-c");
    line_add(&line, PLAIN, " cancel");
    line_format(&line, FAINT, "  %s", activity);
    area_clear(interface->last_line);
    area_line(interface->last_line, 1, 0, &line);
    terminal_show(&interface->grid, -1);
    line_use_ascii(ascii);
    return true;
}

static void begin_work(Interface *interface) {
    interface->cancelled = false;
    interface->next_report = milliseconds_now() + QUIET_WORK;
}

// While a compiler runs, Ctrl-C ends that first, and reaches us only afterwards.
static void end_failed_work(Interface *interface, Error *error) {
    if (interface->cancelled || terminal_interrupted())
        fail_cancelled(error);
}

static void run(Interface *interface, const char *command) {
    Session *session = &interface->session;
    Error error;
    begin_work(interface);
    if (!command_run(session, command, &error)) {
        end_failed_work(interface, &error);
        session_complain(session, &error);
    }
    recovery_update(session);
    if (session->prompt.kind)
        prompt_open();
    interface->next_move = milliseconds_now() + 1000 / session->scene.speed;
}

static void run_with(Interface *interface, const char *command, const char *argument) {
    OWNED Text line = {0};
    text_format(&line, "%s %s", command, argument);
    run(interface, line.bytes);
}

// In a list to pick from, the search narrows it as it is typed, and the arrows and Enter pick.
static void handle_at_prompt(Interface *interface, const TerminalEvent *event) {
    Session *session = &interface->session;
    bool searching = session->prompt.kind == '/',
         picking = searching && session->scene.view->filters;
    const char *key = event->kind == EVENT_KEY ? event->name : "";
    bool ended = event->kind == EVENT_INTERRUPT || !strcmp(key, "escape") ||
                 (!strcmp(key, "backspace") && !*prompt_text());
    if (ended)
        prompt_close();
    else if (picking && (!strcmp(key, "up") || !strcmp(key, "down")))
        pager_move(&session->scene, *key == 'd' ? 1 : -1);
    else if (event->kind == EVENT_PASTE)
        prompt_paste(event->bytes);
    else if (event->kind == EVENT_KEY)
        ended = prompt_feed(event->bytes);
    if (searching) {
        text_truncate(&session->scene.search, 0);
        text_add(&session->scene.search, prompt_text());
    }
    if (!ended)
        return;
    session->prompt.kind = '\0';
    if (!searching)
        run(interface, prompt_text());
    else if (*prompt_text() && picking && session->scene.view->choose)
        run(interface, "choose");
    else if (*prompt_text())
        run_with(interface, "search", prompt_text());
}

// While a question is open, the student may still look around.
static void handle_at_question(Interface *interface, const TerminalEvent *event) {
    Session *session = &interface->session;
    const char *key = event->kind == EVENT_KEY ? event->name : "";
    bool leaving = event->kind == EVENT_INTERRUPT || !strcmp(key, "escape");
    Error error;
    if (leaving) {
        prompt_close();
        session->prompt.kind = '\0';
        run(interface, "quiz off");
    } else if (!strcmp(key, "up") || !strcmp(key, "down") || strstr(key, "tab") ||
               string_starts_with(key, "page-") || string_starts_with(key, "wheel-")) {
        if (!strstr(key, "tab") || !quiz_hides_intervals(&session->scene))
            command_run(session, command_for_key(key), &error);
    } else if (event->kind == EVENT_PASTE) {
        prompt_paste(event->bytes);
    } else if (event->kind == EVENT_KEY && prompt_feed(event->bytes)) {
        session->prompt.kind = '\0';
        run_with(interface, "answer", prompt_text());
    }
}

static void follow_link(Interface *interface, int x, int y) {
    const Grid *grid = &interface->grid;
    Link link = grid_cell(grid, x, y)->link;
    OWNED Text number = {0};
    while (x && grid_cell(grid, x - 1, y)->link.command == link.command)
        x--;
    for (; x < grid->width && grid_cell(grid, x, y)->link.command == link.command; x++)
        text_add_character(&number, (char)grid_cell(grid, x, y)->character);
    run_with(interface, link.command, link.argument ? link.argument : text_string(&number));
}

static void handle_click(Interface *interface, int x, int y) {
    const Grid *grid = &interface->grid;
    if (x < 0 || y < 0 || x >= grid->width || y >= grid->height)
        return;
    Link link = grid_cell(grid, x, y)->link;
    Place before = pager_scroll(&interface->session.scene)->cursor;
    bool inside = pager_point(&interface->session.scene, x, y);
    Place after = pager_scroll(&interface->session.scene)->cursor;
    if (link.command)
        follow_link(interface, x, y);
    else if (inside && before.item == after.item && before.row == after.row)
        run(interface, "choose");
}

static void handle(Interface *interface, const TerminalEvent *event) {
    Session *session = &interface->session;
    text_truncate(&session->prompt.message, 0);
    session->prompt.message_is_error = false;
    if (session->prompt.kind && event->kind == EVENT_KEY && !strcmp(event->name, "escape") &&
        prompt_escape())
        return;
    if (session->prompt.kind == PROMPT_ANSWER) {
        handle_at_question(interface, event);
    } else if (session->prompt.kind) {
        handle_at_prompt(interface, event);
    } else if (event->kind == EVENT_INTERRUPT) {
        keys_say(session, session->scene.playing ? "Paused." : "Press {q} to quit.");
        session->scene.playing = false;
    } else if (event->kind == EVENT_PASTE) {
        // Pasted text must not act as keys.
        run(interface, "prompt");
        prompt_paste(event->bytes);
    } else if (event->kind == EVENT_CLICK) {
        handle_click(interface, event->x, event->y);
    } else if (keys_command(event->name)) {
        run(interface, keys_command(event->name));
    }
}

static void run_events(Interface *interface) {
    Session *session = &interface->session;
    while (!session->finished) {
        draw(interface);
        bool playing = session->scene.playing && !session->prompt.kind;
        TerminalEvent event = terminal_event(
            playing ? (int)MAXIMUM(interface->next_move - milliseconds_now(), 0) : FOR_EVER);
        if (event.kind == EVENT_END)
            return;
        if (event.kind == EVENT_NONE && playing) {
            run(interface, "step");
            session->scene.playing &=
                session->scene.snapshot->step < session->scene.trace->heading.last_step;
        } else if (event.kind != EVENT_REDRAW) {
            handle(interface, &event);
        }
    }
}

static bool open_first_file(Interface *interface, const Options *options, Error *error) {
    int width, height;
    terminal_size(&width, &height);
    Area screen = grid_clear(&interface->grid, width, height);
    interface->last_line = area_take_bottom(&screen, 1);
    header_draw_title(&interface->session.scene, &screen);
    begin_work(interface);
    if (session_open_file(&interface->session, options->file, options->input.function, error))
        return true;
    end_failed_work(interface, error);
    return false;
}

static bool run_on_terminal(const Options *options, const Settings *settings, Error *error) {
    if (!terminal_open(settings, error))
        return false;
    Interface interface = {.progress = {report_progress, &interface}};
    session_begin(&interface.session, &catalogue, options, &interface.progress);
    interface.session.lend_screen = terminal_lend;
    interface.ascii = line_use_ascii(false);
    line_use_ascii(interface.ascii);
    bool opened = !options->file || open_first_file(&interface, options, error);
    if (opened) {
        recovery_update(&interface.session);
        prompt_begin(&interface.session);
        run_events(&interface);
        prompt_end();
    }
    session_end(&interface.session);
    grid_free(&interface.grid);
    terminal_close();
    return opened;
}

bool interface_run(const Options *options, Error *error) {
    Settings settings;
    bool done = settings_read(&settings, error) && run_on_terminal(options, &settings, error);
    keys_reset();
    return done;
}
