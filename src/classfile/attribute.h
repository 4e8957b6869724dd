// The attributes that the VM knows (JVMS 4.7). Any other attribute, or a known one in the wrong
// place or in too old a file, is ignored.
#pragma once

#include "classfile/syntax.h"

enum {
    ON_CLASS = 1 << 0,
    ON_FIELD = 1 << 1,
    ON_STATIC_FIELD = 1 << 2,
    ON_METHOD = 1 << 3,
    ON_CODE = 1 << 4,
    ON_COMPONENT = 1 << 5,
    ON_MEMBER = ON_CLASS | ON_FIELD | ON_METHOD,
    ON_DECLARATION = ON_MEMBER | ON_COMPONENT,
};

//    name                    text                                    first version    places repeats
#define ATTRIBUTES(X)                                                                                          \
    X(CODE,                   "Code",                                 VERSION_OLDEST,  ON_METHOD,       false) \
    X(LINE_NUMBERS,           "LineNumberTable",                      VERSION_OLDEST,  ON_CODE,         true)  \
    X(LOCAL_VARIABLES,        "LocalVariableTable",                   VERSION_OLDEST,  ON_CODE,         true)  \
    X(LOCAL_VARIABLE_TYPES,   "LocalVariableTypeTable",               VERSION_JAVA_5,  ON_CODE,         true)  \
    X(STACK_MAP,              "StackMapTable",                        VERSION_JAVA_6,  ON_CODE,         false) \
    X(CONSTANT_VALUE,         "ConstantValue",                        VERSION_OLDEST,  ON_STATIC_FIELD, false) \
    X(EXCEPTIONS,             "Exceptions",                           VERSION_OLDEST,  ON_METHOD,       true)  \
    X(METHOD_PARAMETERS,      "MethodParameters",                     VERSION_OLDEST,  ON_METHOD,       false) \
    X(SYNTHETIC,              "Synthetic",                            VERSION_OLDEST,  ON_MEMBER,       true)  \
    X(DEPRECATED,             "Deprecated",                           VERSION_OLDEST,  ON_MEMBER,       true)  \
    X(SIGNATURE,              "Signature",                            VERSION_JAVA_5,  ON_DECLARATION,  false) \
    X(SOURCE_FILE,            "SourceFile",                           VERSION_OLDEST,  ON_CLASS,        false) \
    X(SOURCE_DEBUG,           "SourceDebugExtension",                 VERSION_OLDEST,  ON_CLASS,        false) \
    X(INNER_CLASSES,          "InnerClasses",                         VERSION_OLDEST,  ON_CLASS,        false) \
    X(ENCLOSING_METHOD,       "EnclosingMethod",                      VERSION_JAVA_5,  ON_CLASS,        false) \
    X(BOOTSTRAP_METHODS,      "BootstrapMethods",                     VERSION_JAVA_7,  ON_CLASS,        false) \
    X(NEST_HOST,              "NestHost",                             VERSION_JAVA_11, ON_CLASS,        false) \
    X(NEST_MEMBERS,           "NestMembers",                          VERSION_JAVA_11, ON_CLASS,        false) \
    X(RECORD,                 "Record",                               VERSION_JAVA_16, ON_CLASS,        false) \
    X(PERMITTED_SUBCLASSES,   "PermittedSubclasses",                  VERSION_JAVA_17, ON_CLASS,        false) \
    X(ANNOTATIONS,            "RuntimeVisibleAnnotations",            VERSION_JAVA_5,  ON_DECLARATION,  false) \
    X(INVISIBLE_ANNOTATIONS,  "RuntimeInvisibleAnnotations",          VERSION_JAVA_5,  ON_DECLARATION,  false) \
    X(TYPE_ANNOTATIONS,       "RuntimeVisibleTypeAnnotations",        VERSION_JAVA_5,  ON_DECLARATION,  false) \
    X(INVISIBLE_ON_TYPES,     "RuntimeInvisibleTypeAnnotations",      VERSION_JAVA_5,  ON_DECLARATION,  false) \
    X(PARAMETER_ANNOTATIONS,  "RuntimeVisibleParameterAnnotations",   VERSION_JAVA_5,  ON_METHOD,       false) \
    X(INVISIBLE_ON_PARAMETERS,"RuntimeInvisibleParameterAnnotations", VERSION_JAVA_5,  ON_METHOD,       false) \
    X(ANNOTATION_DEFAULT,     "AnnotationDefault",                    VERSION_JAVA_5,  ON_METHOD,       false)

typedef enum __attribute__((packed)) {
    ATTRIBUTE_NONE,
    ATTRIBUTE_UNKNOWN,
#define X(name, ...) ATTRIBUTE_##name,
    ATTRIBUTES(X)
#undef X
        ATTRIBUTE_LIMIT
} AttributeKind;

typedef struct AttributeInfo {
    const char *name;
    uint8_t name_length;
    uint8_t first_version;
    uint8_t places;
    bool may_repeat;
} AttributeInfo;

extern const AttributeInfo attribute_info[ATTRIBUTE_LIMIT];

AttributeKind attribute_kind(Bytes name);
