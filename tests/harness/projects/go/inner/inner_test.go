package inner

import (
	"os"
	"testing"
)

func BenchmarkOwnDirectory(b *testing.B) {
	for i := 0; i < b.N; i++ {
		if _, err := os.Stat("inner_test.go"); err != nil {
			b.Fatal(err)
		}
	}
}
