package demo

import "testing"

func TestNeverRuns(t *testing.T) { t.Fatal("a test ran") }

func Benchmark_planted(b *testing.B) {
	for i := 0; i < b.N; i++ {
		planted_work()
	}
}

func Benchmark_group(b *testing.B) {
	b.Run("n=(1+1)/steady", func(b *testing.B) {
		prepare_input()
		b.ResetTimer()
		for i := 0; i < b.N; i++ {
			steady_work()
		}
	})
	b.Run("failing", func(b *testing.B) {
		if BROKEN {
			b.Fatal("no input today")
		}
	})
	b.ResetTimer()
	prepare_input()
}

func Benchmark_paused(b *testing.B) {
	for i := 0; i < b.N; i++ {
		b.StopTimer()
		prepare_input()
		b.StartTimer()
		steady_work()
	}
}

func Benchmark_skipped(b *testing.B) {
	if BROKEN {
		b.Skip("not today")
	}
}

func Benchmark_crashing(b *testing.B) {
	if BROKEN {
		panic("no luck")
	}
}
