#!/bin/bash
# A C program creates the VM, calls into it from several threads and destroys it. It has threads before the VM
# starts, so the VM cannot have the kernel fence them.
# emulated: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

cat >host.c <<'EOF'
#include <assert.h>
#include <jni.h>
#include <pthread.h>

static JavaVM *vm;
static pthread_barrier_t created;

static jint JNICALL length_of(JNIEnv *env, jclass class, jintArray array)
{
    return (*env)->GetArrayLength(env, array);
}

static void *work(void *result)
{
    JNIEnv *env;
    pthread_barrier_wait(&created);
    assert((*vm)->AttachCurrentThread(vm, (void **)&env, NULL) == JNI_OK);
    jclass guest = (*env)->FindClass(env, "Guest");
    assert((*env)->RegisterNatives(env, guest, &(JNINativeMethod){"lengthOf", "([I)I", length_of}, 1) == JNI_OK);
    *(jint *)result = (*env)->CallStaticIntMethod(env, guest, (*env)->GetStaticMethodID(env, guest, "sum", "()I"));
    assert((*vm)->DetachCurrentThread(vm) == JNI_OK);
    return NULL;
}

int main(void)
{
    pthread_t workers[2];
    jint sums[2];
    pthread_barrier_init(&created, NULL, 3);
    for (int i = 0; i < 2; i++)
        pthread_create(&workers[i], NULL, work, &sums[i]);

    JavaVMOption options[] = {{"-Danswer=42"}, {"-Xunknown"}, {"-Djava.class.path=classes"}, {"-Xmx16m"}};
    JavaVMInitArgs arguments = {JNI_VERSION_10, 4, options, JNI_TRUE};
    JavaVM *found;
    JNIEnv *env, *other;
    jsize count;
    assert(JNI_GetCreatedJavaVMs(&found, 1, &count) == JNI_OK && count == 0);
    assert(JNI_CreateJavaVM(&vm, (void **)&env, &arguments) == JNI_OK);
    assert(JNI_GetCreatedJavaVMs(&found, 1, &count) == JNI_OK && count == 1 && found == vm);
    assert(JNI_CreateJavaVM(&found, (void **)&other, &arguments) == JNI_EEXIST);

    jclass integer = (*env)->FindClass(env, "java/lang/Integer");
    jmethodID get = (*env)->GetStaticMethodID(env, integer, "getInteger", "(Ljava/lang/String;)Ljava/lang/Integer;");
    jobject answer = (*env)->CallStaticObjectMethod(env, integer, get, (*env)->NewStringUTF(env, "answer"));
    printf("%d\n", (*env)->CallIntMethod(env, answer, (*env)->GetMethodID(env, integer, "intValue", "()I")));

    pthread_barrier_wait(&created);
    for (int i = 0; i < 2; i++)
        assert(pthread_join(workers[i], NULL) == 0 && sums[i] == 500000 * 99 / 2);

    assert((*vm)->DestroyJavaVM(vm) == JNI_OK);
    assert((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) == JNI_EDETACHED);
    return 0;
}
EOF

compile Guest.java <<'EOF'
class Guest {
    static native int lengthOf(int[] array);

    static int sum() {
        int sum = 0;
        for (int i = 0; i < 500_000; i++) sum += lengthOf(new int[i % 100]);
        return sum;
    }
}
EOF

library=$(dirname "$VM")/../lib/hearth
if $STOCK; then library=$JDK/lib/server; fi
clang-22 -fPIE -pie -I"$JDK/include" -I"$JDK/include/linux" host.c -o host "$library/libjvm.so" \
    -Wl,-rpath,"$library" -Wl,--allow-shlib-undefined
run ./host
expect_status 0
expect_stdout 42
