// BigInteger's schoolbook multiplication, squaring and Montgomery reduction.
//
// The JDK's magnitudes are big-endian ints. They are copied into little-endian 64-bit limbs, which costs
// little beside the quadratic work, and padded with zeros so that rows take whole steps.
#include "jit/library/target.h"

enum { MAX_INTS = 512, MAX_LIMBS = MAX_INTS / 2 };

ALWAYS_INLINE uint64_t swap_ints(uint64_t word)
{
    return word << 32 | word >> 32;
}

// Returns the number of limbs. ROW_STEP zeros follow them.
ALWAYS_INLINE size_t read_limbs(Limb *limbs, const uint32_t *ints, size_t count)
{
    size_t whole = count / 2, total = (count + 1) / 2;
#pragma GCC unroll 1
    for (size_t i = 0; i < whole; i++)
        limbs[i] = swap_ints(*(const UnalignedWord *)(ints + count - 2 - 2 * i));
    limbs[whole] = ints[0];
    memset(limbs + total, 0, ROW_STEP * sizeof(Limb));
    return total;
}

ALWAYS_INLINE void write_limbs(uint32_t *ints, const Limb *limbs, size_t count)
{
    ints[0] = (uint32_t)limbs[count / 2];
#pragma GCC unroll 1
    for (size_t i = 0; i < count / 2; i++)
        *(UnalignedWord *)(ints + count - 2 - 2 * i) = swap_ints(limbs[i]);
}

// A product needs room for the limbs of both factors, and a ROW_STEP more.
ALWAYS_INLINE void multiply(Limb *product, const Limb *x, size_t x_count, const Limb *y, size_t y_count)
{
    size_t width = align_up(y_count, ROW_STEP);
    memset(product, 0, width * sizeof(Limb));
    for (size_t i = 0; i < x_count; i++)
        product[i + width] = add_row(product + i, y, width, x[i]);
}

// Each product of two different limbs is made once, and then doubled.
ALWAYS_INLINE void square(Limb *product, const Limb *x, size_t count)
{
    memset(product, 0, (2 * count + ROW_STEP) * sizeof(Limb));
    for (size_t i = 0; i + 1 < count; i++) {
        size_t width = align_up(count - i - 1, ROW_STEP);
        product[2 * i + 1 + width] = add_row(product + 2 * i + 1, x + i + 1, width, x[i]);
    }
    Limb shifted_out = 0;
    uint8_t carry = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned __int128 diagonal = (unsigned __int128)x[i] * x[i];
        Limb low = product[2 * i], high = product[2 * i + 1];
        Limb *out = product + 2 * i;
        carry = add_with_carry(carry, low << 1 | shifted_out, (Limb)diagonal, out);
        carry = add_with_carry(carry, high << 1 | low >> 63, (Limb)(diagonal >> 64), out + 1);
        shifted_out = high >> 63;
    }
}

static const uint32_t *operand(Ref array, int32_t count)
{
    return count > 0 && count <= MAX_INTS ? SPAN(uint32_t, array, 0, count) : NULL;
}

WITH_VECTORS int32_t leaf_big_multiply(Ref x, int32_t x_count, Ref y, int32_t y_count, Ref product)
{
    const uint32_t *x_ints = operand(x, x_count), *y_ints = operand(y, y_count);
    uint32_t *out = SPAN(uint32_t, product, 0, x_count + y_count);
    if (!x_ints || !y_ints || !out)
        return LEAF_DECLINED;
    Limb a[MAX_LIMBS + ROW_STEP], b[MAX_LIMBS + ROW_STEP], result[2 * MAX_LIMBS + ROW_STEP];
    size_t a_count = read_limbs(a, x_ints, (size_t)x_count), b_count = read_limbs(b, y_ints, (size_t)y_count);
    if (a_count <= b_count)
        multiply(result, a, a_count, b, b_count);
    else
        multiply(result, b, b_count, a, a_count);
    write_limbs(out, result, (size_t)x_count + (size_t)y_count);
    return 0;
}

WITH_VECTORS int32_t leaf_big_square(Ref x, int32_t count, Ref product, int32_t product_count)
{
    const uint32_t *ints = operand(x, count);
    uint32_t *out = SPAN(uint32_t, product, 0, product_count);
    if (!ints || !out || product_count != 2 * count)
        return LEAF_DECLINED;
    Limb a[MAX_LIMBS + ROW_STEP], result[2 * MAX_LIMBS + ROW_STEP];
    square(result, a, read_limbs(a, ints, (size_t)count));
    write_limbs(out, result, (size_t)product_count);
    return 0;
}

static bool is_less(const Limb *x, const Limb *y, size_t count)
{
    while (count > 1 && x[count - 1] == y[count - 1])
        count--;
    return x[count - 1] < y[count - 1];
}

// Divides a product by 2^(64 count), modulo `modulus`, and returns where the result is. Each row clears a
// limb. Its carry waits in that limb, and all are added at the end.
ALWAYS_INLINE const Limb *reduce(Limb *product, const Limb *modulus, size_t count, Limb inverse)
{
    size_t width = align_up(count, ROW_STEP), padding = width - count;
    memset(product + 2 * count, 0, ROW_STEP * sizeof(Limb));
    for (size_t i = 0; i < count; i++)
        product[i] = add_row(product + i, modulus, width, product[i] * inverse);
    Limb *result = product + count;
    uint8_t carry = 0;
    for (size_t i = 0; i < count; i++)
        carry = add_with_carry(carry, result[padding + i], product[i], &result[padding + i]);

    for (Limb excess = result[count] + carry; excess || !is_less(product + count, modulus, count);) {
        uint8_t borrow = 0;
        for (size_t i = 0; i < count; i++)
            borrow = subtract_with_borrow(borrow, result[i], modulus[i], &result[i]);
        excess -= borrow;
    }
    return product + count;
}

WITH_VECTORS int32_t leaf_montgomery_multiply(Ref x, Ref y, Ref modulus, int32_t count, int64_t inverse,
                                              Ref product)
{
    const uint32_t *x_ints = operand(x, count), *y_ints = operand(y, count),
                   *modulus_ints = operand(modulus, count);
    uint32_t *out = SPAN(uint32_t, product, 0, count);
    if (!x_ints || !y_ints || !modulus_ints || !out || count % 2)
        return LEAF_DECLINED;
    Limb a[MAX_LIMBS + ROW_STEP], b[MAX_LIMBS + ROW_STEP], result[2 * MAX_LIMBS + ROW_STEP];
    size_t limbs = read_limbs(a, x_ints, (size_t)count);
    if (x == y)
        square(result, a, limbs);
    else
        multiply(result, a, limbs, b, read_limbs(b, y_ints, (size_t)count));
    read_limbs(b, modulus_ints, (size_t)count);
    write_limbs(out, reduce(result, b, limbs, (Limb)inverse), (size_t)count);
    return 0;
}

int32_t leaf_montgomery_square(Ref x, Ref modulus, int32_t count, int64_t inverse, Ref product)
{
    return leaf_montgomery_multiply(x, x, modulus, count, inverse, product);
}
