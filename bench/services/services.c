// The C side of Services.java and NewServices.java.
#include <jni.h>

JNIEXPORT jint JNICALL Java_Services_add(JNIEnv *env, jclass class, jint a, jint b)
{
    (void)env, (void)class;
    return a + b;
}

JNIEXPORT jint JNICALL Java_Services_lastOf(JNIEnv *env, jobject self, jintArray array)
{
    (void)self;
    jint last;
    (*env)->GetIntArrayRegion(env, array, (*env)->GetArrayLength(env, array) - 1, 1, &last);
    return last;
}

JNIEXPORT jint JNICALL Java_Services_callBack(JNIEnv *env, jclass class, jint value)
{
    static jmethodID method;
    if (!method)
        method = (*env)->GetStaticMethodID(env, class, "increment", "(I)I");
    return (*env)->CallStaticIntMethod(env, class, method, value);
}

JNIEXPORT int add(int a, int b)
{
    return a + b;
}

JNIEXPORT int call_back(int (*function)(int), int value)
{
    return function(value);
}
