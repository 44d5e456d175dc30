// Greatest common divisor (x86-64)
// Euclid's loop, as clang compiles it. Two PHIs carry a and b round the loop, and each becomes
// copies. The division wants its operands in $eax and $edx.
// target: x86_64

int gcd(int a, int b) {
    while (b != 0) {
        int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}
