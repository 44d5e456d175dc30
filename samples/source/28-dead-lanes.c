// Dead lanes: parts that hold nothing (AArch64 NEON)
// LD2 into one element works on two whole 128-bit registers, so these 64-bit halves are widened
// first. dead-lanes follows which lanes are defined and which are used, and flags the rest.
// .lanes on
// target: aarch64
// stop-before: detect-dead-lanes

#include <arm_neon.h>

void patch_left(short *out, const short *stereo, const short *patch) {
    int16x4x2_t channels = vld2_s16(stereo);
    channels = vld2_lane_s16(patch, channels, 1);
    vst1_s16(out, channels.val[0]);
}
