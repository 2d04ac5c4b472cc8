# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
---
name: macbench
protocol: genetlink

doc: |
  Measure message authentication through the kernel crypto API.

  A socket has one job at a time: a query or a run. Starting a job returns at
  once and replaces the last one. The socket gets state-ntf when the job is
  ready or done, and reads the outcome with result-get. Closing the socket stops
  the job and frees it. The first socket to start a run is the only one that
  may do so until it closes; the next socket's run starts once that job is done.

definitions:
  - {name: max-name, type: const, value: 127}
  - {name: max-sessions, type: const, value: 20000}
  - {name: max-threads-per-cpu, type: const, value: 128}
  - {name: max-depth, type: const, value: 1024}
  - {name: max-size, type: const, value: 2097152}
  - {name: max-sizes, type: const, value: 1024}
  - {name: max-header-size, type: const, value: 2093056, doc: "With max-size and a tag, it fits in 4 MiB."}
  - {name: max-key-size, type: const, value: 1024}
  - {name: max-tag-size, type: const, value: 64}
  - {name: max-iv-size, type: const, value: 32}
  - {name: max-query-size, type: const, value: 32000}
  - {name: max-segments, type: const, value: 16}
  - {name: max-misalign, type: const, value: 63}
  - {name: max-duration-s, type: const, value: 86400}
  - {name: min-packet-size, type: const, value: 4}
  - {name: max-packet-size, type: const, value: 64512}
  - {name: packet-timeout-ms, type: const, value: 200}
  - {name: max-probe-ms, type: const, value: 1000}
  - {name: max-probe-samples, type: const, value: 144}
  - {name: slices, type: const, value: 32}
  - {name: work-per-op, type: const, value: 1024}
  - {name: cold-calls, type: const, value: 4}
  -
    name: api
    type: enum
    doc: |
      lib selects a function of lib_functions.h, and so does lib-aead. A result has lib for a hash
      or a MAC, and lib-aead for an AEAD.
    entries: [any, shash, ahash, aead, skcipher, lib, lib-aead]
  -
    name: op
    type: enum
    entries: [tag, verify, key, encrypt, decrypt, forged]
  -
    name: state
    type: enum
    entries: [busy, ready, done]
  -
    name: status
    type: enum
    entries: [ok, error, not-found, wrong-algorithm-type, bad-key, bad-parameter, wrong-output, hung,
              cpu-offline, stopped, cpu-oversubscribed]

attribute-sets:
  -
    name: info
    attributes:
      - {name: preemption, type: string, doc: The preemption model in force.}
      - {name: hz, type: u32}
      - {name: tsc-khz, type: u32, doc: Absent without a TSC of known rate.}
      - {name: debug-options, type: string, doc: "Enabled options that distort timings, space-separated."}
      - {name: uml-simd, type: flag, doc: The kernel is UML with CONFIG_UML_X86_SIMD.}
  -
    name: job
    attributes:
      - {name: algorithm, type: string, checks: {max-len: max-name}, doc: A generic name or a driver name.}
      - {name: api, type: u32, enum: api}
      - {name: operation, type: u32, enum: op}
      - {name: tag-size, type: u32, checks: {min: 1, max: max-tag-size}, doc: By default the longest.}
      - name: key
        type: binary
        checks: {max-len: max-key-size}
        doc: A query's key. For a run, the fixed bytes that each random key starts with.
      - {name: iv, type: binary, checks: {max-len: max-iv-size}}
      - {name: input, type: binary, checks: {max-len: max-query-size}, doc: "Header, payload, and for decrypt the tag."}
      - name: header-size
        type: u32
        doc: Up to max-header-size bytes ahead of the payload; an AEAD's associated data, or a hash's nonce.
      - {name: segments, type: u32, checks: {min: 1, max: max-segments}, doc: Scatterlist entries.}
      - {name: misalign, type: u32, checks: {max: max-misalign}, doc: Offset of buffers from a cache line.}
      - {name: in-place, type: flag}
      - {name: workload, type: string, checks: {max-len: max-name}, doc: A name in workload_table.h. By default crypto.}
      - {name: reference, type: string, checks: {max-len: max-name}, doc: The driver that computes the expected outputs.}
      - {name: key-size, type: u32, checks: {max: max-key-size}, doc: Absent for an algorithm without a key.}
      - {name: size, type: u32, multi-attr: true, doc: "Payload sizes, which each session takes in turn."}
      - {name: working-set, type: u64, doc: Bytes of distinct messages that each session goes through.}
      - {name: sessions, type: u32, checks: {min: 1, max: max-sessions}}
      - {name: depth, type: u32, checks: {min: 1, max: max-depth}}
      - {name: cpu, type: u32, multi-attr: true, doc: Assigned to the threads round-robin. By default all online CPUs.}
      - {name: unbound, type: flag, doc: Each session may run on any of the CPUs.}
      - {name: shared, type: flag, doc: One transform and key for all sessions.}
      - {name: softirq, type: flag}
      - {name: no-simd, type: flag}
      - {name: duration-ns, type: u64}
      - {name: window-start-ns, type: u64}
      - {name: window-end-ns, type: u64, doc: By default the duration.}
      - {name: op-limit, type: u64, doc: "End after this many operations, shared evenly by the sessions."}
      - {name: interval-ns, type: u64, doc: "Paced load: the mean time between one session's arrivals."}
      - {name: poisson, type: flag}
      - {name: hold, type: flag, doc: "Become ready with the sessions set up, and wait for run-go."}
      - {name: dry-run, type: flag, doc: Check the request against the limits and start nothing.}
      - {name: start-ns, type: u64, doc: "CLOCK_MONOTONIC, at most 10 s ahead. By default now."}
      - {name: rekey-packets, type: u32, doc: "For udp_mac, the packets between changes of key."}
      - {name: salted, type: flag, doc: "For udp_mac, widen a tag by salting and not by packetization."}
      - name: preferred
        type: flag
        doc: |
          Register a pass-through instance of the driver above all others, for the whole
          machine, until the socket starts another job or closes.
      - {name: may-backlog, type: flag, doc: Set CRYPTO_TFM_REQ_MAY_BACKLOG in requests.}
      - {name: socket, type: u32, multi-attr: true, doc: "Socket descriptors: sender, then receiver, for each session."}
      - {name: profile, type: flag, doc: "For a query, report the functions that the driver runs."}
      - name: probe-ns
        type: u64
        doc: |
          The time limit of a probe phase after the duration, in which each session in turn runs short
          batches between the probes of core_probes.h. Omitted if most operations were asynchronous.
          One thread then runs all the sessions.
      - {name: sendfile, type: flag, doc: "For stream, send from the page cache as sendfile() does."}
      - name: update-size
        type: u32
        doc: Hash with init, updates of this many bytes and final, instead of digest.
      - {name: seed, type: u32, doc: Determines the keys and messages. By default random.}
  -
    name: counters
    doc: What happened in the window, unless it says otherwise.
    attributes:
      - {name: ops, type: u64, doc: Successful operations between the readings of cpu-ns.}
      - name: work
        type: u64
        doc: Operations times work-per-op, with those that straddle an edge counted pro rata.
      - {name: cpu-ns, type: u64, doc: "Time on a CPU, including interrupts."}
      - {name: cycles, type: u64, doc: From the PMU.}
      - {name: pmu-sessions, type: u64, doc: Sessions whose cycle counter ran throughout.}
      - {name: steady-calls, type: u64, doc: "Calls timed singly, other than the first few after a switch."}
      - {name: steady-ns, type: u64, doc: "Their time, with the probe's."}
      - {name: switched-calls, type: u64, doc: The first calls after a switch back to the same CPU.}
      - {name: switched-ns, type: u64}
      - {name: migrated-calls, type: u64, doc: The first calls after a move to another CPU.}
      - {name: migrated-ns, type: u64}
      - {name: voluntary-switches, type: u64}
      - {name: involuntary-switches, type: u64}
      - {name: migrations, type: u64}
      - {name: migrated-resumes, type: u64, doc: Switches after which the thread ran on another CPU.}
      - {name: timed-switches, type: u64, doc: Switches between two steps that resumed on the same CPU.}
      - {name: timed-switch-ns, type: u64, doc: The thread's CPU time between those steps.}
      - {name: timed-migrations, type: u64, doc: Switches between two steps that resumed on another CPU.}
      - {name: timed-migration-ns, type: u64}
      - {name: queued-ops, type: u64, doc: Operations timed from submission or arrival to completion.}
      - {name: queued-ns, type: u64}
      - {name: async-ops, type: u64, doc: Those of them that completed by callback.}
      - {name: queue-full-count, type: u64, doc: Submissions that met a full queue. Paced load drops them.}
      - {name: overdue, type: u64, doc: Arrivals not yet submitted when the window ended.}
      - {name: run-ops, type: u64, doc: Operations in the whole run.}
      - {name: end-ns, type: u64, doc: "When the window ended, from the start. In a total, the latest."}
      - {name: max-latency-ns, type: u64, doc: "In a total, the greatest."}
      - {name: batch-ns, type: u64, doc: "Time on a CPU in batches of calls, none of which was queued."}
      - {name: sent, type: u64, doc: Packets offered in the whole run.}
      - {name: rejected, type: u64, doc: Packets that a udp_mac receiver rejected in the whole run.}
      - {name: send-queue-full, type: u64, doc: Packets that a sender could not queue in the whole run.}
      - {name: tx-ns, type: u64, doc: "CPU time of the sending endpoint, with two clock readings a packet."}
      - {name: rx-ns, type: u64, doc: Likewise for the receiving endpoint.}
      - {name: timed-packets, type: u64, doc: The packets in those two. A packet that stalled is left out.}
      - {name: pad, type: pad}
  -
    name: system
    doc: CPU time outside the workers, on all CPUs, over a span close to the window.
    attributes:
      - {name: span-ns, type: u64}
      - {name: helper-ns, type: u64, doc: Other kernel threads.}
      - {name: user-ns, type: u64, doc: "User processes, with their system calls."}
      - {name: hardirq-ns, type: u64}
      - {name: softirq-ns, type: u64}
      - {name: steal-ns, type: u64}
      - {name: pad, type: pad}
  -
    name: result
    attributes:
      - {name: state, type: u32, enum: state}
      - {name: status, type: u32, enum: status}
      - {name: message, type: string, doc: "The cause, when the status is not ok."}
      - {name: algorithm, type: string, doc: The generic name.}
      - {name: driver, type: string, doc: The driver that was obtained.}
      - {name: module, type: string}
      - {name: api, type: u32, enum: api}
      - {name: priority, type: s32}
      - {name: async, type: flag}
      - {name: may-fall-back, type: flag}
      - {name: needs-key, type: flag}
      - {name: tag-size, type: u32}
      - {name: iv-size, type: u32}
      - {name: block-size, type: u32}
      - {name: output, type: binary, doc: "A digest, or the payload and for encrypt the tag."}
      - {name: counters, type: nest, nested-attributes: counters}
      - {name: system, type: nest, nested-attributes: system}
      - {name: timer-overhead-ps, type: u32, doc: What timing a call adds to it.}
      - {name: slice, type: u64, multi-attr: true, doc: The work in each equal slice of the duration.}
      - {name: session, type: u32}
      - {name: pid, type: u32}
      - {name: p99-ns, type: u64}
      - {name: latency-ns, type: u64, doc: "The middle of a bucket, within 0.8% of all that it holds."}
      - {name: count, type: u64}
      - {name: late-ns, type: u64, doc: How long after run-go's start-ns the run started.}
      - {name: symbol, type: string, multi-attr: true, doc: "With profile, the function of each sample."}
      - {name: simd-samples, type: u32, doc: "With profile, the samples inside a kernel FPU section."}
      - {name: simd-optional, type: flag, doc: The driver has a path without SIMD.}
      - {name: threads, type: u32, doc: The number of worker threads.}
      - {name: cpu, type: u32, doc: The CPU on which the session last ran.}
      - {name: scheduler-clock, type: flag, doc: "The kernel has no tracepoints, so cpu-ns is the scheduler's sum_exec_runtime."}
      - {name: clock-probe-cycles, type: u32, doc: The length of the clock probe in core cycles.}
      - {name: batch-ops, type: u32, doc: 0 if the batch is invalid.}
      - {name: batch-ns, type: u32}
      - {name: clock-probe-ns, type: u32}
      - {name: contention-probe-ns, type: u32}
      - {name: pad, type: pad}

operations:
  list:
    -
      name: info-get
      doc: Describe the kernel.
      attribute-set: info
      flags: [admin-perm]
      do:
        reply:
          attributes: [preemption, hz, tsc-khz, debug-options, uml-simd]
    -
      name: query-start
      doc: |
        Look up an algorithm. With a key or tag size, set it. With an operation
        (tag, encrypt or decrypt), apply that once to the input.
      attribute-set: job
      flags: [admin-perm]
      do:
        request:
          attributes: [algorithm, api, operation, tag-size, key, iv, input, header-size, segments,
                       misalign, in-place, preferred, no-simd, profile]
    -
      name: run-start
      doc: Measure one cell once.
      attribute-set: job
      flags: [admin-perm]
      do:
        request:
          attributes: [algorithm, api, operation, tag-size, key, header-size, segments, misalign,
                       in-place, workload, reference, key-size, size, working-set, sessions, depth,
                       cpu, unbound, shared, softirq, no-simd, duration-ns, window-start-ns,
                       window-end-ns, op-limit, interval-ns, poisson, hold, dry-run,
                       rekey-packets, salted,
                       may-backlog, socket, sendfile, probe-ns, update-size, seed]
    -
      name: run-go
      doc: Release a run that is held.
      attribute-set: job
      flags: [admin-perm]
      do:
        request:
          attributes: [start-ns]
    -
      name: job-stop
      doc: Ask the job to end early.
      attribute-set: job
      flags: [admin-perm]
      do: {}
    -
      name: result-get
      doc: The job's state, and its outcome once it is done. A failed run has no counters.
      attribute-set: result
      flags: [admin-perm]
      do:
        reply:
          attributes: [state, status, message, algorithm, driver, module,
                       api, priority, async, may-fall-back, needs-key, tag-size, iv-size,
                       block-size, output, counters, system, timer-overhead-ps, slice, late-ns,
                       symbol, simd-samples, simd-optional, threads, scheduler-clock, clock-probe-cycles,
                       count]
    -
      name: session-get
      doc: The sessions of a run that is ready, or that succeeded.
      attribute-set: result
      flags: [admin-perm]
      dump:
        reply:
          attributes: [session, pid, cpu, counters, p99-ns]
    -
      name: latency-get
      doc: The buckets in use of a successful run's latency histogram.
      attribute-set: result
      flags: [admin-perm]
      dump:
        request:
          attributes: [session]
        reply:
          attributes: [latency-ns, count]
    -
      name: state-ntf
      doc: Sent to the job's socket alone.
      attribute-set: result
      event:
        attributes: [state]
    -
      name: probe-get
      doc: The samples of a successful run's probe phase, in time order.
      attribute-set: result
      flags: [admin-perm]
      dump:
        reply:
          attributes: [session, batch-ops, batch-ns, clock-probe-ns, contention-probe-ns]
    -
      name: stress-start
      doc: |
        Compare a driver with the reference on one round of random requests, which the seed
        determines. The result's count is the number of requests that were compared.
      attribute-set: job
      flags: [admin-perm]
      do:
        request:
          attributes: [algorithm, api, tag-size, key, header-size, reference, key-size, seed]
