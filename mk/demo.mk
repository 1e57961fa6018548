# `make demo`: the commands, on the small recordings in tests/fixtures/demo.

DEMO := tests/fixtures/demo
DEMO_INPUT := -i $(DEMO)/primes.data --symfs $(DEMO),flat

.PHONY: demo

demo: $(BUILD)/perfdig
	$< --no-pager evlist -F -i $(DEMO)/primes.data
	$< --no-pager script --time 0%-1% $(DEMO_INPUT)
	$< --no-pager report -g none --sort symbol $(DEMO_INPUT)
	$< --no-pager fold $(DEMO_INPUT)
	$< flamegraph -o $(BUILD)/demo.svg $(DEMO_INPUT)
	$< inject --convert-callchain -o $(BUILD)/demo.data $(DEMO_INPUT)
	$< --no-pager stat report -i $(DEMO)/counts.data
