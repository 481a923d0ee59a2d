// Stands for an interpreter: all its callers go through one function, which also calls back.
void library_run(int steps, void (*callback)(void));

static volatile int sink;

__attribute__((noinline)) static void dispatch(int steps, void (*callback)(void))
{
    for (int i = 0; i < steps; i++)
        sink++;
    if (callback)
        callback();
    sink++;
}

void library_run(int steps, void (*callback)(void))
{
    dispatch(steps, callback);
    sink++;
}
