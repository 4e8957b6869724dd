// Usage: loops [--mark] LENGTH [PATTERN...]
//
// The kernels of LoopKernels.java, with the inputs and the output of Loops.java. As in Java, arrays may
// overlap.
#include <math.h>
#include <regex.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PERIOD = 1 << 17, CHECKED_LENGTH = 5000, ROUNDS = 7, ROUND_NANOS = 3000000 };

// Each is a letter in a kernel's list of arrays. The last four are bytes and chars of text, and bytes of
// digits without and with commas.
typedef enum {
    BYTES = 'b',
    SHORTS = 's',
    INTS = 'i',
    LONGS = 'l',
    FLOATS = 'f',
    DOUBLES = 'd',
    TEXT = 't',
    CHARS = 'c',
    DIGITS = '1',
    NUMBERS = ','
} Content;

typedef struct Arrays {
    void *a, *b, *c, *d;
} Arrays;

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static int64_t bits_of(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

typedef uint8_t u8;
typedef uint16_t u16;

// Its name; its arrays, each a Content and a multiple of the length, in capitals if it starts as zeros; the
// index of its output or -1; their C types; and its body.
// clang-format off
#define KERNELS(X) \
    X(Grey, "b3B1", 1, u8, u8, u8, u8, EACH b[i] = (u8)((77 * a[3 * i] + 150 * a[3 * i + 1] + 29 * a[3 * i + 2]) >> 8);) \
    X(Brighten, "b1B1", 1, u8, u8, u8, u8, int amount = opaque(40); EACH b[i] = (u8)clamp(a[i] + amount, 0, 255);) \
    X(AlphaBlend, "b1b1b1B1", 3, u8, u8, u8, u8, EACH d[i] = (u8)((a[i] * c[i] + b[i] * (255 - c[i])) / 255);) \
    X(Threshold, "b1B1", 1, u8, u8, u8, u8, EACH b[i] = a[i] > 100 ? 255 : 0;) \
    X(BoxBlur, "b+B+", 1, u8, u8, u8, u8, EACH b[i + 1] = (u8)((a[i] + a[i + 1] + a[i + 2]) / 3);) \
    X(Difference, "b1b1", -1, u8, u8, u8, u8, int sum = 0; EACH sum += abs(a[i] - b[i]); return sum;) \
    X(Unpack, "i1B3", 1, int, u8, u8, u8, \
      EACH { int pixel = a[i]; b[3 * i] = (u8)(pixel >> 16); b[3 * i + 1] = (u8)(pixel >> 8); b[3 * i + 2] = (u8)pixel; } return 3 * n;) \
    X(Mirror, "i1", 0, int, u8, u8, u8, for (long i = 0, j = n - 1; i < j; i++, j--) { int pixel = a[i]; a[i] = a[j]; a[j] = pixel; }) \
    X(Histogram, "b1I#", 1, u8, int, u8, u8, EACH b[a[i]]++;) \
    X(UpperCase, "c1C1", 1, u16, u16, u8, u8, EACH b[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i];) \
    X(CountLines, "t1", -1, u8, u8, u8, u8, int lines = 0; EACH lines += a[i] == '\n'; return lines;) \
    X(FindQuote, "t1", -1, u8, u8, u8, u8, if (is_first) a[n - 1] = '"'; EACH if (a[i] == '"' || a[i] == '\\') return i; return -1;) \
    X(Widen, "t1C1", 1, int8_t, u16, u8, u8, long i = 0; for (; i < n && a[i] >= 0; i++) b[i] = (u16)a[i]; return i;) \
    X(CountWords, "t1", -1, int8_t, u8, u8, u8, \
      int words = 0; int in_word = 0; EACH { int is_letter = a[i] > ' '; words += is_letter && !in_word; in_word = is_letter; } return words;) \
    X(StringVowels, "t1", -1, u8, u8, u8, u8, \
      int vowels = 0; EACH vowels += a[i] == 'a' || a[i] == 'e' || a[i] == 'i' || a[i] == 'o' || a[i] == 'u'; return vowels;) \
    X(Hash, "c1", -1, u16, u8, u8, u8, uint32_t hash = 0; EACH hash = 31 * hash + a[i]; return (int)hash;) \
    X(Replace, "t1", 0, u8, u8, u8, u8, \
      static u8 from = ' '; u8 old = from; u8 to = from ^= ' ' ^ '_'; EACH if (a[i] == old) a[i] = to;) \
    X(Mismatch, "c1C1", -1, u16, u16, u8, u8, \
      if (is_first) { memcpy(b, a, 2 * (size_t)n); b[n - 1]++; } EACH if (a[i] != b[i]) return a[i] - b[i];) \
    X(Sum, "i1", -1, uint32_t, u8, u8, u8, uint32_t sum = 0; EACH sum += a[i]; return (int)sum;) \
    X(LongSum, "i1", -1, int, u8, u8, u8, int64_t sum = 0; EACH sum += a[i]; return sum;) \
    X(CountIf, "i1", -1, int, u8, u8, u8, int limit = opaque(1000); int count = 0; EACH count += a[i] > limit; return count;) \
    X(Select, "i1i1I1", 2, int, uint32_t, uint32_t, u8, EACH c[i] = a[i] > 0 ? (uint32_t)a[i] + b[i] : b[i] - 1;) \
    X(Maximum, "i1", -1, int, u8, u8, u8, int max = INT32_MIN; EACH if (a[i] > max) max = a[i]; return max;) \
    X(ArgMax, "f1", -1, float, u8, u8, u8, long best = 0; float max = a[0]; EACH if (a[i] > max) { max = a[i]; best = i; } return best;) \
    X(Stencil, "f+F+", 1, float, float, u8, u8, EACH b[i + 1] = 0.25f * a[i] + 0.5f * a[i + 1] + 0.25f * a[i + 2];) \
    X(ByteDot, "b1b1", -1, int8_t, int8_t, u8, u8, uint32_t sum = 0; EACH sum += (uint32_t)(a[i] * b[i]); return (int)sum;) \
    X(Saxpy, "f1f1F1", 2, float, float, float, u8, float k = (float)opaque(3) / 2; EACH c[i] = k * a[i] + b[i];) \
    X(Norm, "f1f1D1", 2, float, float, double, u8, EACH c[i] = sqrt((double)a[i] * a[i] + (double)b[i] * b[i]);) \
    X(Complex, "f2f2F2", 2, float, float, float, u8, for (long i = 0; i < 2 * n; i += 2) { \
      float real = a[i] * b[i] - a[i + 1] * b[i + 1]; float imaginary = a[i] * b[i + 1] + a[i + 1] * b[i]; c[i] = real; c[i + 1] = imaginary; }) \
    X(Quantize, "f1S1", 1, float, int16_t, u8, u8, EACH b[i] = (int16_t)clamp((int)(a[i] * 300), -32768, 32767);) \
    X(PopCount, "l1l1", -1, uint64_t, uint64_t, u8, u8, int bits = 0; EACH bits += __builtin_popcountll(a[i] & b[i]); return bits;) \
    X(PrefixSum, "i1I1", 1, uint32_t, uint32_t, u8, u8, uint32_t sum = 0; EACH b[i] = sum += a[i]; return (int)sum;) \
    X(FloatDot, "f1f1", -1, float, float, u8, u8, float sum = 0; EACH sum += a[i] * b[i]; return bits_of(sum);) \
    X(ValidDigits, "11", -1, u8, u8, u8, u8, EACH if (a[i] < '0' || a[i] > '9') return 0; return 1;) \
    X(ParseNumbers, ",1", -1, u8, u8, u8, u8, int64_t total = 0; uint32_t number = 0; \
      EACH if (a[i] == ',') { total += (int)number; number = 0; } else { number = 10 * number + a[i] - '0'; } return total + (int)number;) \
    X(Crc, "b1i#", -1, u8, uint32_t, u8, u8, uint32_t crc = ~0u; EACH crc = b[(crc ^ a[i]) & 255] ^ crc >> 8; return (int)crc;) \
    X(BigEndian, "b4I1", 1, u8, uint32_t, u8, u8, \
      EACH b[i] = (uint32_t)a[4 * i] << 24 | (uint32_t)(a[4 * i + 1] << 16 | a[4 * i + 2] << 8 | a[4 * i + 3]);) \
    X(Filter, "i1I1", 1, int, int, u8, u8, int count = 0; EACH if (a[i] > 0) b[count++] = a[i]; return count;)
// clang-format on

#define EACH for (long i = 0; i < n; i++)

static int opaque(int value)
{
    __asm__("" : "+r"(value));
    return value;
}

#define X(name, arrays, output, A, B, C, D, ...)                                          \
    static int64_t name(const Arrays *all, long n, __attribute__((unused)) int is_first) \
    {                                                                                     \
        __attribute__((unused)) A *a = all->a;                                            \
        __attribute__((unused)) B *b = all->b;                                            \
        __attribute__((unused)) C *c = all->c;                                            \
        __attribute__((unused)) D *d = all->d;                                            \
        __VA_ARGS__ return 0;                                                             \
    }
KERNELS(X)
#undef X

typedef struct Kernel {
    const char *name, *arrays;
    int output;
    int64_t (*run)(const Arrays *all, long n, int is_first);
} Kernel;

static const Kernel kernels[] = {
#define X(name, arrays, output, ...) {#name, arrays, output, name},
    KERNELS(X)
#undef X
};

// ---- Inputs ----

static uint64_t seed;

static int next(void)
{
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (int)(seed >> 32);
}

static size_t element_size(Content content)
{
    return content == LONGS || content == DOUBLES  ? 8
           : content == INTS || content == FLOATS  ? 4
           : content == SHORTS || content == CHARS ? 2
                                                   : 1;
}

static void set_random(void *array, long i, Content content)
{
    static const char letters[] = "eeeeeetttaaaooiinnsshhrrddllcumwfgypbvkjxqzTAIS,.1          \n   ";
    int number = next();
    switch (content) {
    case BYTES: ((u8 *)array)[i] = (u8)number; break;
    case INTS: ((int *)array)[i] = number; break;
    case LONGS: ((uint64_t *)array)[i] = (uint64_t)number * 0x9e3779b97f4a7c15u; break;
    case FLOATS: ((float *)array)[i] = (float)(number >> 20) / 16; break;
    case TEXT: ((char *)array)[i] = letters[number & 63]; break;
    case CHARS: ((u16 *)array)[i] = (u16)letters[number & 63]; break;
    default: ((char *)array)[i] = "0123456789,,"[((uint32_t)number >> 1) % (content == NUMBERS ? 12 : 10)];
    }
}

static Content content_of(const char *description)
{
    return (Content)(description[0] | ' ');
}

// '+' stands for the length and a border, and '#' for a table.
static long count_of(const char *description, long n)
{
    return description[1] == '+' ? n + 2 : description[1] == '#' ? 256 : (description[1] - '0') * n;
}

static void *make_array(const char *description, long n)
{
    long count = count_of(description, n);
    size_t size = element_size(content_of(description));
    char *array = calloc((size_t)count, size);
    if (!array)
        abort();
    for (long i = 0; i < count && (int)content_of(description) == description[0]; i++) {
        if (i < PERIOD)
            set_random(array, i, content_of(description));
        else
            memcpy(array + (size_t)i * size, array + (size_t)(i - PERIOD) * size, size);
    }
    return array;
}

static int64_t element(const void *array, long i, Content content)
{
    switch (content) {
    case SHORTS: return ((const int16_t *)array)[i];
    case CHARS: return ((const u16 *)array)[i];
    case INTS: return ((const int *)array)[i];
    case FLOATS: return (int64_t)((const float *)array)[i];
    case DOUBLES: return (int64_t)((const double *)array)[i];
    default: return ((const int8_t *)array)[i];
    }
}

// ---- Timing ----

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static double nanos_per_element(const Kernel *kernel, const Arrays *all, long n)
{
    long batch = 100000 / (n + 20) + 1, calls = 0;
    int64_t start = now(), elapsed;
    do {
        for (long i = 0; i < batch; i++)
            kernel->run(all, n, 0);
        calls += batch;
        elapsed = now() - start;
    } while (elapsed < ROUND_NANOS);
    return (double)elapsed / (double)(calls * n);
}

static void measure(const Kernel *kernel, const char *name, long n, int marks)
{
    void *arrays[4] = {0};
    seed = 1;
    for (size_t i = 0; kernel->arrays[2 * i]; i++)
        arrays[i] = make_array(kernel->arrays + 2 * i, n);
    Arrays all = {arrays[0], arrays[1], arrays[2], arrays[3]};
    uint64_t checksum = (uint64_t)kernel->run(&all, n, 1);
    const char *output = kernel->output < 0 ? NULL : kernel->arrays + 2 * (size_t)kernel->output;
    for (long i = 0; output && i < count_of(output, n) && i < CHECKED_LENGTH; i++)
        checksum = checksum * 31 + (uint64_t)element(arrays[kernel->output], i, content_of(output));

    if (marks) {
        fprintf(stderr, "@ %s %ld %lld\n", kernel->name, n, (long long)checksum);
        kernel->run(&all, n, 0);
        fputs("@\n", stderr);
    } else {
        double best = INFINITY;
        for (int round = 0; round < ROUNDS; round++)
            best = fmin(best, nanos_per_element(kernel, &all, n));
        printf("%s %lld %.4f\n", name, (long long)checksum, best);
    }
    for (size_t i = 0; i < 4; i++)
        free(arrays[i]);
}

static int matches(const char *name, const char *pattern)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB))
        return 0;
    int result = regexec(&regex, name, 0, NULL, 0) == 0;
    regfree(&regex);
    return result;
}

int main(int count, char **arguments)
{
    int marks = count > 1 && strcmp(arguments[1], "--mark") == 0;
    count -= marks;
    arguments += marks;
    long n = count > 1 ? strtol(arguments[1], NULL, 10) : 0;
    if (n <= 0) {
        fputs("usage: loops [--mark] LENGTH [PATTERN...]\n", stderr);
        return 2;
    }
    for (const Kernel *kernel = kernels; kernel < kernels + sizeof kernels / sizeof *kernels; kernel++) {
        char name[64];
        snprintf(name, sizeof name, "%ld/%s", n, kernel->name);
        int is_chosen = count == 2;
        for (int i = 2; i < count; i++)
            is_chosen |= matches(name, arguments[i]);
        if (is_chosen && marks)
            measure(kernel, name, 5 * n, marks);
        if (is_chosen)
            measure(kernel, name, n, marks);
    }
    return 0;
}
