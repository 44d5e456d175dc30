// The one recorder of LLVM's allocator: it makes the events' edits, and a step of each decision.
//
//   record.c    the steps              blockers.c  who stood in the way of each register
//   edits.c     the edits to the code  watched.c   reads the watcher's lines
//   joins.c     the coalescer's steps  debug_*.c   read a debug log's
//
// What LLVM was seen to do is stated plainly. What passwalk works out from that is marked
// "derived".
#pragma once

#include "engine/ir/function.h"
#include "engine/llvm/decisions/events.h"

// How LLVM's words become the function's things.
typedef struct Translator {
    void *context;
    // The virtual register, or 0 if the code has not named it.
    Register (*find_register)(void *context, const char *name);
    // The same at its turn, when it is made if need be and given its class. NULL for a source that
    // misses no edit.
    Register (*make_register)(void *context, const char *name, const char *register_class);
    // The spill slot that is %stack.`number`, made if need be; 1 + its place, or 0 if it cannot be.
    uint32_t (*find_slot)(void *context, uint32_t number);
    // A model for the edit calls, which lasts until the next call, and whose `next` is the rest of
    // its bundle. Registers that are new are made. NULL if it cannot be read.
    Instruction *(*read_instruction)(void *context, const char *text);
} Translator;

// The function is the code that the allocator was given. `indexes` has 1 + the slot index of each
// entry by id, and the function goes by those from here on. False, with the cause, at an event that
// does not fit the code.
bool record_decisions(Function *function, const AllocatorEvents *events,
                      const Translator *translator, const Numbers *indexes, Text *cause);
