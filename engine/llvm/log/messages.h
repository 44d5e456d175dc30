// What LLVM itself says has gone wrong: errors, the verifier's reports and crashes.
//
//   messages.c     reads them from the lines between dumps
//   attribution.c  finds the function, the dump and the instruction that each is about
//   failure.c      makes one the last step of its function
#pragma once

#include "engine/llvm/log/log.h"

typedef enum MessageKind {
    MESSAGE_ERROR,    // LLVM goes on after it
    MESSAGE_BAD_CODE, // from its verifier
    MESSAGE_FATAL,    // an LLVM ERROR or a failed assertion
    MESSAGE_CRASH,    // a stack dump with no cause before it
} MessageKind;

// Its strings are in the module's arena, and any but `words` may be NULL.
typedef struct LlvmMessage {
    MessageKind kind;
    uint32_t line;
    const char *words;
    VECTOR(const char *) details;               // the lines that go on with it
    const char *function, *block, *instruction; // as it names them
    const char *assembly;                       // the line that the assembler quotes
    ModuleFunction before, after; // whose dumps are next to it; one of IR gives only a name

    // What it is about.
    const DumpPlaces *about; // NULL if the log does not tell
    const DumpPlace *shown;  // the code to show with it; NULL if the function has no dump
    const DumpPlace *during; // the dump after the pass that failed, or NULL
    uint32_t offset;         // the instruction's line, counted from the first of `shown`; or 0
} LlvmMessage;

// Zeroed but for `module`, it is ready. Free `defined` afterwards.
typedef struct MessageReader {
    Module *module;
    ModuleFunction latest; // of the last dump, if that was of machine code
    Text defined;          // else the function that it defines in IR
    uint32_t waiting;      // the first message that no dump has followed
    uint32_t banners;      // since the last message
    bool goes_on;          // the next line may belong to the last message
} MessageReader;

void messages_note_line(MessageReader *reader, const char *line, uint32_t number, bool in_dump);
void messages_note_dump(MessageReader *reader, const ModuleFunction *function);
bool is_error_line(const char *line);
bool is_out_of_registers(const LlvmMessage *message);

// Once the dumps are settled. A function that failed before it had one is added, with none.
void messages_attribute(Module *module);
// The first about that function, or NULL.
const LlvmMessage *message_about(const Module *module, const DumpPlaces *places);
bool fail_with_message(const Module *module, const LlvmMessage *message, Error *error);
