// Runs one x86-64 instruction on given registers and a stack slot, for check_rewrites.py.
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, CELL = 32 };

static sigjmp_buf escape;

static void on_fault(int signal_number) {
    siglongjmp(escape, signal_number);
}

// clang-format off
#define EACH_GENERAL(move) \
    move(0, rax) move(1, rcx) move(2, rdx) move(3, rsi) move(4, r8) move(5, r9) move(6, r10)
#define EACH_VECTOR(move) move(7, ymm0) move(8, ymm1) move(9, ymm2) move(10, ymm3) move(11, ymm4)
#define LOAD(cell, name) "mov 32*" #cell "(%[cells]), %%" #name "\n"
#define STORE(cell, name) "mov %%" #name ", 32*" #cell "(%[cells])\n"
#define LOAD_VECTOR(cell, name) "vmovdqu 32*" #cell "(%[cells]), %%" #name "\n"
#define STORE_VECTOR(cell, name) "vmovdqu %%" #name ", 32*" #cell "(%[cells])\n"

static void call(void (*code)(void), uint8_t *cells, uint8_t *slot) {
    __asm__ volatile(EACH_GENERAL(LOAD) EACH_VECTOR(LOAD_VECTOR)
                     "push 32*12(%[cells])\n popf\n call *%[code]\n pushf\n pop 32*12(%[cells])\n"
                     EACH_GENERAL(STORE) EACH_VECTOR(STORE_VECTOR)
                     :
                     : [code] "r"(code), [cells] "b"(cells), "D"(slot)
                     : "rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "xmm0", "xmm1", "xmm2",
                       "xmm3", "xmm4", "cc", "memory");
}
// clang-format on

// `cells` holds the registers above, the flags and the slot, 32 bytes to each. The slot ends `gap`
// bytes before a page that cannot be touched. Returns the signal that the instruction raised, or 0.
int execute(void (*code)(void), uint8_t *cells, int size, int gap) {
    static uint8_t *page;
    if (!page) {
        page = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(page + PAGE, PAGE, PROT_NONE);
        signal(SIGILL, on_fault);
        signal(SIGFPE, on_fault);
        signal(SIGSEGV, on_fault);
    }
    int raised = sigsetjmp(escape, 1);
    if (raised)
        return raised;
    uint8_t *slot = page + PAGE - gap - size;
    memcpy(slot, cells + 13 * CELL, size);
    call(code, cells, slot);
    memcpy(cells + 13 * CELL, slot, size);
    return 0;
}
