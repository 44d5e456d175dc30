// The watcher: a small library that llc loads, and that reports what its allocator does.
//
// A release build of LLVM prints no decisions, but it exports the functions through which every
// allocator acts. The watcher puts its own in front of those, and has LLVM print its own intervals
// and instructions, between the dumps. It only reads. decisions/watched.c gives the format.
//
//   hooks.c      stands in front of a function   allocator.c  reports the decisions
//   output.c     prints through LLVM's stream    code.c       reports what they do to the code
//   dumps.c      makes LLVM's own dumps cheap
//
// It is not part of libpasswalk: it runs in llc, which has one thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Any argument or result that is passed in a general register.
typedef uintptr_t Raw;
typedef Raw Procedure(Raw, Raw, Raw, Raw, Raw, Raw, Raw, Raw);

// The parameters of a stand-in. Passing on more than a function takes is harmless.
#define PARAMETERS                                                                                 \
    Raw self, Raw first, Raw second, Raw third, Raw fourth, Raw fifth, Raw sixth, Raw seventh
#define ARGUMENTS self, first, second, third, fourth, fifth, sixth, seventh
#define CALL(procedure, ...) CALL_WITH_EIGHT(procedure, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0)
#define CALL_WITH_EIGHT(procedure, a, b, c, d, e, f, g, h, ...)                                    \
    (procedure)((Raw)(a), (Raw)(b), (Raw)(c), (Raw)(d), (Raw)(e), (Raw)(f), (Raw)(g), (Raw)(h))

// The field at this offset in one of LLVM's objects.
#define FIELD(Type, object, offset) (*(Type *)((Raw)(object) + (offset)))

// Symbols that two of the parts need.
#define PRINT_INSTRUCTION                                                                          \
    "_ZNK4llvm12MachineInstr5printERNS_11raw_ostreamERNS_17ModuleSlotTrackerEbbbbPKNS_"            \
    "15TargetInstrInfoE"
#define PRINT_OPERAND                                                                              \
    "_ZNK4llvm14MachineOperand5printERNS_11raw_ostreamEPKNS_18TargetRegisterInfoE "                \
    "_ZNK4llvm14MachineOperand5printERNS_11raw_ostreamEPKNS_18TargetRegisterInfoEPKNS_"            \
    "19TargetIntrinsicInfoE"

// hooks.c

enum { JUMP_SIZE = 13 };

typedef struct Hook {
    Procedure *stand_in, *original;
    unsigned char displaced[JUMP_SIZE]; // the original's first bytes
    bool armed;
} Hook;

// The function with any of these symbols, which have a space between them; else NULL.
Procedure *find_procedure(const char *symbols);
// False if the function is NULL, or its code cannot be written.
bool hook_prepare(Hook *hook, Procedure *original, Procedure *stand_in);
// While it is armed, calls go to the stand-in.
void hook_arm(Hook *hook, bool armed);
// For the stand-in. Calls that the original makes to itself are not seen.
Raw hook_call_original(Hook *hook, PARAMETERS);
// What was first found missing or refused, or NULL.
const char *hook_obstacle(void);

// output.c

void output_start(void);
bool is_output(Raw stream);
// LLVM's errs(). It is buffered until the matching output_close(), so a crash loses nothing.
Raw output_open(void);
void output_flush(void);
// Removes the character that LLVM has just put in the buffer.
void output_take_back(void);
void output_close(void);
// A line is say() and anything printed after it, up to say_no_more().
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void say_also(const char *format, ...) __attribute__((format(printf, 1, 2)));
void say_no_more(void);
void output_bytes(const char *bytes, size_t length);

// dumps.c

void dumps_start(const char *tasks);
// The ModuleSlotTracker of the MachineFunction that was last dumped.
Raw dumps_tracker(void);
// Says `begin`, prints the LiveIntervals' function in full, and returns true, unless
// -filter-print-funcs leaves it out.
bool dump_beginning(Raw intervals);

// code.c

void code_start(void);
// Notes the code as it is. `slot` is any of its SlotIndexes.
void code_follow(Raw slot);
bool code_has_changed(void);
// Says what has changed since the last time.
void code_report(void);
void code_stop_following(void);
