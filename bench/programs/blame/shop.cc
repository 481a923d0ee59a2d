// A program for bench/blame.py to slow down in many ways.
#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#define APART __attribute__((noinline))

static volatile size_t sink;

APART static void scan(const std::vector<std::string> &words)
{
    for (int round = 0; round < 10; round++)
        for (const std::string &word : words)
            sink = std::count(word.begin(), word.end(), 'x');
}

APART static void lengths(const std::vector<std::string> &words)
{
    for (const auto &each : words)
        sink = each.size();
}

APART static void tally(const std::vector<std::string> &words)
{
    std::unordered_map<size_t, int> counts;
    for (size_t i = 0; i < 20 * words.size(); i++)
        counts[i % 512]++;
    sink = counts.size();
}

APART static void join(const std::vector<std::string> &words)
{
    std::string all;
    for (const std::string &part : words)
        all += part;
    sink = all.size();
}

int main()
{
    std::vector<std::string> words(400, std::string(40, 'x'));
    for (int i = 0; i < 10; i++) {
        scan(words);
        lengths(words);
        tally(words);
        join(words);
    }
}
