// An opcode's line in a description. Builds with LLVM 14 and later, for former/main.cpp.
#pragma once

#include <llvm/MC/MCInstrDesc.h>

#include <string>
#include <vector>

// The fields, each after a space. `classes` has a name or "_" for each operand.
std::string signature(const llvm::MCInstrDesc &opcode, const std::vector<std::string> &classes,
                      const std::string &clobbers);
