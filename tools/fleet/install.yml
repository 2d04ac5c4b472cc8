# SPDX-License-Identifier: GPL-2.0-or-later
---
- name: Build on the host
  when: not prebuilt
  block:
    - name: Pack the source
      ansible.builtin.command:
        argv: [tar, --create, --gzip, --file, "{{ archive }}", --exclude=*.o, --exclude=*.ko,
               Makefile, Kbuild, VERSION, bpf, kmod, userspace, tools/packaging, tools/setup,
               tools/packages.txt, .python-version]
        chdir: "{{ playbook_dir }}/../.."
      delegate_to: localhost
      become: false

    - name: Send the source
      ansible.builtin.unarchive:
        src: "{{ archive }}"
        dest: "{{ work_directory.path }}"
        # A board's clock may be behind the controller's.
        extra_opts: [--touch, --no-same-owner]

    - name: Build and install
      ansible.builtin.shell:
        chdir: "{{ work_directory.path }}"
        cmd: |
          set -e
          if command -v apt-get >/dev/null && [ -n {{ package_groups | quote }} ]; then
            sh tools/setup {{ package_groups.split() | map('quote') | join(' ') }}
            [ -e "/lib/modules/$(uname -r)/build/Makefile" ] ||
              { apt-get -qq update; apt-get -qq install "linux-headers-$(uname -r)"; }
          fi
          make -s -j"$(nproc)" install-modules install-macctl
      environment:
        DEBIAN_FRONTEND: noninteractive
      timeout: "{{ timeout_s }}"
  vars:
    archive: "{{ output_directory.stdout }}/.{{ inventory_hostname }}.tar.gz"
  always:
    - name: Remove the packed source
      ansible.builtin.file:
        path: "{{ archive }}"
        state: absent
      delegate_to: localhost
      become: false

- name: Copy a prebuilt macbench
  when: prebuilt | length > 0
  block:
    - name: Send the build
      ansible.builtin.copy:
        src: "{{ [current_directory, prebuilt, item] | path_join }}"
        dest: "{{ work_directory.path }}/"
        mode: preserve
      loop: [macctl-static, macbench.ko, macbench_algs.ko, macbench_lib.ko]

    - name: Install the build
      ansible.builtin.shell:
        chdir: "{{ work_directory.path }}"
        cmd: |
          set -e
          modules=/lib/modules/$(uname -r)/updates
          mkdir -p /usr/local/bin "$modules"
          install macctl-static /usr/local/bin/macctl
          install -m 644 macbench.ko macbench_algs.ko macbench_lib.ko "$modules"
          depmod

# Otherwise an earlier version would stay loaded. This fails while another run is in progress.
- name: Unload the previous modules
  ansible.builtin.shell: |
    for module in macbench macbench_algs macbench_lib; do
      [ ! -e /sys/module/$module/initstate ] || rmmod $module || exit
    done
