// Inserting a store, and removing one.
#include "engine/ir/edit.h"
#include "engine/passes/edits/editor.h"
#include "engine/target/teaching.h"

#include <ctype.h>
#include <string.h>

// address = value | value "+" value | value "-" NUMBER
static bool take_address(Editor *editor, const char *address, const Block *block,
                         const Instruction *next, Operand *operands) {
    size_t length = 1 + strcspn(address + 1, "+-");
    OWNED char *base = memory_string(address);
    base[length] = '\0';
    const char *offset = address[length] ? address + length + (address[length] == '+') : "0";
    if (!*offset || (*offset == '-' && !isdigit((unsigned char)offset[1])))
        return refuse(editor, "{} is no address; give one such as p, p+q or p-8", address);
    return take_value(editor, base, NULL, block, next, &operands[0]) &&
           take_value(editor, offset, NULL, block, next, &operands[1]);
}

bool insert_new_store(Editor *editor, const char *const *arguments) {
    Function *function = editor->function;
    Block *block;
    Instruction *next = take_line(editor, arguments[0], &block);
    bool bril = is_bril(function);
    Operand operands[3];
    uint32_t count = bril ? 2 : 3;
    if (!next ||
        !(bril ? take_value(editor, arguments[1], "ptr", block, next, operands)
               : take_address(editor, arguments[1], block, next, operands)) ||
        !take_value(editor, arguments[2], NULL, block, next, &operands[count - 1]))
        return false;
    uint32_t opcode = teaching_opcode(function->target, bril ? DO_STORE : DO_WRITE_CELL);
    Instruction *store = edit_insert_new(function, next, opcode, operands, count);
    updater_note_inserted(&editor->updater, store);
    explain_edit(editor, "Insert `{}` in {}. It makes the state {}, from one yet to be found.",
                 store, block, state_name(&editor->updater, store->id));
    return true;
}

bool remove_store(Editor *editor, const char *const *arguments) {
    Function *function = editor->function;
    Updater *updater = &editor->updater;
    Block *block;
    Instruction *store = take_line(editor, arguments[0], &block);
    if (!store)
        return false;
    if (store == block->end)
        return refuse(editor, "{} has no line there", block);
    uint32_t operation = teaching_operation(function->target, store->opcode);
    if (operation != DO_WRITE_CELL && operation != DO_STORE)
        return refuse(editor, "`{}` is not a store", store);
    MemoryState before = access_at(&updater->ssa, store->id)->reads;
    updater_note_removed(updater, store);
    edit_remove(function, store);
    explain_edit(editor, "Remove `{}`. What read its state {} now reads {}, which it followed.",
                 store, state_name(updater, store->id), state_name(updater, before));
    return true;
}
