#include "runtime/inner_classes.h"

enum {
    VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
    CLASS_MODIFIERS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC |
                      ACC_ANNOTATION | ACC_ENUM,
};

InnerClasses inner_classes_of(const Edition *edition)
{
    const ClassFile *file = edition->file;
    const uint8_t *table = file ? classfile_attribute(file, file->attributes, "InnerClasses").data : NULL;
    return table ? (InnerClasses){.next = table + 2, .left = read_u16(table)} : (InnerClasses){0};
}

bool inner_classes_next(InnerClasses *list)
{
    if (!list->left)
        return false;
    const uint8_t *at = list->next;
    list->entry = (InnerClass){read_u16(at), read_u16(at + 2), read_u16(at + 4), read_u16(at + 6)};
    list->next += 8;
    list->left--;
    return true;
}

// By its text, so that nothing is interned.
bool inner_class_names(const Edition *from, uint32_t index, const Name *name)
{
    const ConstantPool *pool = &from->file->pool;
    Bytes text = index ? pool_utf8(pool, read_u16(pool_entry(pool, index))) : (Bytes){0};
    return index && text.length == name->length && memcmp(text.data, name->text, text.length) == 0;
}

InnerClass inner_class_entry(const Edition *edition)
{
    for (InnerClasses list = inner_classes_of(edition); inner_classes_next(&list);)
        if (inner_class_names(edition, list.entry.inner, edition->file->name))
            return list.entry;
    return (InnerClass){0};
}

uint16_t class_modifiers(const Class *class)
{
    if (class_is_array(class))
        return (class_modifiers(class_element(class)) & VISIBILITY) | ACC_ABSTRACT | ACC_FINAL;
    if (class->type != TYPE_REF)
        return ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL;
    InnerClass entry = inner_class_entry(&class->edition);
    return (entry.inner ? entry.access : class->access) & CLASS_MODIFIERS;
}
