package demo

const STEPS = 1000
const PREPARATION = 5000
const BROKEN = false

var sum int
var block []byte

//go:noinline
func planted_work() {
	for i := 0; i < STEPS; i++ {
		sum += i
	}
}

//go:noinline
func steady_work() {
	for i := 0; i < 700; i++ {
		sum += i
	}
	block = make([]byte, 48)
}

//go:noinline
func prepare_input() {
	for i := 0; i < PREPARATION; i++ {
		sum += i
	}
	block = make([]byte, PREPARATION)
}
