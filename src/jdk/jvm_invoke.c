// Method.invoke and Constructor.newInstance, for the calls before the JDK generates an accessor class.
#include "jdk/entry.h"
#include "jdk/reflection.h"
#include "runtime/box.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"

static bool refuse(Thread *thread, const char *message)
{
    throw_new(thread, CLASS_IllegalArgumentException, "%s", message);
    return false;
}

static const char type_mismatch[] = "argument type mismatch";

bool reflect_widen(Thread *thread, Value *value, BasicType from, BasicType to)
{
    return value_widen(value, from, to) || refuse(thread, type_mismatch);
}

bool reflect_unbox(Thread *thread, Ref box, BasicType type, Value *value)
{
    if (!box) {
        throw_new(thread, CLASS_IllegalArgumentException, NULL);
        return false;
    }
    BasicType boxed = box_type(box);
    *value = box_value(box, boxed);
    return reflect_widen(thread, value, boxed, type);
}

// Fills a Value for each parameter. Reaches a safepoint only if it throws.
static bool convert_arguments(Thread *thread, Ref parameter_types, Ref arguments, Value *values)
{
    int32_t count = array_length(parameter_types);
    if (count != (arguments ? array_length(arguments) : 0))
        return refuse(thread, "wrong number of arguments");
    for (int32_t i = 0; i < count; i++) {
        const Class *wanted = mirror_class(ELEMENTS(Ref, parameter_types)[i]);
        Ref argument = ELEMENTS(Ref, arguments)[i];
        values[i] = (Value){.bits = argument};
        if (wanted->type != TYPE_REF) {
            if (!reflect_unbox(thread, argument, wanted->type, &values[i]))
                return false;
        } else if (argument && !class_is_subtype(object_class(argument), wanted)) {
            return refuse(thread, type_mismatch);
        }
    }
    return true;
}

// Turns whatever the call threw into an InvocationTargetException.
static bool returned_normally(Thread *thread)
{
    if (!thread_has_exception(thread))
        return true;
    Handle target = handle_new(thread, exception_take(thread));
    Handle wrapper = construct_instance(thread, CLASS_InvocationTargetException);
    if (wrapper)
        INVOKE_KNOWN(thread, METHOD_InvocationTargetException_init, {.ref = *wrapper}, {.ref = *target});
    if (wrapper && !thread_has_exception(thread))
        thread->abi.exception = *wrapper;
    return false;
}

static bool check_receiver(Thread *thread, Ref receiver, const Class *holder)
{
    if (!receiver) {
        throw_new(thread, CLASS_NullPointerException, NULL);
        return false;
    }
    return class_is_subtype(object_class(receiver), holder) ||
           refuse(thread, "object is not an instance of declaring class");
}

JNIEXPORT jobject JVM_InvokeMethod(JNIEnv *env, jobject reflected, jobject receiver, jobjectArray arguments)
{
    VM_ENTER(env);
    Method *method = reflected_method(jni_ref(reflected));
    bool has_receiver = !method_is(method, ACC_STATIC);
    if (!class_initialize(thread, method->holder) ||
        (has_receiver && !check_receiver(thread, jni_ref(receiver), method->holder)))
        return NULL;

    Value values[1 + method->signature->parameter_count];
    values[0] = (Value){.bits = jni_ref(receiver)};
    if (!convert_arguments(thread, GET(Ref, jni_ref(reflected), Method, parameterTypes), jni_ref(arguments),
                           values + has_receiver))
        return NULL;
    Value result = invoke_virtual(thread, method, values);
    return returned_normally(thread) ? jni_local(thread, box_new(thread, method->signature->result, result))
                                     : NULL;
}

Ref reflect_instantiate(Thread *thread, Class *class)
{
    bool is_of_mirrors = class == known_classes[CLASS_Class];
    if (class->file && !is_of_mirrors && !(class->access & (ACC_INTERFACE | ACC_ABSTRACT)))
        return class_initialize(thread, class) ? allocate_instance(thread, class) : 0;
    AUTO_FREE char *name = class_external_name(class);
    throw_new(thread, is_of_mirrors ? CLASS_IllegalAccessException : CLASS_InstantiationException,
              class->type == TYPE_REF ? "%s" : NULL, name);
    return 0;
}

JNIEXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv *env, jobject reflected, jobjectArray arguments)
{
    VM_ENTER(env);
    Method *method = reflected_method(jni_ref(reflected));
    Handle object = handle_new(thread, reflect_instantiate(thread, method->holder));
    Value values[1 + method->signature->parameter_count];
    values[0] = (Value){.bits = *object};
    if (!*object || !convert_arguments(thread, GET(Ref, jni_ref(reflected), Constructor, parameterTypes),
                                       jni_ref(arguments), values + 1))
        return NULL;
    invoke_method(thread, method, values);
    return returned_normally(thread) ? jni_local(thread, *object) : NULL;
}
