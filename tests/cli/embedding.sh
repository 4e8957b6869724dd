#!/bin/bash
# A C program creates the VM, calls into it and destroys it.
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

cat >host.c <<'EOF'
#include <assert.h>
#include <jni.h>

int main(void)
{
    JavaVMOption options[] = {{"-Danswer=42"}, {"-Xunknown"}};
    JavaVMInitArgs arguments = {JNI_VERSION_10, 2, options, JNI_TRUE};
    JavaVM *vm, *found;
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

    assert((*vm)->DestroyJavaVM(vm) == JNI_OK);
    assert((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) == JNI_EDETACHED);
    return 0;
}
EOF

library=$(dirname "$VM")/../lib/hearth
if $STOCK; then library=$JDK/lib/server; fi
clang-22 -fPIE -pie -I"$JDK/include" -I"$JDK/include/linux" host.c -o host "$library/libjvm.so" \
    -Wl,-rpath,"$library" -Wl,--allow-shlib-undefined
run ./host
expect_status 0
expect_stdout 42
