/* The commands, and the groups of options, as the help, the man page and the completions present them. */
#include "cli.h"

#include <string.h>

const cli_command cli_commands[] = {
    {.name = "install",
     .argument = "[APP...]",
     .summary = "install applications with the GPU packages they need",
     .about = "Chooses one matching set of GPU packages that the applications accept, installs it, and lets pip or uv "
              "install the rest. Without an APP it installs torch, torchvision and torchaudio. A guard in the "
              "environment then keeps the set through later installs. An APP is a requirement as pip takes it.",
     .examples = "install --venv .venv\nPyTorch alone, in a new environment\n"
                 "install -r requirements.txt\nan application's own list\n"
                 "install -U --run\nmove to the newest set, and go back if it fails on the GPU\n"},
    {.name = "pip",
     .argument = "ARG...",
     .summary = "run pip with the set; also pip3 and python -m pip",
     .about = "Runs your pip command as typed. If it needs GPU packages, we install the set first, and pip installs "
              "the rest. pip3 and python -m pip work alike. Our options go before the word pip.",
     .examples = "pip install unsloth\nunsloth, with the newest torch that it accepts\n"
                 "--channel nightly pip install -U torch\nAMD's nightly build\n"
                 "python -m pip install -r requirements.txt\nfor that Python\n",
     .is_installer = true},
    {.name = "pip3", .same_as = "pip", .is_installer = true},
    {.name = "python", .same_as = "pip", .is_installer = true},
    {.name = "uv",
     .argument = "ARG...",
     .summary = "run uv with the set; also uvx",
     .about = "Runs your uv command as typed, with the set in place of the GPU packages. That holds for pip install, "
              "pip sync, pip compile, add, sync, run, tool install and tool run, and for uvx. Our options go before "
              "the word uv.",
     .examples = "uv add whisperx\nin a uv project\n"
                 "uv run train.py\na script that needs torch\n",
     .is_installer = true},
    {.name = "uvx", .same_as = "uv", .is_installer = true},
    {.name = "run",
     .argument = "-- COMMAND...",
     .summary = "run a launcher, so that what it installs gets the set",
     .about = "Runs any command. Every pip and uv install that it makes gets the set, also in an environment that it "
              "creates. Its input, output and exit status are its own. Our options go before the word run.",
     .examples = "run -- ./webui.sh\na launcher that installs torch by itself\n"
                 "--relax run -- ./webui.sh\neven if it pins a torch that has no build for this GPU\n",
     .is_installer = true},
    {.name = "undo",
     .summary = "put back what the last change replaced",
     .about = "Puts back the packages and the guard that our last change to the environment replaced. It needs no "
              "network, and keeps what was installed since. Run again, it redoes the change.",
     .examples = "undo\nin the active environment\n"
                 "undo --python ComfyUI/venv\nin another\n"},
    {.name = "clean",
     .summary = "free the cache and the files kept for undo",
     .about = "Empties our cache of wheels and index pages, removes the files that the environment keeps for undo, and "
              "says how much that freed.",
     .examples = "clean\nthe cache, and the active environment\n"},
    {.name = "select",
     .argument = "[APP...]",
     .summary = "print how to install the set (the default)",
     .about = "Chooses the set for this machine, or for one that you describe, and prints it as a pip command or in "
              "another format. It changes nothing. An APP, a requirement as pip takes it, limits the choice.",
     .examples = "select\nthe pip command for this machine\n"
                 "--gpu \"RX 9070 XT\" --python 3.12 --platform windows\nfor another machine\n"
                 "--torch 2.14 --format requirements\na file that pins every member\n"},
    {.name = "download",
     .argument = "DIR [APP...]",
     .summary = "fetch everything for an offline machine",
     .about = "Fetches the set, the applications and their dependencies into DIR, with a requirements.txt and a "
              "pylock.toml. If it is stopped, the same command resumes.",
     .examples = "download wheels --gpu gfx942 --python 3.12\non a machine with a network\n"
                 "install --index-url wheels --offline\nthen on the other\n"},
    {.name = "list",
     .summary = "show the sets that this GPU can have",
     .about = "Shows the complete sets that the indexes have for this GPU, with the Python versions of each.",
     .examples = "list\nfor this machine\n"
                 "list --gpu gfx1151 --channel nightly\nthe latest nights for another GPU\n"},
    {.name = "detect",
     .summary = "list the GPUs",
     .about = "Lists this machine's GPUs, with each one's target and family, and the evidence for them.",
     .examples = "detect\nfor a person\n"
                 "detect --format family\nfor a script\n"},
    {.name = "doctor",
     .argument = "[FILE...]",
     .summary = "find out why PyTorch does not use the GPU",
     .about = "Diagnoses this environment. Given files or folders, it diagnoses the reports and pasted text in them; - "
              "is standard input.",
     .examples = "doctor --run\nalso try torch on the GPU\n"
                 "doctor --fix\nshow a repair, ask, and make it\n"
                 "doctor issue.txt --format markdown\na reply to what a user pasted\n"},
    {.name = "inspect",
     .argument = "FILE...",
     .summary = "show which GPUs a wheel or library has code for",
     .about = "Says what the native libraries in wheels, folders or library files have GPU code for, and what they "
              "need. It exits 1 if they do not fit a GPU or an environment that you name.",
     .examples = "inspect kernels-1.0-*.whl --gpu gfx1151\nhas it code for this GPU?\n"
                 "inspect build --python .venv\ndoes it fit that environment's torch?\n"},
    {.name = "report",
     .summary = "describe this machine, for a bug report",
     .about = "Describes this machine and its environment in JSON that is safe to post. doctor and --machine read it.",
     .examples = "report > report.json\nto attach to a bug report\n"},
    {.name = "explain",
     .argument = "[TEXT]",
     .summary = "look up a code, a package or an error message",
     .about = "Prints what is known of a finding's code, a GPU package or an error message. Alone, it lists the codes.",
     .examples = "explain non-rocm-torch\na code, as in the brackets after a message\n"
                 "explain bitsandbytes\na package\n"},
    {0},
};

const cli_option_group cli_option_groups[] = {
    {"What to install", "requirement editable with-requirements packages libtorch torch rocm pre upgrade relax"},
    {"Environment", "python venv installer no-guard"},
    {"Action", "dry-run run fix yes"},
    {"GPU", "gpu all-gpus backend allow-override platform machine sysroot probe"},
    {"Sources", "channel layout index-url mirror manifest catalog"},
    {"Network", "offline refresh strict timeout cert"},
    {"Output", "format explain quiet verbose"},
    {"Other options", NULL},
    {0},
};

const cli_command *cli_command_named(const char *name)
{
    const cli_command *command = cli_commands;
    while (command->name && strcmp(command->name, name) != 0)
        command++;
    return command->name ? command : NULL;
}

bool cli_group_has(const cli_option_group *group, const rts_option_info *option)
{
    const cli_option_group *first = cli_option_groups;
    while (first->options && !cli_among(option->name, first->options))
        first++;
    return first == group;
}

bool cli_next_example(const char **examples, cli_example *example)
{
    const char *words = *examples, *purpose = *words ? strchr(words, '\n') + 1 : NULL;
    if (!purpose)
        return false;
    *example = (cli_example){words, purpose, (int)strcspn(words, "\n"), (int)strcspn(purpose, "\n")};
    *examples = purpose + example->purpose_length + 1;
    return true;
}
