// Passes the labels `opening` and `closing` five times, with the flags in use and signals coming.
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

static void ignore(int number)
{
    (void)number;
}

__attribute__((noinline, noclone)) static int pass(long rounds)
{
    unsigned char is_odd;
    __asm__ volatile("test $1, %0\n"
                     "opening: setnz %1\n"
                     "1: dec %0; jnz 1b\n"
                     "closing:"
                     : "+r"(rounds), "=&q"(is_odd)
                     :
                     : "cc");
    return is_odd;
}

int main(int count, char **arguments)
{
    int passes = 5, odd = 0;
    if (count > 1 && arguments[1][0] == 'e')
        execl(arguments[0], arguments[0], NULL);
    if (count > 1) {
        passes = 2000;
        signal(SIGALRM, ignore);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    }
    for (int i = 1; i <= passes; i++)
        odd += pass(i);
    printf("%d\n", odd);
    return 0;
}
