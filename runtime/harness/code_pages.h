// Two copies of one file can differ in speed by a tenth, for as long as they stay in the page
// cache, because of which physical pages hold their code. Between base and head that would be a
// steady bias, which no number of rounds removes. With pages of its own in each process, it is
// noise.
#pragma once

// For the program and its own libraries. Where the kernel forbids it, nothing changes.
void tare_code_pages_renew(void);
