// Which registers a MIR function may not use. LLVM decides that from the frame and from the IR's
// attributes; where its rule differs between targets, this takes the one that reserves more.
#pragma once

#include "engine/formats/mir/mir.h"

typedef struct FrameInfo {
    bool has_calls;
    bool variable_sized; // or else its locals cannot be found from the stack pointer
    bool needs_pointer;  // something uses the frame's address
    uint32_t alignment;
    uint32_t call_frame_size; // 0 or UINT32_MAX until LLVM has computed it
} FrameInfo;

// Sets the function's variant, by the first of the file's commands, and reserves the registers that
// any of them would. Returns why the description does not cover this function, or NULL.
const char *reserve_registers(Function *function, const MirDocument *document,
                              const FrameInfo *frame);
