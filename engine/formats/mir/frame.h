// Which registers a MIR function may not use. LLVM decides that from the frame and from the IR's
// attributes; where its rule differs between targets, this takes the one that reserves more.
#pragma once

#include "engine/formats/mir/mir.h"

typedef struct Frame {
    bool has_calls;
    bool variable_sized;
    bool needs_pointer; // something uses the frame's address
    uint32_t alignment;
    uint32_t call_frame_size; // UINT32_MAX until LLVM has computed it
} Frame;

// Sets the function's variant and reserved registers.
void reserve_registers(Function *function, const MirDocument *document, const Frame *frame);
