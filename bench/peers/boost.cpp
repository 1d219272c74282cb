// Boost.Compute's algorithms, on the numbers of bench/algo.go. It speaks as peer.c does.
#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/iota.hpp>
#include <boost/compute/algorithm/min_element.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <memory>
#include <numeric>

namespace bc = boost::compute;

static float number(uint32_t i) {
	i = (i + 1) * 0x9E3779B1u;
	i = (i ^ i >> 15) * 0x85EBCA6Bu;
	return ((i ^ i >> 13) >> 8) * 0x1p-24f;
}

struct Arrays {
	std::vector<float> host;
	bc::vector<float> x, y;
	bc::vector<int> values;

	Arrays(size_t n, bc::command_queue &queue) : host(n), x(n, queue.get_context()), y(n, queue.get_context()), values(n, queue.get_context()) {
		for (size_t i = 0; i < n; i++) host[i] = number(i);
		bc::copy(host.begin(), host.end(), x.begin(), queue);
	}
};

// Boost.Compute adds floats one after the other on a CPU, which loses a few percent here.
static bool is_sum(float got, const std::vector<float> &x) { return std::fabs(got / std::accumulate(x.begin(), x.end(), 0.0) - 1) < 0.05; }

// Returns the seconds for one repeat, or a negative number if the result is wrong.
static double run(const std::string &work, Arrays &a, int repeats, bc::command_queue &queue) {
	auto &host = a.host;
	float sum = 0;
	size_t index = 0;
	std::function<void()> step;
	if (work == "Sum") step = [&] { bc::reduce(a.x.begin(), a.x.end(), &sum, queue); };
	if (work == "ArgMin") step = [&] { index = bc::min_element(a.x.begin(), a.x.end(), queue) - a.x.begin(); };
	if (work == "Scan") step = [&] { bc::inclusive_scan(a.x.begin(), a.x.end(), a.y.begin(), queue); };
	if (work == "Filter") step = [&] { index = bc::copy_if(a.x.begin(), a.x.end(), a.y.begin(), bc::lambda::_1 > 0.5f, queue) - a.y.begin(); };
	if (work == "Sort") step = [&] { bc::sort(a.y.begin(), a.y.end(), queue); };
	if (work == "SortByKey") step = [&] { bc::sort_by_key(a.y.begin(), a.y.end(), a.values.begin(), queue); };

	bool sorts = work.rfind("Sort", 0) == 0;
	double took = 0;
	for (int i = -1; i < repeats; i++) { // one is off the clock
		if (sorts) {
			bc::copy(a.x.begin(), a.x.end(), a.y.begin(), queue);
			bc::iota(a.values.begin(), a.values.end(), 0, queue);
			queue.finish();
		}
		double start = now();
		step();
		queue.finish();
		if (i >= 0) took += now() - start;
	}

	size_t n = host.size(), tail = std::min<size_t>(n, 1 << 16);
	std::vector<float> last(tail);
	bc::copy(a.y.end() - tail, a.y.end(), last.begin(), queue);
	bool right = std::is_sorted(last.begin(), last.end());
	if (work == "Sum") right = is_sum(sum, host);
	if (work == "ArgMin") right = host[index] == *std::min_element(host.begin(), host.end());
	if (work == "Scan") right = is_sum(last.back(), host);
	if (work == "Filter") right = index == (size_t)std::count_if(host.begin(), host.end(), [](float v) { return v > 0.5f; });
	if (work == "SortByKey") right = right && host[(a.values.end() - 1).read(queue)] == last.back();
	return right ? took / repeats : -1;
}

int main(int, char **argv) {
	bc::device device(find(argv[1]));
	bc::context context(device);
	bc::command_queue queue(context, device);
	std::unique_ptr<Arrays> arrays;
	std::string work;
	size_t n;
	int repeats;
	while (std::cin >> work >> n >> repeats) {
		if (!arrays || arrays->host.size() != n) arrays = std::make_unique<Arrays>(n, queue);
		double seconds = run(work, *arrays, repeats, queue);
		if (seconds < 0) {
			std::cout << "wrong" << std::endl;
		} else {
			std::cout << seconds << std::endl;
		}
	}
}
