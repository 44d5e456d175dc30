// Random machine code, with parts, tuples, ties, calls, PHIs and landing pads, through every
// allocator.
// The verifier and the checker judge it. PASSWALK_SEEDS asks for more than the usual few.
#include "engine/alloc/allocators.h"
#include "engine/ir/observer.h"

#include <stdio.h>

#include "tests/unit/fixture.h"

enum { USUAL_SEEDS = 80, PER_KIND = 5, MOST_BLOCKS = 10 };

// In a pattern, A, B and C are any registers of the three kinds; a, b and c repeat the last such.
typedef struct Machine {
    const char *target, *classes[3], *starts[3], *ends[3];
    const char *call, *branch, *finish;
    uint32_t fewest_registers;
    const char *patterns[24];
} Machine;

static const Machine machines[] = {
    {.target = "x86-64",
     .classes = {"gr64_with_sub_8bit", "gr32", "gr8"},
     .starts = {"MOV64ri32 9", "MOV32rm $rsp, 1, $noreg, 8, $noreg", "MOV8ri 3"},
     .ends = {"TEST64rr %A, %a, implicit-def $eflags", "TEST32rr %B, %b, implicit-def $eflags",
              "TEST8rr %C, %c, implicit-def $eflags"},
     .call = "$rdi = COPY %A\nCALL64pcrel32 &f, csr_64, implicit $rsp, implicit $rdi, implicit-def "
             "$eax",
     .branch =
         "CMP32rr %B, %B, implicit-def $eflags\n%B = COPY %B\nJCC_1 %bb.#, 4, implicit $eflags",
     .finish = "RET 0",
     .fewest_registers = 3,
     .patterns = {"%A = COPY %A", "%B = COPY %B", "%C = COPY %C", "%B = COPY %A.sub_32bit",
                  "%C = COPY %B.sub_8bit", "%B.sub_8bit = COPY %C",
                  "%A.sub_8bit = COPY %B.sub_8bit", "%A = SUBREG_TO_REG 0, %B, %subreg.sub_32bit",
                  "%B = MOV32r0 implicit-def dead $eflags", "%A = MOV64ri32 5",
                  "%B = ADD32rr %B, %B, implicit-def dead $eflags",
                  "%A = SUB64rr %A, %A, implicit-def dead $eflags", "%C = NOT8r %C",
                  "%B = IMPLICIT_DEF", "MOV32mr %A, 1, $noreg, 0, $noreg, %B",
                  "MOV8mr %A, 1, $noreg, 0, $noreg, %C", "%B = MOVZX32rr8 %C",
                  "$cl = COPY %C\n%B = SHL32rCL %B, implicit-def dead $eflags, implicit $cl"}},
    {.target = "aarch64",
     .classes = {"qqq", "qq", "fpr128"},
     .starts = {"LD3Threev4s $sp", "LD2Twov4s $sp", "LDRQui $sp, 0"},
     .ends = {"ST3Threev4s %A, $sp", "ST2Twov4s %B, $sp", "STRQui %C, $sp, 0"},
     .call = "$q0 = COPY %C\nBL &f, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp, "
             "implicit $q0",
     .branch = "CBZX $xzr, %bb.#",
     .finish = "RET_ReallyLR",
     .fewest_registers = 6,
     .patterns = {"%A = COPY %A",
                  "%B = COPY %B",
                  "%C = COPY %C",
                  "%C = COPY %A.qsub1",
                  "%C = COPY %A.qsub2",
                  "%C = COPY %B.qsub0",
                  "%A.qsub0 = COPY %C",
                  "%A.qsub1 = COPY %C",
                  "%B.qsub1 = COPY %C",
                  "undef %B.qsub0 = COPY %C",
                  "%B = COPY %A.qsub1_qsub2",
                  "%A.qsub2 = COPY %B.qsub1",
                  "%C = ADDv4i32 %C, %C",
                  "%C = MLAv4i32 %C, %C, %C",
                  "%A = LD3Threev4s $sp",
                  "%B = IMPLICIT_DEF",
                  "%C = MOVIv2d_ns 0",
                  "ST2Twov4s %B, $sp",
                  "STRQui %A.qsub1, $sp, 0",
                  "%B = REG_SEQUENCE %C, %subreg.qsub0, %C, %subreg.qsub1"}},
};

typedef struct Writer {
    Text text;
    uint64_t seed;
    uint32_t last[3], block;
    uint32_t targets[MOST_BLOCKS]; // by block: where it leads, beside the next one; or 0
    bool has_phis;
} Writer;

static void write_pattern(Writer *writer, const char *pattern) {
    for (const char *at = pattern; *at; at++) {
        bool named = at > pattern && at[-1] == '%' && strchr("ABCabc", *at) && at[1] != 'b';
        uint32_t kind = (uint32_t)(*at | 32) - 'a';
        if (named && *at < 'a')
            writer->last[kind] = kind * PER_KIND + fixture_random(&writer->seed, PER_KIND);
        if (named || *at == '#')
            text_add_number(&writer->text, named ? writer->last[kind] : writer->block);
        else
            text_add_character(&writer->text, *at);
    }
    text_add_character(&writer->text, '\n');
}

// They take any registers, so they make chains and cycles, and some results are never read.
static void write_phis(Writer *writer, uint32_t block, uint32_t count) {
    for (uint32_t reg = 0; reg < 3 * PER_KIND && writer->has_phis; reg++) {
        Text sources = {0};
        for (uint32_t from = 0; from < count; from++)
            if (from + 1 == block || writer->targets[from] == block)
                text_format(&sources, ", %s%%%u, %%bb.%u",
                            fixture_random(&writer->seed, 30) ? "" : "undef ",
                            reg - reg % PER_KIND + fixture_random(&writer->seed, PER_KIND), from);
        if (sources.length && fixture_random(&writer->seed, 2))
            text_format(&writer->text, "%%%u = PHI%s\n", reg, sources.bytes + 1);
        text_free(&sources);
    }
}

static void write_block(Writer *writer, const Machine *machine, uint32_t block, uint32_t count) {
    uint32_t patterns = 0;
    bool throws = writer->targets[block] > count;
    while (machine->patterns[patterns])
        patterns++;
    text_format(&writer->text, "bb.%u:\n", block);
    if (throws)
        text_format(&writer->text, "successors: %%bb.%u, %%bb.%u\n", block + 1, count + 1);
    write_phis(writer, block, count);
    for (uint32_t left = fixture_random(&writer->seed, 9); left; left--)
        write_pattern(writer, fixture_random(&writer->seed, 14) || throws
                                  ? machine->patterns[fixture_random(&writer->seed, patterns)]
                                  : machine->call);
    writer->block = writer->targets[block];
    if (throws)
        write_pattern(writer, machine->call);
    else if (writer->block)
        write_pattern(writer, machine->branch);
}

static void write_function(Writer *writer, const Machine *machine) {
    uint32_t count = 2 + fixture_random(&writer->seed, MOST_BLOCKS - 2);
    for (uint32_t block = 1; block < count; block++) {
        uint32_t ending = fixture_random(&writer->seed, 6);
        uint32_t target = 1 + fixture_random(&writer->seed, count);
        writer->targets[block] = !ending                              ? count + 1
                                 : ending <= 3 && target != block + 1 ? target
                                                                      : 0;
    }
    text_add(&writer->text, "bb.0:\n");
    for (uint32_t reg = 0; reg < 3 * PER_KIND; reg++)
        text_format(&writer->text, "%%%u:%s = %s\n", reg, machine->classes[reg / PER_KIND],
                    machine->starts[reg / PER_KIND]);
    for (uint32_t block = 1; block < count; block++)
        write_block(writer, machine, block, count);
    for (uint32_t block = count; block <= count + 1; block++) {
        text_format(&writer->text, "bb.%u%s:\n", block, block > count ? " (landing-pad)" : "");
        write_phis(writer, block, count);
        for (uint32_t index = 0; index < 5; index++)
            write_pattern(writer, machine->ends[fixture_random(&writer->seed, 3)]);
        write_pattern(writer, machine->finish);
    }
}

static bool step_has_words(void *context, Function *function, const Step *step) {
    (void)context;
    (void)function;
    return step->text[0] && !strchr(step->text, '{');
}

// Returns the final code.
static Text allocate(Module *module, const PassOptions *options, bool watched, uint32_t seed) {
    Error error;
    Text code = {0}, notices = {0};
    Function *function = module_read_function(module, 0, &error);
    if (function && watched)
        function_observe(function, &(Observer){.step = step_has_words});
    if (!function || !pipeline_run(function, options, NULL, &notices, &error) || notices.length) {
        fputs(module->text.bytes, stderr);
        fail_msg("seed %u, -a %s -k %u, lanes %d: %s", seed, options->allocator,
                 options->register_limit, module->options.lanes,
                 notices.length ? notices.bytes : error.message);
    }
    module->write_mir(&code, module, function, true);
    function_free(function);
    return code;
}

static void check_seed(const Machine *machine, uint32_t seed) {
    Writer writer = {.seed = seed, .has_phis = seed % 8 >= 4};
    write_function(&writer, machine);
    Fixture fixture = fixture_read(machine->target, "", writer.text.bytes);
    fixture.module->options.lanes = seed % 3 ? LANES_OFF : LANES_ON;
    for (uint32_t index = 0; allocator_at(index); index++) {
        // Past the first three, each takes a third of the seeds.
        if (allocator_at(index)->misfit || (index >= 3 && (index + seed / COUNT_OF(machines)) % 3))
            continue;
        PassOptions options = {.allocator = allocator_at(index)->name,
                               .register_limit = machine->fewest_registers + seed % 9,
                               .late_phis = writer.has_phis && seed % 5,
                               .verify = true};
        Text watched = allocate(fixture.module, &options, true, seed);
        Text unwatched = allocate(fixture.module, &options, false, seed);
        assert_string_equal(watched.bytes, unwatched.bytes);
        text_free(&watched);
        text_free(&unwatched);
    }
    fixture_free(&fixture);
    text_free(&writer.text);
}

static void random_code_passes_the_checker_and_watching_changes_nothing(void **state) {
    (void)state;
    const char *asked = getenv("PASSWALK_SEEDS");
    uint32_t seeds = asked ? (uint32_t)strtoul(asked, NULL, 10) : USUAL_SEEDS;
    for (uint32_t seed = 0; seed < seeds; seed++)
        check_seed(&machines[seed % COUNT_OF(machines)], seed);
    // Here the order of joins depends on use lists that only a watcher would have tidied.
    check_seed(&machines[350 % COUNT_OF(machines)], 350);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_code_passes_the_checker_and_watching_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
