// Works out a program's machine from its dialect, its directives and the registers that it names.
#include "engine/formats/textbook/program.h"

#include <ctype.h>
#include <stdio.h>

enum { USUAL_REGISTER_COUNT = 4, LONGEST_REGISTER_NAME = 16 };

typedef struct RegisterFile {
    Program *program;
    TeachingMachine machine;
    NameTable numbers; // of the machine's registers, by name
    TermList named;    // the registers in the code
    Error *error;
} RegisterFile;

typedef struct RegisterName {
    char text[LONGEST_REGISTER_NAME + 1]; // in lower case; empty if no register could be called so
} RegisterName;

uint32_t machine_register_number(const char *text, size_t length) {
    size_t letter = text[0] == '$';
    if (length < letter + 2 || (text[letter] != 'r' && text[letter] != 'R'))
        return 0;
    uint32_t number = 0;
    for (size_t index = letter + 1; index < length; index++) {
        if (text[index] < '0' || text[index] > '9' || number > MOST_TEACHING_REGISTERS)
            return 0;
        number = number * 10 + (uint32_t)(text[index] - '0');
    }
    return number <= MOST_TEACHING_REGISTERS ? number : 0;
}

static uint32_t usual_number(const char *text) {
    return machine_register_number(text, strlen(text));
}

static RegisterName name_of(const char *text) {
    RegisterName name = {{0}};
    text += *text == '$' || *text == '%';
    if (usual_number(text)) {
        (void)snprintf(name.text, sizeof name.text, "r%u", usual_number(text));
        return name;
    }
    for (size_t index = 0; text[index]; index++) {
        int letter = (unsigned char)text[index];
        if (index == LONGEST_REGISTER_NAME || letter > '~' ||
            !(index ? isalnum(letter) || letter == '_' : isalpha(letter)))
            return (RegisterName){{0}};
        name.text[index] = (char)tolower(letter);
    }
    return name;
}

// 0 if the machine has no such register.
static uint32_t number_of(const RegisterFile *file, const char *text) {
    RegisterName name = name_of(text);
    uint32_t number = names_find(&file->numbers, name.text, strlen(name.text));
    return number == NAME_ABSENT ? 0 : number;
}

static void add_name(RegisterFile *file, const char *text) {
    if (number_of(file, text))
        return;
    const char *name = arena_format(&file->program->module->arena, "%s", name_of(text).text);
    vector_push(&file->machine.names, name);
    names_intern(&file->numbers, name, file->machine.names.count);
}

static bool check_name(const RegisterFile *file, const Term *term) {
    const char *own = file->program->dialect->registers;
    RegisterName name = name_of(term->text);
    if (own && !(*name.text && words_contain(own, name.text)))
        return fail_at(file->error, term->location, "there is no %s: the registers are %s",
                       term->text, own);
    return (*name.text && strcmp(name.text, "noreg") != 0) ||
           fail_at(
               file->error, term->location,
               "%s cannot name a register: that takes a letter, then up to %d letters and digits",
               term->text, LONGEST_REGISTER_NAME - 1);
}

static bool add_listed(RegisterFile *file) {
    vector_each (const Term, term, &file->program->registers) {
        if (!check_name(file, term))
            return false;
        if (number_of(file, term->text))
            return fail_at(file->error, term->location, "%s is already listed", term->text);
        add_name(file, term->text);
    }
    for (const char *at = file->program->dialect->registers; at && *at; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        add_name(file, arena_string(&file->program->module->arena, at, length));
        at += length;
    }
    return true;
}

// Where the file writes registers without their $, a name is one if a directive lists it, or if
// it is like r1.
static bool find_named(RegisterFile *file) {
    const Program *program = file->program;
    OWNED NameTable saved = {0};
    vector_each (const Term, term, &program->callee_saved)
        names_intern(&saved, term->text, 0);
    vector_each (const Routine, routine, &program->routines) {
        OWNED TermList terms = routine_terms(routine);
        vector_each (Term *, item, &terms) {
            Term *term = *item;
            if (term->kind == TERM_NAME && program->plain_registers &&
                !program->dialect->registers &&
                (usual_number(term->text) || number_of(file, term->text) ||
                 names_find(&saved, term->text, strlen(term->text)) != NAME_ABSENT))
                term->kind = TERM_REGISTER;
            if (term->kind != TERM_REGISTER)
                continue;
            if (!check_name(file, term))
                return false;
            vector_push(&file->named, term);
        }
    }
    return true;
}

// With no list, the machine has the unusual names first, and then r1, r2 and so on. Returns how
// many registers it takes to have them all.
static uint32_t add_unlisted(RegisterFile *file) {
    OWNED TermList terms = {0};
    vector_each (Term *, term, &file->named)
        vector_push(&terms, *term);
    vector_each (Term, term, &file->program->callee_saved)
        vector_push(&terms, term);
    uint32_t highest = 0;
    vector_each (Term *, term, &terms) {
        highest = MAXIMUM(highest, usual_number((*term)->text));
        if (!usual_number((*term)->text) && file->machine.names.count < MOST_TEACHING_REGISTERS)
            add_name(file, (*term)->text);
    }
    return MINIMUM(file->machine.names.count + highest, MOST_TEACHING_REGISTERS);
}

static bool choose_registers(RegisterFile *file) {
    const Program *program = file->program;
    const Dialect *dialect = program->dialect;
    TeachingMachine *machine = &file->machine;
    uint32_t needed = machine->names.count ? 0 : add_unlisted(file);
    uint32_t asked = program->module->options.register_count;
    machine->allocatable = asked                     ? asked
                           : program->register_count ? program->register_count
                           : dialect->registers      ? dialect->allocatable
                                                     : MAXIMUM(USUAL_REGISTER_COUNT, needed);
    if (machine->allocatable < FEWEST_TEACHING_REGISTERS)
        return fail_usage(file->error, "-k must be at least %d here: x = y + z reads two registers",
                          FEWEST_TEACHING_REGISTERS);
    if (dialect->registers)
        return machine->allocatable <= machine->names.count ||
               (asked ? fail_usage : fail)(file->error, "%s has only %u registers for variables",
                                           dialect->title, machine->names.count);
    for (uint32_t number = 1; machine->names.count < machine->allocatable; number++)
        add_name(file, arena_format(&program->module->arena, "r%u", number));
    machine->names.count = machine->allocatable;
    return true;
}

static bool resolve(const RegisterFile *file, Term *term) {
    uint32_t count = file->machine.names.count;
    if ((term->number = number_of(file, term->text)) && term->number <= count)
        return true;
    return fail_at(file->error, term->location, "there is no %s: %s gives the machine %u registers",
                   term->text, file->program->module->options.register_count ? "-k" : ".registers",
                   count);
}

static bool choose_callee_saved(RegisterFile *file) {
    const Program *program = file->program;
    const char *own = program->dialect->callee_saved;
    Bits *saved = &file->machine.callee_saved;
    uint32_t count = file->machine.names.count;
    OWNED Bits named = {0};
    vector_each (Term *, term, &file->named) {
        if (!resolve(file, *term))
            return false;
        bits_add(&named, (uint32_t)(*term)->number);
    }
    // -k may cut the list short; the file's own count may not.
    vector_each (Term, term, &program->callee_saved) {
        if (!program->module->options.register_count && !resolve(file, term))
            return false;
        bits_add(saved, number_of(file, term->text));
    }
    for (uint32_t number = 1; !program->lists_callee_saved && number <= count; number++)
        if (own ? words_contain(own, file->machine.names.items[number - 1])
                : number > count - count / 2 && !bits_has(&named, number))
            bits_add(saved, number);
    return true;
}

static void register_file_free(RegisterFile *file) {
    vector_free(&file->machine.names, &file->machine.callee_saved, &file->named);
    names_free(&file->numbers);
}

// An answer has its problem's machine, whatever its own directives say.
static bool use_given_machine(Program *program, Error *error) {
    const Target *target = program->module->target;
    if (strcmp(target->name, TEACHING_TARGET) != 0)
        return fail_at(error, (Location){.file = program->module->file},
                       "this is for the teaching machine, and the problem is not");
    RegisterFile file = {.program = program, .error = error};
    for (uint32_t number = 1; number < target->registers.count; number++)
        add_name(&file, target->registers.items[number].name);
    bool good = find_named(&file);
    vector_each (Term *, term, &file.named)
        good = good && (((*term)->number = number_of(&file, (*term)->text)) ||
                        fail_at(error, (*term)->location,
                                "there is no %s: the problem's machine has %u registers",
                                (*term)->text, file.machine.names.count));
    register_file_free(&file);
    return good;
}

bool build_machine(Program *program, Error *error) {
    Module *module = program->module;
    if (module->options.machine)
        return use_given_machine(program, error);
    module->any_register_count =
        !module->options.register_count && !program->register_count && !program->dialect->registers;
    RegisterFile file = {
        .program = program, .machine.two_address = program->dialect->two_address, .error = error};
    bool good = add_listed(&file);
    vector_each (const Term, term, &program->callee_saved)
        good = good && check_name(&file, term);
    if (good && find_named(&file) && choose_registers(&file) && choose_callee_saved(&file))
        program->module->target = target_teaching(&file.machine, error);
    register_file_free(&file);
    return program->module->target;
}
