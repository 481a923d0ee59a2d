// Package words measures text.
package words

func isSeparator(character byte) bool {
	return character == ' '
}

// Count returns the number of words in text.
func Count(text string) int {
	count := 0
	for i := 0; i < len(text); i++ {
		if !isSeparator(text[i]) && (i == 0 || isSeparator(text[i-1])) {
			count++
		}
	}
	return count
}

// Checksum returns a hash of text.
func Checksum(text string) uint32 {
	var sum uint32
	for i := 0; i < len(text); i++ {
		sum = sum*31 + uint32(text[i])
	}
	return sum
}
