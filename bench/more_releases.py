"""More pairs of releases for bench/cycles.py."""

from pathlib import Path

import releases

RAW_SOUND = "--force-raw-format --endian=little --channels=1 --bps=8 --sample-rate=8000"

# As releases.VERSIONS.
VERSIONS = [
    ("gawk-fields", "gawk", "5.0.1", "5.3.1", "gawk -f {0}/fields.awk {0}/text2"),
    ("sed-swap", "sed", "4.4", "4.9", r"sed -E s/([a-z]+)e/\1/ {0}/text2"),
    ("ruby-blocks", "ruby", "2.7.2", "3.4.5", "ruby --disable-gems {0}/blocks.rb"),
    ("php-strings", "php", "7.3.33", "8.1.13", "php -n {0}/strings.php"),
    ("ripgrep-words", "ripgrep", "12.1.1", "14.1.1", r"rg -j1 -c \w{{7}}\s\w{{8}} {0}/text32"),
    ("webp-encode", "libwebp", "1.0.0", "1.5.0", "cwebp -crop 0 0 900 900 {0}/image.ppm -o -"),
    ("bash-arrays", "bash", "4.4.18", "5.2.37", "bash {0}/arrays.sh"),
    ("tcl-lists", "tk", "8.5.19", "8.6.13", "tclsh {0}/lists.tcl"),
    ("pcre2-grep", "pcre2", "10.23", "10.44", r"pcre2grep -c (\w+)\s\1\s {0}/text4"),
    ("lua-strings", "lua", "5.1.5", "5.4.6", "lua {0}/strings.lua"),
    ("git-hash", "git", "2.14.2", "2.45.2", "git hash-object {0}/text32"),
    ("bzip2-compress", "bzip2", "1.0.6", "1.0.8", "bzip2 -c {0}/text2"),
    (
        "flac-encode",
        "libflac",
        "1.3.3",
        "1.4.3",
        f"flac -s -c {RAW_SOUND} --sign=signed {{0}}/text4",
    ),
    ("m4-macros", "m4", "1.4.18", "1.4.20", "m4 {0}/count.m4"),
]

SCRIPTS = {
    "fields.awk": "{ for (i = 1; i <= NF; i++) n[length($i)]++ } END { print length(n) }",
    "blocks.rb": """
counts = Hash.new(0)
(1..400_000).each { |i| counts[i * 7919 % 1009] += i.to_s.size }
puts counts.values.sum""",
    "strings.php": """<?php
$sum = 0;
for ($i = 0; $i < 400000; $i++)
    $sum += strlen(str_replace('1', 'one', implode(',', [$i, $i * 3, $i % 7])));
echo $sum;""",
    "arrays.sh": """
for ((i = 0; i < 15000; i++)); do name=item$i; items[i % 100]=${name#it}; done
echo "${#items[@]}" """,
    "lists.tcl": """
proc main {} {
    for {set i 0} {$i < 150000} {incr i} {lappend items [expr {$i * 7919 % 10007}]}
    puts [string length [join [lsort -integer $items] ,]]
}
main""",
    "strings.lua": """
local n = 0
for i = 1, 100000 do n = n + #(string.format("%d:%x", i, i):gsub("1", "one")) end
print(n)""",
    "count.m4": "define(`count', `ifelse($1, 0, , `eval($1 * 3) count(decr($1))')')count(40000)",
}


def pairs(directory: Path) -> dict[str, tuple[str, str]]:
    """As releases.pairs()."""
    return releases.versions(directory, VERSIONS, SCRIPTS)
