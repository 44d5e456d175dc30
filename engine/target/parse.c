// Reads a target description; docs/targets.md gives the format. A first pass numbers the
// registers and classes, which refer to one another, and a second reads everything.
#include "engine/target/cache.h"
#include "engine/target/reader.h"

enum {
    FORMAT_VERSION = 1,
    MOST_VARIANTS = 64,
    MOST_MASKS = 1024,
    MOST_RULES = 1024,
    MOST_SIZE = 1 << 20
};

// Gives the next word the next number of its table, and returns the word.
static const char *declare(TargetReader *reader, NameTable *table, uint32_t number, uint32_t most,
                           const char *kind) {
    const char *name = reader_string(reader);
    if (names_intern(table, name, number) != number)
        reader_fail(reader, "there is already a %s '%s'", kind, name);
    if (number > most)
        reader_fail(reader, "this %s is past the limit of %u", kind, most);
    return name;
}

static void declare_line(TargetReader *reader) {
    Target *target = reader->target;
    if (reader_accept(reader, "register")) {
        const char *name = declare(reader, &target->register_names, target->registers.count,
                                   MOST_REGISTERS, "register");
        vector_push(&target->registers, (PhysicalRegister){.name = name, .known = true});
    } else if (reader_accept(reader, "class")) {
        const char *name =
            declare(reader, &target->class_names, target->classes.count, MOST_CLASSES, "class");
        vector_push(&target->classes,
                    (RegisterClass){.name = name, .known = true, .lanes = 1, .spill_alignment = 1});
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
    target->name = reader_string(reader);
    target->described = true;
    if (reader_field(reader, "triple"))
        target->triple = reader_string(reader);
    if (reader_field(reader, "stack-alignment"))
        target->stack_alignment = parse_alignment(reader);
    target->tracks_lanes = reader_accept(reader, "tracks-lanes");
}

// part NAME lanes=MASK [offset=BITS size=BITS]
static void parse_subregister(TargetReader *reader) {
    Target *target = reader->target;
    Subregister subregister = {.known = true};
    subregister.name = declare(reader, &target->subregister_names, target->subregisters.count,
                               MOST_SUBREGISTERS, "part");
    reader_expect(reader, "lanes=");
    subregister.lanes = reader_lanes(reader);
    if (reader_field(reader, "offset")) {
        subregister.offset = (uint32_t)reader_number(reader, 0, MOST_SIZE);
        reader_expect(reader, "size=");
        subregister.size = (uint32_t)reader_number(reader, 0, MOST_SIZE);
    }
    vector_push(&target->subregisters, subregister);
}

// unit NAME family=REGISTER
static void parse_unit(TargetReader *reader) {
    Target *target = reader->target;
    Unit unit = {0};
    unit.name = declare(reader, &reader->unit_names, target->units.count, MOST_REGISTERS, "unit");
    reader_expect(reader, "family=");
    unit.family = reader_register(reader);
    vector_push(&target->units, unit);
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

// mask NAME [usual] [preserves=REGISTERS]
static void parse_mask(TargetReader *reader) {
    Target *target = reader->target;
    Mask mask = {.known = true};
    mask.name = declare(reader, &target->mask_names, target->masks.count, MOST_MASKS, "mask");
    if (reader_accept(reader, "usual"))
        target->usual_mask = target->masks.count;
    reader_register_set(reader, "preserves", &mask.preserved);
    vector_push(&target->masks, mask);
}

// frame [frame-pointer=REGISTERS] [base-pointer=REGISTERS] [largest-plain-call=BYTES]
static void parse_frame(TargetReader *reader) {
    reader_register_set(reader, "frame-pointer", &reader->target->frame_pointer);
    reader_register_set(reader, "base-pointer", &reader->target->base_pointer);
    if (reader_field(reader, "largest-plain-call"))
        reader->target->largest_plain_call = (uint32_t)reader_number(reader, 1, MOST_SIZE);
}

// jump OPCODE
static void parse_jump(TargetReader *reader) {
    Target *target = reader->target;
    target->jump = reader_name(reader, &target->opcode_names, "opcode");
    if (!(target->opcodes.items[target->jump].flags & OPCODE_TERMINATOR))
        reader_fail(reader, "the jump must be a terminator");
}

static void parse_names(TargetReader *reader, NameList *names) {
    do
        vector_push_in(&reader->target->arena, names, reader_string(reader));
    while (reader_accept(reader, ","));
}

// when CAUSE=NAME,... [uncovered] [reserved=REGISTERS] [if-realigned=REGISTERS]
//      [saved=MASK] [stack-alignment=BYTES]
static void parse_when(TargetReader *reader) {
    static const char *const causes[ABI_CAUSES] = {[ABI_BY_FEATURE] = "feature",
                                                   [ABI_BY_ATTRIBUTE] = "attribute",
                                                   [ABI_BY_SYSTEM] = "system",
                                                   [ABI_BY_NAME] = "abi",
                                                   [ABI_BY_CONVENTION] = "convention"};
    Target *target = reader->target;
    AbiRule rule = {0};
    if (target->abi_rules.count >= MOST_RULES)
        reader_fail(reader, "this 'when' line is past the limit of %d", MOST_RULES);
    while (rule.cause < ABI_CAUSES && !reader_field(reader, causes[rule.cause]))
        rule.cause++;
    if (rule.cause == ABI_CAUSES) {
        reader_word(reader);
        reader_fail(reader, "expected feature=, attribute=, system=, abi= or convention=");
        return;
    }
    parse_names(reader, &rule.names);
    rule.uncovered = reader_accept(reader, "uncovered");
    reader_register_set(reader, "reserved", &rule.reserved);
    reader_register_set(reader, "if-realigned", &rule.if_realigned);
    if (reader_field(reader, "saved"))
        rule.saved_mask = reader_name(reader, &target->mask_names, "mask");
    if (reader_field(reader, "stack-alignment"))
        rule.stack_alignment = parse_alignment(reader);
    vector_push(&target->abi_rules, rule);
}

// variant [feature=NAME [implied-by=NAME,...] [implies=NAME,...]] [reserved=REGISTERS]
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
        reader_expect(reader, "feature=");
        variant->feature = reader_string(reader);
    }
    if (!first && reader_field(reader, "implied-by"))
        parse_names(reader, &variant->implied_by);
    if (!first && reader_field(reader, "implies"))
        parse_names(reader, &variant->implies);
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

static const struct {
    const char *keyword;
    void (*parse)(TargetReader *reader);
} line_kinds[] = {
    {"target", parse_target},     {"part", parse_subregister},  {"unit", parse_unit},
    {"register", parse_register}, {"class", parse_class},       {"mask", parse_mask},
    {"frame", parse_frame},       {"opcodes", parse_opcodes},   {"jump", parse_jump},
    {"variant", parse_variant},   {"allocate", parse_allocate}, {"when", parse_when},
};

static void parse_line(TargetReader *reader) {
    for (size_t kind = 0; kind < COUNT_OF(line_kinds); kind++)
        if (reader_accept(reader, line_kinds[kind].keyword)) {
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
        if (!reader->target->described || !reader->variant_count)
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
    close_subclasses(target);
    target_index(target);
    return target;
}
