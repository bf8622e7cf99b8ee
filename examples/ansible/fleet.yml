# Gathers a report from every host, chooses one set that serves them all, and installs it on each.
#
#   ansible-playbook -i INVENTORY fleet.yml -e rts_program=/path/to/rocm-torch-select
#
# rts_program  the program on the controller; it is copied to the hosts, so it must run on them
# rts_folder   where the program, the reports and the environment go on each host
# rts_options  more options for every command, such as ["--torch", "2.14"]
- name: Install one ROCm PyTorch set across the fleet
  hosts: all
  gather_facts: false
  # A set that was chosen without one host's report might not serve that host.
  any_errors_fatal: true
  vars:
    folder: "{{ rts_folder | default('/opt/rocm-torch') }}"
    program: "{{ folder }}/rocm-torch-select"
    options: "{{ ['--python', folder ~ '/venv'] + rts_options | default([]) }}"
    machines: "{{ ansible_play_hosts | map('regex_replace', '^(.+)$', '--machine=reports/\\1.json') | list }}"
  tasks:
    - name: Make the folders
      ansible.builtin.file:
        path: "{{ folder }}/reports"
        state: directory
        mode: "0755"

    - name: Copy the program
      ansible.builtin.copy:
        src: "{{ rts_program }}"
        dest: "{{ program }}"
        mode: "0755"

    - name: Make the environment
      ansible.builtin.command:
        argv: [python3, -m, venv, "{{ folder }}/venv"]
        creates: "{{ folder }}/venv/pyvenv.cfg"

    - name: Describe the host
      ansible.builtin.command:
        argv: "{{ [program, 'report'] + options }}"
      register: report
      changed_when: false

    - name: Give each host every report
      ansible.builtin.copy:
        content: "{{ hostvars[item].report.stdout }}"
        dest: "{{ folder }}/reports/{{ item }}.json"
        mode: "0644"
      loop: "{{ ansible_play_hosts }}"
      changed_when: false

    - name: Choose once, so that a release in mid-run cannot split the fleet
      ansible.builtin.command:
        argv: "{{ [program, 'select', '--strict', '--format=json'] + machines + rts_options | default([]) }}"
        chdir: "{{ folder }}"
      register: choice
      run_once: true
      changed_when: false

    - name: Install the set
      vars:
        torch: "{{ (choice.stdout | from_json).plan.packages | selectattr('name', 'eq', 'torch') | first }}"
      ansible.builtin.command:
        argv: "{{ [program, 'install', '--format=json'] + machines + options + ['--torch', '==' ~ torch.version] }}"
        chdir: "{{ folder }}"
      register: installation
      changed_when: installation.rc == 0 and (installation.stdout | from_json).changed
