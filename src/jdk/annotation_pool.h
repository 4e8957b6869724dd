// The constant pool as reflection sees it.
//
// The JDK keeps annotations as raw bytes, and parses them at some later time against "the" pool of their
// class. So an index must keep its meaning across redefinitions. That pool is therefore the first edition's,
// followed by the constants of later editions' annotations, whose bytes are renumbered as they are handed
// out.
#pragma once

#include "runtime/edition.h"

typedef enum {
    FORM_ANNOTATIONS,
    FORM_PARAMETER_ANNOTATIONS,
    FORM_TYPE_ANNOTATIONS,
    FORM_ELEMENT_VALUE
} AnnotationForm;

// None of these reaches a safepoint.

// Rewrites a copy of one of the edition's attributes. It may be malformed, and then stays so.
void annotation_pool_renumber(const Edition *edition, AnnotationForm form, uint8_t *bytes, uint32_t length);

uint32_t annotation_pool_count(Class *class);

// An index that is out of bounds stays out of the first edition's.
EditionEntry annotation_pool_entry(Class *class, int32_t index);
