// Built against an older LLVM. Copies a description to standard output, adding the opcodes that
// this LLVM has and it lacks. One that had another number of operands is added as NAME/COUNT. Any
// other whose ties differ is listed on standard error.
#include "engine/target/generator/signature.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/CodeGen/TargetOpcodes.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

using namespace llvm;

struct Description {
    std::string triple;
    StringSet<> classes, registers;
    StringMap<StringRef> signatures; // by opcode
};

static StringRef value_of(StringRef line, StringRef key) {
    return line.split(key).second.split(' ').first;
}

static Description read_description(StringRef text) {
    Description description;
    for (StringRef line : split(text, '\n')) {
        auto [keyword, rest] = line.split(' ');
        if (keyword == "target")
            description.triple = value_of(line, " triple=").str();
        // Code with scalable vectors is never allocated, so their opcodes need not be known.
        if (keyword == "class" && !line.contains(" scalable "))
            description.classes.insert(rest.split(' ').first);
        if (keyword == "register")
            description.registers.insert(rest.split(' ').first);
        if (keyword == "opcodes")
            for (StringRef name : split(line.split("-> ").second, ' '))
                description.signatures[name] = line;
    }
    return description;
}

static size_t operand_count(StringRef signature) {
    StringRef rules = value_of(signature, " operands=");
    return rules.empty() ? 0 : rules.count(',') + 1;
}

// The ties and early clobbers of a signature, as text to compare.
static std::string constraints(StringRef signature) {
    std::string text;
    unsigned index = 0;
    for (StringRef rule : split(value_of(signature, " operands="), ',')) {
        if (rule.contains(':'))
            text += " " + std::to_string(index) + ":" + rule.split(':').second.str();
        index++;
    }
    return text.empty() ? " none" : text;
}

// `describable` is cleared if it names a class or a register that the description lacks.
static std::string former_signature(const MCInstrDesc &opcode, const MCRegisterInfo &registers,
                                    const Description &description, bool &describable) {
    std::vector<std::string> classes, clobbers;
    for (const MCOperandInfo &operand : opcode.operands()) {
        classes.emplace_back("_");
        if (operand.RegClass < 0 || operand.isLookupPtrRegClass())
            continue;
        const MCRegisterClass &needed = registers.getRegClass(operand.RegClass);
        classes.back() = StringRef(registers.getRegClassName(&needed)).lower();
        describable &= description.classes.contains(classes.back());
    }
#if LLVM_VERSION_MAJOR < 16
    ArrayRef<MCPhysReg> defs(opcode.getImplicitDefs(), opcode.getNumImplicitDefs());
#else
    ArrayRef<MCPhysReg> defs = opcode.implicit_defs();
#endif
    for (MCPhysReg clobbered : defs) {
        clobbers.push_back(StringRef(registers.getName(clobbered)).lower());
        describable &= description.registers.contains(clobbers.back());
    }
    return signature(opcode, classes, join(clobbers, ","));
}

static void write_former_opcodes(const Target &back_end, const Description &description) {
    std::unique_ptr<MCInstrInfo> info(back_end.createMCInstrInfo());
    std::unique_ptr<MCRegisterInfo> registers(back_end.createMCRegInfo(description.triple));
    std::map<std::string, std::string> groups;
    for (unsigned opcode = 0; opcode < info->getNumOpcodes(); opcode++) {
        bool describable = true;
        StringRef name = info->getName(opcode), current = description.signatures.lookup(name);
        std::string former =
            former_signature(info->get(opcode), *registers, description, describable);
        std::string counted = name.str() + "/" + std::to_string(operand_count(former));
        if (!describable || description.signatures.count(counted))
            continue;
        if (current.empty())
            groups[former] += " " + name.str();
        else if (operand_count(current) != operand_count(former) &&
                 opcode > TargetOpcode::GENERIC_OP_END)
            groups[former] += " " + counted;
        else if (constraints(current) != constraints(former))
            errs() << name << " has in LLVM " << LLVM_VERSION_MAJOR << ":" << constraints(former)
                   << "; now:" << constraints(current) << "\n";
    }
    outs() << "\n# Opcodes of LLVM " << LLVM_VERSION_MAJOR << " that have since gone.\n";
    for (const auto &[shared, names] : groups)
        outs() << "opcodes" << shared << " ->" << names << "\n";
}

int main(int count, char **arguments) {
    InitializeAllTargetInfos();
    InitializeAllTargetMCs();
    auto file = MemoryBuffer::getFile(count == 2 ? arguments[1] : "");
    StringRef text = file ? (*file)->getBuffer() : "";
    Description description = read_description(text);
    std::string problem;
    const Target *back_end = TargetRegistry::lookupTarget(description.triple, problem);
    if (!back_end || !text.consume_back("end\n")) {
        errs() << "usage: " << arguments[0] << " DESCRIPTION, as describe-target wrote it\n";
        return 1;
    }
    outs() << text;
    write_former_opcodes(*back_end, description);
    outs() << "end\n";
    return 0;
}
