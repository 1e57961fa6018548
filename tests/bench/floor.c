/* floor INPUT BYTES: the least that any converter does: reads INPUT, and writes BYTES to stdout. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/base/file.h"

int main(int argc, char **argv)
{
	static char buffer[256 * KIB];
	int input = argc != 3 ? -1 : strcmp(argv[1], "-") ? open(argv[1], O_RDONLY) : STDIN_FILENO;

	if (input < 0)
		return 2;
	fcntl(input, F_SETPIPE_SZ, 1 * MIB);
	fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 1 * MIB);
	while (read(input, buffer, sizeof(buffer)) > 0)
		continue;
	for (u64 left = strtoull(argv[2], NULL, 10); left; left -= MIN(left, sizeof(buffer)))
		if (!file__write_all(STDOUT_FILENO, buffer, MIN(left, sizeof(buffer))))
			return 1;
	return 0;
}
