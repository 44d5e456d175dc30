long double unsupported(long double a, long double b) {
    return a * b + a;
}
