// Kernels over dense matrices of floats, stored row by row. Results never overlap inputs.
#pragma once

#include <stddef.h>

typedef struct {
    size_t rows, columns;
    float *cells;
} Matrix;

// Writes `values` along the diagonal that starts `offset` columns to the right of the main one, or
// below it if that is negative, and `padding` everywhere else, also where the values run out.
void matrix_padded_diagonal(Matrix result, const float *values, size_t count, ptrdiff_t offset,
                            float padding);

// Deals the cells of `image` out to block * block smaller images: the one at (y, x) of each square
// block goes to batch[y * block + x]. Those are `block` times smaller, rounded up and filled with
// 0.
void matrix_space_to_batch(Matrix *batch, Matrix image, size_t block);

// sum += left * right
void matrix_multiply_add(Matrix sum, Matrix left, Matrix right);
