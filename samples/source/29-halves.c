// Halves: independent lanes (RISC-V vectors)
// The program keeps two vectors in one pair of registers, but no instruction takes the pair.
// rename-subregs finds that, and gives each its own register. The passes end there, as scalable
// vectors are not allocated.
// .passes dead-lanes,phi-elim,two-address,intervals,coalesce,rename-subregs,check
// target: riscv64

#include <riscv_vector.h>

__attribute__((target("arch=+v"))) void square_and_fill(int *values, size_t length, long rounds) {
    vint32m1x2_t pair = __riscv_vcreate_v_i32m1x2(__riscv_vle32_v_i32m1(values, length),
                                                  __riscv_vle32_v_i32m1(values + 64, length));
    do {
        vint32m1_t low = __riscv_vget_v_i32m1x2_i32m1(pair, 0);
        __riscv_vse32_v_i32m1(values + rounds, __riscv_vget_v_i32m1x2_i32m1(pair, 1), length);
        low = __riscv_vmul(low, low, length);
        __riscv_vse32_v_i32m1(values, low, length);
        pair = __riscv_vset_v_i32m1_i32m1x2(pair, 0, low);
    } while (--rounds);
}
