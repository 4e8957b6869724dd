// The grammar of names and descriptors, and their parsed and printed forms.
#include "classfile/descriptor.h"
#include "classfile/syntax.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEXT(literal) ((Bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static void accepts_only_modified_utf8(UNUSED void **state)
{
    assert_true(
        syntax_is_utf8(TEXT("a zero \xC0\x80 and a euro \xE2\x82\xAC in a long text"), VERSION_JAVA_17));
    assert_false(syntax_is_utf8(TEXT("a zero \0 in a long text"), VERSION_JAVA_17));
    assert_false(syntax_is_utf8(TEXT("a long text that ends badly \xE2\x82"), VERSION_JAVA_17));
    assert_false(syntax_is_utf8(TEXT("\xF0\x9F\x98\x80"), VERSION_JAVA_17));
    assert_false(syntax_is_utf8(TEXT("\xC1\x81"), VERSION_JAVA_4));
    assert_true(syntax_is_utf8(TEXT("\xC1\x81"), VERSION_JAVA_4 - 1));
}

static void checks_names_by_version(UNUSED void **state)
{
    assert_true(syntax_is_class_name(TEXT("a/package-info"), VERSION_JAVA_5));
    assert_false(syntax_is_class_name(TEXT("a/package-info"), VERSION_JAVA_4));
    assert_false(syntax_is_class_name(TEXT("a/"), VERSION_JAVA_5));
    assert_false(syntax_is_class_name(TEXT("[V"), VERSION_JAVA_5));
    assert_false(syntax_is_field_name(TEXT(""), VERSION_JAVA_5));
    assert_false(syntax_is_field_name(TEXT("1st"), VERSION_JAVA_4));
    assert_true(syntax_is_field_name(TEXT("a<b"), VERSION_JAVA_5));
    assert_false(syntax_is_method_name(TEXT("a<b"), VERSION_JAVA_5));
}

static void parses_signatures(UNUSED void **state)
{
    const Signature *signature = descriptor_signature(NAME("(J[DLa)b;Z)D"));
    assert_int_equal(signature->parameter_count, 4);
    assert_int_equal(signature->parameter_slots, 5);
    assert_memory_equal(signature->parameters, ((BasicType[]){TYPE_LONG, TYPE_REF, TYPE_REF, TYPE_BOOLEAN}),
                        4);
    assert_int_equal(signature->result, TYPE_DOUBLE);
    assert_ptr_equal(signature, descriptor_signature(name_of("(J[DLa)b;Z)D")));

    const char *malformed[] = {"",      "I",     "(",    "()",   "(V)V",    "()VV",
                               "(La)V", "(L;)V", "()[V", "([)V", "(La.b;)V"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_null(descriptor_signature(name_of(malformed[i])));
}

static void prints_as_source_code(UNUSED void **state)
{
    AUTO_FREE char *method = descriptor_format_method("a/B", "run", "(I[[JLc/D);)[Le/F;");
    assert_string_equal(method, "e.F[] a.B.run(int, long[][], c.D))");
    assert_ptr_equal(descriptor_class_name("La/B;I"), NAME("a/B"));
    assert_ptr_equal(descriptor_class_name("[La/B;I"), NAME("[La/B;"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_only_modified_utf8),
        cmocka_unit_test(checks_names_by_version),
        cmocka_unit_test(parses_signatures),
        cmocka_unit_test(prints_as_source_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
