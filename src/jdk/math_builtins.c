// The interpreter's side of runtime/java_math.h, and fma, whose bytecode goes through BigDecimal.
#include "jdk/math_builtins.h"

#include "jdk/entry.h"
#include "runtime/java_math.h"
#include "runtime/release.h"

#define MATH "java/lang/Math"

static double double_at(const Slot *arguments, size_t index)
{
    return slots_value(arguments + 2 * index, TYPE_DOUBLE).d;
}

#define X(name)                                   \
    BUILTIN(math_##name, MATH, #name, NULL)                 \
    {                                                       \
        return (Value){.d = java_##name(double_at(arguments, 0))}; \
    }
MATH_FUNCTIONS(X)
#undef X

BUILTIN(math_pow, MATH, "pow", NULL)
{
    return (Value){.d = java_pow(double_at(arguments, 0), double_at(arguments, 1))};
}

BUILTIN(math_fma, MATH, "fma", "(DDD)D")
{
    return (Value){.d = fma(double_at(arguments, 0), double_at(arguments, 1), double_at(arguments, 2))};
}

BUILTIN(math_float_fma, MATH, "fma", "(FFF)F")
{
    Value result = {0};
    result.f = fmaf(slots_value(arguments, TYPE_FLOAT).f, slots_value(arguments + 1, TYPE_FLOAT).f,
                    slots_value(arguments + 2, TYPE_FLOAT).f);
    return result;
}

void math_init(Thread *thread)
{
#define X(name) NAME(#name),
    const Name *names[] = {MATH_FUNCTIONS(X) NAME("pow"), NAME("fma")};
#undef X
    Class *math = known_class(thread, CLASS_Math);
    for (uint32_t i = 0; math && i < math->method_count; i++) {
        for (size_t n = 0; n < COUNT_OF(names); n++)
            if (math->methods[i].info->name == names[n])
                math->methods[i].kind = METHOD_NATIVE;
    }
}
