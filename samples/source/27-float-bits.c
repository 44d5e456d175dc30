// Float bits: copy sources (x86-64)
// Each branch moves an integer into a float register, and the end moves it back. copy-source
// follows that last move through the PHI to the two integers, and reads those instead.
// `origin %12` shows the chain.
// .passes copy-source,phi-elim,two-address,intervals,coalesce,allocate,rewrite,check
// target: x86_64
// stop-before: peephole-opt

typedef union {
    unsigned bits;
    float real;
} Word;

unsigned exponent(unsigned first, unsigned second, int which, float *out) {
    float value;
    if (which) {
        value = (Word){first | 0x3F800000}.real;
        out[0] = value + value;
    } else {
        value = (Word){second << 8}.real;
        out[1] = value * value;
    }
    out[2] += value;
    return (Word){.real = value}.bits >> 23;
}
