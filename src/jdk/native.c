// A native method is bound at its first call, to the first of these that exists:
//
//   1. a builtin of the VM
//   2. what RegisterNatives gave
//   3. the function with its short or long JNI name: in libjava for a class of the boot loader,
//      then in the libraries that its loader has loaded, then in those of agents
//
// Threads that race to bind a method find the same function. A JNI function runs in a safe region,
// and its reference arguments are the addresses of their slots in the method's frame.

#include "jdk/native.h"

#include "base/options.h"
#include "jdk/direct_call.h"
#include "jdk/jvmti/agents.h"
#include "jit/exit.h"
#include "jit/install.h"
#include "runtime/edition.h"
#include "runtime/invoke.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"

#include <dlfcn.h>
#include <stdio.h>

extern const Builtin __start_builtins[], __stop_builtins[];

static void *java_library;

// By whether the method is static, and by what becomes of its result.
enum { RESULT_WORD, RESULT_WHOLE, RESULT_CONVERTED, RESULT_FORM_COUNT };
static uintptr_t jni_entries[2][RESULT_FORM_COUNT];

uintptr_t downcall_entry;

static void add_entries(void)
{
    static void (*const stubs[2][RESULT_FORM_COUNT])(void) = {
        {stub_call_jni_word, stub_call_jni_whole, stub_call_jni_converted},
        {stub_call_static_jni_word, stub_call_static_jni_whole, stub_call_static_jni_converted},
    };
    for (size_t is_static = 0; is_static < COUNT_OF(stubs); is_static++)
        for (size_t form = 0; form < RESULT_FORM_COUNT; form++)
            jni_entries[is_static][form] = stubs_add_entry(stubs[is_static][form]);
    downcall_entry = stubs_add_entry(stub_link_to_native);
}

void native_init(void)
{
    AUTO_FREE char *path = must_format("%s/lib/libjava.so", options.java_home);
    java_library = dlopen(path, RTLD_LAZY);
    if (!java_library)
        options_refuse("Unable to load native library: %s", dlerror());
    add_entries();
}

void *native_java_symbol(const char *name)
{
    return dlsym(java_library, name);
}

Value builtin_do_nothing(UNUSED Thread *thread, UNUSED Slot *arguments)
{
    return (Value){0};
}

// ---- Finding the function ----

static bool is_name(const char *text, const Name *name)
{
    return text[0] == name->text[0] && strcmp(text, name->text) == 0;
}

static BuiltinFunction *find_builtin(const Method *method)
{
    if (method->holder->loader != loader_boot())
        return NULL;
    for (const Builtin *builtin = __start_builtins; builtin < __stop_builtins; builtin++)
        if (is_name(builtin->name, method->info->name) &&
            is_name(builtin->class_name, method->holder->name) &&
            (!builtin->descriptor || is_name(builtin->descriptor, method->info->descriptor)))
            return builtin->function;
    return NULL;
}

// Decodes one UTF-16 unit of valid modified UTF-8.
static unsigned next_unit(const char **text)
{
    unsigned unit = (uint8_t)*(*text)++;
    if (unit < 0x80)
        return unit;
    int following = unit < 0xe0 ? 1 : 2;
    for (unit &= 0x3f >> following; following > 0; following--)
        unit = unit << 6 | (*(*text)++ & 0x3f);
    return unit;
}

enum { MAX_ESCAPE_SIZE = sizeof "_0ffff" - 1 };

// Appends `text`, up to the character `end`, with the escapes of the JNI specification. Returns the new end.
static char *mangle(char *out, const char *text, char end)
{
    static const char escaped[] = "_;[";
    while (*text != end) {
        unsigned unit = next_unit(&text);
        const char *escape = unit && unit < 0x80 ? strchr(escaped, (int)unit) : NULL;
        if (unit - '0' < 10 || (unit | 0x20) - 'a' < 26)
            *out++ = (char)unit;
        else if (unit == '/')
            *out++ = '_';
        else if (escape)
            out += sprintf(out, "_%d", (int)(escape - escaped) + 1);
        else
            out += sprintf(out, "_0%04x", unit);
    }
    *out = 0;
    return out;
}

// The long name includes the types of the parameters. The caller frees it.
static char *jni_name(const Method *method, bool is_long)
{
    const Name *class = method->holder->name, *name = method->info->name,
               *descriptor = method->info->descriptor;
    char *symbol = must_allocate(sizeof "Java____" +
                                 MAX_ESCAPE_SIZE * (class->length + name->length + descriptor->length));
    char *out = mangle(stpcpy(symbol, "Java_"), class->text, 0);
    out = mangle(stpcpy(out, "_"), name->text, 0);
    if (is_long)
        mangle(stpcpy(out, "__"), descriptor->text + 1, ')');
    return symbol;
}

static void *find_in_loader(Thread *thread, const Method *method, const char *symbol)
{
    HANDLE_SCOPE(thread);
    Handle name = handle_new(thread, string_from_utf8(thread, symbol));
    Handle java_name = handle_new(thread, *name ? string_from_utf8(thread, method->info->name->text) : 0);
    if (!*java_name)
        return NULL;
    const Class *class = method->holder;
    Value found = jdk_release < 25
                      ? INVOKE_KNOWN(thread, METHOD_ClassLoader_findNative, {.ref = *class->loader->object},
                                     {.ref = *name})
                      : INVOKE_KNOWN(thread, METHOD_ClassLoader_findNative, {.ref = *class->loader->object},
                                     {.ref = class_mirror(class)}, {.ref = *name}, {.ref = *java_name});
    return thread_has_exception(thread) ? NULL : found.j ? (void *)found.j : agents_find_symbol(symbol);
}

static void *find_by_name(Thread *thread, const Method *method)
{
    Loader *loader = method->holder->loader;
    AUTO_FREE char *short_name = jni_name(method, false);
    void *function = loader == loader_boot() ? native_java_symbol(short_name) : NULL;
    if (function)
        return function;

    AUTO_FREE char *long_name = jni_name(method, true);
    if (loader == loader_boot())
        function = native_java_symbol(long_name);
    if (!function)
        function = find_in_loader(thread, method, short_name);
    if (!function && !thread_has_exception(thread))
        function = find_in_loader(thread, method, long_name);
    return function;
}

static void *find_jni_function(Thread *thread, const Method *method)
{
    void *function = find_by_name(thread, method);
    const Method *wrapper = function || thread_has_exception(thread) ? NULL : native_wrapper(method);
    if (wrapper)
        function = find_by_name(thread, wrapper);
    if (!function && !thread_has_exception(thread)) {
        AUTO_FREE char *name = method_external_name(method);
        throw_new(thread, CLASS_UnsatisfiedLinkError, "'%s'", name);
    }
    return function;
}

static bool bind_builtin(Method *method)
{
    const Method *wrapper = native_wrapper(method);
    BuiltinFunction *builtin = find_builtin(wrapper ? wrapper : method);
    if (builtin) {
        method->is_builtin = true;
        method->native = (void *)builtin;
    }
    return builtin;
}

// Compiled code calls a JNI function directly if it takes no lock, and all its arguments are in registers.
static void allow_direct_calls(Method *method)
{
    bool has_receiver = !method_is(method, ACC_STATIC);
    ArgumentCursor cursor = {.integers = has_receiver};
    uint32_t references = has_receiver;
    for (uint32_t i = 0; i < method->signature->parameter_count; i++) {
        BasicType type = method->signature->parameters[i];
        ArgumentPlace place = argument_next(&cursor, type_is_float(type));
        references |= type == TYPE_REF && !place.on_stack ? 1U << place.index : 0;
    }
    if (cursor.stack_words || cursor.integers > DIRECT_INTEGER_LIMIT || method_is(method, ACC_SYNCHRONIZED))
        return;
    method->argument_facts = (uint16_t)references;
    BasicType result = method->signature->result;
    int form = result == TYPE_INT                                                    ? RESULT_WORD
               : result == TYPE_LONG || result == TYPE_VOID || type_is_float(result) ? RESULT_WHOLE
                                                                                     : RESULT_CONVERTED;
    install_native_stub(method, jni_entries[!has_receiver][form]);
}

static NOINLINE void *bind(Thread *thread, Method *method)
{
    if (bind_builtin(method))
        return method->native;
    void *function = find_jni_function(thread, method);
    void *registered = NULL;
    allow_direct_calls(method);
    return !function || atomic_compare_exchange_strong(&method->native, &registered, function) ? function
                                                                                               : registered;
}

// ---- RegisterNatives ----

static bool register_native(Thread *thread, Class *class, const JNINativeMethod *entry)
{
    Method *method =
        class->file ? class_lookup_method(class, name_of(entry->name), name_of(entry->signature)) : NULL;
    Method *declared = method = method ? method_current(method) : NULL;
    if (method && method->kind != METHOD_NATIVE)
        method = native_wrapped_by(method);
    if (method) {
        if (!bind_builtin(method)) {
            method->native = entry->fnPtr;
            allow_direct_calls(method);
        }
        return true;
    }

    AUTO_FREE char *name = descriptor_signature(name_of(entry->signature))
                               ? descriptor_format_method(class->name->text, entry->name, entry->signature)
                               : must_format("%s%s", entry->name, entry->signature);
    throw_new(thread, CLASS_NoSuchMethodError, "Method '%s' %s", name,
              declared ? "is not declared as native" : "name or signature does not match");
    return false;
}

jint jni_RegisterNatives(JNIEnv *env, jclass mirror, const JNINativeMethod *methods, jint count)
{
    VM_ENTER(env);
    for (jint i = 0; i < count; i++)
        if (!register_native(thread, jni_class(mirror), &methods[i]))
            return JNI_ERR;
    return JNI_OK;
}

jint jni_UnregisterNatives(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    Class *class = jni_class(mirror);
    for (uint32_t slot = 0; slot < class_slot_count(class); slot++) {
        Method *method = method_current(class_method_in_slot(class, slot));
        if (method->kind == METHOD_NATIVE && !method->is_builtin)
            method->native = NULL;
    }
    return JNI_OK;
}

// ---- Calling ----

static void pass_arguments(RegisterCall *call, Thread *thread, const Method *method, Slot *slot)
{
    register_call_add(call, false, (uintptr_t)thread_env(thread));
    register_call_add(call, false,
                      method_is(method, ACC_STATIC) ? method->holder->abi.mirror : (uintptr_t)&slot++->ref);

    const Signature *signature = method->signature;
    for (unsigned i = 0; i < signature->parameter_count; i++) {
        BasicType type = signature->parameters[i];
        uint64_t bits = type == TYPE_REF             ? (slot->ref ? (uintptr_t)&slot->ref : 0)
                        : type_slot_count(type) == 2 ? (uint64_t)slots_long(slot)
                                                     : slot->word;
        register_call_add(call, type_is_float(type), bits);
        slot += type_slot_count(type);
    }
}

static Value return_from_jni(Thread *thread, BasicType type, LocalFrame *frame, uint64_t integer,
                             uint64_t real)
{
    if (LIKELY(!thread->critical_depth))
        thread_leave_safe(thread);
    thread->critical_depth = 0; // A region that was left open ends here.

    // With an exception pending, what the function returned may be anything.
    Value result =
        jni_value(thread_has_exception(thread) ? TYPE_VOID : type, type_is_float(type) ? real : integer);
    local_frame_end(thread, frame);
    return result;
}

static Value call_jni_function(Thread *thread, Method *method, void *function, Slot *arguments)
{
    if (UNLIKELY(thread_stack_is_full(thread))) {
        throw_stack_overflow(thread);
        return (Value){0};
    }
    RegisterCall *call = REGISTER_CALL_NEW(method->argument_slots);
    pass_arguments(call, thread, method, arguments);
    LocalFrame frame;
    local_frame_begin(thread, &frame);

    thread_enter_safe(thread);
    register_call(thread, (uintptr_t)function, method, call);
    return return_from_jni(thread, method->signature->result, &frame, call->integers[0], call->floats[0]);
}

CallOutcome jni_finish_call(Thread *thread, JniCall *call, uint64_t integer, double real)
{
    Value result = return_from_jni(thread, call->frame.method->signature->result, &call->locals, integer,
                                   (Value){.d = real}.bits);
    thread->frame = call->exit.frame.caller;
    return exit_outcome(thread, &call->return_address, result);
}

Value native_call(Thread *thread, Method *method, Slot *arguments)
{
    void *function = atomic_load_explicit(&method->native, memory_order_acquire);
    if (UNLIKELY(!function) && !(function = bind(thread, method)))
        return (Value){0};

    if (method->is_builtin) {
        HANDLE_SCOPE(thread);
        return ((BuiltinFunction *)function)(thread, arguments);
    }
    return call_jni_function(thread, method, function, arguments);
}

Value native_call_replaced(Thread *thread, void *_Atomic *function, Slot *arguments)
{
    Method *method = thread->frame->method;
    if (!*function)
        *function = find_jni_function(thread, method);
    return *function ? call_jni_function(thread, method, *function, arguments) : (Value){0};
}
