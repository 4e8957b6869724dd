// What the class library learns of the command line: properties, arguments and assertions.

#include "jdk/jvm_arguments.h"

#include "base/options.h"
#include "jdk/jni_functions.h"
#include "jdk/native.h"
#include "runtime/loader.h"

#if defined(__aarch64__)
#define TRIPLET "aarch64-linux-gnu"
#else
#define TRIPLET "x86_64-linux-gnu"
#endif

#define SYSTEM_LIBRARY_PATH                                                            \
    "/usr/java/packages/lib:/usr/lib/" TRIPLET "/jni:/lib/" TRIPLET ":/usr/lib/" TRIPLET ":" \
    "/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib"

// The command line and paths are in the platform's encoding, which libjava knows.
jstring new_platform_string(JNIEnv *env, const char *text)
{
    const char *end = text;
    while (*end && !(*end & 0x80))
        end++;
    if (!*end)
        return jni_NewStringUTF(env, text);
    jstring (*decode)(JNIEnv *, const char *) = native_java_symbol("JNU_NewStringPlatform");
    return decode(env, text);
}

static jobjectArray new_string_array(JNIEnv *env, const char *const *texts, size_t count)
{
    jclass string_class = low_address(known_classes[CLASS_String]->abi.mirror);
    jobjectArray array = jni_NewObjectArray(env, (jsize)count, string_class, NULL);
    for (size_t i = 0; array && i < count; i++) {
        jstring string = new_platform_string(env, texts[i]);
        if (!string)
            return NULL;
        jni_SetObjectArrayElement(env, array, (jsize)i, string);
        jni_DeleteLocalRef(env, string);
    }
    return array;
}

typedef VECTOR(const char *) Texts;

// Names and values alternate, and a later pair overrides an earlier one.
static Texts list_properties(Arena *arena)
{
    static const char *const modes[] = {
        [MODE_MIXED] = "mixed mode", [MODE_INTERPRET] = "interpreted mode", [MODE_COMPILE] = "compiled mode"};
    const char *user_path = getenv("LD_LIBRARY_PATH");
    const char *library_path =
        arena_format(arena, "%s%s" SYSTEM_LIBRARY_PATH, user_path ? user_path : "", user_path ? ":" : "");
    const char *boot_library_path = arena_format(arena, "%s/lib", options.java_home);
    const char *release = arena_format(arena, "%d", jdk_release);
    const Property defaults[] = {
        {"java.home", options.java_home},
        {"java.class.path", ""},
        {"java.library.path", library_path},
        {"sun.boot.library.path", boot_library_path},
        {"jdk.boot.class.path.append", options.boot_class_path},
        {"jdk.debug", "release"},
        {"java.vm.name", "Hearth 64-Bit VM"},
        {"java.vm.vendor", "Hearth"},
        {"java.vm.version", HEARTH_VERSION},
        {"java.vm.info", modes[options.mode]},
        {"java.vm.specification.name", "Java Virtual Machine Specification"},
        {"java.vm.specification.vendor", "Oracle Corporation"},
        {"java.vm.specification.version", release},
        {"java.vm.compressedOopsMode", "Zero based"},
        {"sun.management.compiler", options.mode == MODE_INTERPRET ? NULL : "Hearth JIT"},
    };

    Texts texts = {0};
    for (size_t i = 0; i < COUNT_OF(defaults) + options.properties.count; i++) {
        Property property =
            i < COUNT_OF(defaults) ? defaults[i] : options.properties.items[i - COUNT_OF(defaults)];
        if (property.value) {
            VECTOR_PUSH(arena, texts, property.name);
            VECTOR_PUSH(arena, texts, property.value);
        }
    }
    return texts;
}

JNIEXPORT jobjectArray JVM_GetProperties(JNIEnv *env)
{
    uint64_t room[KB]; // So that it usually takes no fresh memory.
    Arena arena = {.next = (char *)room, .end = (char *)(room + COUNT_OF(room))};
    Texts texts = list_properties(&arena);
    jobjectArray array = new_string_array(env, texts.items, texts.count);
    arena_free(&arena);
    return array;
}

char *vm_property(const char *name)
{
    Arena arena = {0};
    Texts texts = list_properties(&arena);
    char *value = NULL;
    for (uint32_t end = texts.count; end > 0 && !value; end -= 2)
        if (strcmp(texts.items[end - 2], name) == 0)
            value = must_format("%s", texts.items[end - 1]);
    arena_free(&arena);
    return value;
}

JNIEXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env)
{
    return new_string_array(env, options.arguments.items, options.arguments.count);
}

char *vm_arguments_text(void)
{
    ByteVector text = {0};
    VECTOR_EACH (argument, options.arguments) {
        if (text.count)
            bytes_append(&text, " ", 1);
        bytes_append(&text, *argument, strlen(*argument));
    }
    bytes_append(&text, "", 1);
    return (char *)text.items;
}

// These properties are for tools that attach to a running VM.
JNIEXPORT jobject JVM_InitAgentProperties(JNIEnv *env, jobject properties)
{
    AUTO_FREE char *arguments = vm_arguments_text();
    const Property rows[] = {{"sun.java.command", options_property("sun.java.command")},
                             {"sun.jvm.flags", ""},
                             {"sun.jvm.args", arguments}};
    jmethodID put = jni_GetMethodID(env, jni_GetObjectClass(env, properties), "put",
                                    "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
    for (size_t i = 0; i < COUNT_OF(rows) && !jni_ExceptionCheck(env); i++) {
        jstring name = jni_NewStringUTF(env, rows[i].name),
                value = name ? new_platform_string(env, rows[i].value) : NULL;
        if (value)
            jni_CallObjectMethod(env, properties, put, name, value);
    }
    return properties;
}

// ---- Assertions ----

// How closely a rule names a class: 0 if not at all. A longer package is closer, and the class itself
// closest.
static size_t closeness(const AssertionRule *rule, const char *class_name)
{
    size_t length = strlen(rule->name);
    if (!rule->is_package)
        return strcmp(rule->name, class_name) == 0 ? SIZE_MAX : 0;
    if (length == 0)
        return !strchr(class_name, '.');
    return strncmp(rule->name, class_name, length) == 0 && class_name[length] == '.' ? length : 0;
}

JNIEXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *env, UNUSED jclass unused, jclass mirror)
{
    VM_ENTER(env);
    const Class *class = jni_class(mirror);
    if (!class->file)
        return false;
    bool enabled = class->loader == loader_boot() ? options.system_assertions : options.user_assertions;
    if (!options.assertion_rules.count)
        return enabled;

    AUTO_FREE char *name = class_external_name(class);
    size_t closest = 1;
    VECTOR_EACH (rule, options.assertion_rules) {
        if (closeness(rule, name) >= closest) {
            closest = closeness(rule, name);
            enabled = rule->enabled;
        }
    }
    return enabled;
}

// Fills one pair of arrays of an AssertionStatusDirectives.
static bool set_rules(JNIEnv *env, jclass class, jobject directives, bool of_packages)
{
    AUTO_FREE const char **names = must_allocate(options.assertion_rules.count * sizeof *names);
    AUTO_FREE jboolean *flags = must_allocate(options.assertion_rules.count);
    jsize count = 0;
    VECTOR_EACH (rule, options.assertion_rules) {
        if (rule->is_package == of_packages) {
            names[count] = rule->name;
            flags[count++] = rule->enabled;
        }
    }

    jobjectArray name_array = new_string_array(env, names, (size_t)count);
    jbooleanArray flag_array = name_array ? jni_NewBooleanArray(env, count) : NULL;
    if (!flag_array)
        return false;
    jni_SetBooleanArrayRegion(env, flag_array, 0, count, flags);
    jfieldID name_field =
        jni_GetFieldID(env, class, of_packages ? "packages" : "classes", "[Ljava/lang/String;");
    jfieldID flag_field = jni_GetFieldID(env, class, of_packages ? "packageEnabled" : "classEnabled", "[Z");
    jni_SetObjectField(env, directives, name_field, name_array);
    jni_SetObjectField(env, directives, flag_field, flag_array);
    return true;
}

JNIEXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *env, UNUSED jclass unused)
{
    jclass class = jni_FindClass(env, "java/lang/AssertionStatusDirectives");
    jobject directives = class ? jni_AllocObject(env, class) : NULL;
    if (!directives || !set_rules(env, class, directives, false) || !set_rules(env, class, directives, true))
        return NULL;
    jni_SetBooleanField(env, directives, jni_GetFieldID(env, class, "deflt", "Z"), options.user_assertions);
    return directives;
}
