#define _GNU_SOURCE // for MADV_HUGEPAGE
#include "engine/base/pages.h"

#include "engine/base/memory.h"

#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// The heap is grown by one block, which is marked and given back to malloc. None of it is touched.
void prefer_large_pages(void) {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
    enum { LARGE_PAGE = 2 << 20, MARKED = 15 * LARGE_PAGE };
    mallopt(M_MMAP_THRESHOLD, MARKED + LARGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 2 * MARKED);
    OWNED char *block = malloc(MARKED);
    if (block)
        madvise(block + -(uintptr_t)block % LARGE_PAGE, MARKED - LARGE_PAGE, MADV_HUGEPAGE);
#endif
}
