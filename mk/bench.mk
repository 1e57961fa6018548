# `make bench`: see Documentation/performance.md.

# The perfs to compare with, oldest first: the first records the workloads.
PERF ?= perf
BENCH_DIR ?= $(BUILD)/bench
BENCH_TOOLS := $(BUILD)/tests/bench/floor $(BUILD)/tests/bench/repeat

.PHONY: bench

bench: $(BUILD)/perfdig $(BENCH_TOOLS)
	PYTHONPATH=tests/lib python3 tests/bench/run.py --build $(BUILD) --folder $(BENCH_DIR) \
		$(addprefix --perf ,$(PERF)) $(BENCH_FLAGS)

$(BENCH_TOOLS): %: %.o $(BUILD)/libperfdig.a
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(LIBRARIES) $(LDLIBS)
