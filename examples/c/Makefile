# Builds against tare's source tree if TARE_SOURCE names one, and else against an installed libtare.
TARE_SOURCE ?= $(if $(wildcard ../../include/tare.h),../..)
TARE_CFLAGS ?= $(if $(TARE_SOURCE),-I"$(TARE_SOURCE)/include",$(shell pkg-config --cflags tare))
TARE_LIBS ?= $(if $(TARE_SOURCE),"$(TARE_SOURCE)/build/libtare.a",$(shell pkg-config --libs tare))

# With functions aligned, a change to one cannot shift another's loops and so alter their speed.
CFLAGS ?= -O2 -g -Wall -Wextra -falign-functions=64 -falign-loops=32
OBJECTS = $(patsubst %.c,%.o,bench.c $(sort $(wildcard src/*.c)))

bench: $(OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $^ $(TARE_LIBS)

%.o: %.c $(wildcard src/*.h)
	$(CC) $(CFLAGS) $(TARE_CFLAGS) -c -o $@ $<

clean:
	$(RM) bench $(OBJECTS)

.PHONY: clean
