#!/bin/sh
# Workloads whose cost under the engine is that of starting and translating. Run in an empty folder.
#   short.sh setup    make the inputs
#   short.sh script   run 200 short commands
#   short.sh build    compile and link a dozen small files
set -e
case $1 in
setup)
    seq 100 >lines
    for i in $(seq 12); do
        cat >"unit$i.c" <<END
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct entry { char *key; long count; struct entry *next; };
static int by_count(const void *a, const void *b)
{
    return ((const struct entry *)a)->count - ((const struct entry *)b)->count;
}
long report$i(char **words, int count)
{
    struct entry *entries = calloc(count, sizeof *entries);
    long used = 0, total = 0;
    for (int i = 0; i < count; i++) {
        int at = 0;
        while (at < used && strcmp(entries[at].key, words[i]))
            at++;
        used += at == used;
        entries[at].key = words[i];
        entries[at].count += $i;
    }
    qsort(entries, used, sizeof *entries, by_count);
    for (int i = 0; i < used; i++)
        total += printf("%s %ld\n", entries[i].key, entries[i].count);
    free(entries);
    return total;
}
END
    done
    echo 'int main(int count, char **words) { return !report1(words, count); }' >>unit1.c
    ;;
script)
    for i in $(seq 40); do
        cat lines
        grep -c 1 lines
        sed s/1/2/ lines
        sort -r lines
        ls
    done
    ;;
build)
    for file in unit*.c; do
        gcc -O2 -c "$file"
    done
    gcc unit*.o -o units
    ;;
*) exit 2 ;;
esac
