// Saved traces with seeded changes. Each is refused, or else survives every view, command and
// export. PASSWALK_TAMPERINGS sets how many are tried on each sample, and PASSWALK_SEED the first.
#include "db/saved/validate.h"
#include "tui/commands/commands.h"
#include "tui/export/export.h"
#include "tui/session/saved.h"
#include "tui/views/frame/frame.h"
#include "tui/views/pager.h"

#include <locale.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "tests/unit/fixture.h"
#include "tests/unit/tampering.h"
#include "tui/session/keys.h"

enum { USUAL_TAMPERINGS = 12, SECONDS_BEFORE_HUNG = 120 };

static char path[] = "/tmp/passwalk-tampered-XXXXXX";
static FILE *nowhere;

// Tampering

static void write_bytes(const Text *bytes) {
    FILE *file = fopen(path, "w");
    assert_int_equal(fwrite(bytes->bytes, 1, bytes->length, file), bytes->length);
    assert_false(fclose(file));
}

static void write_tampered(const Text *original, unsigned *seed) {
    write_bytes(original);
    FILE *file = fopen(path, "r+");
    bool bytes = !below(seed, 8);
    for (uint32_t left = bytes ? 1 + below(seed, 8) : 0; left; left--) {
        assert_false(fseek(file, below(seed, (uint32_t)original->length), SEEK_SET));
        (void)putc((int)below(seed, 256), file);
    }
    assert_false(fclose(file));
    if (bytes)
        return;
    sqlite3 *handle;
    assert_int_equal(sqlite3_open(path, &handle), SQLITE_OK);
    sqlite3_exec(handle, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY", NULL, NULL,
                 NULL);
    tamper_with_rows(handle, seed);
    sqlite3_close(handle);
}

// Using what got through

static void run_and_draw(Session *session, Grid *grid, const char *command, const char *argument) {
    Text line = {0};
    Error error;
    text_format(&line, "%s %s", command, argument);
    (void)command_run(session, line.bytes, &error);
    text_truncate(&session->prompt.message, 0);
    bool wide = session->saving.commands_run % 2;
    frame_draw(&session->scene, &session->prompt, grid, wide ? 160 : 80, wide ? 48 : 24);
    text_free(&line);
}

static void walk_views(Session *session, Grid *grid, uint32_t step) {
    for (uint32_t index = 0; view_at(index); index++) {
        if (view_at(index)->shows != SHOWS_TRACE)
            continue;
        session_go(session,
                   MINIMUM(step, session->scene.trace->heading.last_step)); // runs may switch
        run_and_draw(session, grid, "show", view_at(index)->name);
        pager_print(&session->scene, 100, nowhere);
        run_and_draw(session, grid, "down", "2");
        run_and_draw(session, grid, "choose", "");
    }
}

static void walk_commands(Session *session, Grid *grid, unsigned *seed) {
    static const char *const plain[] = {"show code",
                                        "focus",
                                        "about next",
                                        "about previous",
                                        "next def",
                                        "next use",
                                        "pin",
                                        "why",
                                        "history",
                                        "pressure",
                                        "break",
                                        "continue",
                                        "reverse",
                                        "compare",
                                        "quiz",
                                        "answer yes",
                                        "quiz",
                                        "answer",
                                        "quiz off",
                                        "pass next",
                                        "sql SELECT * FROM intervals, shown",
                                        "choose"};
    static const char *const about_register[] = {"select", "why", "history"};
    for (uint32_t round = 0; round < 3; round++) {
        uint32_t reg = 1 + below(seed, session->scene.trace->registers.count - 1);
        for (uint32_t index = 0; index < COUNT_OF(about_register); index++)
            if (reg < session->scene.trace->registers.count)
                run_and_draw(session, grid, about_register[index],
                             register_name(session->scene.trace, reg));
    }
    for (uint32_t index = 0; index < COUNT_OF(plain); index++)
        run_and_draw(session, grid, plain[index], "");
}

static void walk_exports(Session *session) {
    Text extensions = {0};
    exporters_print_extensions(&extensions);
    char *rest;
    for (char *name = strtok_r(extensions.bytes, ", ", &rest); name;
         name = strtok_r(NULL, ", ", &rest)) {
        Error error;
        const Exporter *exporter = exporter_for(name, &error);
        Request request = {.path = name, .exporter = exporter};
        ExportChoices choices = {.at = exporter->span == SPAN_END_OF_PASS ? "end"
                                       : exporter->most_steps             ? "here"
                                                                          : NULL};
        Scene scene = scene_copy(&session->scene);
        if (request_resolve(&request, &scene, &choices, &error))
            (void)exporter->write(&scene, &request, nowhere, &error);
        scene_free(&scene);
    }
    text_free(&extensions);
}

static void walk(Session *session, unsigned *seed) {
    Grid grid = {0};
    session_show_run(session, below(seed, session->workspace.runs.count));
    uint32_t last = session->scene.trace->heading.last_step;
    for (uint32_t step = 0; step <= last; step++) {
        session_go(session, step);
        frame_draw(&session->scene, &session->prompt, &grid, 120, 20);
    }
    walk_views(session, &grid, below(seed, last + 1));
    walk_views(session, &grid, last);
    walk_commands(session, &grid, seed);
    walk_exports(session);
    grid_free(&grid);
}

static Text save_sample(const char *name, const Options *options) {
    Session session;
    Error error;
    session_begin(&session, &catalogue, options, NULL);
    assert_true(session_open_file(&session, name, NULL, &error));
    assert_true(command_run(&session, "note Here.", &error));
    PassOptions again = scene_run_options(&session.scene);
    again.allocator = "linear-scan";
    assert_true(session_rerun(&session, &again, &error));
    Text bytes = {0};
    FILE *file = open_memstream(&bytes.bytes, &bytes.length);
    assert_true(scene_write_saved(&session.scene, file, &error));
    assert_false(fclose(file));
    session_end(&session);
    return bytes;
}

static void tamper_with(const char *sample, Options options) {
    options.width = 100;
    Text original = save_sample(sample, &options);
    options.file = path;
    options.input.format = "pwdb";
    uint32_t first = fixture_setting("PASSWALK_SEED", 0), opened = 0;
    uint32_t count = fixture_setting("PASSWALK_TAMPERINGS", USUAL_TAMPERINGS);
    for (uint32_t round = first; round < first + count; round++) {
        unsigned seed = round * 2654435761U + (unsigned)strlen(sample);
        if (getenv("PASSWALK_SEED"))
            print_message("%u: ", round);
        alarm(SECONDS_BEFORE_HUNG);
        write_tampered(&original, &seed);
        Session session;
        Error error;
        session_begin(&session, &catalogue, &options, NULL);
        if (session_open_file(&session, path, NULL, &error)) {
            opened++;
            walk(&session, &seed);
        } else if (!strstr(error.message, "saved trace")) {
            assert_non_null(strstr(error.message, "use a newer passwalk"));
        }
        session_end(&session);
    }
    print_message("%u of %u were opened\n", opened, count);
    if (count >= USUAL_TAMPERINGS)
        assert_in_range(opened, 1, count - 1);
    text_free(&original);
}

static void a_lesson_with_phis_and_questions(void **state) {
    (void)state;
    tamper_with("sample:swap", (Options){.passes = {.passes = "phi-elim,coalesce,allocate,rewrite",
                                                    .allocator = "irc"}});
}

static void a_lesson_with_splits_and_spills(void **state) {
    (void)state;
    tamper_with("sample:splitting", (Options){0});
}

static void machine_code_with_lanes(void **state) {
    (void)state;
    tamper_with("sample:search", (Options){.input.lanes = LANES_ON, .passes.register_limit = 4});
}

static void a_trace_with_no_input(void **state) {
    (void)state;
    Options options = {.width = 100, .file = path, .input.format = "pwdb"};
    Text bytes = save_sample("sample:splitting", &options);
    write_bytes(&bytes);
    sqlite3 *handle;
    assert_int_equal(sqlite3_open(path, &handle), SQLITE_OK);
    assert_false(sqlite3_exec(handle, "UPDATE stored_input SET format = ''", NULL, NULL, NULL));
    sqlite3_close(handle);
    Session session;
    Error error;
    session_begin(&session, &catalogue, &options, NULL);
    assert_true(session_open_file(&session, path, NULL, &error));
    assert_null(session.workspace.module);
    walk(&session, &(unsigned){1});
    for (const Binding *binding = bindings; binding->keys; binding++)
        if (!command_run(&session, binding->command, &error))
            assert_true(error.usage);
    session_end(&session);
    text_free(&bytes);
}

int main(void) {
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    close(mkstemp(path));
    nowhere = fopen("/dev/null", "w");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_with_no_input),
        cmocka_unit_test(a_lesson_with_phis_and_questions),
        cmocka_unit_test(a_lesson_with_splits_and_spills),
        cmocka_unit_test(machine_code_with_lanes),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    (void)fclose(nowhere);
    unlink(path);
    return failures;
}
