// Throws through a variadic function of the library, and catches in its caller.
#include <cstdio>

extern "C" int shop_call_back(void (*call)(), ...);
extern "C" int shop_add(int a, int b);

int main()
{
    int total = 0;
    for (int i = 0; i < 20; i++) {
        try {
            shop_call_back([] { throw 2; }, i);
        } catch (int thrown) {
            total = shop_add(total, thrown);
        }
    }
    std::printf("%d\n", total);
}
