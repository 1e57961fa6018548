/* Keeps the recorded machine up to date for the stages that follow. */
#include "util/rewrite/stage.h"

static void take(struct stage *stage, const struct record *record)
{
	/* They get to see a thread that exits while it is still there. */
	if (record->type != RECORD_SAMPLE && record->type != RECORD_EXIT)
		machine__apply(stage->rewrite->machine, record);
	stage__pass(stage, record);
	if (record->type == RECORD_EXIT)
		machine__apply(stage->rewrite->machine, record);
}

struct stage *machine_stage__new(struct rewrite *rewrite)
{
	static const struct stage_ops ops = { .take = take };

	return stage__new(rewrite, &ops, sizeof(struct stage));
}
