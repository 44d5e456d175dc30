// Reads a target description; docs/reference/descriptions.md gives the format. A first pass numbers
// the registers and classes, which refer to one another, and a second reads everything.
#include "engine/target/cache.h"
#include "engine/target/reader.h"
#include "engine/target/triple.h"

#include <string.h>

enum {
    FORMAT_VERSION = 1,
    MOST_VARIANTS = 64,
    MOST_MASKS = 1024,
    MOST_RULES = 1024,
    MOST_WIDTH = 256,
    MOST_SIZE = 1 << 20
};

// Gives the next word the next number of its table, and sets `name`. Under a `like` line, a name
// that is there already keeps its number, and the new line replaces the old.
static uint32_t declare(TargetReader *reader, NameTable *table, uint32_t next, uint32_t most,
                        const char *kind, const char **name) {
    *name = reader_string(reader);
    uint32_t number = names_intern(table, *name, next);
    if (number != next && (!reader->model || (!number && table != &reader->unit_names)))
        reader_fail(reader, "there is already a %s '%s'", kind, *name);
    if (number > most)
        reader_fail(reader, "this %s is past the limit of %u", kind, most);
    return reader->failed ? next : number;
}

// Goes through the description that this one is like, and comes back to the `like` line.
static void read_model(TargetReader *reader, void (*read_line)(TargetReader *reader)) {
    const char *at = reader->at, *line_start = reader->line_start;
    uint32_t line = reader->line;
    reader->in_model = true;
    for (reader_start(reader, reader->model); reader_next_line(reader);)
        read_line(reader);
    reader->in_model = false;
    reader->at = at;
    reader->line_start = line_start;
    reader->line = line;
}

static void declare_line(TargetReader *reader);

// like NAME
static void declare_model(TargetReader *reader) {
    const char *name = reader_string(reader), *text = target_built_in_text(name);
    if (reader->model || reader->target->registers.count > 1 || reader->target->classes.count > 1)
        reader_fail(reader, "there may be one 'like' line, straight after the 'target' line");
    else if (!text || strstr(text, "\nlike ") || !strstr(text, "\nunit "))
        reader_fail(reader, "'%s' is not a built-in description that stands alone", name);
    else if ((reader->model = text))
        read_model(reader, declare_line);
}

static void declare_line(TargetReader *reader) {
    Target *target = reader->target;
    const char *name;
    if (reader_accept(reader, "register")) {
        uint32_t number = declare(reader, &target->register_names, target->registers.count,
                                  MOST_REGISTERS, "register", &name);
        vector_extend(&target->registers, number + 1);
        target->registers.items[number] = (PhysicalRegister){.name = name, .known = true};
    } else if (reader_accept(reader, "class")) {
        uint32_t number = declare(reader, &target->class_names, target->classes.count, MOST_CLASSES,
                                  "class", &name);
        vector_extend(&target->classes, number + 1);
        target->classes.items[number].name = name;
    } else if (reader_accept(reader, "alias")) {
        name = reader_string(reader);
        if (!strchr(name, '/'))
            reader_fail(reader, "an alias has a '/' in its name, so that no code can name it");
        names_set(&target->class_names, name, strlen(name), reader_class(reader));
    } else if (reader_accept(reader, "like")) {
        declare_model(reader);
    } else if (reader_accept(reader, "variant")) {
        reader->has_variants |= !reader->in_model;
    }
}

static uint32_t parse_alignment(TargetReader *reader) {
    uint32_t alignment = (uint32_t)reader_number(reader, 1, MOST_SIZE);
    if (alignment & (alignment - 1))
        reader_fail(reader, "an alignment must be a power of two");
    return alignment;
}

// target NAME [triple=TRIPLE] [stack-alignment=BYTES] [tracks-lanes]
static void parse_target(TargetReader *reader) {
    Target *target = reader->target;
    const char *name = reader_string(reader);
    const char *triple = reader_field(reader, "triple") ? reader_string(reader) : NULL;
    uint32_t alignment = reader_field(reader, "stack-alignment") ? parse_alignment(reader) : 1;
    bool tracks_lanes = reader_accept(reader, "tracks-lanes");
    // The model's line fills in what this description's own leaves out.
    if (!reader->in_model)
        target->name = name;
    if (!reader->in_model || !target->triple)
        target->triple = triple;
    if (!reader->in_model || target->stack_alignment == 1)
        target->stack_alignment = alignment;
    target->tracks_lanes |= tracks_lanes;
    target->described = true;
}

// part NAME lanes=MASK [offset=BITS size=BITS]
static void parse_subregister(TargetReader *reader) {
    Target *target = reader->target;
    Subregister subregister = {.known = true};
    uint32_t number = declare(reader, &target->subregister_names, target->subregisters.count,
                              MOST_SUBREGISTERS, "part", &subregister.name);
    reader_expect(reader, "lanes=");
    subregister.lanes = reader_lanes(reader);
    if (reader_field(reader, "offset")) {
        subregister.offset = (uint32_t)reader_number(reader, 0, MOST_SIZE);
        reader_expect(reader, "size=");
        subregister.size = (uint32_t)reader_number(reader, 0, MOST_SIZE);
    }
    vector_extend(&target->subregisters, number + 1);
    target->subregisters.items[number] = subregister;
}

// unit NAME family=REGISTER
static void parse_unit(TargetReader *reader) {
    Target *target = reader->target;
    Unit unit = {0};
    uint32_t number = declare(reader, &reader->unit_names, target->units.count, MOST_REGISTERS,
                              "unit", &unit.name);
    reader_expect(reader, "family=");
    unit.family = reader_register(reader);
    vector_extend(&target->units, number + 1);
    target->units.items[number] = unit;
}

static void parse_register_subregisters(TargetReader *reader, uint32_t whole) {
    Target *target = reader->target;
    PhysicalRegister *physical = &target->registers.items[whole];
    do {
        RegisterSubregister subregister = {
            .subregister = reader_name(reader, &target->subregister_names, "part")};
        reader_expect(reader, ":");
        subregister.physical = reader_register(reader);
        if (subregister.physical == whole ||
            physical->subregisters.count >= target->subregisters.count)
            reader_fail(reader, "a register has each part once, and is no part of itself");
        vector_push_in(&reader->target->arena, &physical->subregisters, subregister);
    } while (reader_accept(reader, ","));
}

// register NAME [constant] [cost=N] units=UNIT[:MASK],... [parts=PART:REGISTER,...]
static void parse_register(TargetReader *reader) {
    uint32_t number = reader_register(reader);
    PhysicalRegister *physical = &reader->target->registers.items[number];
    physical->units.count = physical->subregisters.count = 0;
    physical->constant = reader_accept(reader, "constant");
    physical->cost = (uint8_t)reader_count(reader, "cost", UINT8_MAX);
    reader_expect(reader, "units=");
    do {
        RegisterUnit unit = {.unit = reader_name(reader, &reader->unit_names, "unit")};
        unit.lanes = reader_accept(reader, ":") ? reader_lanes(reader) : ALL_LANES;
        vector_push_in(&reader->target->arena, &physical->units, unit);
    } while (reader_accept(reader, ","));
    if (reader_field(reader, "parts"))
        parse_register_subregisters(reader, number);
}

static uint32_t parse_bank(TargetReader *reader) {
    Target *target = reader->target;
    const char *name = reader_string(reader);
    uint32_t bank = names_intern(&reader->bank_names, name, target->banks.count);
    if (bank == target->banks.count)
        vector_push(&target->banks, name);
    return bank;
}

static Numbers keep_list(TargetReader *reader) {
    const Numbers *list = &reader->list;
    return (Numbers){
        .items = arena_copy(&reader->target->arena, list->items, list->count * sizeof(uint32_t)),
        .count = list->count};
}

// What a class is like where no `allocate` line says otherwise.
static ClassVariant plain_allocation(const TargetReader *reader, uint32_t number) {
    return (ClassVariant){
        .order = reader->member_orders[number], .spill_class = number, .widest = number};
}

// class NAME [allocatable] [disjoint-parts] [covered] [scalable] [lanes=MASK] [bank=NAME]
//       [priority=N] [size=BYTES] [alignment=BYTES] [members=REGISTERS] [subclasses=CLASS,...]
static void parse_class(TargetReader *reader) {
    Target *target = reader->target;
    if (reader->variant_count)
        reader_fail(reader, "classes must come before variants");
    uint32_t number = reader_class(reader);
    RegisterClass *parsed = &target->classes.items[number];
    vector_free(&parsed->members);
    vector_free(&parsed->subclasses);
    *parsed =
        (RegisterClass){.name = parsed->name, .known = true, .lanes = 1, .spill_alignment = 1};
    reader->member_orders[number] = (Numbers){0};
    parsed->allocatable = reader_accept(reader, "allocatable");
    parsed->has_disjoint_subregisters = reader_accept(reader, "disjoint-parts");
    parsed->covered = reader_accept(reader, "covered");
    parsed->scalable = reader_accept(reader, "scalable");
    if (reader_field(reader, "lanes"))
        parsed->lanes = reader_lanes(reader);
    if (reader_field(reader, "bank"))
        parsed->bank = parse_bank(reader);
    parsed->priority = reader_count(reader, "priority", UINT8_MAX);
    parsed->spill_size = reader_count(reader, "size", MOST_SIZE);
    if (reader_field(reader, "alignment"))
        parsed->spill_alignment = parse_alignment(reader);
    if (parsed->spill_alignment > target->stack_alignment)
        reader_fail(reader, "this is more alignment than the stack has");
    if (reader_register_set(reader, "members", &parsed->members))
        reader->member_orders[number] = keep_list(reader);
    bits_each (member, &parsed->members)
        target->registers.items[member].allocatable |= parsed->allocatable;
    bits_add(&parsed->subclasses, number);
    if (reader_field(reader, "subclasses"))
        do
            bits_add(&parsed->subclasses, reader_class(reader));
        while (reader_accept(reader, ","));
}

// outline CLASS bank=NAME width=N
static void parse_outline(TargetReader *reader) {
    Target *target = reader->target;
    TargetWord name = reader_word(reader);
    uint32_t number = target_class(target, name.start, name.length);
    if (number > MOST_CLASSES || target->registers.count > 1 || reader->variant_count)
        reader_fail(reader, "an outline has up to %d classes, and no registers or variants",
                    MOST_CLASSES);
    target->outline = true;
    reader_expect(reader, "bank=");
    target->classes.items[number].bank = parse_bank(reader);
    reader_expect(reader, "width=");
    target->classes.items[number].width = (uint32_t)reader_number(reader, 1, MOST_WIDTH);
}

// mask NAME [usual] [preserves=REGISTERS]
static void parse_mask(TargetReader *reader) {
    Target *target = reader->target;
    Mask mask = {.known = true};
    uint32_t number =
        declare(reader, &target->mask_names, target->masks.count, MOST_MASKS, "mask", &mask.name);
    if (reader_accept(reader, "usual"))
        target->usual_mask = number;
    reader_register_set(reader, "preserves", &mask.preserved);
    vector_extend(&target->masks, number + 1);
    vector_free(&target->masks.items[number].preserved);
    target->masks.items[number] = mask;
}

static Numbers parse_register_list(TargetReader *reader, const char *key) {
    if (!reader_field(reader, key))
        return (Numbers){0};
    reader_registers(reader);
    return keep_list(reader);
}

// frame [frame-pointer=REGISTERS] [base-pointer=REGISTERS] [largest-plain-call=BYTES]
//       [largest-fixed-call=BYTES]
static void parse_frame(TargetReader *reader) {
    FrameRules *frame = &vector_last(&reader->target->variants).frame;
    frame->frame_pointer = parse_register_list(reader, "frame-pointer");
    frame->base_pointer = parse_register_list(reader, "base-pointer");
    frame->largest_plain_call = reader_count(reader, "largest-plain-call", MOST_SIZE);
    frame->largest_fixed_call = reader_count(reader, "largest-fixed-call", MOST_SIZE);
}

static void parse_names(TargetReader *reader, NameList *names) {
    do
        vector_push_in(&reader->target->arena, names, reader_string(reader));
    while (reader_accept(reader, ","));
}

// feature=NAME [implied-by=NAME,...] [implies=NAME,...]
static FeatureTest parse_feature(TargetReader *reader) {
    reader_expect(reader, "feature=");
    FeatureTest test = {.name = reader_string(reader)};
    if (reader_field(reader, "implied-by"))
        parse_names(reader, &test.implied_by);
    if (reader_field(reader, "implies"))
        parse_names(reader, &test.implies);
    return test;
}

// [uncovered] [reserved=REGISTERS] [if-realigned=REGISTERS] [saved=MASK] [stack-alignment=BYTES]
// [if-framed=REGISTERS]
static void parse_effects(TargetReader *reader, AbiRule rule) {
    Target *target = reader->target;
    if (target->abi_rules.count >= MOST_RULES)
        reader_fail(reader, "this line is past the limit of %d 'when' and 'unless' lines",
                    MOST_RULES);
    rule.uncovered = reader_accept(reader, "uncovered");
    reader_register_set(reader, "reserved", &rule.reserved);
    reader_register_set(reader, "if-realigned", &rule.if_realigned);
    if (reader_field(reader, "saved"))
        rule.saved_mask = reader_name(reader, &target->mask_names, "mask");
    if (reader_field(reader, "stack-alignment"))
        rule.stack_alignment = parse_alignment(reader);
    reader_register_set(reader, "if-framed", &rule.if_framed);
    vector_push(&target->abi_rules, rule);
}

// unless FEATURE EFFECTS
static void parse_unless(TargetReader *reader) {
    parse_effects(reader, (AbiRule){.cause = ABI_BY_FEATURE, .unless = parse_feature(reader)});
}

// when CAUSE=NAME,... EFFECTS
static void parse_when(TargetReader *reader) {
    static const char *const causes[ABI_CAUSES] = {[ABI_BY_FEATURE] = "feature",
                                                   [ABI_BY_ATTRIBUTE] = "attribute",
                                                   [ABI_BY_SYSTEM] = "system",
                                                   [ABI_BY_NAME] = "abi",
                                                   [ABI_BY_CONVENTION] = "convention"};
    AbiRule rule = {0};
    while (rule.cause < ABI_CAUSES && !reader_field(reader, causes[rule.cause]))
        rule.cause++;
    if (rule.cause == ABI_CAUSES) {
        reader_word(reader);
        reader_fail(reader, "expected feature=, attribute=, system=, abi= or convention=");
        return;
    }
    parse_names(reader, &rule.names);
    parse_effects(reader, rule);
}

static uint32_t parse_earlier_variant(TargetReader *reader) {
    const char *name = reader_string(reader);
    for (uint32_t index = 1; index + 1 < reader->variant_count; index++)
        if (!strcmp(reader->target->variants.items[index].feature.name, name))
            return index;
    reader_fail(reader, "no earlier variant has the feature '%s'", name);
    return 0;
}

// variant [FEATURE [with=NAME]] [reserved=REGISTERS]
static void parse_variant(TargetReader *reader) {
    Target *target = reader->target;
    if (reader->variant_count >= MOST_VARIANTS)
        reader_fail(reader, "this variant is past the limit of %d", MOST_VARIANTS);
    vector_extend(&target->variants, reader->variant_count + 1);
    Variant *variant = &vector_last(&target->variants);
    bool first = !reader->variant_count++;
    for (uint32_t number = 0; number < target->classes.count; number++)
        vector_push_in(&reader->target->arena, &variant->classes,
                       first ? plain_allocation(reader, number)
                             : variant[-1].classes.items[number]);
    if (!first) {
        variant->frame = variant[-1].frame;
        variant->jump = variant[-1].jump;
        variant->feature = parse_feature(reader);
        variant->with = reader_field(reader, "with") ? parse_earlier_variant(reader) : 0;
    }
    reader_register_set(reader, "reserved", &variant->reserved);
}

static Numbers parse_order(TargetReader *reader, const RegisterClass *whole) {
    const Numbers *order = reader_registers(reader);
    vector_each (const uint32_t, physical, order)
        if (!bits_has(&whole->members, *physical))
            reader_fail(reader, "register '%s' is not in class '%s'",
                        reader->target->registers.items[*physical].name, whole->name);
    return keep_list(reader);
}

// allocate CLASS [order=REGISTERS] [widest=CLASS] [needs=CLASS] ["->" SPILL "->" RELOAD]
static void parse_allocate(TargetReader *reader) {
    Target *target = reader->target;
    if (!reader->variant_count) {
        reader_fail(reader, "an 'allocate' line must follow a 'variant' line");
        return;
    }
    uint32_t number = reader_class(reader);
    ClassVariant *parsed = &vector_last(&target->variants).classes.items[number];
    *parsed = plain_allocation(reader, number);
    if (reader_field(reader, "order"))
        parsed->order = parse_order(reader, &target->classes.items[number]);
    if (reader_field(reader, "widest"))
        parsed->widest = reader_class(reader);
    if (reader_field(reader, "needs"))
        parsed->spill_class = reader_class(reader);
    if (reader_accept(reader, "->")) {
        parsed->spill = parse_spill_form(reader);
        reader_expect(reader, "->");
        parsed->reload = parse_spill_form(reader);
    }
}

static void parse_line(TargetReader *reader);

static void parse_model_line(TargetReader *reader) {
    if (reader_more(reader) && !reader_accept(reader, "end"))
        parse_line(reader);
}

static void parse_like(TargetReader *reader) {
    reader_skip_line(reader);
    read_model(reader, parse_model_line);
    finish_rewrites(reader);
}

// Which lines are taken from the description that this one is like.
typedef enum Sharing { NEVER_SHARED, ALWAYS_SHARED, SHARED_WITH_VARIANTS } Sharing;

// An alias is read in the first pass, and triple.c finds architectures and clues in the text.
static const struct {
    const char *keyword;
    void (*parse)(TargetReader *reader);
    Sharing sharing;
} line_kinds[] = {
    {"opcodes", parse_opcodes, ALWAYS_SHARED},
    {"register", parse_register, ALWAYS_SHARED},
    {"unit", parse_unit, ALWAYS_SHARED},
    {"class", parse_class, ALWAYS_SHARED},
    {"part", parse_subregister, ALWAYS_SHARED},
    {"mask", parse_mask, ALWAYS_SHARED},
    {"variant", parse_variant, SHARED_WITH_VARIANTS},
    {"allocate", parse_allocate, SHARED_WITH_VARIANTS},
    {"frame", parse_frame, SHARED_WITH_VARIANTS},
    {"jump", parse_jump, SHARED_WITH_VARIANTS},
    {"mark", parse_mark, SHARED_WITH_VARIANTS},
    {"when", parse_when, SHARED_WITH_VARIANTS},
    {"unless", parse_unless, SHARED_WITH_VARIANTS},
    {"target", parse_target, ALWAYS_SHARED},
    {"like", parse_like, NEVER_SHARED},
    {"outline", parse_outline, NEVER_SHARED},
    {"alias", reader_skip_line, NEVER_SHARED},
    {"architectures", reader_skip_line, NEVER_SHARED},
    {"clues", reader_skip_line, NEVER_SHARED},
};

static void parse_line(TargetReader *reader) {
    for (size_t kind = 0; kind < COUNT_OF(line_kinds); kind++)
        if (reader_accept(reader, line_kinds[kind].keyword)) {
            Sharing sharing = line_kinds[kind].sharing;
            if (!reader->in_model || sharing == ALWAYS_SHARED ||
                (sharing == SHARED_WITH_VARIANTS && !reader->has_variants))
                line_kinds[kind].parse(reader);
            return;
        }
    if (accept_rewrite(reader))
        return;
    TargetWord word = reader_word(reader);
    reader_fail(reader, "no line begins with '%.*s'", (int)word.length, word.start);
}

// Steps to the next line that says something, once all of this one has been read.
static bool finish_line(TargetReader *reader) {
    if (reader_more(reader)) {
        reader->word = reader->at;
        reader_fail(reader, "this is no field of the line, or is out of order");
    }
    while (reader_next_line(reader))
        if (reader_more(reader))
            return true;
    return false;
}

static void parse_version(TargetReader *reader, const char *text) {
    reader_start(reader, text);
    if (!reader_more(reader))
        finish_line(reader);
    if (!reader_accept(reader, "passwalk-target"))
        reader_fail(reader, "a target description begins with 'passwalk-target %d'",
                    FORMAT_VERSION);
    if (reader_number(reader, 0, INT32_MAX) != FORMAT_VERSION)
        reader_fail(reader, "this passwalk reads only version %d of the format", FORMAT_VERSION);
}

// The `end` line shows that the file was not cut short.
static void parse_lines(TargetReader *reader) {
    while (finish_line(reader)) {
        if (!reader_accept(reader, "end")) {
            parse_line(reader);
            continue;
        }
        if (!reader->target->described || !reader->variant_count == !reader->target->outline)
            reader_fail(reader, "a description needs a 'target' line and a 'variant' line");
        if (finish_line(reader))
            reader_fail(reader, "nothing may follow 'end'");
        return;
    }
    reader_fail(reader, "the description stops before its 'end' line");
}

// A subclass of a subclass is a subclass: Warshall's closure.
static void close_subclasses(Target *target) {
    for (uint32_t middle = 1; middle < target->classes.count; middle++)
        vector_each (RegisterClass, outer, &target->classes)
            if (bits_has(&outer->subclasses, middle))
                bits_unite(&outer->subclasses, &target->classes.items[middle].subclasses);
}

Target *target_parse(const char *file, const char *text, Error *error) {
    Target *target = target_undescribed("");
    TargetReader reader = {.target = target,
                           .file = file,
                           .error = error,
                           .common_opcode_count = target->opcodes.count};
    if (string_starts_with(text, "\xEF\xBB\xBF"))
        text += 3;
    names_intern(&reader.bank_names, target->banks.items[0], 0);

    parse_version(&reader, text);
    while (reader_next_line(&reader))
        declare_line(&reader);
    reader.member_orders = memory_allocate(target->classes.count, sizeof(Numbers));
    parse_version(&reader, text);
    parse_lines(&reader);
    finish_rewrites(&reader);

    names_free(&reader.unit_names);
    names_free(&reader.bank_names);
    free(reader.member_orders);
    vector_free(&reader.list, &reader.rewrites);
    if (reader.failed) {
        error_quote(error, text);
        target_free(target);
        return NULL;
    }
    target->described = !target->outline;
    close_subclasses(target);
    target_index(target);
    return target;
}
