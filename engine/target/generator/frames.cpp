// The registers that a stack frame takes for itself.
#include "engine/target/generator/machine.h"

using namespace llvm;

BitVector frame_pointer(const TargetMachine &target, const std::string &features) {
    Machine framed(target, features, true);
    BitVector without = framed.registers.getReservedRegs(framed.function);
    framed.function.getFunction().addFnAttr("frame-pointer", "all");
    MachineFrameInfo &frame = framed.function.getFrameInfo();
    frame.setFrameAddressIsTaken(true);
    return framed.registers.getReservedRegs(framed.function).reset(without);
}

BitVector reserved_when_realigned(const TargetMachine &target, const std::string &features,
                                  bool variable_sized, unsigned call_size) {
    Machine machine(target, features, true);
    MachineFrameInfo &frame = machine.function.getFrameInfo();
    if (variable_sized)
        frame.CreateVariableSizedObject(Align(1), nullptr);
    frame.CreateStackObject(256, Align(256), false);
    frame.setMaxCallFrameSize(call_size);
    // Realigning is only possible while the reserved registers are not yet frozen, or hold these.
    for (unsigned physical = 1; physical < machine.registers.getNumRegs(); physical++)
        machine.function.getRegInfo().reserveReg(physical, &machine.registers);
    return machine.registers.getReservedRegs(machine.function);
}

// The most bytes of arguments that a call may put on the stack before `exceeds` holds, if it ever
// does.
static std::string largest_call(const std::function<bool(unsigned)> &exceeds) {
    auto sizes = seq<unsigned>(1, UINT16_MAX);
    auto first = partition_point(sizes, std::not_fn(exceeds));
    return first == sizes.end() ? "" : std::to_string(*first - 1);
}

std::string frame_line(const Machine &machine) {
    const TargetMachine &target = machine.target;
    BitVector pointer = frame_pointer(target, machine.features);
    BitVector base = reserved_when_realigned(target, machine.features, true);
    base.reset(pointer).reset(machine.registers.getReservedRegs(machine.function));
    auto needs_pointer = [&](unsigned size) {
        Machine caller(target, machine.features);
        caller.function.getFrameInfo().setMaxCallFrameSize(size);
        return caller.subtarget.getFrameLowering()->hasFP(caller.function);
    };
    auto needs_base = [&](unsigned size) {
        return reserved_when_realigned(target, machine.features, false, size).anyCommon(base);
    };
    return "frame" + field("frame-pointer", machine.list(pointer)) +
           field("base-pointer", machine.list(base)) +
           field("largest-plain-call", largest_call(needs_pointer)) +
           field("largest-fixed-call", largest_call(needs_base)) + "\n";
}
