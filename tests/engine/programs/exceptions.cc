// Virtual calls, destructors run by unwinding, and a library that is loaded twice.
#include <cstdio>
#include <dlfcn.h>
#include <memory>
#include <stdexcept>

static volatile int sink;

struct Shape {
    virtual ~Shape()
    {
        sink = 1;
    }
    virtual int sides(int depth) const = 0;
};

struct Triangle : Shape {
    __attribute__((noinline)) int sides(int depth) const override
    {
        std::unique_ptr<Shape> inner(new Triangle);
        if (depth == 3)
            throw std::range_error("too deep");
        return depth > 3 ? 3 : inner->sides(depth + 1) + 1;
    }
};

extern "C" __attribute__((noinline)) int recover(const Shape &shape, int depth)
{
    try {
        return shape.sides(depth);
    } catch (const std::exception &) {
        for (int i = 0; i < 100000; i++)
            sink = i;
        return -1;
    }
}

int main()
{
    int total = 0;
    for (int depth = 0; depth < 6; depth++)
        total += recover(Triangle(), depth);
    for (int round = 0; round < 2; round++) {
        void *library = dlopen("libz.so.1", RTLD_NOW);
        auto bound = reinterpret_cast<long (*)(long)>(dlsym(library, "compressBound"));
        total += static_cast<int>(bound(round));
        dlclose(library);
    }
    std::printf("%d\n", total);
}
