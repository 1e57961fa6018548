#include "builtin/common/profile_request.h"

#include <unistd.h>

#include "builtin/common/messages.h"
#include "builtin/common/output.h"
#include "util/base/output_file.h"

bool option__choose_tasks(void *kept, const char *word, struct error *error)
{
	static const struct {
		const char *word;
		u64 kept;
	} choices[] = {
		{ "comm", KEEP_COMM },
		{ "process", KEEP_PROCESS_NAME | KEEP_PID },
		{ "thread", KEEP_COMM | KEEP_PID | KEEP_TID },
		{ "none", 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		if (!strcmp(word, choices[i].word)) {
			*(u64 *)kept = KEEP_FRAMES | choices[i].kept;
			return true;
		}
	}
	return error__set(error, "'%s' is not one of comm, process, thread and none", word);
}

static enum exit_status add_recording(const struct profile_request *request, const char *path,
				      u32 flags, struct profile *profile)
{
	struct input_options input = request->input;
	struct error error = { 0 };

	input.path = path;

	struct session *session = input__open(&input, &error);
	struct replay *replay = session ? replay__new(session, &request->replay, &error) : NULL;

	if (replay)
		profile__add(profile, replay, flags, &error);
	replay__free(replay);
	return input__finish(session, &error);
}

static enum exit_status add_recordings(const struct profile_request *request,
				       struct profile *profile)
{
	enum exit_status status = EXIT_COMPLETE;

	for (size_t i = 0; i < arrlenu(request->paths) && status != EXIT_FAILED; i++)
		status = exit_status__worse(status,
					    add_recording(request, request->paths[i], 0, profile));
	if (request->base_path && status != EXIT_FAILED)
		status = exit_status__worse(
			status, add_recording(request, request->base_path, STACK_BASE, profile));
	return status;
}

static bool write_view(const struct profile_request *request, const struct profile *profile, int fd,
		       struct error *error)
{
	const struct destination destination = { fd, request->replay.threads
							     ?: pool__default_threads() };
	struct notices notices = { 0 };

	profile__note_emptiness(profile, &notices);
	messages__warn(&notices);
	return profile__check_totals(profile, "try --weight samples", error) &&
	       request->write(request, profile, &destination, error);
}

static enum exit_status read_and_write(const struct profile_request *request, int fd)
{
	struct error error = { 0 };
	struct profile profile;

	profile__init(&profile, &request->profile);

	enum exit_status status = add_recordings(request, &profile);

	if (status != EXIT_FAILED && !write_view(request, &profile, fd, &error))
		status = messages__fail(&error);
	profile__release(&profile);
	return status;
}

static bool would_replace_recording(const struct profile_request *request)
{
	struct stat output;

	if (stat(request->output_path, &output) || !S_ISREG(output.st_mode))
		return false;
	array_for_each(path, request->paths)
		if (source__includes(*path ?: "perf.data", &output))
			return true;
	return request->base_path && source__includes(request->base_path, &output);
}

static enum exit_status write_to_file(const struct profile_request *request)
{
	enum exit_status status = EXIT_FAILED;
	struct error error = { 0 };
	struct output_file file;

	if (output_file__open(&file, request->output_path, NULL, &error))
		status = read_and_write(request, file.fd);
	if (status != EXIT_FAILED)
		output_file__publish(&file, &error);
	output_file__release(&file);
	return error__is_set(&error) ? messages__fail(&error) : status;
}

static enum exit_status carry_out(const struct profile_request *request,
				  const struct command *command)
{
	struct error error = { 0 };

	if (request->check && !request->check(request, &error))
		return options__refuse(command, "%s", error.message);
	if (request->profile.off_cpu && request->profile.weight)
		return options__refuse(command, "--off-cpu cannot be combined with --weight");
	if (request->output_path && strcmp(request->output_path, "-"))
		return would_replace_recording(request)
			       ? options__refuse(
					 command,
					 "-o %s would replace a recording that is being read",
					 request->output_path)
			       : write_to_file(request);
	if (!request->is_for_terminal && isatty(STDOUT_FILENO))
		return options__refuse(command,
				       "the output is not for a terminal; name a file with -o");
	output__start_text();
	return read_and_write(request, STDOUT_FILENO);
}

enum exit_status profile_request__run(struct profile_request *request,
				      const struct command *command,
				      const struct option_spec *options, int argc, char **argv)
{
	for (int i = options__parse(command, options, argc, argv); i < argc; i++)
		arrput(request->paths, argv[i]);
	if (!request->paths)
		arrput(request->paths, NULL);

	enum exit_status status = carry_out(request, command);

	arrfree(request->paths);
	replay_options__release(&request->replay);
	return status;
}

bool profile_request__choose_event(const struct profile_request *request,
				   const struct profile *profile, s64 *event, struct error *error)
{
	struct notices notices = { 0 };
	bool ok = profile__choose_event(profile, &request->replay.filter.events, event, &notices,
					error);

	messages__warn(&notices);
	return ok;
}
