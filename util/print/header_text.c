#include "util/print/header_text.h"

#include <time.h>

#include "util/base/escape.h"
#include "util/print/attr_text.h"
#include "util/print/evlist_text.h"
#include "util/print/header_lines.h"

static void put_command_line(const struct env *env, struct text *out)
{
	text__string(out, "# cmdline : ");
	array_for_each(word, env->command_line) {
		const char *rest = *word, *quote;

		for (; (quote = strchr(rest, '\'')); rest = quote + 1) {
			escape__terminal(out, rest, quote - rest);
			text__string(out, "\\'");
		}
		escape__terminal_string(out, rest);
		text__char(out, ' ');
	}
	text__char(out, '\n');
}

static void put_events(const struct session *session, struct text *out)
{
	array_for_each(evsel, session->evlist.evsels) {
		const u64 *ids = (*evsel)->ids;

		text__string(out, "# event : name = ");
		escape__terminal_string(out, (*evsel)->name);
		text__string(out, ", ");
		array_for_each(id, ids)
			text__printf(out, "%s %" PRIu64, id == ids ? ", id = {" : ",", *id);
		text__string(out, arrlenu(ids) ? " }" : "");
		attr_text__all(*evsel, &session->env, ',', " = ", out);
		text__char(out, '\n');
	}
}

static void put_groups(const struct evlist *evlist, struct text *out)
{
	array_for_each(evsel, evlist->evsels) {
		if ((*evsel)->group_size == 1)
			continue;
		text__string(out, "# group: ");
		evlist_text__group(evlist, *evsel, out);
		text__char(out, '\n');
	}
}

static void put_pmus(const struct env *env, struct text *out)
{
	AUTO_TEXT struct text list = { 0 };

	array_for_each(pmu, env->pmus)
		text__printf(&list, "%s%s = %u", list.length ? ", " : "", pmu->name, pmu->type);
	header_line(out, "pmu mappings: %s", list.length ? text__c_string(&list) : "not available");
}

static void put_capabilities(const char *pmu, const struct pmu_capability *capabilities,
			     struct text *out)
{
	AUTO_TEXT struct text list = { 0 };

	array_for_each(capability, capabilities)
		text__printf(&list, "%s%s=%s", list.length ? ", " : "", capability->name,
			     capability->value);
	header_line(out, "%s pmu capabilities: %s", pmu,
		    list.length ? text__c_string(&list) : "not available");
}

static void put_other_capabilities(const struct env *env, struct text *out)
{
	const char *max_precise = env__capability(env, "max_precise");

	array_for_each(capabilities, env->other_capabilities)
		put_capabilities(capabilities->pmu, capabilities->list, out);
	array_for_each(pmu, env->pmus)
		if (!strcmp(pmu->name, "ibs_op") && max_precise && !strcmp(max_precise, "0"))
			header_line(
				out,
				"AMD systems uses ibs_op// PMU for some precise events, e.g.: cycles:p, see the 'perf list' man page for further details.");
}

static void put_sample_times(const struct env *env, struct text *out)
{
	u64 first = env->first_sample_time, last = env->last_sample_time;

	header_line(out, "time of first sample : %" PRIu64 ".%06" PRIu64, first / NSEC_PER_SEC,
		    first % NSEC_PER_SEC / 1000);
	header_line(out, "time of last sample : %" PRIu64 ".%06" PRIu64, last / NSEC_PER_SEC,
		    last % NSEC_PER_SEC / 1000);
	header_line(out, "sample duration : %10.3f ms", (double)(last - first) / 1e6);
}

static void put_clock(const struct clock_reference *clock, struct text *out)
{
	static const char *const names[] = {
		[0] = "realtime", [1] = "monotonic", [4] = "monotonic_raw",
		[7] = "boottime", [11] = "tai",
	};
	const char *name = (clock->clockid < ARRAY_SIZE(names) ? names[clock->clockid] : NULL)
				   ?: "(not found)";
	time_t second = clock->wall_ns / NSEC_PER_SEC;
	unsigned int microseconds = clock->wall_ns % NSEC_PER_SEC / 1000;
	char date[64] = "";
	struct tm parts;

	if (!clock->known) {
		header_line(out, "reference time disabled");
		return;
	}
	if (localtime_r(&second, &parts))
		strftime(date, sizeof(date), "%F %T", &parts);
	header_line(out, "clockid: %s (%u)", name, clock->clockid);
	header_line(out,
		    "reference time: %s.%06u = %lld.%06u (TOD) = %" PRIu64 ".%09" PRIu64 " (%s)",
		    date, microseconds, (long long)second, microseconds,
		    clock->clock_ns / NSEC_PER_SEC, clock->clock_ns % NSEC_PER_SEC, name);
}

static void put_compression(struct cursor *cursor, struct text *out)
{
	cursor__skip(cursor, sizeof(u32)); /* version */

	u32 method = cursor__u32(cursor), level = cursor__u32(cursor), ratio = cursor__u32(cursor);

	header_line(out, "compressed : %s, level = %d, ratio = %d",
		    method == 1 ? "Zstd" : "Unknown", level, ratio);
}

/* The features that one line or two can show. */
static void put_plain_feature(const struct env *env, enum feature feature, struct text *out)
{
	static const char *const string_labels[FEATURE_KNOWN_END] = {
		[FEATURE_HOSTNAME] = "hostname",    [FEATURE_OSRELEASE] = "os release",
		[FEATURE_VERSION] = "perf version", [FEATURE_ARCH] = "arch",
		[FEATURE_CPUDESC] = "cpudesc",	    [FEATURE_CPUID] = "cpuid",
	};
	static const char *const contents[FEATURE_KNOWN_END] = {
		[FEATURE_BRANCH_STACK] = "samples with branch stack",
		[FEATURE_AUXTRACE] = "AUX area data (e.g. instruction trace)",
		[FEATURE_STAT] = "stat data",
	};
	struct cursor cursor = env__feature(env, feature);

	if (string_labels[feature])
		header_line(out, "%s : %s", string_labels[feature], feature__take_string(&cursor));
	else if (contents[feature])
		header_line(out, "contains %s", contents[feature]);
	else if (feature == FEATURE_TOTAL_MEM)
		header_line(out, "total memory : %" PRIu64 " kB", cursor__u64(&cursor));
	else if (feature == FEATURE_CLOCKID)
		header_line(out, "clockid frequency: %" PRIu64 " MHz", cursor__u64(&cursor) * 1000);
	else if (feature == FEATURE_DIR_FORMAT)
		header_line(out, "directory data version : %" PRIu64, cursor__u64(&cursor));
	else if (feature == FEATURE_CLN_SIZE)
		header_line(out, "cacheline size: %u", cursor__u32(&cursor));
	else if (feature == FEATURE_COMPRESSED)
		put_compression(&cursor, out);
}

static void put_feature(const struct session *session, enum feature feature, struct text *out)
{
	const struct env *env = &session->env;

	switch (feature) {
	case FEATURE_NRCPUS:
		header_line(out, "nrcpus online : %u", env->cpus_online);
		header_line(out, "nrcpus avail : %u", env->cpus_available);
		break;
	case FEATURE_E_MACHINE:
		header_line(out, "e_machine : %u", env->elf_machine);
		header_line(out, "  e_flags : %u", env->elf_flags);
		break;
	case FEATURE_CMDLINE:
		put_command_line(env, out);
		break;
	case FEATURE_EVENT_DESC:
		put_events(session, out);
		break;
	case FEATURE_GROUP_DESC:
		put_groups(&session->evlist, out);
		break;
	case FEATURE_PMU_MAPPINGS:
		put_pmus(env, out);
		break;
	case FEATURE_CPU_PMU_CAPS:
		put_capabilities("cpu", env->cpu_capabilities.list, out);
		break;
	case FEATURE_PMU_CAPS:
		put_other_capabilities(env, out);
		break;
	case FEATURE_SAMPLE_TIME:
		put_sample_times(env, out);
		break;
	case FEATURE_CLOCK_DATA:
		put_clock(&env->clock, out);
		break;
	case FEATURE_BPF_PROG_INFO:
		header_lines__bpf_programs(env, out);
		break;
	case FEATURE_BPF_BTF:
		header_lines__bpf_types(env, out);
		break;
	default:
		put_plain_feature(env, feature, out);
	}
}

void header_text__features(const struct session *session, bool in_full, struct text *out)
{
	for (enum feature feature = 1; feature < FEATURE_KNOWN_END; feature++) {
		header_lines_fn *put_topology = header_lines__topology(feature);

		if (!env__has(&session->env, feature))
			continue;
		if (!put_topology)
			put_feature(session, feature, out);
		else if (in_full)
			put_topology(&session->env, out);
		else
			header_line(out, "%s info available, use -I to display",
				    feature__name(feature));
	}
}

void header_text__print(const struct session *session, bool in_full, struct text *out)
{
	const struct file_header *header = &session->source.header;
	char date[64] = "";
	struct tm parts;

	if (localtime_r(&session->source.status.st_mtime, &parts))
		strftime(date, sizeof(date), "%a %b %e %T %Y", &parts);
	header_line(out, "========");
	header_line(out, "captured on    : %s", date);
	header_line(out, "header version : %d", !header->has_old_magic);
	header_line(out, "data offset    : %" PRIu64, header->data.offset);
	header_line(out, "data size      : %" PRIu64, header->data.size);
	header_line(out, "feat offset    : %" PRIu64, header->data.offset + header->data.size);
	if (!header->is_pipe) {
		header_text__features(session, in_full, out);
		text__string(out, "# missing features: ");
		for (enum feature feature = 1; feature < FEATURE_KNOWN_END; feature++)
			if (!env__has(&session->env, feature))
				text__printf(out, "%s ", feature__name(feature));
		text__char(out, '\n');
	}
	text__string(out, "# ========\n#\n");
}
