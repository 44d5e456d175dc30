// RISC-V vector tuples and register groups, whose lanes LLVM tracks by default.
#include <riscv_vector.h>

#define WITH_VECTORS __attribute__((target("arch=+v")))

WITH_VECTORS void swap_channels(float *pixels, size_t count) {
    for (size_t step; count; count -= step, pixels += 3 * step) {
        step = __riscv_vsetvl_e32m1(count);
        vfloat32m1x3_t channels = __riscv_vlseg3e32_v_f32m1x3(pixels, step);
        vfloat32m1_t first = __riscv_vget_v_f32m1x3_f32m1(channels, 0);
        vfloat32m1_t last = __riscv_vget_v_f32m1x3_f32m1(channels, 2);
        if (*pixels > 0) {
            channels = __riscv_vset_v_f32m1_f32m1x3(channels, 0, last);
            __riscv_vsseg3e32_v_f32m1x3(pixels - 64, channels, step);
        }
        channels = __riscv_vset_v_f32m1_f32m1x3(channels, 2, __riscv_vfadd(first, last, step));
        __riscv_vsseg3e32_v_f32m1x3(pixels, channels, step);
    }
}

WITH_VECTORS void fold_quarters(int *values, size_t length, int rounds) {
    vint32m4_t group = __riscv_vle32_v_i32m4(values, length);
    for (int round = 0; round < rounds; round++) {
        vint32m1_t low = __riscv_vget_v_i32m4_i32m1(group, 0);
        vint32m1_t high = __riscv_vget_v_i32m4_i32m1(group, 3);
        group = __riscv_vset_v_i32m1_i32m4(group, 3, __riscv_vmul(low, high, length));
        if (round & 2)
            __riscv_vse32_v_i32m4(values + round, group, length);
    }
}

// Its halves never meet, and the last that it is given is never read.
WITH_VECTORS void unrelated_halves(int *values, size_t length, int rounds) {
    vint32m1x2_t pair = __riscv_vundefined_i32m1x2();
    pair = __riscv_vset_v_i32m1_i32m1x2(pair, 0, __riscv_vle32_v_i32m1(values, length));
    pair = __riscv_vset_v_i32m1_i32m1x2(pair, 1, __riscv_vle32_v_i32m1(values + 64, length));
    for (int round = 0; round < rounds; round++) {
        vint32m1_t low = __riscv_vget_v_i32m1x2_i32m1(pair, 0);
        __riscv_vse32_v_i32m1(values + round, __riscv_vget_v_i32m1x2_i32m1(pair, 1), length);
        pair = __riscv_vset_v_i32m1_i32m1x2(pair, 0, __riscv_vmul(low, low, length));
    }
    vint32m1_t low = __riscv_vget_v_i32m1x2_i32m1(pair, 0);
    if (rounds & 1)
        pair = __riscv_vset_v_i32m1_i32m1x2(pair, 1, __riscv_vadd(low, rounds, length));
    __riscv_vse32_v_i32m1(values, __riscv_vget_v_i32m1x2_i32m1(pair, 0), length);
}
