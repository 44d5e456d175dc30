// The built-in descriptions against what the machines' manuals say, and the loader on bad input.
#include "engine/target/target.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define REGISTER(name) known(&target->register_names, name)
#define SUBREGISTER(name) known(&target->subregister_names, name)
#define CLASS(name) known(&target->class_names, name)
#define OPCODE(name) (&target->opcodes.items[known(&target->opcode_names, name)])

static uint32_t known(const NameTable *table, const char *name) {
    uint32_t number = names_find(table, name, strlen(name));
    if (number == NAME_ABSENT)
        fail_msg("there is no %s", name);
    return number;
}

static uint32_t family(const Target *target, uint32_t physical, bool last) {
    const PhysicalRegister *whole = &target->registers.items[physical];
    return target->units.items[whole->units.items[last ? whole->units.count - 1 : 0].unit].family;
}

static const char *bank(const Target *target, uint32_t register_class) {
    return target->banks.items[target->classes.items[register_class].bank];
}

static const char *spill(const Target *target, const char *features, const char *class_name) {
    const Variant *variant = target_variant(target, features);
    return target->opcodes.items[variant->classes.items[CLASS(class_name)].spill.opcode].name;
}

static uint32_t usable(const Target *target, const char *features, const char *class_name) {
    const Variant *variant = target_variant(target, features);
    uint32_t count = 0;
    vector_each (const uint32_t, physical, &variant->classes.items[CLASS(class_name)].order)
        count += !bits_has(&variant->reserved, *physical);
    return count;
}

static const Rewrite *rewrite(const Opcode *opcode, RewriteKind kind, uint32_t operands,
                              int64_t immediate) {
    for (uint32_t index = 0; index < opcode->rewrite_count; index++) {
        const Rewrite *found = &opcode->rewrites[index];
        if (found->kind == kind && found->operands == operands &&
            (found->when < 0 || found->when_value == immediate))
            return found;
    }
    return NULL;
}

static void names_and_triples_find_their_target(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"x86-64", "x86-64"},
        {"x86_64-pc-linux-gnu", "x86-64"},
        {"amd64", "x86-64"},
        {"arm64-apple-macosx14.0", "aarch64"},
        {"aarch64--", "aarch64"},
        {"riscv64-unknown-elf", "riscv64"},
        {"i386-linux-gnu", "i386"},
        {"riscv32", "riscv32"},
        {"thumbv8.1m.main-none-eabi", "arm"},
        {"thumb1", "arm"},
        {"armeb-linux", NULL},
        {"aarch64_32-apple", NULL},
        {"arm64_32", NULL},
        {"", NULL},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Target *target = target_built_in(cases[index][0]);
        assert_string_equal(target ? target->name : "none",
                            cases[index][1] ? cases[index][1] : "none");
        target_free(target);
    }
    assert_null(target_built_in_name(9));
}

static void x86_registers(void **state) {
    (void)state;
    Target *target = target_built_in("x86-64");
    assert_true(target_overlap(target, REGISTER("ah"), REGISTER("rax")));
    assert_false(target_overlap(target, REGISTER("ah"), REGISTER("al")));
    assert_int_equal(family(target, REGISTER("ah"), false), REGISTER("rax"));
    assert_int_equal(family(target, REGISTER("xmm3"), false), REGISTER("zmm3"));
    assert_int_equal(target_sub_register(target, REGISTER("rsi"), SUBREGISTER("sub_8bit")),
                     REGISTER("sil"));
    assert_int_equal(target_sub_register(target, REGISTER("r8"), SUBREGISTER("sub_xmm")), 0);
    assert_int_equal(
        target_super_register(target, REGISTER("ecx"), SUBREGISTER("sub_32bit"), CLASS("gr64")),
        REGISTER("rcx"));
    assert_int_equal(target_compose(target, SUBREGISTER("sub_32bit"), SUBREGISTER("sub_8bit")),
                     SUBREGISTER("sub_8bit"));
    assert_int_equal(target_common_class(target, CLASS("gr32_nosp"), CLASS("gr32_norex")),
                     CLASS("gr32_norex_nosp"));
    assert_int_equal(target_common_class(target, CLASS("gr32"), CLASS("gr64")), 0);
    assert_int_equal(
        target_class_with_subregister(target, CLASS("gr32"), SUBREGISTER("sub_8bit_hi"), 0),
        CLASS("gr32_abcd"));
    assert_int_equal(target_class_with_subregister(target, CLASS("gr64"), SUBREGISTER("sub_32bit"),
                                                   CLASS("gr32_abcd")),
                     CLASS("gr64_abcd"));
    assert_string_equal(bank(target, CLASS("gr8")), "general");
    assert_string_equal(bank(target, CLASS("fr64")), "vector");

    const Bits *preserved = &target->masks.items[target->usual_mask].preserved;
    assert_true(bits_has(preserved, REGISTER("ebx")));
    assert_false(bits_has(preserved, REGISTER("rdi")));
    assert_true(numbers_contain(&target->variants.items->frame.frame_pointer, REGISTER("bpl")));
    assert_true(numbers_contain(&target->variants.items->frame.base_pointer, REGISTER("rbx")));
    target_free(target);
}

static void x86_features(void **state) {
    (void)state;
    Target *target = target_built_in("x86-64");
    assert_int_equal(usable(target, NULL, "gr64"), 15);
    assert_int_equal(usable(target, "+avx", "vr128x"), 16);
    assert_int_equal(usable(target, "+avx,+avx512f", "vr512"), 32);
    assert_string_equal(spill(target, "+sse2,-avx", "vr128"), "MOVAPSmr");
    assert_string_equal(spill(target, "+avx,-avx", "vr128"), "MOVAPSmr");
    assert_string_equal(spill(target, "+av,,+", "vr128"), "MOVAPSmr");
    assert_string_equal(spill(target, "+avx2", "vr128"), "VMOVAPSmr");
    assert_string_equal(spill(target, "+avx", "vr256"), "VMOVUPSYmr");
    assert_string_equal(spill(target, "+avx", "gr32"), "MOV32mr");
    assert_string_equal(spill(target, NULL, "rfp80"), "ST_FpP80m");
    assert_string_equal(spill(target, NULL, "ccr"), "");
    assert_int_equal(target->classes.items[CLASS("vr256")].spill_alignment, 16);
    target_free(target);
}

static void x86_instructions(void **state) {
    (void)state;
    Target *target = target_built_in("x86-64");
    const Opcode *add = OPCODE("ADD32rr");
    assert_int_equal(add->operands[1].tied_to, 0);
    assert_int_equal(add->operands[2].tied_to, -1);
    assert_int_equal(add->implicit_defs[0], REGISTER("eflags"));
    assert_ptr_equal(&target->opcodes.items[target->jump], OPCODE("JMP_1"));

    assert_non_null(rewrite(add, REWRITE_COMMUTE, 6, 0));
    assert_null(rewrite(OPCODE("SUB32rr"), REWRITE_COMMUTE, 6, 0));
    assert_null(rewrite(OPCODE("SHLD32rri8"), REWRITE_COMMUTE, 6, 5));
    for (int condition = 0; condition < 16; condition++) // the low bit negates a condition
        assert_int_equal(rewrite(OPCODE("CMOV64rr"), REWRITE_COMMUTE, 6, condition)
                             ->form.operands.items[3]
                             .value,
                         condition ^ 1);

    const Form *address = &rewrite(OPCODE("SUB32ri"), REWRITE_THREE_ADDRESS, 0, 9)->form;
    assert_int_equal(address->operands.items[1].kind, FORM_WIDENED);
    assert_int_equal(address->operands.items[1].subregister, SUBREGISTER("sub_32bit"));
    assert_int_equal(address->operands.items[4].kind, FORM_NEGATED);
    assert_int_equal(
        rewrite(OPCODE("SHL64ri"), REWRITE_THREE_ADDRESS, 0, 3)->form.operands.items[2].value, 8);
    assert_null(rewrite(OPCODE("SHL64ri"), REWRITE_THREE_ADDRESS, 0, 4));
    assert_null(rewrite(OPCODE("SUB32ri8"), REWRITE_THREE_ADDRESS, 0, 1));

    assert_ptr_equal(&target->opcodes.items[rewrite(add, REWRITE_FOLD, 3, 0)->form.opcode],
                     OPCODE("ADD32mr"));
    assert_null(rewrite(OPCODE("VMOVSSrr"), REWRITE_FOLD, 2, 0));
    assert_int_equal(rewrite(add, REWRITE_FOLD, 4, 0)->size, 4);
    assert_null(
        rewrite(OPCODE("BT32rr"), REWRITE_FOLD, 1, 0)); // in memory, it indexes past the word
    target_free(target);
}

static void a_processor_brings_features_and_a_later_entry_takes_them(void **state) {
    (void)state;
    Target *target = target_built_in("x86-64");
    assert_int_equal(usable(target, "skylake-avx512", "vr128x"), 32);
    assert_int_equal(usable(target, "skylake-avx512,-avx512f", "vr128x"), 16);
    assert_int_equal(usable(target, "+avx512vl,-avx2", "vr128x"), 16);
    assert_int_equal(usable(target, "-avx2,+avx512vl", "vr128x"), 32);
    assert_string_equal(spill(target, "haswell", "vr128"), "VMOVAPSmr");
    assert_string_equal(spill(target, "haswell,-sse4.1", "vr128"), "MOVAPSmr");
    target_free(target);
}

static void aarch64(void **state) {
    (void)state;
    Target *target = target_built_in("aarch64");
    assert_int_equal(family(target, REGISTER("w5"), false), REGISTER("x5"));
    assert_int_equal(family(target, REGISTER("s2"), false), REGISTER("z2"));
    assert_int_equal(family(target, REGISTER("q0_q1"), false), REGISTER("z0"));
    assert_int_equal(family(target, REGISTER("q0_q1"), true), REGISTER("z1"));
    uint32_t nested = target_compose(target, SUBREGISTER("qsub1"), SUBREGISTER("dsub"));
    assert_int_equal(target_sub_register(target, REGISTER("q31_q0"), nested), REGISTER("d0"));
    assert_false(target->subregisters.items[SUBREGISTER("qsub0")].lanes &
                 target->subregisters.items[nested].lanes);

    // A call keeps only the low half of v8 to v15.
    const Bits *preserved = &target->masks.items[target->usual_mask].preserved;
    assert_true(bits_has(preserved, REGISTER("d8")));
    assert_false(bits_has(preserved, REGISTER("q8")));
    assert_int_equal(usable(target, NULL, "gpr64"), 31);
    assert_true(target->registers.items[REGISTER("wzr")].constant);
    assert_true(numbers_contain(&target->variants.items->frame.frame_pointer, REGISTER("w29")));
    assert_true(numbers_contain(&target->variants.items->frame.base_pointer, REGISTER("x19")));
    assert_int_equal(target->variants.items->classes.items[CLASS("gpr64sp")].spill_class,
                     CLASS("gpr64common"));
    assert_true(target->classes.items[CLASS("zpr")].scalable);
    assert_false(target->classes.items[CLASS("fpr128")].scalable);
    assert_true(OPCODE("LDRXpost")->operands[0].early_clobber);
    target_free(target);
}

static void riscv(void **state) {
    (void)state;
    Target *target = target_built_in("riscv64");
    assert_true(target->tracks_lanes);
    assert_int_equal(usable(target, NULL, "gpr"), 28); // not zero, sp, gp or tp
    assert_int_equal(family(target, REGISTER("x10_x11"), true), REGISTER("x11"));
    assert_string_equal(spill(target, NULL, "gpr"), "SD");
    assert_string_equal(spill(target, NULL, "fpr64"), "FSD");
    assert_string_equal(spill(target, NULL, "gprpair"), ""); // LLVM's own is for RV32
    assert_string_equal(bank(target, CLASS("fpr32")), "float");
    assert_true(target->classes.items[CLASS("vrm2")].scalable);
    assert_true(bits_has(&target->masks.items[target->usual_mask].preserved, REGISTER("f8_d")));
    assert_true(numbers_contain(&target->variants.items->frame.frame_pointer, REGISTER("x8")));
    target_free(target);
}

static void i386_differs_from_its_model(void **state) {
    (void)state;
    Target *target = target_built_in("i386");
    assert_int_equal(OPCODE("MOV32rm")->operands[1].register_class, CLASS("gr32"));
    assert_int_equal(usable(target, "", "gr32"), 7);
    assert_int_equal(target_class_with_subregister(target, CLASS("gr32"),
                                                   target_subregister(target, "sub_8bit", 8), 0),
                     CLASS("gr32_abcd"));
    assert_string_equal(target->masks.items[target->usual_mask].name, "csr_32");
    target_free(target);
}

static void arm_has_three_instruction_sets(void **state) {
    (void)state;
    Target *target = target_built_in("arm");
    static const char *const cases[][2] = {
        {"armv7", "STRi12"},
        {"armv7,+thumb-mode", "t2STRi12"},
        {"thumbv7,-thumb-mode", "STRi12"},
        {"thumbv6m", "tSTRspi"},
        {"thumbv8m.base", "tSTRspi"},
        {"arm,cortex-m4", "t2STRi12"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        assert_string_equal(spill(target, cases[index][0], "gpr"), cases[index][1]);
    target_free(target);
}

static void a_description_may_add_to_a_built_in_one(void **state) {
    (void)state;
    Error error;
    Target *target = target_parse("mine",
                                  "passwalk-target 1\ntarget mine\nlike x86-64\n"
                                  "opcodes defs=1 operands=gr32,gr32,gr32:0 -> FROB ADD32rr\nend\n",
                                  &error);
    assert_string_equal(target->name, "mine");
    assert_int_equal(OPCODE("FROB")->operands[2].tied_to, 0);
    assert_int_equal(OPCODE("ADD32rr")->rewrite_count, 0);
    assert_string_equal(spill(target, "+avx", "vr128"), "VMOVAPSmr");
    target_free(target);
    assert_null(target_parse("mine", "passwalk-target 1\ntarget mine\nlike i386\nend\n", &error));
    assert_int_equal(error.line, 3);
}

// The description lists only direct subclasses, and says nothing of how parts compose.
static void derived_facts_agree_with_the_registers(void **state) {
    (void)state;
    for (uint32_t index = 0; target_built_in_name(index); index++) {
        Target *target = target_built_in(target_built_in_name(index));
        vector_each (const RegisterClass, outer, &target->classes)
            bits_each (inner, &outer->subclasses)
                bits_each (member, &target->classes.items[inner].members)
                    assert_true(bits_has(&outer->members, member));
        for (uint32_t whole = 1; whole < target->registers.count; whole++)
            vector_each (const RegisterSubregister, outer,
                         &target->registers.items[whole].subregisters)
                vector_each (const RegisterSubregister, inner,
                             &target->registers.items[outer->physical].subregisters)
                    assert_int_equal(target_sub_register(target, whole,
                                                         target_compose(target, outer->subregister,
                                                                        inner->subregister)),
                                     inner->physical);
        target_free(target);
    }
}

static void unknown_names_are_added(void **state) {
    (void)state;
    Target *target = target_undescribed("toy");
    assert_int_equal(target_opcode(target, "DBG_LABEL", 9), OP_DBG_LABEL);
    assert_int_equal(OPCODE("INSERT_SUBREG")->operands[1].tied_to, 0);
    assert_true(OPCODE("PSEUDO_PROBE")->flags & OPCODE_DEBUG);
    assert_true(OPCODE("CFI_INSTRUCTION")->flags & OPCODE_LABEL);
    assert_false(OPCODE("INLINEASM_BR")->flags & OPCODE_TERMINATOR);

    uint32_t first = target_register(target, "r1, r2", 2);
    uint32_t second = target_register(target, "r2", 2);
    uint32_t subregister = target_subregister(target, "low", 3);
    uint32_t wide = target_class(target, "wide", 4);
    assert_int_equal(REGISTER("r1"), first);
    assert_false(target->registers.items[first].known);
    assert_true(target_overlap(target, first, first));
    assert_false(target_overlap(target, first, second));
    assert_int_equal(family(target, second, false), second);
    assert_int_equal(target_sub_register(target, first, subregister), 0);
    assert_int_equal(target_compose(target, subregister, subregister), 0);
    assert_int_equal(target_compose(target, 0, subregister), subregister);
    assert_int_equal(target_class_with_subregister(target, wide, subregister, 0), 0);
    assert_int_equal(target_common_class(target, wide, wide), wide);
    assert_ptr_equal(target_variant(target, "+avx"), target->variants.items);
    target_free(target);
}

static const char toy[] = "passwalk-target 1\n"
                          "target toy stack-alignment=4\n"
                          "part low lanes=0x1 offset=0 size=16\n"
                          "unit a family=wa\n"
                          "unit b family=b # a comment\n"
                          "register a units=a\n"
                          "register b cost=1 units=b\n"
                          "register wa units=a:0x1 parts=low:a\n"
                          "class half allocatable size=2 alignment=2 members=a..b subclasses=one\n"
                          "class one allocatable bank=general members=a\n"
                          "mask calls usual preserves=b\n"
                          "opcodes defs=1 operands=half,half:0,half -> ADD\n"
                          "opcodes loads operands=half,_ -> LOAD STORE\n"
                          "opcodes terminator operands=_ -> JUMP\n"
                          "jump JUMP\n"
                          "variant reserved=wa\n"
                          "allocate half order=b,a -> STORE %0 slot -> LOAD %0 slot\n"
                          "variant feature=fast implied-by=faster\n"
                          "commute ADD operands=1,2 -> ADD %0 %2 %1\n"
                          "fold ADD operands=2 size=2 -> ADD %0 %1 slot\n"
                          "end\n";

static Target *parse_edited(const char *before, const char *after, Error *error) {
    const char *place = strstr(toy, before);
    assert_non_null(place);
    Text text = {0};
    text_format(&text, "%.*s%s%s", (int)(place - toy), toy, after, place + strlen(before));
    Target *target = target_parse("toy.target", text.bytes, error);
    text_free(&text);
    return target;
}

static void untidy_text_reads_like_clean_text(void **state) {
    (void)state;
    Text text = {0};
    text_add(&text, "\xEF\xBB\xBF\r\n");
    for (const char *at = toy; at[1]; at++)
        text_add_bytes(&text, *at == '\n' ? "\r\n" : *at == ' ' ? "\t " : at, *at <= ' ' ? 2 : 1);
    Error error;
    Target *target = target_parse("toy.target", text.bytes, &error);
    assert_non_null(target);
    assert_int_equal(target_common_class(target, CLASS("half"), CLASS("one")), CLASS("one"));
    assert_int_equal(usable(target, "+faster", "half"), 2);
    assert_string_equal(spill(target, "+faster", "half"), "STORE");
    assert_int_equal(OPCODE("ADD")->rewrite_count, 2);
    target_free(target);
    text_free(&text);
}

static void mistakes_are_placed_and_explained(void **state) {
    (void)state;
    static const struct {
        const char *before, *after, *message;
    } cases[] = {
        {"passwalk-target", "hello", "1:1: a target description begins with"},
        {"target 1", "target 2", "1:17: this passwalk reads only version 1"},
        {"alignment=4", "alignment=3", "2:28: an alignment must be a power of two"},
        {"lanes=0x1", "lanes=0", "3:16: expected a lane mask"},
        {"family=wa", "family=wb", "4:15: there is no register 'wb'"},
        {"family=wa", "family=noreg", "4:15: 'noreg' is not a register"},
        {"register b", "register a", "7:10: there is already a register 'a'"},
        {"cost=1", "cost=256", "7:17: expected a number from 0 to 255"},
        {"low:a", "low:wa", "8:35: a register has each part once, and is no part of itself"},
        {"alignment=2", "alignment=8", "9:41: this is more alignment than the stack has"},
        {"a..b", "b..a", "9:54: this range runs backwards"},
        {"mask calls", "masks calls", "11:1: no line begins with 'masks'"},
        {"usual", "unusual", "11:12: this is no field of the line"},
        {"half:0", "half:1", "12:35: expected a number from 0 to 0"},
        {"defs=1", "defs=4", "12:37: there are more defs than operands"},
        {"LOAD STORE", "LOAD ADD", "13:39: there is already an opcode 'ADD'"},
        {"jump JUMP", "when weather=wet", "15:6: expected feature=, attribute=, system="},
        {"jump JUMP", "when abi=soft saved=none", "15:21: there is no mask 'none'"},
        {"jump JUMP", "jump ADD", "15:6: the jump must be a terminator"},
        {"variant reserved=wa", "", "17:1: an 'allocate' line must follow"},
        {"order=b,a", "order=wa", "17:21: register 'wa' is not in class 'half'"},
        {"STORE %0 slot", "STORE %0 4", "17:37: this instruction needs one 'slot'"},
        {"STORE %0 slot", "STORE 0 slot", "17:36: a spill or a reload names its register once"},
        {"%2 %1", "%3 %1", "19:37: expected a number from 0 to 2"},
        {"%2 %1", "%2", "19:38: expected a name or a number"},
        {"operands=1,2", "operands=1", "19:22: commuting swaps two operands"},
        {"end\n", "", "21:1: the description stops before its 'end' line"},
        {"end\n", "end\njump JUMP", "22:1: nothing may follow 'end'"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Error error;
        assert_null(parse_edited(cases[index].before, cases[index].after, &error));
        Text text = {0};
        error_print(&text, &error);
        if (!strstr(text.bytes, cases[index].message))
            fail_msg("expected %s, not %s", cases[index].message, text.bytes);
        text_free(&text);
    }
}

// Under the sanitizers this also shows that no mistake makes the loader stray or leak.
static void any_damage_gives_a_target_or_a_placed_error(void **state) {
    (void)state;
    static const char replacements[] = {'\0', '\n', ' ', '9', 'a', 'b', '-', ',', ':', '#', '\xC3'};
    uint32_t refused = 0;
    for (size_t at = 0; toy[at]; at++)
        for (size_t index = 0; index < sizeof replacements; index++) {
            char *text = memory_string(toy);
            text[at] = replacements[index];
            Error error = {0};
            Target *target = target_parse("toy.target", text, &error);
            assert_true(target ? target->described : error.line && error.column);
            refused += !target;
            target_free(target);
            free(text);
        }
    assert_true(refused > sizeof toy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_triples_find_their_target),
        cmocka_unit_test(x86_registers),
        cmocka_unit_test(x86_features),
        cmocka_unit_test(x86_instructions),
        cmocka_unit_test(a_processor_brings_features_and_a_later_entry_takes_them),
        cmocka_unit_test(aarch64),
        cmocka_unit_test(riscv),
        cmocka_unit_test(derived_facts_agree_with_the_registers),
        cmocka_unit_test(unknown_names_are_added),
        cmocka_unit_test(i386_differs_from_its_model),
        cmocka_unit_test(arm_has_three_instruction_sets),
        cmocka_unit_test(a_description_may_add_to_a_built_in_one),
        cmocka_unit_test(untidy_text_reads_like_clean_text),
        cmocka_unit_test(mistakes_are_placed_and_explained),
        cmocka_unit_test(any_damage_gives_a_target_or_a_placed_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
