package words

import (
	"strings"
	"testing"
)

var text = strings.Repeat("weigh the jar before the jam ", 200)
var kept int

func BenchmarkCount(b *testing.B) {
	for i := 0; i < b.N; i++ {
		kept = Count(text)
	}
}

func BenchmarkChecksum(b *testing.B) {
	for i := 0; i < b.N; i++ {
		kept = int(Checksum(text))
	}
}
