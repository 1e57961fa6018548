# pprof's messages, and the flame graph's script and style as C arrays.

GENERATED_HEADERS += $(addprefix $(BUILD)/generated/,pprof.pb-c.h flamegraph.js.inc flamegraph.css.inc)
LIBRARY_OBJECTS += $(BUILD)/generated/pprof.pb-c.o

$(BUILD)/generated/%.pb-c.c $(BUILD)/generated/%.pb-c.h: util/profile/%.proto | $(BUILD)/.packages-found
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(BUILD)/generated/%.pb-c.o: $(BUILD)/generated/%.pb-c.c
	$(CC) $(LIBRARY_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/generated/%.inc: util/profile/%
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

# The compiler's dependency lists leave out the generated folder.
$(BUILD)/util/profile/pprof.o $(BUILD)/util/profile/pprof_tables.o: $(BUILD)/generated/pprof.pb-c.h
$(BUILD)/util/profile/flamegraph.o: $(BUILD)/generated/flamegraph.js.inc \
	$(BUILD)/generated/flamegraph.css.inc
