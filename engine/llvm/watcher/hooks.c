// LLVM's library calls its own functions directly, so the loader cannot put another in their place.
// Instead a function's first bytes become a jump, and are put back while the function itself runs.
// That is far quicker than a stop in a debugger, and needs no permission to trace a process.
#define _GNU_SOURCE
#include "engine/llvm/watcher/watcher.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FUNCTION_ALIGNMENT = 16 };

static const char *obstacle;

const char *hook_obstacle(void) {
    return obstacle;
}

Procedure *find_procedure(const char *symbols) {
    while (*symbols) {
        char symbol[256];
        int length = (int)strcspn(symbols, " ");
        (void)snprintf(symbol, sizeof symbol, "%.*s", length, symbols);
        void *found = dlsym(RTLD_DEFAULT, symbol);
        if (found)
            return (Procedure *)found;
        symbols += length + (symbols[length] == ' ');
    }
    obstacle = obstacle ? obstacle : "symbols";
    return NULL;
}

bool hook_prepare(Hook *hook, Procedure *original, Procedure *stand_in) {
#ifndef __x86_64__
    obstacle = "processor";
#endif
    // Only where functions are aligned is even the shortest sure to have room for the jump.
    if (!obstacle && (Raw)original % FUNCTION_ALIGNMENT)
        obstacle = "symbols";
    if (obstacle)
        return false;
    Raw page = (Raw)original & -(Raw)sysconf(_SC_PAGESIZE);
    if (mprotect((void *)page, (Raw)original + JUMP_SIZE - page,
                 PROT_READ | PROT_WRITE | PROT_EXEC)) {
        obstacle = "permission";
        return false;
    }
    *hook = (Hook){.stand_in = stand_in, .original = original};
    memcpy(hook->displaced, (void *)original, JUMP_SIZE);
    return true;
}

void hook_arm(Hook *hook, bool armed) {
    // movabs $stand_in, %r11; jmp *%r11
    unsigned char jump[JUMP_SIZE] = {0x49, 0xBB, [10] = 0x41, 0xFF, 0xE3};
    memcpy(jump + 2, (void *)&hook->stand_in, sizeof hook->stand_in);
    if (hook->original && hook->armed != armed)
        memcpy((void *)hook->original, armed ? jump : hook->displaced, JUMP_SIZE);
    hook->armed = armed;
}

Raw hook_call_original(Hook *hook, PARAMETERS) {
    hook_arm(hook, false);
    Raw result = hook->original(ARGUMENTS);
    hook_arm(hook, true);
    return result;
}
