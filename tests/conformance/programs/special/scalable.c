#ifdef __aarch64__
#include <arm_sve.h>

svint32_t unsupported(svint32_t a, svint32_t b) {
    return svadd_x(svptrue_b32(), a, b);
}
#else
#include <riscv_vector.h>

vint32m1_t unsupported(vint32m1_t a, vint32m1_t b, size_t length) {
    return __riscv_vadd_vv_i32m1(a, b, length);
}
#endif
