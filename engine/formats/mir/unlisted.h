// Opcodes that the description lacks, as when the code is from another version of LLVM.
#pragma once

#include "engine/formats/mir/reader.h"

// Gives each such instruction a cautious opcode of the same name, wherever the code itself leaves
// no doubt about its ties and shows that it does not end a block. The others stay unknown.
void assume_unlisted_opcodes(Reader *reader);
