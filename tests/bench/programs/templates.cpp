// Template-heavy C++ on two threads: deep stacks of long names. Runs for SECONDS.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

template <typename Key, typename Value> struct Index {
	std::map<Key, std::vector<Value>> sorted;
	std::unordered_map<Key, size_t> counts;

	void add(const Key &key, const Value &value)
	{
		sorted[key].push_back(value);
		counts[key]++;
	}

	size_t rank()
	{
		std::vector<std::pair<Key, size_t>> rows(counts.begin(), counts.end());

		std::stable_sort(rows.begin(), rows.end(),
				 [](const auto &a, const auto &b) { return a.second > b.second; });
		return rows.size();
	}
};

static size_t index_words(std::mt19937 &random)
{
	static const std::regex pattern("[a-f]+[0-9]{2}");
	Index<std::string, std::pair<int, double>> index;
	size_t matches = 0;

	for (int i = 0; i < 300; i++) {
		std::ostringstream word;

		word << std::hex << random() % 50000;
		index.add(word.str(), { i, i * 0.5 });
		matches += i % 4 == 0 && std::regex_search(word.str(), pattern);
	}
	return matches + index.rank();
}

template <int Depth> struct Stage {
	template <typename Work>
	__attribute__((noinline)) static size_t run(std::mt19937 &random, const Work &work)
	{
		if constexpr (Depth == 0)
			return work(random);
		else if (random() % 8)
			return Stage<Depth - 1>::run(random, work) + 1;
		else
			return Stage<Depth / 2>::run(random,
						     std::function<size_t(std::mt19937 &)>(work)) +
			       2;
	}
};

static void work_for(double seconds, unsigned int seed)
{
	auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
	std::mt19937 random(seed);
	size_t total = 0;

	while (std::chrono::steady_clock::now() < end)
		total += Stage<10>::run(random, index_words);
	std::printf("%zu\n", total);
}

int main(int argc, char **argv)
{
	double seconds = argc > 1 ? std::strtod(argv[1], nullptr) : 1;
	std::thread other(work_for, seconds, 1);

	work_for(seconds, 2);
	other.join();
}
