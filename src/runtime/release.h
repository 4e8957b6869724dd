// All that the VM knows by name of the JDK's classes, and how that differs between releases.
//
// Each row holds for the releases from `since` to `until`. Classes and methods are found when
// first asked for. Field offsets are filled in as the boot loader defines their class, so they
// are valid for whoever has an instance.
#pragma once

#include "runtime/runtime.h"

#define SUPPORTED_RELEASES 17, 21, 25
enum { ANY_RELEASE = 99 };

extern int jdk_release; // Of the running JDK.

#define KNOWN_CLASSES(X) \
    X(Object, "java/lang/Object") \
    X(String, "java/lang/String") \
    X(Class, "java/lang/Class") \
    X(Cloneable, "java/lang/Cloneable") \
    X(Serializable, "java/io/Serializable") \
    X(ClassLoader, "java/lang/ClassLoader") \
    X(Module, "java/lang/Module") \
    X(System, "java/lang/System") \
    X(Thread, "java/lang/Thread") \
    X(ThreadGroup, "java/lang/ThreadGroup") \
    X(Reference, "java/lang/ref/Reference") \
    X(SoftReference, "java/lang/ref/SoftReference") \
    X(WeakReference, "java/lang/ref/WeakReference") \
    X(FinalReference, "java/lang/ref/FinalReference") \
    X(PhantomReference, "java/lang/ref/PhantomReference") \
    X(Finalizer, "java/lang/ref/Finalizer") \
    X(MethodHandle, "java/lang/invoke/MethodHandle") \
    X(VarHandle, "java/lang/invoke/VarHandle") \
    X(LambdaForm, "java/lang/invoke/LambdaForm") \
    X(MemberName, "java/lang/invoke/MemberName") \
    X(MagicAccessorImpl, "jdk/internal/reflect/MagicAccessorImpl") \
    X(Throwable, "java/lang/Throwable") \
    X(Error, "java/lang/Error") \
    X(AbstractMethodError, "java/lang/AbstractMethodError") \
    X(ArithmeticException, "java/lang/ArithmeticException") \
    X(ArrayIndexOutOfBoundsException, "java/lang/ArrayIndexOutOfBoundsException") \
    X(ArrayStoreException, "java/lang/ArrayStoreException") \
    X(BootstrapMethodError, "java/lang/BootstrapMethodError") \
    X(ClassCastException, "java/lang/ClassCastException") \
    X(ClassCircularityError, "java/lang/ClassCircularityError") \
    X(ClassFormatError, "java/lang/ClassFormatError") \
    X(ClassNotFoundException, "java/lang/ClassNotFoundException") \
    X(CloneNotSupportedException, "java/lang/CloneNotSupportedException") \
    X(ExceptionInInitializerError, "java/lang/ExceptionInInitializerError") \
    X(IllegalAccessError, "java/lang/IllegalAccessError") \
    X(IllegalAccessException, "java/lang/IllegalAccessException") \
    X(IllegalArgumentException, "java/lang/IllegalArgumentException") \
    X(IllegalMonitorStateException, "java/lang/IllegalMonitorStateException") \
    X(IllegalStateException, "java/lang/IllegalStateException") \
    X(IllegalThreadStateException, "java/lang/IllegalThreadStateException") \
    X(IncompatibleClassChangeError, "java/lang/IncompatibleClassChangeError") \
    X(InstantiationError, "java/lang/InstantiationError") \
    X(InstantiationException, "java/lang/InstantiationException") \
    X(InternalError, "java/lang/InternalError") \
    X(InterruptedException, "java/lang/InterruptedException") \
    X(LinkageError, "java/lang/LinkageError") \
    X(NegativeArraySizeException, "java/lang/NegativeArraySizeException") \
    X(NoClassDefFoundError, "java/lang/NoClassDefFoundError") \
    X(NoSuchFieldError, "java/lang/NoSuchFieldError") \
    X(NoSuchMethodError, "java/lang/NoSuchMethodError") \
    X(NullPointerException, "java/lang/NullPointerException") \
    X(OutOfMemoryError, "java/lang/OutOfMemoryError") \
    X(SecurityException, "java/lang/SecurityException") \
    X(StackOverflowError, "java/lang/StackOverflowError") \
    X(StringIndexOutOfBoundsException, "java/lang/StringIndexOutOfBoundsException") \
    X(UnsatisfiedLinkError, "java/lang/UnsatisfiedLinkError") \
    X(UnsupportedOperationException, "java/lang/UnsupportedOperationException") \
    X(VerifyError, "java/lang/VerifyError") \
    /* Class loading and modules */ \
    X(AppClassLoader, "jdk/internal/loader/ClassLoaders$AppClassLoader") \
    X(PlatformClassLoader, "jdk/internal/loader/ClassLoaders$PlatformClassLoader") \
    X(DelegatingClassLoader, "jdk/internal/reflect/DelegatingClassLoader") \
    X(VirtualMachineError, "java/lang/VirtualMachineError") \
    X(StringConcatHelper, "java/lang/StringConcatHelper") \
    \
    /* Threads and signals */ \
    X(Signal, "jdk/internal/misc/Signal") \
    X(ThreadFields, "java/lang/Thread$FieldHolder") \
    X(Continuation, "jdk/internal/vm/Continuation") \
    X(StackChunk, "jdk/internal/vm/StackChunk") \
    X(VirtualThread, "java/lang/VirtualThread") \
    X(ThreadSnapshot, "jdk/internal/vm/ThreadSnapshot") \
    X(ThreadLock, "jdk/internal/vm/ThreadSnapshot$ThreadLock") \
    X(Enum, "java/lang/Enum") \
    X(BaseVirtualThread, "java/lang/BaseVirtualThread") \
    X(ScopedValueCarrier, "java/lang/ScopedValue$Carrier") \
    X(ScopedMemoryAccess, "jdk/internal/misc/ScopedMemoryAccess") \
    \
    /* Boot and JNI */ \
    X(Buffer, "java/nio/Buffer") \
    X(DirectBuffer, "sun/nio/ch/DirectBuffer") \
    X(DirectByteBuffer, "java/nio/DirectByteBuffer") \
    X(NativeEntryPoint, "jdk/internal/foreign/abi/NativeEntryPoint") \
    X(VMStorage, "jdk/internal/foreign/abi/VMStorage") \
    X(CallRegs, "jdk/internal/foreign/abi/UpcallLinker$CallRegs") \
    X(Inflater, "java/util/zip/Inflater") \
    X(NativeLibraries, "jdk/internal/loader/NativeLibraries") \
    X(Shutdown, "java/lang/Shutdown") \
    X(UnsafeConstants, "jdk/internal/misc/UnsafeConstants") \
    X(Math, "java/lang/Math") \
    X(MD5, "sun/security/provider/MD5") \
    X(SHA, "sun/security/provider/SHA") \
    X(SHA2, "sun/security/provider/SHA2") \
    X(SHA5, "sun/security/provider/SHA5") \
    X(AESCrypt, "com/sun/crypto/provider/AESCrypt") \
    X(FeedbackCipher, "com/sun/crypto/provider/FeedbackCipher") \
    X(CipherBlockChaining, "com/sun/crypto/provider/CipherBlockChaining") \
    X(CounterMode, "com/sun/crypto/provider/CounterMode") \
    \
    /* Reflection, method handles and stack traces */ \
    X(RuntimeException, "java/lang/RuntimeException") \
    X(Boolean, "java/lang/Boolean") \
    X(Character, "java/lang/Character") \
    X(Float, "java/lang/Float") \
    X(Double, "java/lang/Double") \
    X(Byte, "java/lang/Byte") \
    X(Short, "java/lang/Short") \
    X(Integer, "java/lang/Integer") \
    X(Long, "java/lang/Long") \
    X(StackTraceElement, "java/lang/StackTraceElement") \
    X(StackFrameInfo, "java/lang/StackFrameInfo") \
    X(ClassFrameInfo, "java/lang/ClassFrameInfo") \
    X(ResolvedMethodName, "java/lang/invoke/ResolvedMethodName") \
    X(StackWalker, "java/lang/StackWalker") \
    X(AbstractStackWalker, "java/lang/StackStreamFactory$AbstractStackWalker") \
    X(Field, "java/lang/reflect/Field") \
    X(Method, "java/lang/reflect/Method") \
    X(Constructor, "java/lang/reflect/Constructor") \
    X(Parameter, "java/lang/reflect/Parameter") \
    X(RecordComponent, "java/lang/reflect/RecordComponent") \
    X(InvocationTargetException, "java/lang/reflect/InvocationTargetException") \
    X(ConstantPool, "jdk/internal/reflect/ConstantPool") \
    X(MethodAccessorImpl, "jdk/internal/reflect/MethodAccessorImpl") \
    X(MethodType, "java/lang/invoke/MethodType") \
    X(MethodHandleNatives, "java/lang/invoke/MethodHandleNatives") \
    X(CallSite, "java/lang/invoke/CallSite") \
    X(AccessController, "java/security/AccessController") \
    X(AccessControlContext, "java/security/AccessControlContext") \
    X(ProtectionDomain, "java/security/ProtectionDomain") \
    \
    /* Management */ \
    X(AbstractOwnableSynchronizer, "java/util/concurrent/locks/AbstractOwnableSynchronizer") \
    X(GarbageCollectorExtImpl, "com/sun/management/internal/GarbageCollectorExtImpl") \
    X(ManagementFactoryHelper, "sun/management/ManagementFactoryHelper") \
    X(MemoryManagerMXBean, "java/lang/management/MemoryManagerMXBean") \
    X(MemoryPoolMXBean, "java/lang/management/MemoryPoolMXBean") \
    X(MemoryUsage, "java/lang/management/MemoryUsage") \
    X(Sensor, "sun/management/Sensor") \
    X(IOException, "java/io/IOException") \
    X(ThreadInfo, "java/lang/management/ThreadInfo") \
    X(Modules, "jdk/internal/module/Modules") \
    X(VMSupport, "jdk/internal/vm/VMSupport")

// Instance and static fields: class, name, since, until.
#define KNOWN_FIELDS(X) \
    X(String, value, 17, ANY_RELEASE) \
    X(String, coder, 17, ANY_RELEASE) \
    X(Class, classLoader, 17, ANY_RELEASE) \
    X(Class, module, 17, ANY_RELEASE) \
    X(Class, componentType, 17, ANY_RELEASE) \
    X(Class, classRedefinedCount, 17, ANY_RELEASE) \
    X(Class, classData, 17, ANY_RELEASE) \
    X(Throwable, backtrace, 17, ANY_RELEASE) \
    X(Throwable, depth, 17, ANY_RELEASE) \
    X(Throwable, detailMessage, 17, ANY_RELEASE) \
    X(Throwable, cause, 17, ANY_RELEASE) \
    X(Reference, referent, 17, ANY_RELEASE) \
    X(Reference, discovered, 17, ANY_RELEASE) \
    X(Reference, next, 17, ANY_RELEASE) \
    X(SoftReference, clock, 17, ANY_RELEASE) \
    X(SoftReference, timestamp, 17, ANY_RELEASE) \
    X(MethodHandle, form, 17, ANY_RELEASE) \
    X(LambdaForm, vmentry, 17, ANY_RELEASE) \
    /* Class loading and modules */ \
    X(ClassLoader, parent, 17, ANY_RELEASE) \
    X(ClassLoader, nameAndId, 17, ANY_RELEASE) \
    X(ClassLoader, unnamedModule, 17, ANY_RELEASE) \
    X(ClassLoader, parallelLockMap, 17, ANY_RELEASE) \
    X(Module, name, 17, ANY_RELEASE) \
    X(Module, loader, 17, ANY_RELEASE) \
    X(System, security, 17, 21) \
    \
    /* Threads and signals */ \
    X(Thread, name, 17, ANY_RELEASE) \
    X(Thread, eetop, 17, ANY_RELEASE) \
    X(Thread, interrupted, 17, ANY_RELEASE) \
    X(Thread, group, 17, 17) \
    X(Thread, priority, 17, 17) \
    X(Thread, daemon, 17, 17) \
    X(Thread, stackSize, 17, 17) \
    X(Thread, holder, 21, ANY_RELEASE) \
    X(Continuation, tail, 21, ANY_RELEASE) \
    X(VirtualThread, state, 25, ANY_RELEASE) \
    X(VirtualThread, blockPermit, 25, ANY_RELEASE) \
    X(VirtualThread, notified, 25, ANY_RELEASE) \
    X(VirtualThread, timeout, 25, ANY_RELEASE) \
    X(VirtualThread, onWaitingList, 25, ANY_RELEASE) \
    X(VirtualThread, next, 25, ANY_RELEASE) \
    X(VirtualThread, cont, 25, ANY_RELEASE) \
    X(ThreadSnapshot, name, 25, ANY_RELEASE) \
    X(ThreadSnapshot, threadStatus, 25, ANY_RELEASE) \
    X(ThreadSnapshot, carrierThread, 25, ANY_RELEASE) \
    X(ThreadSnapshot, stackTrace, 25, ANY_RELEASE) \
    X(ThreadSnapshot, locks, 25, ANY_RELEASE) \
    X(ThreadSnapshot, blockerTypeOrdinal, 25, ANY_RELEASE) \
    X(ThreadSnapshot, blockerObject, 25, ANY_RELEASE) \
    X(ThreadLock, depth, 25, ANY_RELEASE) \
    X(ThreadLock, obj, 25, ANY_RELEASE) \
    X(Enum, ordinal, 25, ANY_RELEASE) \
    X(StackChunk, bottom, 21, ANY_RELEASE) \
    X(Thread, threadStatus, 17, 17) \
    \
    /* Boot and JNI */ \
    X(Buffer, address, 17, ANY_RELEASE) \
    X(Buffer, capacity, 17, ANY_RELEASE) \
    X(ClassLoader, scl, 17, ANY_RELEASE) \
    X(NativeEntryPoint, downcallStubAddress, 21, ANY_RELEASE) \
    X(VMStorage, type, 21, ANY_RELEASE) \
    X(VMStorage, indexOrOffset, 21, ANY_RELEASE) \
    X(CallRegs, argRegs, 21, ANY_RELEASE) \
    X(CallRegs, retRegs, 21, ANY_RELEASE) \
    X(Inflater, bytesRead, 17, ANY_RELEASE) \
    X(Inflater, bytesWritten, 17, ANY_RELEASE) \
    X(Inflater, finished, 17, ANY_RELEASE) \
    X(MD5, state, 17, ANY_RELEASE) \
    X(SHA, state, 17, ANY_RELEASE) \
    X(SHA2, state, 17, ANY_RELEASE) \
    X(SHA5, state, 17, ANY_RELEASE) \
    X(AESCrypt, K, 17, ANY_RELEASE) \
    X(FeedbackCipher, embeddedCipher, 17, ANY_RELEASE) \
    X(CipherBlockChaining, r, 17, ANY_RELEASE) \
    X(CounterMode, counter, 17, ANY_RELEASE) \
    X(CounterMode, encryptedCounter, 17, ANY_RELEASE) \
    X(CounterMode, used, 17, ANY_RELEASE) \
    X(UnsafeConstants, ADDRESS_SIZE0, 17, ANY_RELEASE) \
    X(UnsafeConstants, PAGE_SIZE, 17, ANY_RELEASE) \
    X(UnsafeConstants, UNALIGNED_ACCESS, 17, ANY_RELEASE) \
    \
    /* Reflection, method handles and stack traces */ \
    X(Boolean, value, 17, ANY_RELEASE) \
    X(Character, value, 17, ANY_RELEASE) \
    X(Float, value, 17, ANY_RELEASE) \
    X(Double, value, 17, ANY_RELEASE) \
    X(Byte, value, 17, ANY_RELEASE) \
    X(Short, value, 17, ANY_RELEASE) \
    X(Integer, value, 17, ANY_RELEASE) \
    X(Long, value, 17, ANY_RELEASE) \
    X(Class, name, 17, ANY_RELEASE) \
    X(ClassLoader, name, 17, ANY_RELEASE) \
    X(Thread, inheritedAccessControlContext, 17, 21) \
    X(StackTraceElement, declaringClassObject, 17, ANY_RELEASE) \
    X(StackTraceElement, classLoaderName, 17, ANY_RELEASE) \
    X(StackTraceElement, moduleName, 17, ANY_RELEASE) \
    X(StackTraceElement, moduleVersion, 17, ANY_RELEASE) \
    X(StackTraceElement, declaringClass, 17, ANY_RELEASE) \
    X(StackTraceElement, methodName, 17, ANY_RELEASE) \
    X(StackTraceElement, fileName, 17, ANY_RELEASE) \
    X(StackTraceElement, lineNumber, 17, ANY_RELEASE) \
    X(StackFrameInfo, memberName, 17, 21) \
    X(StackFrameInfo, name, 25, ANY_RELEASE) \
    X(StackFrameInfo, type, 25, ANY_RELEASE) \
    X(ClassFrameInfo, classOrMemberName, 25, ANY_RELEASE) \
    X(ClassFrameInfo, flags, 25, ANY_RELEASE) \
    X(ResolvedMethodName, vmholder, 25, ANY_RELEASE) \
    X(Class, modifiers, 25, ANY_RELEASE) \
    X(Class, primitive, 25, ANY_RELEASE) \
    X(StackFrameInfo, bci, 17, ANY_RELEASE) \
    X(Field, clazz, 17, ANY_RELEASE) \
    X(Field, slot, 17, ANY_RELEASE) \
    X(Field, name, 17, ANY_RELEASE) \
    X(Field, type, 17, ANY_RELEASE) \
    X(Field, modifiers, 17, ANY_RELEASE) \
    X(Field, trustedFinal, 17, ANY_RELEASE) \
    X(Field, signature, 17, ANY_RELEASE) \
    X(Field, annotations, 17, ANY_RELEASE) \
    X(Method, clazz, 17, ANY_RELEASE) \
    X(Method, slot, 17, ANY_RELEASE) \
    X(Method, name, 17, ANY_RELEASE) \
    X(Method, returnType, 17, ANY_RELEASE) \
    X(Method, parameterTypes, 17, ANY_RELEASE) \
    X(Method, exceptionTypes, 17, ANY_RELEASE) \
    X(Method, modifiers, 17, ANY_RELEASE) \
    X(Method, signature, 17, ANY_RELEASE) \
    X(Method, annotations, 17, ANY_RELEASE) \
    X(Method, parameterAnnotations, 17, ANY_RELEASE) \
    X(Method, annotationDefault, 17, ANY_RELEASE) \
    X(Constructor, clazz, 17, ANY_RELEASE) \
    X(Constructor, slot, 17, ANY_RELEASE) \
    X(Constructor, parameterTypes, 17, ANY_RELEASE) \
    X(Constructor, exceptionTypes, 17, ANY_RELEASE) \
    X(Constructor, modifiers, 17, ANY_RELEASE) \
    X(Constructor, signature, 17, ANY_RELEASE) \
    X(Constructor, annotations, 17, ANY_RELEASE) \
    X(Constructor, parameterAnnotations, 17, ANY_RELEASE) \
    X(Parameter, name, 17, ANY_RELEASE) \
    X(Parameter, modifiers, 17, ANY_RELEASE) \
    X(Parameter, executable, 17, ANY_RELEASE) \
    X(Parameter, index, 17, ANY_RELEASE) \
    X(RecordComponent, clazz, 17, ANY_RELEASE) \
    X(RecordComponent, name, 17, ANY_RELEASE) \
    X(RecordComponent, type, 17, ANY_RELEASE) \
    X(RecordComponent, accessor, 17, ANY_RELEASE) \
    X(RecordComponent, signature, 17, ANY_RELEASE) \
    X(RecordComponent, annotations, 17, ANY_RELEASE) \
    X(RecordComponent, typeAnnotations, 17, ANY_RELEASE) \
    X(ConstantPool, constantPoolOop, 17, ANY_RELEASE) \
    X(MethodType, rtype, 17, ANY_RELEASE) \
    X(MethodType, ptypes, 17, ANY_RELEASE) \
    X(MemberName, clazz, 17, ANY_RELEASE) \
    X(MemberName, name, 17, ANY_RELEASE) \
    X(MemberName, type, 17, ANY_RELEASE) \
    X(MemberName, flags, 17, ANY_RELEASE) \
    X(CallSite, target, 17, ANY_RELEASE) \
    X(AccessControlContext, context, 17, 21) \
    X(AccessControlContext, isPrivileged, 17, 21) \
    X(AccessControlContext, isAuthorized, 17, 21) \
    X(AccessControlContext, privilegedContext, 17, 21) \
    \
    /* Management */ \
    X(AbstractOwnableSynchronizer, exclusiveOwnerThread, 17, ANY_RELEASE) \
    X(Thread, parkBlocker, 17, ANY_RELEASE) \
    X(Thread, tid, 17, ANY_RELEASE) \
    X(Thread, contextClassLoader, 17, ANY_RELEASE)

// Fields of the other tables that a later release keeps elsewhere: class, name, new class, new name, since.
#define MOVED_FIELDS(X) \
    X(Thread, group, ThreadFields, group, 21) \
    X(Thread, priority, ThreadFields, priority, 21) \
    X(Thread, daemon, ThreadFields, daemon, 21) \
    X(Thread, stackSize, ThreadFields, stackSize, 21) \
    X(Thread, threadStatus, ThreadFields, threadStatus, 21) \
    X(Class, protection_domain, Class, protectionDomain, 25)

// Fields that the VM adds and that reflection does not show: class, name, type. An INT holds a LowPointer.
#define HIDDEN_FIELDS(X) \
    X(Class, vm_class, INT) \
    X(Class, vm_space, INT) \
    X(Class, vm_modifiers, INT) \
    X(Class, protection_domain, REF) \
    X(Class, signers, REF) \
    X(ClassLoader, vm_loader, INT) \
    X(Module, vm_module, INT) \
    X(Inflater, vm_entry, REF) \
    X(StackChunk, vm_words, REF) \
    X(StackChunk, vm_refs, REF) \
    X(ResolvedMethodName, vm_target, INT) \
    X(MemberName, vm_target, INT)

// Class, name in the table, name, descriptor, since, until.
#define KNOWN_METHODS(X) \
    X(Finalizer, register, "register", "(Ljava/lang/Object;)V", 17, ANY_RELEASE) \
    /* Class loading and modules */ \
    X(ClassLoader, loadClass, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", 17, ANY_RELEASE) \
    X(ClassLoader, addClass, "addClass", "(Ljava/lang/Class;)V", 17, ANY_RELEASE) \
    \
    /* Threads and signals */ \
    X(ThreadGroup, init_system, "<init>", "()V", 17, ANY_RELEASE) \
    X(ThreadGroup, init, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", 17, ANY_RELEASE) \
    X(ThreadGroup, add, "add", "(Ljava/lang/Thread;)V", 17, 17) \
    X(Thread, init_named, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", 17, ANY_RELEASE) \
    X(Thread, init_unnamed, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V", 17, ANY_RELEASE) \
    X(Thread, run, "run", "()V", 17, ANY_RELEASE) \
    X(Thread, state, "threadState", "()Ljava/lang/Thread$State;", 25, ANY_RELEASE) \
    X(Thread, exit, "exit", "()V", 17, ANY_RELEASE) \
    X(Thread, dispatchUncaught, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V", 17, ANY_RELEASE) \
    X(Continuation, enter, "enter", "(Ljdk/internal/vm/Continuation;Z)V", 21, ANY_RELEASE) \
    X(Signal, dispatch, "dispatch", "(I)V", 17, ANY_RELEASE) \
    \
    /* Boot and JNI */ \
    X(ClassLoader, findNative, "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J", 17, 21) \
    X(DirectByteBuffer, wrap, "<init>", "(JI)V", 17, 17) \
    X(NativeLibraries, getFromClass, "getFromClass", "()Ljava/lang/Class;", 17, ANY_RELEASE) \
    X(Shutdown, shutdown, "shutdown", "()V", 17, ANY_RELEASE) \
    X(System, initPhase1, "initPhase1", "()V", 17, ANY_RELEASE) \
    X(System, initPhase2, "initPhase2", "(ZZ)I", 17, ANY_RELEASE) \
    X(System, initPhase3, "initPhase3", "()V", 17, ANY_RELEASE) \
    X(Throwable, printStackTrace, "printStackTrace", "()V", 17, ANY_RELEASE) \
    \
    /* Reflection, method handles and stack traces */ \
    X(MethodHandleNatives, linkCallSite, "linkCallSite", \
      "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;" \
      "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;", \
      17, 17) \
    X(MethodHandleNatives, linkDynamicConstant, "linkDynamicConstant", \
      "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;" \
      ")Ljava/lang/Object;", \
      17, 17) \
    X(MethodHandleNatives, linkMethod, "linkMethod", \
      "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;" \
      ")Ljava/lang/invoke/MemberName;", \
      17, ANY_RELEASE) \
    X(MethodHandleNatives, linkMethodHandleConstant, "linkMethodHandleConstant", \
      "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;" \
      ")Ljava/lang/invoke/MethodHandle;", \
      17, ANY_RELEASE) \
    X(MethodHandleNatives, findMethodHandleType, "findMethodHandleType", \
      "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;", \
      17, ANY_RELEASE) \
    X(StringConcatHelper, simpleConcat, "simpleConcat", \
      "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/String;", 17, ANY_RELEASE) \
    X(StringConcatHelper, newStringOf, "newStringOf", "(Ljava/lang/Object;)Ljava/lang/String;", 17, ANY_RELEASE) \
    X(Class, getSimpleName, "getSimpleName", "()Ljava/lang/String;", 17, ANY_RELEASE) \
    X(InternalError, init, "<init>", "(Ljava/lang/Throwable;)V", 17, ANY_RELEASE) \
    X(InvocationTargetException, init, "<init>", "(Ljava/lang/Throwable;)V", 17, ANY_RELEASE) \
    X(AbstractStackWalker, doStackWalk, "doStackWalk", \
      "(JIIII)Ljava/lang/Object;", \
      17, ANY_RELEASE) \
    \
    /* Management */ \
    X(GarbageCollectorExtImpl, last, "getLastGcInfo", "()Lcom/sun/management/GcInfo;", 17, ANY_RELEASE) \
    X(GarbageCollectorExtImpl, notify, "createGCNotification", \
      "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V", 17, ANY_RELEASE) \
    X(GarbageCollectorExtImpl, create, "createGarbageCollector", \
      "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;", 17, ANY_RELEASE) \
    X(ManagementFactoryHelper, createCollector, "createGarbageCollector", \
      "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;", 17, ANY_RELEASE) \
    X(ManagementFactoryHelper, createPool, "createMemoryPool", \
      "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;", 17, ANY_RELEASE) \
    X(ManagementFactoryHelper, createManager, "createMemoryManager", \
      "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;", 17, ANY_RELEASE) \
    X(Sensor, clear, "clear", "()V", 17, ANY_RELEASE) \
    X(Modules, loadModule, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", 17, ANY_RELEASE) \
    X(Modules, transformedByAgent, "transformedByAgent", "(Ljava/lang/Module;)V", 17, ANY_RELEASE) \
    X(System, runFinalization, "runFinalization", "()V", 17, ANY_RELEASE) \
    X(VMSupport, serializeProperties, "serializePropertiesToByteArray", "()[B", 17, ANY_RELEASE) \
    X(VMSupport, serializeAgentProperties, "serializeAgentPropertiesToByteArray", "()[B", 17, ANY_RELEASE) \
    X(Sensor, trigger, "trigger", "(ILjava/lang/management/MemoryUsage;)V", 17, ANY_RELEASE) \
    X(MemoryUsage, init, "<init>", "(JJJJ)V", 17, ANY_RELEASE) \
    X(ThreadInfo, init, "<init>", \
      "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;" \
      "[Ljava/lang/Object;[I[Ljava/lang/Object;)V", 17, ANY_RELEASE)

// The descriptors of those methods in later releases: class, name in the table, descriptor, since.
#define CHANGED_METHODS(X) \
    X(ClassLoader, findNative, "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J", 25) \
    X(DirectByteBuffer, wrap, "(JJ)V", 21) \
    X(MethodHandleNatives, linkCallSite, \
      "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;" \
      "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;", 21) \
    X(MethodHandleNatives, linkDynamicConstant, \
      "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;" \
      ")Ljava/lang/Object;", 21)

typedef enum {
#define X(class, ...) CLASS_##class,
    KNOWN_CLASSES(X)
#undef X
        KNOWN_CLASS_COUNT
} KnownClass;

typedef enum {
#define X(class, name, ...) FIELD_##class##_##name,
    KNOWN_FIELDS(X) HIDDEN_FIELDS(X)
#undef X
        KNOWN_FIELD_COUNT
} KnownField;

typedef enum {
#define X(class, name, ...) METHOD_##class##_##name,
    KNOWN_METHODS(X)
#undef X
        KNOWN_METHOD_COUNT
} KnownMethod;

extern const char *const known_class_names[KNOWN_CLASS_COUNT];
extern Class *_Atomic known_classes[KNOWN_CLASS_COUNT]; // NULL until the class is loaded.
extern uint32_t known_offsets[KNOWN_FIELD_COUNT];

const Name *known_class_name(KnownClass class);
Class *known_class(Thread *thread, KnownClass class);     // Loads it.
Method *known_method(Thread *thread, KnownMethod method); // Loads and initializes its class.

#define OFFSET(class, name) (known_offsets[FIELD_##class##_##name])

// GET(Ref, string, String, value) is an lvalue, but references are written with SET_REF.
#define GET(Type, object, class, name) FIELD(Type, object, OFFSET(class, name))
#define SET_REF(object, class, name, value) object_store_ref(object, OFFSET(class, name), value)

// For the fields of Thread that have moved.
#define THREAD_FIELD(Type, object, name) \
    GET(Type, jdk_release < 21 ? (object) : GET(Ref, object, Thread, holder), Thread, name)
