// The line that an error quotes.
#include "engine/base/error.h"

#include "tests/unit/fixture.h"

static void check_quote(const char *source, uint32_t line, const char *excerpt) {
    Error error = {0};
    fail_at(&error, (Location){"f.tac", line, 1}, "wrong");
    error_quote(&error, source);
    assert_string_equal(error.excerpt, excerpt);
}

static void only_a_line_that_is_there_and_is_text_is_quoted(void **state) {
    (void)state;
    check_quote("x = 1\ny = 2", 2, "y = 2");
    check_quote("x = 1\ny = 2", 4, "");
    check_quote("\xff\xfex", 1, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_line_that_is_there_and_is_text_is_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
