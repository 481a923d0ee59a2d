// Goroutines whose stacks grow, garbage collection, preemption by signal and a recovered fault.
package main

import (
	"fmt"
	"runtime"
)

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func (t *tree) size() int {
	if t == nil {
		return 0
	}
	return 1 + t.left.size() + t.right.size()
}

func fault() (recovered bool) {
	defer func() { recovered = recover() != nil }()
	return grow(0).left != nil
}

func main() {
	go func() {
		for {
		}
	}()
	sizes := make(chan int)
	for i := 0; i < 8; i++ {
		go func() { sizes <- grow(15).size() }()
	}
	total := 0
	for i := 0; i < 8; i++ {
		total += <-sizes
	}
	runtime.GC()
	fmt.Println(total, fault())
}
