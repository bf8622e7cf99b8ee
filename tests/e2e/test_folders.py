"""Folders of reports and pastes."""

import os


def test_a_pipe_in_a_folder_is_passed_over(shell):
    shell.file("inbox/a.txt", "GPU: RX 9070 XT\ntorch==2.9.1+cu128\n")
    os.mkfifo(shell.folder / "inbox/pipe")
    listed = shell.command("timeout", "-s", "KILL", "20", *shell.program, "doctor", "inbox", status=1).out
    assert "a.txt" in listed and "pipe" not in listed
