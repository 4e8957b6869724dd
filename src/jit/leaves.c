// The C functions that compiled code calls without leaving Java, other than those of jit/library.h. Most
// stand for a native method, and take its arguments.
#include "base/fault_guard.h"
#include "base/os.h"
#include "classfile/arithmetic.h"
#include "compiler/machine.h"
#include "jit/continuation.h"
#include "jit/decimal.h"
#include "jit/library.h"
#include "jit/stubs.h"
#include "runtime/allocate.h"
#include "runtime/array_copy.h"
#include "runtime/bias.h"
#include "runtime/dispatch.h"
#include "runtime/java_math.h"
#include "runtime/monitor.h"

unsigned library_features;

// 0 if the call must throw.
static LowPointer leaf_select_method(Ref receiver, LowPointer method)
{
    return low_pointer(dispatch(NULL, object_class(receiver), low_address(method)));
}

static int32_t leaf_identity_hash(Ref object)
{
    return object_identity_hash(thread_current(), object);
}

static Ref leaf_clone(Ref object)
{
    return object_try_clone(thread_current(), object);
}

static Ref leaf_superclass(Ref mirror)
{
    const Class *class = mirror_class(mirror);
    return class->super && !(class->access & ACC_INTERFACE) ? class_mirror(class->super) : 0;
}

static int32_t leaf_holds_lock(Ref object)
{
    return object ? monitor_is_held(thread_current(), object) : LEAF_DECLINED;
}

static int32_t leaf_notify_nobody(Ref object)
{
    return monitor_is_held(thread_current(), object) && !monitor_has_waiters(object) ? 0 : LEAF_DECLINED;
}

static void leaf_pin(void)
{
    continuation_pin(thread_current(), 1);
}

static int32_t leaf_unpin(void)
{
    return continuation_pin(thread_current(), -1) ? 0 : LEAF_DECLINED;
}

static int64_t leaf_time_millis(void)
{
    return os_wall_nanos() / 1000000;
}

#define leaf_spin_wait os_spin_once
#define leaf_nano_time os_monotonic_nanos
#define leaf_array_copy array_try_copy
#define leaf_allocate_memory malloc
#define leaf_free_memory free

// As System.arraycopy, but checked already.
#define MOVE_ELEMENTS(bits)                                                                                  \
    static void leaf_move_##bits##_bits(Ref source, uint32_t source_start, Ref target, uint32_t target_start, uint32_t count) \
    {                                                                                                        \
        bytes_move(ELEMENTS(uint##bits##_t, target) + target_start, ELEMENTS(uint##bits##_t, source) + source_start, count * sizeof(uint##bits##_t)); \
    }

MOVE_ELEMENTS(8)
MOVE_ELEMENTS(16)
MOVE_ELEMENTS(32)
MOVE_ELEMENTS(64)

static void leaf_move_references(Ref source, uint32_t source_start, Ref target, uint32_t target_start,
                                 uint32_t count)
{
    refs_move(ELEMENTS(Ref, target) + target_start, ELEMENTS(Ref, source) + source_start, count);
}

// ---- Unsafe's blocks ----

static void *place_address(Ref object, int64_t offset)
{
    return (void *)((uintptr_t)ref_address(object) + (uintptr_t)offset);
}

static NOINLINE bool try_to_move(void *to, const void *from, size_t size)
{
    RETURN_WHETHER_UNFAULTED(bytes_move(to, from, size));
}

static NOINLINE bool try_to_set(void *to, int value, size_t size)
{
    RETURN_WHETHER_UNFAULTED(memset(to, value, size));
}

// These decline after a fault. The native method then meets it again, and throws.
static int32_t leaf_copy_memory(Ref source, int64_t source_offset, Ref target, int64_t target_offset,
                                int64_t size)
{
    bool is_done =
        try_to_move(place_address(target, target_offset), place_address(source, source_offset), (size_t)size);
    return is_done ? 0 : LEAF_DECLINED;
}

static int32_t leaf_set_memory(Ref target, int64_t offset, int64_t size, int32_t value)
{
    return try_to_set(place_address(target, offset), value, (size_t)size) ? 0 : LEAF_DECLINED;
}

// ---- Numbers ----

static void leaf_write_decimal(Ref bytes, uint32_t end, int64_t number)
{
    decimal_write(ELEMENTS(uint8_t, bytes) + end, number);
}

#define leaf_decimal_size decimal_size

static double leaf_double_remainder(double dividend, double divisor)
{
    return library_features & CPU_FMA ? fused_remainder(dividend, divisor)
                                      : double_remainder(dividend, divisor);
}

static float leaf_float_remainder(float dividend, float divisor)
{
    return (float)leaf_double_remainder(dividend, divisor);
}

#define leaf_sin java_sin
#define leaf_cos java_cos
#define leaf_tan java_tan
#define leaf_exp java_exp
#define leaf_log java_log
#define leaf_log10 java_log10
#define leaf_pow java_pow

// A function of one argument does not mind a second.
static double leaf_strict_math(LowPointer method, double a, double b)
{
    typedef double Function(void *environment, void *class, double a, double b);
    const Method *native = low_address(method);
    Function *function = (Function *)native->native;
    return function && !native->is_builtin ? function(NULL, NULL, a, b) : NAN;
}

void (*const leaf_functions[ROUTINE_COUNT])(void) = {
#define X(name, function, ...) [ROUTINE_##name] = (void (*)(void))leaf_##function,
    LEAF_ROUTINES(X)
#undef X
};
