// SPDX-License-Identifier: GPL-2.0-or-later
#include "result/metrics.h"

#include <errno.h>

const struct metric_def metric_defs[] = {
	[METRIC_CORE_CYCLES] = { "core_cycles", UNIT_CYCLES, LOWER_IS_BETTER },
	[METRIC_MEAN_CORE_CYCLES] = { "mean_core_cycles", UNIT_CYCLES, LOWER_IS_BETTER },
	[METRIC_CPU_NS] = { "cpu_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_WALL_NS] = { "wall_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_ABSOLUTE_TASK_NS] = { "absolute_task_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_APPARENT_TASK_NS] = { "apparent_task_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_ABSOLUTE_TASK_CYCLES] = { "absolute_task_cycles", UNIT_CYCLES, LOWER_IS_BETTER },
	[METRIC_ABSOLUTE_EFFECTIVE_CYCLES] = { "absolute_effective_cycles", UNIT_CYCLES,
					       LOWER_IS_BETTER },
	[METRIC_APPARENT_TASK_CYCLES] = { "apparent_task_cycles", UNIT_CYCLES, LOWER_IS_BETTER },
	[METRIC_APPARENT_EFFECTIVE_CYCLES] = { "apparent_effective_cycles", UNIT_CYCLES,
					       LOWER_IS_BETTER },
	[METRIC_OPS_PER_S] = { "ops_per_s", UNIT_PER_S, HIGHER_IS_BETTER },
	[METRIC_BYTES_PER_S] = { "bytes_per_s", UNIT_BYTES_PER_S, HIGHER_IS_BETTER },
	[METRIC_CPU_NS_PER_BYTE] = { "cpu_ns_per_byte", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_CYCLES_PER_BYTE] = { "cycles_per_byte", UNIT_CYCLES, LOWER_IS_BETTER },
	[METRIC_PARALLELISM] = { "parallelism", UNIT_RATIO, HIGHER_IS_BETTER },
	[METRIC_SYSTEM_NS] = { "system_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_HARDIRQ_NS] = { "hardirq_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_SOFTIRQ_NS] = { "softirq_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_HELPER_NS] = { "helper_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_INTERRUPTS_PER_OP] = { "interrupts_per_op", UNIT_COUNT, LOWER_IS_BETTER },
	[METRIC_FAIRNESS] = { "fairness", UNIT_RATIO, HIGHER_IS_BETTER },
	[METRIC_RAMP] = { "ramp", UNIT_RATIO, NO_DIRECTION },
	[METRIC_TIME_S] = { "time_s", UNIT_S, LOWER_IS_BETTER },
	[METRIC_P99_NS] = { "p99_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_CAPACITY_SESSIONS] = { "capacity_sessions", UNIT_COUNT, HIGHER_IS_BETTER },
	[METRIC_DROPPED_SHARE] = { "dropped_share", UNIT_SHARE, LOWER_IS_BETTER },
	[METRIC_SIMD_GAIN] = { "simd_gain", UNIT_RATIO, HIGHER_IS_BETTER },
	[METRIC_SWITCHES_PER_OP] = { "switches_per_op", UNIT_COUNT, LOWER_IS_BETTER },
	[METRIC_MIGRATIONS_PER_OP] = { "migrations_per_op", UNIT_COUNT, LOWER_IS_BETTER },
	[METRIC_SWITCH_NS] = { "switch_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_MIGRATION_NS] = { "migration_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_SWITCH_COLD_NS] = { "switch_cold_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_MIGRATION_COLD_NS] = { "migration_cold_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_SWITCH_SHARE] = { "switch_share", UNIT_SHARE, LOWER_IS_BETTER },
	[METRIC_MIGRATION_SHARE] = { "migration_share", UNIT_SHARE, LOWER_IS_BETTER },
	[METRIC_COLD_CACHE_SHARE] = { "cold_cache_share", UNIT_SHARE, LOWER_IS_BETTER },
	[METRIC_ADDED_CPU_NS] = { "added_cpu_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_CRYPTO_NS] = { "crypto_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_PROTOCOL_NS] = { "protocol_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_CRYPTO_SHARE] = { "crypto_share", UNIT_SHARE, NO_DIRECTION },
	[METRIC_PROTOCOL_SHARE] = { "protocol_share", UNIT_SHARE, NO_DIRECTION },
	[METRIC_CORE_OPS_PER_S] = { "core_ops_per_s", UNIT_PER_S, HIGHER_IS_BETTER },
	[METRIC_CORE_BYTES_PER_S] = { "core_bytes_per_s", UNIT_BYTES_PER_S, HIGHER_IS_BETTER },
	[METRIC_PLAIN_CPU_NS] = { "plain_cpu_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_PLAIN_BYTES_PER_S] = { "plain_bytes_per_s", UNIT_BYTES_PER_S, HIGHER_IS_BETTER },
	[METRIC_LATENCY_NS] = { "latency_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_JITTER_NS] = { "jitter_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_PLAIN_LATENCY_NS] = { "plain_latency_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_PLAIN_JITTER_NS] = { "plain_jitter_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_ADDED_LATENCY_NS] = { "added_latency_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_LOST_SHARE] = { "lost_share", UNIT_SHARE, LOWER_IS_BETTER },
	[METRIC_REJECTED_SHARE] = { "rejected_share", UNIT_SHARE, LOWER_IS_BETTER },
	[METRIC_TX_CPU_NS] = { "tx_cpu_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_TX_PLAIN_NS] = { "tx_plain_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_TX_CRYPTO_NS] = { "tx_crypto_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_TX_PROTOCOL_NS] = { "tx_protocol_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_TX_CORES] = { "tx_cores", UNIT_RATIO, LOWER_IS_BETTER },
	[METRIC_RX_CPU_NS] = { "rx_cpu_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_RX_PLAIN_NS] = { "rx_plain_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_RX_CRYPTO_NS] = { "rx_crypto_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_RX_PROTOCOL_NS] = { "rx_protocol_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_RX_CORES] = { "rx_cores", UNIT_RATIO, LOWER_IS_BETTER },
	[METRIC_TX_RX_CPU_NS] = { "tx_rx_cpu_ns", UNIT_NS, LOWER_IS_BETTER },
	[METRIC_WIRE_BYTES] = { "wire_bytes", UNIT_COUNT, NO_DIRECTION },
	[METRIC_LINE_OPS_PER_S] = { "line_ops_per_s", UNIT_PER_S, NO_DIRECTION },
	[METRIC_CORE_WIRE_BYTES_PER_S] = { "core_wire_bytes_per_s", UNIT_BYTES_PER_S,
					   HIGHER_IS_BETTER },
	[METRIC_CYCLES] = { "cycles", UNIT_CYCLES, LOWER_IS_BETTER },
	[METRIC_ESTIMATED_CYCLES] = { "estimated_cycles", UNIT_CYCLES, LOWER_IS_BETTER },
	[METRIC_INSTRUCTIONS] = { "instructions", UNIT_COUNT, LOWER_IS_BETTER },
	[METRIC_BRANCH_MISSES] = { "branch_misses", UNIT_COUNT, LOWER_IS_BETTER },
	[METRIC_L1_MISSES] = { "l1_misses", UNIT_COUNT, LOWER_IS_BETTER },
	[METRIC_L2_MISSES] = { "l2_misses", UNIT_COUNT, LOWER_IS_BETTER },
};

const struct type_def metric_type = { TYPE_ENUM, sizeof(enum metric), .names = metric_defs,
				      .name_stride = sizeof(*metric_defs) };

int metric_find(const char *name)
{
	auto_string_list names = {};
	int metric = enum_find_value(&metric_type, name);

	if (metric >= 0)
		return metric;
	for (const struct metric_def *def = metric_defs; def->name; def++)
		string_list_add(&names, def->name);
	error_record("unknown metric '%s'", name);
	error_suggest_similar(name, &names);
	return -EINVAL;
}
