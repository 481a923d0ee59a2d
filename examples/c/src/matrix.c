#include "matrix.h"

static inline float *row_of(Matrix matrix, size_t row)
{
    return matrix.cells + row * matrix.columns;
}

void matrix_padded_diagonal(Matrix result, const float *values, size_t count, ptrdiff_t offset,
                            float padding)
{
    for (size_t i = 0; i < result.rows * result.columns; i++)
        result.cells[i] = padding;
    size_t row = offset < 0 ? (size_t)-offset : 0;
    size_t column = offset > 0 ? (size_t)offset : 0;
    for (size_t i = 0; i < count && row + i < result.rows && column + i < result.columns; i++)
        row_of(result, row + i)[column + i] = values[i];
}

static void take_every(Matrix part, Matrix image, size_t step, size_t top, size_t left)
{
    for (size_t row = 0; row < part.rows; row++) {
        size_t y = top + row * step;
        for (size_t column = 0; column < part.columns; column++) {
            size_t x = left + column * step;
            row_of(part, row)[column] =
                y < image.rows && x < image.columns ? row_of(image, y)[x] : 0;
        }
    }
}

void matrix_space_to_batch(Matrix *batch, Matrix image, size_t block)
{
    for (size_t y = 0; y < block; y++) {
        for (size_t x = 0; x < block; x++)
            take_every(batch[y * block + x], image, block, y, x);
    }
}

static inline void add_scaled(float *restrict sum, const float *restrict row, float factor,
                              size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * row[i];
}

// Row by row, so that the innermost loop walks through memory in order.
void matrix_multiply_add(Matrix sum, Matrix left, Matrix right)
{
    for (size_t row = 0; row < left.rows; row++) {
        for (size_t k = 0; k < left.columns; k++)
            add_scaled(row_of(sum, row), row_of(right, k), row_of(left, row)[k], right.columns);
    }
}
