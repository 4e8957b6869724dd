// Plain C functions of each shape that a calling convention treats apart, for jdk21/ForeignCalls.java.
#include <errno.h>
#include <pthread.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct {
    int32_t a;
    float b;
    double c;
} Mixed;

typedef struct {
    double x, y;
} Point;

typedef struct {
    int64_t low, high;
} Pair;

typedef struct {
    int64_t words[5];
} Large;

#define MANY_PARAMETERS                                                                                      \
    int8_t a, double b, int16_t c, float d, int32_t e, double f, int64_t g, double h, int64_t i, double j,   \
        int64_t k, double l, int64_t m, double n, int64_t o, double p, int32_t q, float r, int64_t s, double t

EXPORT int8_t negate_byte(int8_t value)
{
    return (int8_t)-value;
}

EXPORT float halve(float value)
{
    return value / 2;
}

EXPORT double weigh(MANY_PARAMETERS)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 8 * h + 10 * j + 12 * l + 14 * n + 16 * p + 17 * q +
           18 * r + 20 * t + (double)(7 * g + 9 * i + 11 * k + 13 * m + 15 * o + 19 * s);
}

EXPORT Mixed step_mixed(Mixed value)
{
    return (Mixed){value.a + 1, value.b + 2, value.c + 3};
}

EXPORT Point swap_point(Point value)
{
    return (Point){value.y, value.x};
}

EXPORT Pair swap_pair(Pair value)
{
    return (Pair){value.high, value.low};
}

EXPORT Large shift_large(int32_t first, Large value)
{
    return (Large){{first, value.words[0], value.words[1], value.words[2], value.words[3] + value.words[4]}};
}

EXPORT int32_t fail_with(int32_t error)
{
    errno = error;
    return -1;
}

EXPORT int32_t sum_and_clear(int32_t *values, int32_t count)
{
    int32_t sum = 0;
    for (int32_t i = 0; i < count; i++) {
        sum += values[i];
        values[i] = 0;
    }
    return sum;
}

EXPORT int32_t call_back(int32_t (*function)(int32_t), int32_t value)
{
    return function(value) + 1;
}

typedef struct {
    int32_t (*function)(int32_t);
    int32_t value;
} Task;

static void *run_task(void *argument)
{
    Task *task = argument;
    task->value = task->function(task->function(task->value));
    return NULL;
}

EXPORT int32_t call_twice_in_new_thread(int32_t (*function)(int32_t), int32_t value)
{
    Task task = {function, value};
    pthread_t thread;
    return pthread_create(&thread, NULL, run_task, &task) || pthread_join(thread, NULL) ? -1 : task.value;
}
