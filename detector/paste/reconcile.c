/* Weighs the observations of a paste against each other: in order for tool output and logs, then by vote for
 * mentions. Packages and GPUs have files of their own. */
#include "detector/paste/reconcile.h"

#include "detector/gpu/gpu.h"

enum { MOST_ERRORS = 8 };

/* How `assumed` and `disputed` speak of each single subject. */
static const struct {
    const char *name, *clause, *clause_if_no; /* the value follows a clause that ends in a space */
} wording[RTS_SINGLE_SUBJECTS] = {
    [RTS_SUBJECT_OS] = {"os", "the OS is ", NULL},
    [RTS_SUBJECT_WSL] = {"wsl", "this is WSL", "this is not WSL"},
    [RTS_SUBJECT_KERNEL] = {"kernel", "the kernel is ", NULL},
    [RTS_SUBJECT_PYTHON] = {"python", "Python is ", NULL},
    [RTS_SUBJECT_HIP] = {"hip", "this is a ROCm build", "this is not a ROCm build"},
    [RTS_SUBJECT_CUDA] = {"cuda", "this is a CUDA build", NULL},
    [RTS_SUBJECT_AVAILABLE] = {"available", "the GPU is found", "no GPU is found"},
    [RTS_SUBJECT_COMPILED_FOR] = {"compiled-for", "the build is for ", NULL},
    [RTS_SUBJECT_INDEX] = {"index", "the index is ", NULL},
    [RTS_SUBJECT_INDEX_FAMILY] = {"index-family", "the wheels came from the index for ", NULL},
    [RTS_SUBJECT_LOADED_FAMILY] = {"loaded-family", "the libraries are those for ", NULL},
    [RTS_SUBJECT_CLOSED_TO] = {"group", "the user is not in the group ", NULL},
    [RTS_SUBJECT_EXECUTABLE] = {"executable", "the Python is ", NULL},
};

static rts_fact as_fact(const rts_observation *seen)
{
    return seen ? (rts_fact){seen->name, seen->value, seen->evidence, seen->strength} : (rts_fact){0};
}

static const char *value_of(const rts_reconciler *r, rts_subject subject)
{
    return r->single[subject] ? r->single[subject]->value : NULL;
}

static rts_tristate answer_of(const rts_reconciler *r, rts_subject subject)
{
    return value_of(r, subject) ? rts_tristate_of(rts_eq(value_of(r, subject), "yes")) : RTS_UNKNOWN;
}

/* Whether `longer` says the same more exactly: "3.12" and "3.12.4", "2.9.1" and "2.9.1+rocm6.4". */
static bool is_refined_by(const char *value, const char *longer)
{
    return value && longer && rts_starts(longer, value) && rts_is_one_of(longer[strlen(value)], ".+-");
}

static bool agree(const char *a, const char *b)
{
    return a == b || rts_eq(a, b) || is_refined_by(a, b) || is_refined_by(b, a);
}

static rts_observation **find_named(const rts_observations *list, const char *name)
{
    for (size_t i = 0; i < list->n; i++)
        if (rts_eq(list->at[i]->name, name))
            return &list->at[i];
    return NULL;
}

static void drop(rts_observations *list, size_t i)
{
    for (list->n--; i < list->n; i++)
        list->at[i] = list->at[i + 1];
}

void rts_note_assumed(rts_reconciler *r, const char *name, const char *clause, const rts_observation *mention)
{
    /* A report keeps these by name, and a package may be named like a symptom. */
    if (rts_facts_get(&r->machine->assumed, name))
        name = rts_fmt(r->ctx, "%s #%zu", name, r->machine->assumed.n);
    RTS_PUSH(r->ctx, r->machine->assumed, (rts_fact){name, clause, mention->evidence, RTS_MENTION});
}

void rts_note_disputed(rts_reconciler *r, const char *name, const rts_observation *mention)
{
    rts_facts_set(r->ctx, &r->machine->disputed, name, "", mention->evidence);
}

void rts_clear_symptoms(rts_reconciler *r, unsigned changes)
{
    for (size_t i = r->symptoms.n; i--;)
        if (r->symptoms.at[i]->cleared_by & changes)
            drop(&r->symptoms, i);
    for (size_t i = r->errors.n; i--;)
        if (r->errors.at[i]->cleared_by & changes)
            drop(&r->errors, i);
}

void rts_apply_symptom(rts_reconciler *r, const rts_observation *seen)
{
    rts_observation **old = find_named(&r->symptoms, seen->name);
    for (size_t i = r->errors.n; seen->value && !seen->is_context && i--;)
        if (r->errors.at[i]->place == seen->place)
            drop(&r->errors, i);
    if (old && seen->strength > (*old)->strength)
        return;
    /* An error that repeats is quoted where it first stood, unless it brings another value. */
    if (old && seen->value && (!rts_eq(seen->value, (*old)->value) || seen->strength < (*old)->strength))
        *old = (rts_observation *)seen;
    else if (old && !seen->value)
        drop(&r->symptoms, (size_t)(old - r->symptoms.at));
    else if (!old && seen->value)
        RTS_PUSH(r->ctx, r->symptoms, (rts_observation *)seen);
}

static void apply_single(rts_reconciler *r, const rts_observation *seen)
{
    const rts_observation *old = r->single[seen->subject];
    if (old && (seen->strength > old->strength || is_refined_by(seen->value, old->value)))
        return;
    if (seen->subject == RTS_SUBJECT_AVAILABLE && rts_eq(seen->value, "yes"))
        rts_clear_symptoms(r, RTS_CLEARED_BY_GPU_FOUND);
    if (seen->subject == RTS_SUBJECT_KERNEL && old && !agree(old->value, seen->value))
        rts_clear_symptoms(r, RTS_CLEARED_BY_KERNEL);
    r->single[seen->subject] = seen;
}

static void apply_variable(rts_reconciler *r, rts_observation *seen)
{
    rts_observation **old = find_named(&r->variables, seen->name);
    if (!old)
        RTS_PUSH(r->ctx, r->variables, seen);
    else if (seen->strength <= (*old)->strength)
        *old = seen;
    /* The same program was run again, now with an override. */
    if (seen->cleared_by)
        rts_clear_symptoms(r, seen->cleared_by);
}

/* An error may yet turn out to be a symptom, so an earlier one of its name is kept until the end. */
static void apply_error(rts_reconciler *r, rts_observation *seen)
{
    if (r->errors.n == MOST_ERRORS)
        drop(&r->errors, 0);
    RTS_PUSH(r->ctx, r->errors, seen);
}

static void apply(rts_reconciler *r, rts_observation *seen)
{
    switch (seen->subject) {
    case RTS_SUBJECT_VARIABLE:
        apply_variable(r, seen);
        break;
    case RTS_SUBJECT_PACKAGE:
    case RTS_SUBJECT_REMOVAL:
    case RTS_SUBJECT_LISTING:
        rts_apply_package(r, seen);
        break;
    case RTS_SUBJECT_INSTALL_COMMAND:
        r->install_command = seen->value;
        break;
    case RTS_SUBJECT_COMMAND:
        if (r->machine->commands.n < RTS_MAX_MEMBERS)
            RTS_PUSH(r->ctx, r->machine->commands, seen->value);
        break;
    case RTS_SUBJECT_DEFAULT_DOWNLOAD:
        rts_map_put(r->ctx, &r->default_downloads, rts_s(seen->value), seen);
        break;
    case RTS_SUBJECT_SYMPTOM:
        rts_apply_symptom(r, seen);
        break;
    case RTS_SUBJECT_ERROR:
        apply_error(r, seen);
        break;
    default:
        if (seen->subject < RTS_SINGLE_SUBJECTS)
            apply_single(r, seen);
    }
}

static bool is_gap(const rts_reconciler *r, const rts_observation *mention)
{
    const rts_observation *os = r->single[RTS_SUBJECT_OS];
    const rts_installed_package *root = rts_machine_package(r->machine, rts_default_root(r->ctx));
    if (mention->subject == RTS_SUBJECT_PACKAGE)
        return rts_package_is_gap(r, mention);
    if (mention->subject == RTS_SUBJECT_VARIABLE)
        return !find_named(&r->variables, mention->name);
    if (mention->subject >= RTS_SINGLE_SUBJECTS || r->single[mention->subject])
        return false;
    if (mention->subject == RTS_SUBJECT_HIP)
        return !root || !rts_label_backend(root->wheel->version);
    /* A form's "OS: Windows" leaves room for WSL; a Windows path or prompt does not. */
    bool on_windows = os && rts_eq(os->value, "windows");
    if (mention->subject == RTS_SUBJECT_WSL)
        return !on_windows || os->strength != RTS_TOOL_OUTPUT;
    return mention->subject != RTS_SUBJECT_KERNEL || !on_windows;
}

/* The mentions of one subject and name. */
typedef struct {
    rts_observation *best;
    const rts_observation *against; /* one of the same rank that disagrees */
} vote;

static void count_vote(vote *v, rts_observation *mention)
{
    if (!v->best || mention->rank < v->best->rank)
        *v = (vote){mention, NULL};
    else if (mention->rank == v->best->rank && !agree(mention->value, v->best->value))
        v->against = mention;
    else if (is_refined_by(v->best->value, mention->value))
        v->best = mention;
}

static const char *clause_for(rts_ctx *ctx, const rts_observation *seen)
{
    if (seen->subject >= RTS_SINGLE_SUBJECTS)
        return rts_fmt(ctx, "%s is %s", seen->name, *seen->value ? seen->value : "empty");
    const char *clause =
        rts_eq(seen->value, "no") ? wording[seen->subject].clause_if_no : wording[seen->subject].clause;
    const char *value = seen->subject == RTS_SUBJECT_OS ? rts_os_title(rts_os_named(seen->value)) : seen->value;
    return rts_ends(clause, " ") ? rts_fmt(ctx, "%s%s", clause, value) : clause;
}

static void settle_vote(rts_reconciler *r, const vote *v)
{
    rts_observation *best = v->best;
    const char *name = best->subject < RTS_SINGLE_SUBJECTS ? wording[best->subject].name : best->name;
    if (v->against) {
        rts_note_disputed(r, name, v->against);
        /* One release with two labels, in one sentence, is the story of an upgrade. */
        if (best->subject == RTS_SUBJECT_PACKAGE && best->place == v->against->place &&
            !rts_version_compare_public(best->package->version, v->against->package->version))
            rts_note_root_change(r, best->package->version, v->against);
    } else if (best->value) {
        rts_note_assumed(r, name, clause_for(r->ctx, best), best);
        if (best->subject < RTS_SINGLE_SUBJECTS)
            r->single[best->subject] = best;
        else
            apply(r, best);
    }
}

static void fill_gaps(rts_reconciler *r)
{
    RTS_LIST(vote) votes = {0};
    for (size_t i = 0; i < r->seen->n; i++) {
        rts_observation *mention = r->seen->at[i];
        if (mention->strength != RTS_MENTION || !is_gap(r, mention))
            continue;
        size_t j = 0;
        while (j < votes.n &&
               (votes.at[j].best->subject != mention->subject || !rts_eq(votes.at[j].best->name, mention->name)))
            j++;
        if (j == votes.n && j < RTS_MAX_MEMBERS)
            RTS_PUSH(r->ctx, votes, (vote){0});
        if (j < votes.n)
            count_vote(&votes.at[j], mention);
    }
    for (size_t i = 0; i < votes.n; i++)
        settle_vote(r, &votes.at[i]);
}

static void write_system(const rts_reconciler *r)
{
    rts_machine *machine = r->machine;
    rts_fact kernel = as_fact(r->single[RTS_SUBJECT_KERNEL]);
    machine->kernel = kernel.value;
    machine->kernel_evidence = kernel.evidence;
    machine->wsl = answer_of(r, RTS_SUBJECT_WSL);
    machine->python.os = machine->wsl == RTS_YES       ? RTS_OS_LINUX
                         : value_of(r, RTS_SUBJECT_OS) ? rts_os_named(value_of(r, RTS_SUBJECT_OS))
                                                       : RTS_OS_UNKNOWN;
    if (value_of(r, RTS_SUBJECT_PYTHON))
        rts_python_parse(rts_s(value_of(r, RTS_SUBJECT_PYTHON)), &machine->python);
    for (size_t i = 0; i < r->variables.n; i++) {
        const rts_observation *each = r->variables.at[i];
        if (each->value && rts_is_gpu_variable(each->name))
            RTS_PUSH(r->ctx, machine->variables, as_fact(each));
        else if (each->value)
            RTS_PUSH(r->ctx, machine->system_rocm, as_fact(each));
    }
}

static void write_build(const rts_reconciler *r)
{
    rts_machine *machine = r->machine;
    machine->torch_has_hip = answer_of(r, RTS_SUBJECT_HIP);
    machine->torch_has_cuda = answer_of(r, RTS_SUBJECT_CUDA);
    machine->torch_evidence = as_fact(r->single[RTS_SUBJECT_HIP]).evidence;
    machine->compiled_for = as_fact(r->single[RTS_SUBJECT_COMPILED_FOR]);
    machine->executable = as_fact(r->single[RTS_SUBJECT_EXECUTABLE]);
    machine->index = as_fact(r->single[RTS_SUBJECT_INDEX]);
    machine->index_family = as_fact(r->single[RTS_SUBJECT_INDEX_FAMILY]);
    machine->loaded_family = as_fact(r->single[RTS_SUBJECT_LOADED_FAMILY]);
}

static void write_symptoms(rts_reconciler *r)
{
    rts_machine *machine = r->machine;
    const rts_observation *available = r->single[RTS_SUBJECT_AVAILABLE], *closed = r->single[RTS_SUBJECT_CLOSED_TO];
    bool finds_gpu = answer_of(r, RTS_SUBJECT_AVAILABLE) == RTS_YES,
         shown = finds_gpu && available->strength != RTS_MENTION;
    if (closed && !shown) {
        machine->device_trouble = clause_for(r->ctx, closed);
        RTS_PUSH(r->ctx, machine->symptoms, (rts_fact){"kfd", "", closed->evidence, closed->strength});
    }
    for (size_t i = 0; i < r->symptoms.n; i++) {
        const rts_observation *each = r->symptoms.at[i];
        bool refuted = each->strength == RTS_MENTION && shown && each->cleared_by & RTS_CLEARED_BY_GPU_FOUND;
        if (refuted || rts_facts_get(&machine->symptoms, each->name))
            continue;
        RTS_PUSH(r->ctx, machine->symptoms, as_fact(each));
        if (each->strength == RTS_MENTION)
            rts_note_assumed(
                r, each->name,
                !each->quote
                    ? "it fails as quoted"
                    : rts_fmt(r->ctx, each->is_context ? "\"%s\" is said of this installation" : "it fails with \"%s\"",
                              each->quote),
                each);
    }
    const char *answer = finds_gpu ? "available" : "unavailable";
    if (available && !rts_facts_get(&machine->symptoms, answer))
        RTS_PUSH(r->ctx, machine->symptoms, (rts_fact){answer, "", available->evidence, available->strength});
}

/* Of several errors of one name, the strongest and then the last. */
static void write_errors(rts_reconciler *r)
{
    rts_machine *machine = r->machine;
    for (size_t i = 0; i < r->errors.n; i++) {
        const rts_observation *each = r->errors.at[i];
        bool outranked = false;
        for (size_t j = 0; j < r->errors.n; j++)
            outranked |=
                rts_eq(r->errors.at[j]->name, each->name) &&
                (r->errors.at[j]->strength < each->strength || (r->errors.at[j]->strength == each->strength && j > i));
        if (outranked)
            continue;
        RTS_PUSH(r->ctx, machine->errors, as_fact(each));
        if (each->strength == RTS_MENTION)
            rts_note_assumed(r, "error", rts_fmt(r->ctx, "it fails with this %s", each->name), each);
    }
}

static rts_machine *build_machine(rts_ctx *ctx, const rts_observations *seen, const char *origin, bool with_mentions)
{
    rts_reconciler r = {.ctx = ctx, .seen = seen, .machine = rts_machine_new(ctx)};
    r.machine->origin = origin;
    /* A mentioned error keeps its place in the order, so that a later repair clears it too. */
    for (size_t i = 0; i < seen->n; i++)
        if (seen->at[i]->strength != RTS_MENTION || (with_mentions && (seen->at[i]->subject == RTS_SUBJECT_SYMPTOM ||
                                                                       seen->at[i]->subject == RTS_SUBJECT_ERROR)))
            apply(&r, seen->at[i]);
    if (with_mentions)
        fill_gaps(&r);
    write_system(&r);
    write_build(&r);
    write_symptoms(&r);
    write_errors(&r);
    rts_reconcile_gpus(&r, with_mentions);
    return r.machine;
}

rts_machine *rts_reconcile(rts_ctx *ctx, const rts_observations *seen, const char *origin)
{
    rts_machine *machine = build_machine(ctx, seen, origin, true);
    if (machine->assumed.n)
        machine->without_mentions = build_machine(ctx, seen, origin, false);
    return machine;
}
