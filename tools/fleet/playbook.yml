# SPDX-License-Identifier: GPL-2.0-or-later
# Installs macbench on every host, runs one job, and collects the results. See docs/fleet.md.
---
- name: Measure every host
  hosts: all
  become: true
  gather_facts: false
  vars:
    # Play variables override an inventory, so the defaults have other names than the settings.
    job: "{{ macbench_job | default('') }}"
    preset: "{{ macbench_preset | default('' if job or options else 'survey') }}"
    options: "{{ macbench_options | default('') }}"
    prebuilt: "{{ macbench_prebuilt | default('') }}"
    package_groups: "{{ macbench_setup | default('native bpf') }}"
    timeout_s: "{{ macbench_timeout | default(3600) }}"
    current_directory: "{{ lookup('env', 'PWD') }}"
    ansible_pipelining: true

  tasks:
    # A new directory each time, so that a failed host's earlier result is not taken as new.
    - name: Create the output directory
      ansible.builtin.shell: >-
        mkdir -p {{ parent | quote }} &&
        mktemp -d {{ parent | quote }}/fleet-$(date +%Y%m%d-%H%M%S)-XXX
      vars:
        parent: "{{ [current_directory, macbench_results | default('results')] | path_join }}"
      register: output_directory
      delegate_to: localhost
      become: false
      run_once: true

    - name: Create the working directory
      ansible.builtin.tempfile:
        state: directory
        prefix: macbench.
      register: work_directory

    - name: Install and measure
      block:
        - name: Install macbench
          ansible.builtin.import_tasks: install.yml
          tags: install

        - name: Measure
          ansible.builtin.import_tasks: measure.yml
      always:
        - name: Remove the working directory
          ansible.builtin.file:
            path: "{{ work_directory.path }}"
            state: absent

    - name: Print the output directory
      ansible.builtin.debug:
        msg:
          - "Failed: {{ ansible_play_hosts_all | difference(ansible_play_hosts) | join(', ') or 'none' }}"
          - "For the report: macreport {{ output_directory.stdout | quote }}/*.json"
      run_once: true
