// Threads that allocate in each of C++'s ways: `workers [ROUNDS]`.
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace
{

struct alignas(128) Aligned {
    char bytes[128];
};

void *volatile sink;

template <typename Item> Item *kept(Item *item)
{
    sink = item;
    return item;
}

__attribute__((noinline)) void index_names(int count)
{
    std::map<std::string, std::vector<int>> names;
    for (int i = 0; i < count; i++)
        names["a name too long to be stored in place " + std::to_string(i % 50)].push_back(i);
}

__attribute__((noinline)) void use_every_operator()
{
    delete kept(new int);
    delete[] kept(new int[10]);
    delete kept(new (std::nothrow) int);
    delete[] kept(new char[0]);
    try {
        throw std::runtime_error("thrown");
    } catch (const std::exception &) {
        sink = nullptr;
    }
#ifdef OVERALIGNED
    delete kept(new Aligned);
    delete[] kept(new (std::nothrow) Aligned[3]);
#endif
}

bool refuses_too_much()
{
    volatile size_t too_much = size_t{1} << 60;
    try {
        sink = ::operator new(too_much);
    } catch (const std::bad_alloc &) {
        return ::operator new[](too_much, std::nothrow) == nullptr;
    }
    return false;
}

} // namespace

int main(int argc, char **argv)
{
    if (argc > 1 && std::string(argv[1]) == "refuse")
        return refuses_too_much() ? 0 : 1;
    int rounds = argc > 1 ? std::atoi(argv[1]) : 3;
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; i++)
        threads.emplace_back([rounds] {
            for (int round = 0; round < rounds; round++)
                index_names(500);
            use_every_operator();
        });
    for (std::thread &thread : threads)
        thread.join();
}
