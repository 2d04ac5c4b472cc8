// SPDX-License-Identifier: GPL-2.0-or-later
/* The job files of presets/, built in. */
#include "config/jobs.h"
#include "util/embed.h"
#include "util/parse.h"

#define PRESET(id, name) EMBED_TEXT(preset_##id##_ini, "presets/" name ".ini");
#include "presets.inc"
#undef PRESET

const char *preset_get_text(const char *name)
{
	static const char *const names[] = {
#define PRESET(id, name) name,
#include "presets.inc"
#undef PRESET
		nullptr
	};
	static const char *const texts[] = {
#define PRESET(id, name) preset_##id##_ini,
#include "presets.inc"
#undef PRESET
	};
	int index = parse_choice(name, names);

	return index < 0 ? error_context(nullptr, "preset") : texts[index];
}
