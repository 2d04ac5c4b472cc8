# SPDX-License-Identifier: GPL-2.0-or-later
---
- name: Send the job
  ansible.builtin.copy:
    src: "{{ [current_directory, job] | path_join }}"
    dest: "{{ work_directory.path }}/job.ini"
    mode: "0644"
  when: job | length > 0

# The task is synchronous, as polling would disturb the host. On SIGINT macctl saves its finished
# cells. A second SIGINT ends it at once, so setsid keeps it out of the group that timeout signals.
- name: Run the job
  ansible.builtin.command:
    chdir: "{{ work_directory.path }}"
    argv: "{{ ['sh', '-c', script, 'sh', 'timeout', '-s', 'INT', timeout_s | string, 'setsid']
      + ['macctl', 'run', '--json', 'result.json'] + options.split()
      + (['--job', 'job.ini'] if job else []) + (['--preset', preset] if preset else []) }}"
  vars:
    script: PATH=/usr/local/bin:$PATH:/usr/sbin:/sbin; modprobe -a macbench macbench_algs && "$@"
  register: job_run
  # A job with a failed cell still has a result, which is collected first.
  ignore_errors: true
  # For a host that hangs.
  timeout: "{{ timeout_s | int + 60 }}"

- name: Collect the result
  ansible.builtin.fetch:
    src: "{{ work_directory.path }}/result.json"
    dest: "{{ output_directory.stdout }}/{{ inventory_hostname }}.json"
    flat: true
    fail_on_missing: "{{ job_run is succeeded }}"

- name: Fail a host whose job failed
  ansible.builtin.fail:
    msg: "exit status {{ job_run.rc | default('unknown') }}: {{ job_run.stderr | default(job_run.msg) }}"
  when: job_run is failed
