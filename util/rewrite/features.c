#include "util/rewrite/features.h"

#include "util/rewrite/byte_order.h"
#include "util/trace/convert.h"
#include "util/trace/placeholder.h"

#define DEFAULT_LEVEL 1

/* These describe the container, so the writer makes them anew. */
static bool is_remade(unsigned int feature)
{
	return feature == FEATURE_BUILD_ID || feature == FEATURE_EVENT_DESC ||
	       feature == FEATURE_AUXTRACE || feature == FEATURE_DIR_FORMAT ||
	       feature == FEATURE_COMPRESSED;
}

static bool carry_reversed(struct rewrite *rewrite, unsigned int feature)
{
	struct session *session = rewrite->session;
	struct description *description = &rewrite->writer.description;
	struct bytes bytes = session->env.features[feature];
	AUTO_TEXT struct text copy = { 0 };

	if (feature == FEATURE_TRACING_DATA) {
		if (!tracing_data__convert(bytes,
					   !tracing_data__is_big_endian(session->tracing_data),
					   &copy, rewrite->error))
			return false;
	} else {
		text__append(&copy, bytes.data, bytes.size);
		if (!byte_order__reverse_feature(&session->env, feature, (u8 *)copy.data)) {
			notices__add(
				&session->notices,
				"--byte-order cannot convert the header feature %s, which is left out",
				feature__name(feature) ?: "of an unknown kind");
			return true;
		}
	}
	description__set_feature(description, feature, text__bytes(&copy));
	return true;
}

/* perf stat record sets the feature too, with zeros. */
static int recorded_compression_level(const struct env *env)
{
	struct cursor cursor = env__feature(env, FEATURE_COMPRESSED);

	cursor__skip(&cursor, sizeof(u32)); /* the version */

	u32 method = cursor__u32(&cursor), level = cursor__u32(&cursor);

	if (!method)
		return 0;
	return level && level <= (u32)ZSTD_maxCLevel() ? (int)level : DEFAULT_LEVEL;
}

/* A feature that says what it has to by being there, which a pipe cannot carry. */
static void set_flag(struct description *description, enum feature feature, bool value)
{
	description->features[feature] = (struct bytes){ value ? (const u8 *)"" : NULL, 0 };
}

static void stand_in_for_lost_formats(const struct session *session,
				      struct description *description)
{
	AUTO_TEXT struct text placeholders = { 0 };
	u64 *ids = NULL;

	array_for_each(evsel, session->evlist.evsels) {
		if ((*evsel)->attr.type != EVENT_TRACEPOINT || (*evsel)->trace_event)
			continue;
		arrput(ids, (*evsel)->attr.config);
		/* A name that was made up must not hide the one that borrowed formats would give.
		 */
		description->lacks_names = !env__has(&session->env, FEATURE_EVENT_DESC);
	}
	if (ids && !session->tracing_data) {
		tracing_data__write_placeholders(ids, arrlenu(ids), description->swap,
						 &placeholders);
		description__set_feature(description, FEATURE_TRACING_DATA,
					 text__bytes(&placeholders));
	}
	arrfree(ids);
}

bool rewrite__carry_features(struct rewrite *rewrite)
{
	const struct rewrite_options *options = rewrite->options;
	const struct session *session = rewrite->session;
	const struct env *env = &session->env;
	struct description *description = &rewrite->writer.description;
	u64 fields = evlist__sample_type(&session->evlist) & ~options->edits.dropped_fields;

	description->swap = rewrite->editor.swap;
	for (unsigned int feature = 1; feature < FEATURE_BITS; feature++) {
		/* Old perfs left some empty, which new ones refuse. */
		if (!env->features[feature].size || is_remade(feature))
			continue;
		if (!rewrite->editor.reverses)
			description->features[feature] = env->features[feature];
		else if (!carry_reversed(rewrite, feature))
			return false;
	}
	stand_in_for_lost_formats(session, description);
	set_flag(description, FEATURE_BRANCH_STACK, fields & SAMPLE_BRANCH_STACK);
	set_flag(description, FEATURE_STAT, session->is_stat);
	if (!options->decompresses)
		rewrite->writer.compression_level =
			options->compression_level ?: recorded_compression_level(env);
	return true;
}
