// Two goroutines whose stacks are moved: to grow them, and by the collector to shrink them.
package main

import "runtime"

var sink int

//go:noinline
func burn(rounds int) {
	for i := 0; i < rounds; i++ {
		sink += i
	}
}

//go:noinline
func rest() {
	runtime.Gosched()
	burn(1000)
}

// Go copies this much with a routine that it calls with the frame pointer saved below the stack.
var original, duplicate [64]int

//go:noinline
func descend(depth, rounds int) {
	duplicate = original
	if depth == 0 {
		rest()
		return
	}
	descend(depth-1, rounds)
	burn(rounds)
}

//go:noinline
func left(done, resume chan bool) {
	for range resume {
		descend(3000, 200)
		burn(1000)
		done <- true
	}
}

//go:noinline
func right(done, resume chan bool) {
	for range resume {
		descend(3000, 400)
		burn(1000)
		done <- true
	}
}

func main() {
	done, first, second := make(chan bool), make(chan bool), make(chan bool)
	go left(done, first)
	go right(done, second)
	for i := 0; i < 3; i++ {
		first <- true
		second <- true
		<-done
		<-done
		runtime.GC()
		runtime.GC()
	}
}
