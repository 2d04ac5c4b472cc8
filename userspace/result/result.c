// SPDX-License-Identifier: GPL-2.0-or-later
#include "result/result.h"

#include <errno.h>

#include "util/file.h"
#include "util/serialize.h"

/* clang-format off */
#define T struct result
const struct type_def result_type = STRUCT_TYPE(T,
	FIELD(T, schema, .flags = FIELD_REQUIRED),
	FIELD_OF(T, environment, &environment_type, .flags = FIELD_REQUIRED),
	NAMED_FIELD("results", T, rows, ARRAY_TYPE(POINTER_TYPE(&result_row_type)),
		    .flags = FIELD_REQUIRED),
	FIELD(T, left_out, .flags = FIELD_OMIT_EMPTY),
	FIELD_OF(T, tls, POINTER_TYPE(&tls_summary_type)));
#undef T

/* Only the version, which can be read whatever the other members are. */
static const struct type_def version_type = STRUCT_TYPE(int,
	{ "schema", 0, &int_type });
/* clang-format on */

void result_init(struct result *result, const char *command_line)
{
	*result = (struct result){ .schema = RESULT_SCHEMA };
	environment_detect(&result->environment, command_line);
}

struct result_row *result_add_row(struct result *result)
{
	return array_append(&result->rows, value_new(&result_row_type));
}

int result_load(struct result *result, const char *path)
{
	int err;

	*result = (struct result){};
	err = value_load_json(&result_type, result, path);
	if (err == -EINVAL && !result->schema && file_is_ordinary(path))
		value_load_json(&version_type, &result->schema, path);
	if (result->schema > RESULT_SCHEMA)
		return error_set(-EINVAL,
				 "%s has schema %d, newer than this macctl's %d: upgrade macctl",
				 path, result->schema, RESULT_SCHEMA);
	if ((!err || err == -EINVAL) && result->schema < 1)
		return error_set(
			-EINVAL,
			"%s is not a macbench result: it needs \"schema\", \"environment\" and \"results\"",
			path);
	return err;
}

int result_save(const struct result *result, const char *path)
{
	return value_save_json(&result_type, result, path);
}

void result_free(struct result *result)
{
	value_free(&result_type, result);
}
