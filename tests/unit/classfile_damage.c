// A class that uses every kind of pool entry and most attributes is parsed and verified whole, cut short,
// and with random bytes changed. Whatever is accepted is then read as the VM reads it. Each copy has
// its own allocation, so that AddressSanitizer sees any read past its end.
#include "classfile/bytecode.h"
#include "classfile/null_analysis.h"
#include "classfile/verifier.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// ---- The sample ----

typedef struct Buffer {
    uint8_t data[2048];
    uint32_t length;
} Buffer;

static Buffer pool, body, sample;
static uint16_t pool_count = 1;

static void put(Buffer *buffer, const void *data, size_t size)
{
    memcpy(buffer->data + buffer->length, data, size);
    buffer->length += (uint32_t)size;
}

static void put_words(Buffer *buffer, const uint16_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put(buffer, (uint8_t[]){words[i] >> 8, words[i] & 0xFF}, 2);
}

#define WORDS(...) (uint16_t[]){__VA_ARGS__}, sizeof((uint16_t[]){__VA_ARGS__}) / 2
#define BYTES(...) (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})

static uint8_t entry(ConstantTag tag, const uint16_t *words, size_t count)
{
    put(&pool, &tag, 1);
    put_words(&pool, words, count);
    return (uint8_t)pool_count++;
}

static uint8_t text(const char *contents)
{
    uint8_t index = entry(CONSTANT_UTF8, WORDS((uint16_t)strlen(contents)));
    put(&pool, contents, strlen(contents));
    return index;
}

static uint8_t class(const char *name)
{
    return entry(CONSTANT_CLASS, WORDS(text(name)));
}

static uint8_t member(ConstantTag tag, uint16_t owner, const char *name, const char *descriptor)
{
    return entry(tag, WORDS(owner, entry(CONSTANT_NAME_AND_TYPE, WORDS(text(name), text(descriptor)))));
}

// Returns where the contents start, for end_attribute.
static uint32_t begin_attribute(const char *name)
{
    put_words(&body, WORDS(text(name), 0, 0));
    return body.length;
}

static void end_attribute(uint32_t start)
{
    body.data[start - 1] = (uint8_t)(body.length - start);
}

static void attribute(const char *name, const uint16_t *words, size_t count)
{
    uint32_t start = begin_attribute(name);
    put_words(&body, words, count);
    end_attribute(start);
}

static void write_code(uint8_t self, uint8_t object)
{
    uint8_t constructor = member(CONSTANT_METHOD, object, "<init>", "()V");
    uint8_t field = member(CONSTANT_FIELD, self, "rows", "[[J");
    uint8_t run = member(CONSTANT_INTERFACE_METHOD, class("Task"), "run", "(J)V");
    uint8_t site = member(CONSTANT_INVOKE_DYNAMIC, 0, "make", "(LSample;)LTask;");
    // clang-format off
    const uint8_t code[] = {
        /*  0 */ BC_ALOAD_0, BC_INVOKESPECIAL, 0, constructor,
        /*  4 */ BC_NEW, 0, object, BC_ILOAD_1,
        /*  8 */ BC_TABLESWITCH, 0, 0, 0, 0, 0, 0, 20, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 20,
        /* 28 */ BC_DUP, BC_INVOKESPECIAL, 0, constructor, BC_ASTORE_2,
        /* 33 */ BC_ALOAD_0, BC_INVOKEDYNAMIC, 0, site, 0, 0,
        /* 39 */ BC_ALOAD_0, BC_GETFIELD, 0, field, BC_ILOAD_1, BC_AALOAD, BC_ICONST_2, BC_LALOAD,
        /* 47 */ BC_INVOKEINTERFACE, 0, run, 3, 0,
        /* 52 */ BC_WIDE, BC_IINC, 0, 1, 0, 1, BC_ILOAD_1, BC_IFNE, 0xFF, 33 - 59 + 256,
        /* 62 */ BC_RETURN,
        /* 63 */ BC_ATHROW,
    };
    // clang-format on
    uint32_t start = begin_attribute("Code");
    put_words(&body, WORDS(4, 3, 0, sizeof code));
    put(&body, code, sizeof code);
    put_words(&body, WORDS(1, 33, 62, 63, class("Failure"), 4));
    uint8_t name = text("count");
    attribute("LineNumberTable", WORDS(2, 0, 10, 33, 11));
    attribute("LocalVariableTable", WORDS(1, 0, 64, name, text("I"), 1));
    attribute("LocalVariableTypeTable", WORDS(1, 0, 64, name, text("TT;"), 1));

    uint32_t map = begin_attribute("StackMapTable");
    put(&body, BYTES(0, 3));
    put(&body, BYTES(255, 0, 28, 0, 2, 7, 0, self, 1, 0, 1, 8, 0, 4)); // Full, at 28.
    put(&body, BYTES(252, 0, 4, 7, 0, object));                        // One more local, at 33.
    put(&body, BYTES(64 + 29, 7, 0, class("Failure")));                // One operand, at 63.
    end_attribute(map);
    end_attribute(start);
}

static void write_class_attributes(uint8_t self, uint8_t number)
{
    uint8_t inner = class("Sample$Inner"), bootstrap = member(CONSTANT_METHOD, self, "bootstrap", "()V");
    put(&pool, BYTES(CONSTANT_METHOD_HANDLE, REF_INVOKE_STATIC, 0, bootstrap));
    uint16_t handle = pool_count++;
    put_words(&body, WORDS(7));
    attribute("SourceFile", WORDS(text("Sample.java")));
    attribute("InnerClasses", WORDS(1, inner, self, text("Inner"), ACC_STATIC));
    attribute("EnclosingMethod", WORDS(class("Outer"), 0));
    attribute("NestMembers", WORDS(1, inner));
    attribute("PermittedSubclasses", WORDS(1, inner));
    attribute("Record", WORDS(1, text("x"), text("I"), 1, text("Signature"), 0, 2, text("TT;")));
    attribute("BootstrapMethods",
              WORDS(1, handle, 4, number, entry(CONSTANT_STRING, WORDS(text("\xE2\x82\xAC"))),
                    entry(CONSTANT_METHOD_TYPE, WORDS(text("()I"))), member(CONSTANT_DYNAMIC, 0, "_", "D")));
}

static int write_sample(UNUSED void **state)
{
    uint8_t self = class("Sample"), object = class("java/lang/Object");
    uint8_t number = entry(CONSTANT_LONG, WORDS(0, 1, 0, 2));
    pool_count++;
    put_words(&body, WORDS(ACC_SUPER, self, object, 1, class("Task")));

    put_words(&body, WORDS(1, ACC_STATIC, text("LIMIT"), text("J"), 2));
    attribute("ConstantValue", WORDS(number));
    uint32_t annotations = begin_attribute("RuntimeVisibleAnnotations");
    put(&body, BYTES(0, 2, 0, text("LOther;"), 0, 1, 0, 1, '[', 0, 2, 'e', 0, 1, 0, 1, '@', 0, 1, 0, 0));
    put_words(&body, WORDS(text("Ljdk/internal/vm/annotation/Stable;"), 0));
    end_attribute(annotations);

    put_words(&body, WORDS(1, ACC_PUBLIC, text("<init>"), text("(I)V"), 2));
    attribute("Exceptions", WORDS(1, class("Failure")));
    write_code(self, object);
    write_class_attributes(self, number);

    put_words(&sample, WORDS(0xCAFE, 0xBABE, 0, VERSION_JAVA_17, pool_count));
    put(&sample, pool.data, pool.length);
    put(&sample, body.data, body.length);
    return 0;
}

// ---- The tests ----

static const ParseOptions parse_options = {.newest_version = VERSION_JAVA_17, .privileged = true};

static Answer is_assignable(void *answer, UNUSED const Name *from, UNUSED const Name *to)
{
    return *(Answer *)answer;
}

static Answer is_foreign_protected(UNUSED void *answer, UNUSED const Name *owner, UNUSED const Name *name,
                                   UNUSED const Name *descriptor)
{
    return ANSWER_NO;
}

static bool verify(const ClassFile *file, Answer answer, ClassError *error)
{
    return classfile_verify(file, &(VerifierQuestions){&answer, is_assignable, is_foreign_protected, NULL},
                            error);
}

static void reads_the_sample(UNUSED void **state)
{
    Arena arena = {0};
    ClassError error;
    const ClassFile *file =
        classfile_parse(&arena, (Bytes){sample.data, sample.length}, &parse_options, &error);
    assert_string_equal(file ? "" : error.message, "");
    assert_ptr_equal(file->interface_names[0], NAME("Task"));
    assert_ptr_equal(classfile_source_file(file), NAME("Sample.java"));
    assert_int_equal(pool_number_bits(&file->pool, file->fields[0].constant_value), 0x100000002);
    assert_int_equal(file->fields[0].hints, HINT_STABLE);
    assert_int_equal(method_info_line(file, file->methods, 32), 10);
    assert_int_equal(method_info_line(file, file->methods, 40), 11);

    assert_string_equal(verify(file, ANSWER_YES, &error) ? "" : error.message, "");
    assert_false(verify(file, ANSWER_FAILED, &error));
    assert_null(error.class_name);
    assert_false(verify(file, ANSWER_NO, &error));
    assert_string_equal(error.class_name, "java/lang/VerifyError");
    free(error.message);

    AUTO_FREE char *message = null_analysis_describe(file, file->methods, 46);
    assert_string_equal(message, "Cannot load from long array because \"this.rows[count]\" is null");
    arena_free(&arena);
}

static void reports_every_truncation(UNUSED void **state)
{
    for (uint32_t length = 1; length < sample.length; length++) {
        AUTO_FREE uint8_t *bytes = memcpy(must_allocate(length), sample.data, length);
        Arena arena = {0};
        ClassError error;
        assert_null(classfile_parse(&arena, (Bytes){bytes, length}, &parse_options, &error));
        assert_string_equal(error.message, "Truncated class file");
        free(error.message);
        arena_free(&arena);
    }
}

static void read_verified_code(const ClassFile *file)
{
    classfile_source_file(file);
    for (const MethodInfo *method = file->methods; method < file->methods + file->method_count; method++) {
        assert_non_null(descriptor_signature(method->descriptor));
        for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method->code, bci)) {
            method_info_line(file, method, bci);
            free(null_analysis_describe(file, method, bci));
        }
    }
}

static void survives_random_damage(UNUSED void **state)
{
    unsigned short seed[3] = {1, 2, 3};
    unsigned malformed = 0, unverifiable = 0, accepted = 0;
    for (unsigned round = 0; round < 50000; round++) {
        AUTO_FREE uint8_t *bytes = memcpy(must_allocate(sample.length), sample.data, sample.length);
        size_t span = round % 2 ? sample.length : body.length; // Half of the rounds spare the pool.
        for (unsigned changes = 1 + round % 3; changes; changes--) {
            uint8_t *byte = bytes + sample.length - 1 - (size_t)nrand48(seed) % span;
            *byte = (uint8_t)(nrand48(seed) % 2 ? nrand48(seed) : *byte + nrand48(seed) % 5 - 2);
        }
        Arena arena = {0};
        ClassError error;
        const ClassFile *file =
            classfile_parse(&arena, (Bytes){bytes, sample.length}, &parse_options, &error);
        if (file && verify(file, ANSWER_YES, &error)) {
            read_verified_code(file);
            accepted++;
        } else {
            assert_non_null(error.message);
            free(error.message);
            ++*(file ? &unverifiable : &malformed);
        }
        arena_free(&arena);
    }
    assert_true(malformed > 1000 && unverifiable > 1000 && accepted > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_sample),
        cmocka_unit_test(reports_every_truncation),
        cmocka_unit_test(survives_random_damage),
    };
    return cmocka_run_group_tests(tests, write_sample, NULL);
}
