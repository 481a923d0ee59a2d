// Functions that get no linker name from gcc once they are inlined.
#include <cstdio>

#define INLINE __attribute__((always_inline)) inline

namespace geometry
{
namespace
{
struct Point {
    int x;
    INLINE int scaled(unsigned long factor) const
    {
        return std::printf("%lu", x * factor);
    }
};
} // namespace

static INLINE int visit(const char *const label, int (*callback)(int), Point &point)
{
    return callback(*label) * callback(point.x);
}

template <typename Value> INLINE Value twice(Value value)
{
    return std::printf("%d", value + value);
}
} // namespace geometry

int main(int argc, char **argv)
{
    geometry::Point point{argc};
    return point.scaled(argc) + geometry::visit(argv[0], std::putchar, point) +
           geometry::twice(argc);
}
