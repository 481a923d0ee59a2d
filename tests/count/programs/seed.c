unsigned seed(void);

unsigned seed(void)
{
    return 2166136261U;
}
