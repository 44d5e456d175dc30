// Prints the description of one of LLVM's back ends. See docs/reference/targets.md.
#include "engine/target/generator/machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

static cl::OptionCategory category("Description");
static cl::opt<std::string> triple_option(cl::Positional, cl::Required, cl::desc("TRIPLE"),
                                          cl::cat(category));
static cl::opt<std::string> name("name", cl::desc("What passwalk calls the target"),
                                 cl::cat(category));
static cl::opt<std::string> cpu("cpu", cl::desc("As llc's -mcpu"), cl::cat(category));
static cl::opt<std::string> features("features", cl::desc("As llc's -mattr"), cl::cat(category));
static cl::opt<std::string> abi("abi", cl::desc("As llc's -target-abi"), cl::cat(category));
static cl::list<std::string> variants("variants", cl::CommaSeparated,
                                      cl::desc("Features that change the registers or spill code"),
                                      cl::cat(category));
static cl::list<std::string> abis("other-abis", cl::CommaSeparated,
                                  cl::desc("Other values of -target-abi to cover"),
                                  cl::cat(category));
static cl::list<std::string> triples("other-architectures", cl::CommaSeparated,
                                     cl::desc("Other triples to cover"), cl::cat(category));
static cl::list<std::string> architectures("architectures", cl::CommaSeparated,
                                           cl::desc("How the triples that it serves begin"),
                                           cl::cat(category));
static cl::list<std::string> optional("optional", cl::CommaSeparated,
                                      cl::desc("Features without which there are fewer registers"),
                                      cl::cat(category));
static cl::list<std::string> lines("line", cl::desc("A line to add, for what LLVM cannot be asked"),
                                   cl::cat(category));
static cl::opt<bool> outline("outline", cl::desc("Only the bank and width of each class"),
                             cl::cat(category));
static cl::list<std::string> attributes("attributes", cl::CommaSeparated,
                                        cl::desc("Quoted attributes of a function to cover"),
                                        cl::cat(category));
static cl::list<std::string>
    reserving("reserving", cl::CommaSeparated,
              cl::desc("FEATURE:REGISTER, for a feature that this LLVM lacks"), cl::cat(category));
static cl::opt<std::string> skipped("no-rewrites", cl::init("^$"),
                                    cl::desc("A pattern for opcodes whose rewrites to leave out"),
                                    cl::cat(category));
static cl::opt<std::string> unfit("no-spills", cl::init("^$"),
                                  cl::desc("A pattern for spill code to leave out"),
                                  cl::cat(category));

// Clues stand at the top, where they are found without reading the rest.
static void write_lines(bool clues) {
    for (StringRef line : lines)
        if (line.starts_with("clues ") == clues)
            outs() << line << "\n";
}

int main(int count, char **arguments) {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    cl::HideUnrelatedOptions(category);
    cl::ParseCommandLineOptions(count, arguments, "Describes an LLVM back end for passwalk\n");

    Triple triple(Triple::normalize(triple_option));
    std::string problem;
    const Target *back_end = TargetRegistry::lookupTarget(triple, problem);
    if (!back_end) {
        errs() << triple_option << ": " << problem << "\n";
        return 1;
    }
    TargetOptions options;
    options.MCOptions.ABIName = abi;
    std::unique_ptr<TargetMachine> target(
        back_end->createTargetMachine(triple, cpu, features, options, Reloc::PIC_));
    Machine machine(*target, features);

    outs() << "passwalk-target 1\n# Generated from LLVM " << LLVM_VERSION_MAJOR
           << ". See docs/reference/targets.md.\n"
           << "target " << (name.empty() ? triple.getArchName() : StringRef(name))
           << " triple=" << triple.str()
           << " stack-alignment=" << machine.subtarget.getFrameLowering()->getStackAlign().value()
           << (machine.subtarget.enableSubRegLiveness() && !outline ? " tracks-lanes" : "") << "\n";
    if (!architectures.empty())
        outs() << "architectures " << join(architectures, " ") << "\n";
    write_lines(true);
    if (outline) {
        write_outline(machine);
        outs() << "end\n";
        return 0;
    }
    Unlisted unlisted = {abis, triples, attributes, reserving, variants, optional, architectures};
    outs() << "\n";
    write_registers(machine);
    outs() << "\n";
    write_opcodes(machine);
    write_variants(machine, unlisted, Regex(unfit));
    outs() << "\n";
    write_rules(machine, unlisted);
    outs() << "\n";
    write_lines(false);
    write_rewrites(machine, Regex(skipped));
    outs() << "end\n";
    return 0;
}
