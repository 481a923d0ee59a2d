fn is_separator(byte: u8) -> bool {
    byte == b' '
}

pub fn count_words(text: &str) -> usize {
    text.as_bytes()
        .split(|&byte| is_separator(byte))
        .filter(|word| !word.is_empty())
        .count()
}

pub fn checksum(text: &str) -> u32 {
    text.bytes()
        .fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
}
