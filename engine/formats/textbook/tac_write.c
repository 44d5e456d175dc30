// Writes a file that tac_open() reads back.
#include "engine/formats/textbook/tac.h"

void tac_write_directives(Text *text, const Module *module, Wishes wishes) {
    uint32_t count = teaching_register_count(module->target), saved = 0;
    text_format(text, ".registers %u\n.callee-saved", count);
    for (Register reg = 1; reg <= count; reg++)
        if (is_callee_saved(module->target, reg))
            text_format(text, "%s $r%u", saved++ ? "," : "", reg);
    text_add(text, saved ? "\n" : " none\n");
    if (wishes.allocator)
        text_format(text, ".allocator %s\n", wishes.allocator);
    if (wishes.late_phis)
        text_add(text, ".phi late\n");
    for (uint32_t index = 0; index < module->arguments.count; index++)
        text_format(text, "%s %s", index ? "," : ".arguments", module->arguments.items[index]);
    text_add(text, module->arguments.count ? "\n" : "");
}

void tac_write_function(Text *text, const Function *function) {
    const Signature *signature = function->signature;
    text_format(text, "\nfunc %s(", function->name);
    for (uint32_t index = 0; index < signature->parameters.count; index++)
        text_format(text, "%s%s", index ? ", " : "", signature->parameters.items[index].name);
    text_add(text, "):\n");
    print_blocks(text, function);
}
