#include "engine/driver/formats.h"
#include "engine/driver/pipeline.h"
#include "engine/ir/edit.h"
#include "engine/ir/observer.h"

#include "tests/unit/fixture.h"

Fixture fixture_read(const char *target, const char *keys, const char *body) {
    Text text = {0};
    text_format(&text, "name: f\n%sbody: |\n  ", keys);
    for (; *body; body++) {
        text_add_character(&text, *body);
        text_add(&text, *body == '\n' ? "  " : "");
    }
    Error error = {0};
    Fixture fixture = {.module = module_open_text("f.mir", text.bytes, text.length,
                                                  &(InputOptions){.target = target}, NULL, &error)};
    text_free(&text);
    fixture.function = fixture.module ? module_read_function(fixture.module, 0, &error) : NULL;
    if (!fixture.function)
        fail_msg("line %u: %s: %s", error.line, error.message, error.excerpt);
    return fixture;
}

void fixture_free(Fixture *fixture) {
    function_free(fixture->function);
    module_free(fixture->module);
    text_free(&fixture->steps);
    text_free(&fixture->code);
}

Function *fixture_restart(Fixture *fixture) {
    const Syntax *syntax = fixture->function->syntax;
    function_free(fixture->function);
    return fixture->function = function_new("f", fixture->module->target, syntax);
}

void fixture_check_contains(const char *text, const char *wanted) {
    if (!strstr(text, wanted))
        fail_msg("expected\n%s\nin\n%s", wanted, text);
}

static bool note_step(void *steps, Function *function, const Step *step) {
    (void)function;
    // A brace would be a placeholder that no argument filled.
    assert_null(strchr(step->text, '{'));
    text_format(steps, "%s/%s ", step_kind_name(step->kind), step->rule);
    return true;
}

static bool run_passes(Fixture *fixture, const char *passes, Error *error) {
    function_observe(fixture->function, &(Observer){.context = &fixture->steps, .step = note_step});
    fixture->options.passes = passes;
    fixture->options.verify = true;
    return pipeline_run(fixture->function, &fixture->options, NULL, NULL, error);
}

void fixture_run(Fixture *fixture, const char *passes, const char *steps) {
    Error error = {0};
    if (!run_passes(fixture, passes, &error))
        fail_msg("line %u: %s", error.line, error.message);
    fixture_check_contains(text_string(&fixture->steps), steps);
}

void fixture_refused(Fixture *fixture, const char *pass, const char *cause) {
    Error error = {0};
    assert_false(run_passes(fixture, pass, &error));
    fixture_check_contains(error.message, cause);
    fixture_check_contains(text_string(&fixture->steps), "refusal/cannot-run");
}

void fixture_has(Fixture *fixture, const char *lines) {
    const Function *function = fixture->function;
    Text *code = &fixture->code, wanted = {0};
    text_truncate(code, 0);
    each_entry (entry, function) {
        text_add_character(code, '\n');
        if (entry->opcode != OP_NONE)
            function->syntax->print_instruction(code, function, entry, PRINT_BRIEF);
        else if (entry->block)
            function->syntax->print_label(code, function, entry->block, PRINT_BRIEF);
    }
    text_format(&wanted, "\n%s\n", lines);
    fixture_check_contains(code->bytes, wanted.bytes);
    text_free(&wanted);
}

void fixture_random_graph(Function *function, uint64_t *seed, uint32_t block_count) {
    for (uint32_t number = 0; number < block_count; number++)
        edit_new_block(function, NULL, number);
    each_block (block, function) {
        for (uint32_t edges = fixture_random(seed, 3) + !block->id; block_count > 1 && edges--;) {
            Block *to = function->blocks.items[1 + fixture_random(seed, block_count - 1)];
            if (!block_has_successor(block, to))
                edit_add_edge(function, block, to, 0);
        }
        Block *next = block->end->block;
        if (next && fixture_random(seed, 2) && !block_has_successor(block, next))
            edit_add_edge(function, block, next, 0);
    }
}
