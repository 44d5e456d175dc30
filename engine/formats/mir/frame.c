#include "engine/formats/mir/frame.h"

#include <string.h>

// With more outgoing arguments than this, AArch64 reaches its frame through the frame pointer.
enum { LARGEST_PLAIN_CALL_FRAME = 255 };

static const char *find_attribute(const MirDocument *document, const char *wanted) {
    const char *found = span_find(document->definition, wanted);
    found = found ? found : span_find(document->attributes, wanted);
    return found ? found + strlen(wanted) : NULL;
}

static bool keeps_frame_pointer(const Target *target, const MirDocument *document,
                                const Frame *frame) {
    const char *policy = find_attribute(document, "\"frame-pointer\"=\"");
    if (policy && !string_starts_with(policy, "none") &&
        (frame->has_calls || !string_starts_with(policy, "non-leaf-no-reserve")))
        return true;
    return frame->variable_sized || frame->needs_pointer || document->platform_register ||
           frame->alignment > target->stack_alignment ||
           (frame->call_frame_size > LARGEST_PLAIN_CALL_FRAME &&
            frame->call_frame_size != UINT32_MAX) ||
           find_attribute(document, "\"stackrealign\"") || find_attribute(document, "alignstack");
}

static void reserve_named(Function *function, const char *name, size_t length) {
    const Target *target = function->target;
    uint32_t named = names_find(&target->register_names, name, length);
    for (uint32_t reg = 1; named != NAME_ABSENT && reg < target->registers.count; reg++)
        if (target_overlap(target, reg, named))
            bits_add(&function->reserved, reg);
}

void reserve_registers(Function *function, const MirDocument *document, const Frame *frame) {
    const Target *target = function->target;
    const char *features = find_attribute(document, "\"target-features\"=\"");
    features = features ? arena_string(&function->arena, features, strcspn(features, "\"\n")) : "";
    function->variant = target_variant(target, features);
    bits_copy(&function->reserved, &function->variant->reserved);
    if (keeps_frame_pointer(target, document, frame))
        bits_unite(&function->reserved, &target->frame_pointer);
    if (frame->variable_sized)
        bits_unite(&function->reserved, &target->base_pointer);
    for (const char *at = features; (at = strstr(at, "+reserve-"));) {
        at += strlen("+reserve-");
        reserve_named(function, at, strcspn(at, ","));
    }
    if (document->platform_register && !strcmp(target->name, "aarch64"))
        reserve_named(function, "x18", strlen("x18"));
}
