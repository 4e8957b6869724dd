// Making the exceptions that the VM throws.
#include "runtime/exception.h"

#include "base/os.h"
#include "classfile/descriptor.h"
#include "runtime/allocate.h"
#include "runtime/invoke.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"

#include <stdarg.h>
#include <stdio.h>

static bool enabled;

bool exceptions_enable(Thread *thread)
{
    Class *class = known_class(thread, CLASS_StackOverflowError);
    enabled = class && class_initialize(thread, class);
    return enabled;
}

static void exit_unless_enabled(const char *class_name, const char *message)
{
    if (!enabled)
        exit_with_error("Error occurred during initialization of VM\n%s%s%s",
                        descriptor_format_class(class_name), message ? ": " : "", message ? message : "");
}

void throw_stack_overflow(Thread *thread)
{
    exit_unless_enabled(known_class_names[CLASS_StackOverflowError], NULL);
    HANDLE_SCOPE(thread);
    exception_take(thread);
    Handle error = handle_new(thread, allocate_instance(thread, known_classes[CLASS_StackOverflowError]));
    if (*error) {
        backtrace_fill(thread, *error);
        thread->abi.exception = *error;
    }
}

// Returns false, having thrown, if there is no stack left to make an exception with.
static bool begin_throw(Thread *thread, const char *class_name, const char *message)
{
    exit_unless_enabled(class_name, message);
    exception_take(thread);
    return !throw_if_stack_is_full(thread);
}

static void construct_and_throw(Thread *thread, Class *class, const char *message, Handle cause)
{
    if (!class || !class_initialize(thread, class))
        return;
    const Name *descriptor = message ? NAME("(Ljava/lang/String;)V") : NAME("()V");
    Method *constructor = class_declared_method(class, NAME("<init>"), descriptor);
    if (!constructor) {
        AUTO_FREE char *name = class_external_name(class);
        throw_new(thread, CLASS_NoSuchMethodError, "%s: method 'void <init>(%s)' not found", name,
                  message ? "java.lang.String" : "");
        return;
    }

    HANDLE_SCOPE(thread);
    Handle exception = handle_new(thread, allocate_instance(thread, class));
    Ref text = *exception ? string_from_utf8(thread, message) : 0;
    if (!thread_has_exception(thread))
        INVOKE(thread, constructor, {.ref = *exception}, {.ref = text});
    if (thread_has_exception(thread))
        return;
    if (handle_ref(cause))
        SET_REF(*exception, Throwable, cause, *cause);
    thread->abi.exception = *exception;
}

static void throw_formatted(Thread *thread, KnownClass class, Ref cause, const char *format,
                            va_list arguments)
{
    if (!thread)
        return;
    AUTO_FREE char *message = NULL;
    if (format && vasprintf(&message, format, arguments) < 0)
        message = NULL;
    HANDLE_SCOPE(thread);
    Handle kept_cause = handle_new(thread, cause);
    if (begin_throw(thread, known_class_names[class], message))
        construct_and_throw(thread, known_class(thread, class), message, kept_cause);
}

void throw_new(Thread *thread, KnownClass class, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(thread, class, 0, format, arguments);
    va_end(arguments);
}

void throw_with_cause(Thread *thread, KnownClass class, Ref cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(thread, class, cause, format, arguments);
    va_end(arguments);
}

void throw_of_class(Thread *thread, Class *class, const char *message)
{
    if (thread && begin_throw(thread, class->name->text, message))
        construct_and_throw(thread, class, message, NULL);
}

void throw_class_error(Thread *thread, ClassError *error)
{
    AUTO_FREE char *message = error->message;
    error->message = NULL;
    if (thread && begin_throw(thread, error->class_name, message))
        construct_and_throw(thread, loader_resolve(thread, loader_boot(), name_of(error->class_name)),
                            message, NULL);
}

void throw_memory_fault(Thread *thread)
{
    throw_new(thread, CLASS_InternalError, "a fault occurred in an unsafe memory access operation");
}

bool thread_throw_deferred(Thread *thread)
{
    while (UNLIKELY(thread->is_suspended)) {
        thread_enter_safe(thread);
        os_futex_wait(&thread->is_suspended, true, OS_NO_DEADLINE);
        thread_leave_safe(thread);
    }
    if (thread->has_deferred_fault) {
        thread->has_deferred_fault = false;
        throw_memory_fault(thread);
    } else if (thread->deferred_exception) {
        thread->abi.exception = thread->deferred_exception;
        thread->deferred_exception = 0;
    } else {
        return false;
    }
    return true;
}

static void throw_class_cast(Thread *thread, const Class *actual, const Class *wanted)
{
    AUTO_FREE char *actual_name = class_external_name(actual);
    AUTO_FREE char *wanted_name = class_external_name(wanted);
    AUTO_FREE char *places = class_describe_places(actual, wanted);
    throw_new(thread, CLASS_ClassCastException, "class %s cannot be cast to class %s (%s)", actual_name,
              wanted_name, places);
}

void throw_failure(Thread *thread, FailedCheck failure, int32_t first, int32_t second)
{
    const Class *actual = low_address((LowPointer)first);
    switch (failure) {
    case FAILED_NULL: throw_new(thread, CLASS_NullPointerException, NULL); break;
    case FAILED_DIVISOR: throw_new(thread, CLASS_ArithmeticException, "/ by zero"); break;
    case FAILED_INDEX:
        throw_new(thread, CLASS_ArrayIndexOutOfBoundsException, "Index %d out of bounds for length %d", first,
                  second);
        break;
    case FAILED_CAST: throw_class_cast(thread, actual, low_address((LowPointer)second)); break;
    case FAILED_STORE: {
        AUTO_FREE char *name = class_external_name(actual);
        throw_new(thread, CLASS_ArrayStoreException, "%s", name);
    }
    }
}
