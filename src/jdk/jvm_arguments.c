// What the class library learns of the command line: properties, arguments and assertions.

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
static jstring new_platform_string(JNIEnv *env, const char *text)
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

// Names and values alternate, and a later pair overrides an earlier one.
JNIEXPORT jobjectArray JVM_GetProperties(JNIEnv *env)
{
    static const char *const modes[] = {
        [MODE_MIXED] = "mixed mode", [MODE_INTERPRET] = "interpreted mode", [MODE_COMPILE] = "compiled mode"};
    const char *user_path = getenv("LD_LIBRARY_PATH");
    AUTO_FREE char *library_path =
        must_format("%s%s" SYSTEM_LIBRARY_PATH, user_path ? user_path : "", user_path ? ":" : "");
    AUTO_FREE char *boot_library_path = must_format("%s/lib", options.java_home);
    AUTO_FREE char *release = must_format("%d", jdk_release);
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

    size_t total = COUNT_OF(defaults) + options.properties.count, count = 0;
    AUTO_FREE const char **texts = must_allocate(2 * total * sizeof *texts);
    for (size_t i = 0; i < total; i++) {
        Property property =
            i < COUNT_OF(defaults) ? defaults[i] : options.properties.items[i - COUNT_OF(defaults)];
        if (property.value) {
            texts[count++] = property.name;
            texts[count++] = property.value;
        }
    }
    return new_string_array(env, texts, count);
}

JNIEXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env)
{
    return new_string_array(env, options.arguments.items, options.arguments.count);
}

// These properties are for tools that attach to a running VM, which Hearth does not allow.
JNIEXPORT jobject JVM_InitAgentProperties(UNUSED JNIEnv *env, jobject properties)
{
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
