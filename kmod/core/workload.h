/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The interface between the engine and a workload. A workload defines
 * `const struct mb_workload_ops mb_workload_NAME` and has a row in workload_table.h.
 */
#ifndef MACBENCH_WORKLOAD_H
#define MACBENCH_WORKLOAD_H

#include <linux/list.h>

#include "core/clock.h"
#include "core/job.h"
#include "core/params.h"
#include "core/random.h"
#include "core/workload_table.h"

struct mb_context;

/* One input in a session's circular list, with checksums of its expected output. */
struct mb_message {
	struct mb_message *next;
	u8 *data;
	u32 bytes;	  /* header and payload */
	u64 tag_checksum; /* of the part of the output that check() reads */
	u64 checksum;	  /* of the whole output, for verify_output() */
};

/* One slot in a session's window of requests. Workloads embed it. */
struct mb_request {
	struct list_head node;		 /* in the idle list */
	struct list_head completed_node; /* separate: a callback may precede the return of call() */
	struct mb_context *context;
	const struct mb_message *message;
	u64 start_ns;
	int err;
	bool output_is_undefined; /* the call was repeated without arm() */
};

/* One kind of operation. These functions must not allocate or log. */
struct mb_operation {
	/* Prepares the request, outside the timed section. */
	void (*arm)(struct mb_request *request, const struct mb_message *message);
	/*
	 * The timed call. -EINPROGRESS means that mb_request_complete() will deliver the result, as
	 * does -EBUSY if params->crypto.may_backlog is set. -ENOSPC, -EAGAIN and any other -EBUSY
	 * mean that a full queue dropped the request.
	 */
	int (*call)(struct mb_request *request, const struct mb_message *message);
	/* Checks @result and the output at low cost. Returns unexpected errors unchanged. */
	int (*check)(struct mb_request *request, const struct mb_message *message, int result);
	/* Optional: checks the whole output, periodically, after check(). */
	int (*verify_output)(struct mb_request *request, const struct mb_message *message);
	/* Optional: completes requests in the worker thread, after mb_context_request_poll(). */
	void (*poll)(struct mb_context *context);
	/*
	 * Optional: continues an operation of several requests after one of them completed without
	 * an error. Runs in the worker thread, and returns as call() does.
	 */
	int (*resume)(struct mb_request *request, const struct mb_message *message);
	/* Optional: see MB_DEFINE_OPERATION(). Without it, every call is timed. */
	int (*batch)(struct mb_request *request, const struct mb_message **cursor, u32 *remaining);
	/* Optional, also from MB_DEFINE_OPERATION(): see mb_repeat_call(). */
	int (*repeat)(struct mb_request *request, const struct mb_message *message, u32 count,
		      int expected);
};

/* A workload's state for one run. */
struct mb_workload {
	struct mb_job *job;	  /* for mb_job_fail() and mb_job_is_stopping() */
	struct mb_params *params; /* only prepare() may change it */

	/* Set by prepare(). The open() of session 0 may set the driver instead. */
	const struct mb_operation *operation;
	char driver[CRYPTO_MAX_ALG_NAME];
	void *data;
};

/* A workload's state for one session. One thread makes all the calls of a session. */
struct mb_context {
	struct mb_workload *workload;
	u32 index;
	struct mb_cpu_clock *clock; /* of the session's thread */
	struct rnd_state random; /* for its keys and messages */

	/* Set by open(). */
	void *data;
	const struct mb_message *cursor;

	/* Workloads access the rest through the functions below. */
	struct list_head idle_requests;
	unsigned long progress_count;
	u64 *counters;
	const bool *in_window;
	void (*complete)(struct mb_request *request, int result);
	void (*request_poll)(struct mb_context *context);
};

struct mb_workload_ops {
	/* Returns an upper bound on the memory of one session. */
	u64 (*get_session_bytes)(const struct mb_params *params);
	/* Optional: reads the workload's own attributes, in the requesting process. */
	int (*parse)(struct mb_workload *workload, struct genl_info *info);
	int (*prepare)(struct mb_workload *workload);
	/* Optional. Called once for each run, even if parse() or prepare() failed or never ran. */
	void (*release)(struct mb_workload *workload);
	/*
	 * Runs in the session's thread. Sets context->cursor and adds params->depth requests.
	 * close() follows, even after a failure, once no request is in flight.
	 */
	int (*open)(struct mb_context *context);
	void (*close)(struct mb_context *context);
};

#define MB_WORKLOAD_SYMBOL(name) mb_workload_##name
extern const struct mb_workload_ops MB_FOR_EACH_WORKLOAD(MB_WORKLOAD_SYMBOL);

static inline void mb_context_add_request(struct mb_context *context, struct mb_request *request)
{
	request->context = context;
	list_add_tail(&request->node, &context->idle_requests);
}

/* Resets the hang timeout. A long open() calls this after each completed request. */
static inline void mb_context_report_progress(struct mb_context *context)
{
	WRITE_ONCE(context->progress_count, context->progress_count + 1);
}

/* Schedules the operation's poll(), if requests are in flight. Callable in any context. */
static inline void mb_context_request_poll(struct mb_context *context)
{
	context->request_poll(context);
}

/* Delivers the result of a request that was in flight. Callable in any context. */
static inline void mb_request_complete(struct mb_request *request, int result)
{
	request->context->complete(request, result);
}

/* These add to the counter MACBENCH_A_COUNTERS_@name. Only the session's thread may call them. */
#define mb_context_count(context, name, amount) \
	((context)->counters[MACBENCH_A_COUNTERS_##name] += (amount))
#define mb_context_count_in_window(context, name, amount) \
	mb_context_count(context, name, *(context)->in_window ? (amount) : 0)

/*
 * Decrements *@remaining, which is at least 1, for each successful operation. Returns early if
 * the thread must reschedule, or with the error of the message that it leaves at *@cursor. It is
 * inlined with a constant @operation, so that an untimed call needs no indirect branch.
 */
static __always_inline int mb_run_batch(const struct mb_operation *operation,
					struct mb_request *request,
					const struct mb_message **cursor, u32 *remaining)
{
	struct thread_info *thread = current_thread_info();
	const struct mb_message *message = *cursor;
	u32 count = *remaining;
	int err;

	/* Otherwise the compiler reloads the pointer for each call. */
	OPTIMIZER_HIDE_VAR(thread);
	do {
		operation->arm(request, message);
		err = operation->check(request, message, operation->call(request, message));
		if (unlikely(err))
			break;
		message = message->next;
	} while (--count && !mb_should_yield(thread));
	*cursor = message;
	*remaining = count;
	return err;
}

/*
 * Makes an armed call @count times, which is at least 1, with neither arm() nor check() between.
 * Returns @expected, or the first result that differs from it.
 */
static __always_inline int mb_repeat_call(const struct mb_operation *operation,
					  struct mb_request *request,
					  const struct mb_message *message, u32 count, int expected)
{
	int result;

	do
		result = operation->call(request, message);
	while (likely(result == expected) && --count);
	return result;
}

/* Defines an operation from its initializers, with a batch() and a repeat() that inline them. */
#define MB_DEFINE_OPERATION(name, ...)                                                        \
	static const struct mb_operation name;                                                \
	static __attribute__((flatten)) int name##_batch(                                     \
		struct mb_request *request, const struct mb_message **cursor, u32 *remaining) \
	{                                                                                     \
		return mb_run_batch(&name, request, cursor, remaining);                       \
	}                                                                                     \
	static __attribute__((flatten)) int name##_repeat(struct mb_request *request,         \
							  const struct mb_message *message,   \
							  u32 count, int expected)            \
	{                                                                                     \
		return mb_repeat_call(&name, request, message, count, expected);              \
	}                                                                                     \
	static const struct mb_operation name = { __VA_ARGS__, .batch = name##_batch,         \
						  .repeat = name##_repeat }

#endif
