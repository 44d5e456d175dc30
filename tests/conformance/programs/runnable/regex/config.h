// What Oniguruma's own build would find out about the machine.
#define HAVE_STDINT_H 1
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_VOIDP __SIZEOF_POINTER__
