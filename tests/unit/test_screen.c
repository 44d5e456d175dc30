// Drawing with no terminal: lines and grids, and every view under seeded keys at any size.
#include "tui/commands/commands.h"
#include "tui/draw/picture.h"
#include "tui/session/input.h"
#include "tui/session/keys.h"
#include "tui/views/frame/frame.h"
#include "tui/views/pager.h"

#include <locale.h>
#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

enum { KEYS_PER_SAMPLE = 400 };

static void assert_drawn(const char *text, int width, bool wrapped, const char *expected) {
    Grid grid = {0};
    Area area = grid_clear(&grid, width, 4);
    Line line = {0};
    line_add(&line, PLAIN, text);
    grid.height = wrapped ? area_wrap(area, 0, 0, 1, &line) : (area_line(area, 0, 0, &line), 1);
    Text printed = {0};
    grid_print(&printed, &grid);
    assert_string_equal(printed.bytes, expected);
    text_free(&printed);
    grid_free(&grid);
}

static void marks_style_a_format_but_not_its_arguments(void **state) {
    (void)state;
    OWNED Line line = {0};
    OWNED Text text = {0};
    line_print(&text,
               line_format(&line, RULE, "%d{bold}%s{bold added}%c{faint}", 7, "{rule}", 'x'));
    assert_string_equal(text.bytes, "7{rule}x");
    assert_int_equal(line.items[0].style, RULE);
    assert_int_equal(line.items[6].style, BOLD);
    assert_int_equal(line.items[7].style, ADDED | BOLD);
}

static void control_characters_and_bad_bytes_are_harmless(void **state) {
    (void)state;
    assert_drawn("a\033[2Jb\a\xC2\x9B\xFF\tc", 20, false, "a�[2Jb��� c\n");
    assert_drawn("cut short \xE2\x82", 20, false, "cut short ��\n");
}

static void a_stroke_from_outside_is_clipped(void **state) {
    (void)state;
    Grid grid = {0};
    Text printed = {0};
    Picture picture = {0};
    picture_add(&picture, (Shape){.kind = SHAPE_LINE, .from = {-3, 0}, .to = {1, 0}});
    picture_draw(&picture, grid_clear(&grid, 4, 1));
    picture_free(&picture);
    grid_print(&printed, &grid);
    assert_string_equal(printed.bytes, "⠒\n");
    text_free(&printed);
    grid_free(&grid);
}

static void a_wide_character_is_never_halved(void **state) {
    (void)state;
    assert_int_equal(text_width("a漢字"), 5);
    assert_drawn("a漢字b", 5, false, "a漢…\n");
    assert_drawn("漢字漢字", 5, true, "漢字\n 漢字\n");
}

static void wrapping_breaks_between_words_and_segments(void **state) {
    (void)state;
    assert_drawn("one two three", 7, true, "one two\n three\n");
    assert_drawn("[0B,16r:0)[32r,48r:1)", 14, true, "[0B,16r:0)\n [32r,48r:1)\n");
}

static void every_key_runs_a_command_that_exists(void **state) {
    (void)state;
    for (const Binding *binding = bindings; binding->keys; binding++) {
        Error error;
        size_t length = strcspn(binding->command, " ");
        const Command *command = command_named(binding->command, length, &error);
        assert_non_null(command);
        assert_int_equal(strlen(command->name), length);
    }
    assert_string_equal(command_for_key("l"), "step");
    assert_null(command_for_key("righ"));
}

static void check_frame(Session *session, Grid *grid, int width, int height) {
    frame_draw(&session->scene, &session->prompt, grid, width, height);
    int cursors = 0;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            wchar_t character = grid_cell(grid, x, y)->character;
            bool second_half = x && wcwidth(grid_cell(grid, x - 1, y)->character) == 2;
            assert_true(second_half ? !character : character && wcwidth(character) > 0);
        }
        cursors += grid_cell(grid, 0, y)->character == L'▶';
    }
    bool has_cursor =
        session->scene.view->choose && pager_scroll(&session->scene)->cursor.item != NOWHERE;
    if (width >= 80 && height >= 24 && !session->prompt.message.length)
        assert_int_equal(cursors, has_cursor);
}

static void no_key_has_two_meanings(void **state) {
    (void)state;
    for (const Binding *binding = bindings; binding->keys; binding++) {
        char *keys = memory_string(binding->keys), *rest;
        for (char *key = strtok_r(keys, " ", &rest); key; key = strtok_r(NULL, " ", &rest))
            assert_string_equal(command_for_key(key), binding->command);
        free(keys);
    }
}

static void press_keys(Session *session, unsigned *seed) {
    static const int sizes[][2] = {{80, 24}, {160, 48}, {120, 30}, {30, 8}, {45, 11}, {1, 1}};
    static const char *const typed[] = {"show intervals", "show passes", "search copy", "show next",
                                        "step 7",         "step 29",     "choose"};
    uint32_t binding_count = 0;
    while (bindings[binding_count].keys)
        binding_count++;
    Grid grid = {0};
    for (int press = 0; press < KEYS_PER_SAMPLE; press++) {
        uint32_t pick = (uint32_t)rand_r(seed) % (binding_count + 2 * COUNT_OF(typed));
        const char *command =
            pick < binding_count ? bindings[pick].command : typed[(pick - binding_count) / 2];
        Error error;
        if (!command_run(session, command, &error) && !error.usage)
            fail_msg("%s: %s", command, error.message);
        const int *size = sizes[(uint32_t)rand_r(seed) % COUNT_OF(sizes)];
        check_frame(session, &grid, size[0], size[1]);
        text_truncate(&session->prompt.message, 0);
    }
    grid_free(&grid);
}

static void any_keys_at_any_size_leave_the_cursor_in_view(void **state) {
    (void)state;
    unsigned seed = 1;
    Options options = {.width = 100, .input.lanes = LANES_ON, .passes.register_limit = 6};
    for (uint32_t index = 0; sample_at(index); index++) {
        Text name = sample_name(index);
        Session session;
        Error error;
        session_begin(&session, &catalogue, &options, NULL);
        assert_true(session_open_file(&session, name.bytes, NULL, &error));
        press_keys(&session, &seed);
        session_end(&session);
        text_free(&name);
    }
}

int main(void) {
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_style_a_format_but_not_its_arguments),
        cmocka_unit_test(control_characters_and_bad_bytes_are_harmless),
        cmocka_unit_test(a_stroke_from_outside_is_clipped),
        cmocka_unit_test(a_wide_character_is_never_halved),
        cmocka_unit_test(wrapping_breaks_between_words_and_segments),
        cmocka_unit_test(every_key_runs_a_command_that_exists),
        cmocka_unit_test(no_key_has_two_meanings),
        cmocka_unit_test(any_keys_at_any_size_leave_the_cursor_in_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
