#include "engine/formats/mir/frame.h"

#include "engine/formats/mir/machine.h"
#include "engine/target/abi.h"

#include <ctype.h>
#include <string.h>

typedef struct Reserver {
    Function *function;
    const MirMachine *machine;
    FrameInfo frame;
    Arena arena;
    const char *convention;   // the words before the function's name
    const char *attributes;   // those after it, and those of its groups
    uint32_t spill_alignment; // the most that any of its registers would need
} Reserver;

static void read_definition(Reserver *reserver, const MirDocument *document) {
    Span line = document->definition;
    const char *name = span_find(line, "@");
    Text text = {0};
    // `cc 107` is `cc107`.
    for (const char *at = line.start; name && at < name; at++)
        if (*at != ' ' || !isdigit((unsigned char)at[1]))
            text_add_character(&text, *at);
    reserver->convention = text_keep(&text, &reserver->arena);
    if (name)
        text_add_bytes(&text, name, (size_t)(line.end - name));
    if (document->attributes.start)
        text_format(&text, " %.*s", (int)span_length(document->attributes),
                    document->attributes.start);
    reserver->attributes = text_keep(&text, &reserver->arena);
}

// The value of the attribute that is written `lead`, or else of the command's flag, or else "".
static const char *setting(Reserver *reserver, const char *lead, const LlcCommand *command,
                           const char *flag) {
    const char *at = strstr(reserver->attributes, lead);
    const char *given = flag ? llc_command_value(command, flag) : NULL;
    if (!at)
        return given ? given : "";
    at += strlen(lead);
    return arena_string(&reserver->arena, at, strcspn(at, "\"\n"));
}

// The registers in -reserve-regs-for-regalloc=X1,X2, as the features that reserve them.
static void add_withheld(Text *features, const char *names) {
    for (const char *at = names; at && *at; at++) {
        if (at == names || at[-1] == ',')
            text_add(features, ",+reserve-");
        text_add_character(features, (char)tolower((unsigned char)*at));
    }
}

// An architecture such as thumbv7 brings features, but a processor overrides those of its version.
static void add_architecture(Text *features, const char *triple, const char *processor) {
    bool versioned = !*processor || !strcmp(processor, "generic");
    for (const char *at = triple;
         at && *at && *at != '-' && (versioned || *at != 'v' || !isdigit((unsigned char)at[1]));
         at++)
        text_add_character(features, *at);
}

// llc puts its -mattr after the function's own features.
static const char *features_of(Reserver *reserver, const LlcCommand *command) {
    Text features = {0};
    const char *processor = setting(reserver, "\"target-cpu\"=\"", command, "mcpu");
    const char *triple = llc_command_machine(command),
               *model = llc_command_value(command, "relocation-model");
    add_architecture(&features, triple ? triple : reserver->function->target->triple, processor);
    text_format(&features, ",%s,%s,%s", processor, model ? model : "",
                setting(reserver, "\"target-features\"=\"", command, NULL));
    for (uint32_t index = 0; index < command->count; index++) {
        const char *more = llc_flag_value(command->items[index], "mattr");
        text_format(&features, ",%s", more ? more : "");
        add_withheld(&features, llc_flag_value(command->items[index], "reserve-regs-for-regalloc"));
    }
    return text_keep(&features, &reserver->arena);
}

// What the frame's description leaves out, llc finds in the code.
static void study_code(Reserver *reserver) {
    const Function *function = reserver->function;
    FrameInfo *frame = &reserver->frame;
    frame->call_frame_size = frame->call_frame_size == UINT32_MAX ? 0 : frame->call_frame_size;
    each_entry (entry, function) {
        const Opcode *opcode = opcode_of(function, entry);
        frame->has_calls |= (opcode->flags & (OPCODE_CALL | OPCODE_RETURN)) == OPCODE_CALL;
        frame->needs_pointer |=
            opcode->flags & OPCODE_CALL && words_contain("STACKMAP PATCHPOINT", opcode->name);
        if (opcode->flags & OPCODE_CALL_SETUP && entry->operand_count &&
            entry->operands->kind == OPERAND_IMMEDIATE &&
            entry->operands->immediate > frame->call_frame_size)
            frame->call_frame_size = (uint32_t)MINIMUM(entry->operands->immediate, INT32_MAX);
    }
    each_virtual (reg, function)
        reserver->spill_alignment =
            MAXIMUM(reserver->spill_alignment, class_of(function, reg)->spill_alignment);
}

static void reserve_all(Function *function, const Numbers *registers) {
    vector_each (const uint32_t, reg, registers)
        bits_add(&function->reserved, *reg);
}

static bool exceeds(uint32_t size, uint32_t limit) {
    return limit && size > limit;
}

static void reserve_for_frame(Reserver *reserver, const LlcCommand *command, const Abi *abi,
                              const FrameRegisters *further) {
    Function *function = reserver->function;
    const FrameRules *rules = &abi->variant->frame;
    const FrameInfo *frame = &reserver->frame;
    const char *policy = setting(reserver, "\"frame-pointer\"=\"", command, "frame-pointer");
    bool asked = *policy && strcmp(policy, "none") != 0 &&
                 (frame->has_calls || strcmp(policy, "non-leaf-no-reserve") != 0);
    bool realigned = MAXIMUM(frame->alignment, reserver->spill_alignment) > abi->stack_alignment ||
                     strstr(reserver->attributes, "\"stackrealign\"") ||
                     strstr(reserver->attributes, "alignstack") ||
                     llc_command_value(command, "stackrealign");
    bool variable_sized =
        frame->variable_sized || exceeds(frame->call_frame_size, rules->largest_fixed_call);
    if (asked || realigned || variable_sized || frame->needs_pointer ||
        exceeds(frame->call_frame_size, rules->largest_plain_call)) {
        reserve_all(function, &rules->frame_pointer);
        bits_unite(&function->reserved, &further->if_framed);
    }
    if (realigned)
        bits_unite(&function->reserved, &further->if_realigned);
    if (variable_sized)
        reserve_all(function, &rules->base_pointer);
}

static Abi reserve_for_command(Reserver *reserver, const LlcCommand *command) {
    const MirMachine *machine = reserver->machine;
    const char *triple = llc_command_machine(command),
               *name = llc_command_value(command, "target-abi");
    Circumstances circumstances = {{
        [ABI_BY_FEATURE] = features_of(reserver, command),
        [ABI_BY_ATTRIBUTE] = reserver->attributes,
        [ABI_BY_SYSTEM] =
            arena_format(&reserver->arena, "%s %s", machine->triples, triple ? triple : ""),
        [ABI_BY_NAME] = name ? name : machine->abi,
        [ABI_BY_CONVENTION] = reserver->convention,
    }};
    FrameRegisters further = {0};
    Abi abi = target_abi(reserver->function->target, &circumstances, &reserver->function->reserved,
                         &further);
    if (machine->stack_alignment)
        abi.stack_alignment = machine->stack_alignment;
    reserve_for_frame(reserver, command, &abi, &further);
    vector_free(&further.if_framed, &further.if_realigned);
    return abi;
}

const char *reserve_registers(Function *function, const MirDocument *document,
                              const FrameInfo *frame) {
    Reserver reserver = {.function = function, .machine = document->machine, .frame = *frame};
    const LlcCommands *commands = &document->machine->commands;
    read_definition(&reserver, document);
    study_code(&reserver);
    bits_clear(&function->reserved);
    Abi abi = reserve_for_command(&reserver, commands->count ? commands->items : &(LlcCommand){0});
    for (uint32_t index = 1; index < commands->count; index++)
        reserve_for_command(&reserver, &commands->items[index]);

    Variant *variant = arena_copy(&function->arena, abi.variant, sizeof *variant);
    variant->saved_mask = abi.saved_mask;
    variant->stack_alignment = abi.stack_alignment;
    function->variant = variant;
    const char *gap = NULL;
    if (abi.uncovered)
        gap = arena_format(&function->arena,
                           "the description of %s does not cover %s; give --target one that "
                           "describe-target wrote for it",
                           function->target->name, abi.uncovered);
    else if (reserver.spill_alignment > abi.stack_alignment &&
             strstr(reserver.attributes, "\"no-realign-stack\""))
        gap = "spill code would need a better aligned stack than \"no-realign-stack\" allows; "
              "leave that out";
    arena_free(&reserver.arena);
    return gap;
}
