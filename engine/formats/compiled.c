#include "engine/formats/compiled.h"

#include "engine/formats/mir/mir.h"
#include "engine/formats/toolchain.h"

static bool compile(Module *module, const char *path, SourceLanguage language,
                    const Progress *progress, Error *error) {
    const InputOptions *input = &module->options;
    ToolchainOptions options = {.clang = input->clang,
                                .llc = input->llc,
                                .triple = module->target ? module->target->triple : NULL,
                                .clang_flags = input->clang_flags,
                                .clang_flag_count = input->clang_flag_count,
                                .llc_flags = input->llc_flags,
                                .llc_flag_count = input->llc_flag_count,
                                .used_llc = &module->llc,
                                .function = input->function};
    Text mir = {0};
    if (!toolchain_compile(path, text_string(&module->text), module->text.length, language,
                           &options, progress, &mir, error)) {
        text_free(&mir);
        return false;
    }
    text_free(&module->text);
    module->text = mir;

    // From here on, lines are those of the MIR.
    const char *source = module->file;
    Text name = {0};
    text_format(&name, "%s (as MIR)", source);
    module->file = arena_string(&module->arena, name.bytes, name.length);
    text_free(&name);
    if (!mir_open(module, NULL, progress, error))
        return false;
    return module->functions.count ||
           fail_at(error, (Location){.file = source},
                   "it compiles to no function; unused static and inline functions are dropped");
}

bool compiled_open_c(Module *module, const char *path, const Progress *progress, Error *error) {
    return compile(module, path, SOURCE_C, progress, error);
}

bool compiled_open_cxx(Module *module, const char *path, const Progress *progress, Error *error) {
    return compile(module, path, SOURCE_CXX, progress, error);
}

bool compiled_open_ir(Module *module, const char *path, const Progress *progress, Error *error) {
    return compile(module, path, SOURCE_LLVM_IR, progress, error);
}
