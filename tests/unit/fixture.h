// A function read from MIR text, for tests. Include this last: it brings cmocka.
#pragma once

#include "engine/driver/pipeline.h"
#include "engine/formats/module.h"
#include "engine/ir/slots.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

typedef struct Fixture {
    Module *module;
    Function *function;
    PassOptions options; // for the runs below, which choose the passes
    Text steps, code;
} Fixture;

// `keys` are more of the function's YAML. The body needs no indentation.
Fixture fixture_read(const char *target, const char *keys, const char *body);
void fixture_free(Fixture *fixture);

// Another function, with no blocks, on the fixture's target.
Function *fixture_restart(Fixture *fixture);

// Runs the passes under the verifier, and checks that `steps` stands among their steps, each
// written as "kind/rule ".
void fixture_run(Fixture *fixture, const char *passes, const char *steps);
// Checks that the pass will not run, and that its message has `cause`.
void fixture_refused(Fixture *fixture, const char *pass, const char *cause);
// Checks that these whole lines stand in the code, in its brief form.
void fixture_has(Fixture *fixture, const char *lines);

void fixture_check_contains(const char *text, const char *wanted);

// A number from the environment, for a test that can be made longer.
static inline uint32_t fixture_setting(const char *name, uint32_t usual) {
    const char *value = getenv(name);
    if (!value || !*value)
        return usual;
    if (value[strspn(value, "0123456789")])
        fail_msg("%s must be a whole number, not '%s'", name, value);
    return (uint32_t)strtoul(value, NULL, 10);
}

// The next seeded number below `limit`.
static inline uint32_t fixture_random(uint64_t *seed, uint32_t limit) {
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 33) % limit;
}

// Adds empty blocks and edges to any but the first. Cycles may have several entries, and blocks
// may be out of reach.
void fixture_random_graph(Function *function, uint64_t *seed, uint32_t block_count);
