// Runs JavaScript with Duktape: calls, objects, sorting, regular expressions and JSON.
#include "/usr/share/duktape/duktape.c"

#include "digest.h"

static const char script[] =
    "function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }"
    "var rows = [], state = 1;"
    "for (var i = 0; i < 300; i++) {"
    "    state = (state * 75 + 74) % 65537;"
    "    rows.push({name: 'row' + state.toString(36), value: state / 7, bits: state & i});"
    "}"
    "rows.sort(function (a, b) { return a.value - b.value; });"
    "var text = JSON.stringify(rows).replace(/row([a-m]+)/g, function (all, letters) {"
    "    return letters.toUpperCase();"
    "});"
    "try { null.field; } catch (error) { text += error.name; }"
    "text + JSON.parse(text.slice(0, -9)).length + fibonacci(17);";

// Duktape seeds its sort's pivots from the clock, which would change the count of instructions.
int gettimeofday(struct timeval *restrict time, void *restrict zone) {
    *time = (struct timeval){0};
    return 0;
}

int main(void) {
    duk_context *context = duk_create_heap_default();
    if (!context || duk_peval_string(context, script))
        return 1;
    duk_size_t length;
    const char *result = duk_get_lstring(context, -1, &length);
    print_digest("result", result, length);
    duk_destroy_heap(context);
    return 0;
}
