// `server serve PORT` answers each byte with one, after a costly start; `server ask PORT TIMES` is
// its client.
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define STEPS 10000
#define BLOCKS 1

static volatile long sink;
static void *volatile block;

__attribute__((noinline)) static void load_index(void)
{
    for (long i = 0; i < 3000000; i++)
        sink++;
}

__attribute__((noinline)) static void handle_request(void)
{
    for (long i = 0; i < STEPS; i++)
        sink++;
    for (int i = 0; i < BLOCKS; i++) {
        block = malloc(100);
        free(block);
    }
}

static int serve(int fd, const struct sockaddr_in *address)
{
    load_index();
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, (const struct sockaddr *)address, sizeof *address) != 0 || listen(fd, 8) != 0)
        return 1;
    for (int client; (client = accept(fd, NULL, NULL)) >= 0; close(client)) {
        for (char byte; read(client, &byte, 1) == 1;) {
            handle_request();
            if (write(client, &byte, 1) != 1)
                return 1;
        }
    }
    return 1;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    struct sockaddr_in address = {
        AF_INET, htons(strtol(argv[2], NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (strcmp(argv[1], "serve") == 0)
        return serve(fd, &address);
    if (connect(fd, (const struct sockaddr *)&address, sizeof address) != 0)
        return 1;
    char byte = 0;
    for (long left = strtol(argv[argc - 1], NULL, 10); left > 0; left--) {
        if (write(fd, &byte, 1) != 1 || read(fd, &byte, 1) != 1)
            return 1;
    }
    return 0;
}
