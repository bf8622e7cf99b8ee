/* Follows the installed packages through a paste, which may show several listings and the installs between them. */
#include "detector/paste/reconcile.h"

static bool is_root(const rts_reconciler *r, const char *name) { return rts_eq(name, rts_default_root(r->ctx)); }

static void uninstall(rts_machine *machine, const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < machine->packages.n; i++)
        if (!rts_eq(machine->packages.at[i]->wheel->name, name))
            machine->packages.at[kept++] = machine->packages.at[i];
    machine->packages.n = kept;
}

static void withdraw_symptom(rts_reconciler *r, const char *name, rts_strength strength)
{
    rts_apply_symptom(r, &(rts_observation){.subject = RTS_SUBJECT_SYMPTOM, .strength = strength, .name = name});
}

static void add_symptom(rts_reconciler *r, const char *name, const char *value, const rts_observation *sign)
{
    rts_observation *symptom = RTS_NEW(r->ctx, rts_observation);
    *symptom = (rts_observation){.subject = RTS_SUBJECT_SYMPTOM,
                                 .strength = sign->strength,
                                 .name = name,
                                 .value = value,
                                 .evidence = sign->evidence};
    rts_apply_symptom(r, symptom);
}

void rts_note_root_change(rts_reconciler *r, const rts_version *before, const rts_observation *now)
{
    rts_ctx *ctx = r->ctx;
    const rts_version *after = now->package->version, *from = rts_label_rocm(ctx, before),
                      *to = rts_label_rocm(ctx, after);
    if (!is_root(r, now->name))
        return;
    withdraw_symptom(r, "went-back", now->strength);
    if (rts_label_is_rocm(before) && !rts_label_is_rocm(after) && now->strength != RTS_MENTION)
        add_symptom(r, "replaced-by-installer", "", now);
    /* Text order put the older ROCm above the newer, and the command did not ask for it. */
    if (!from || !to || rts_version_compare(to, from) >= 0 || rts_version_compare(after, before) <= 0 ||
        rts_str_has(rts_s(r->install_command), rts_fmt(ctx, "rocm%llu", (unsigned long long)to->release[0])))
        return;
    add_symptom(r, "went-back", rts_fmt(ctx, "%s %s", before->text, after->text), now);
}

/* One of the two may lack the label: torch.__version__ can have one that pip's list does not show. */
static bool is_same_release(const rts_version *a, const rts_version *b)
{
    return !rts_version_compare_public(a, b) && (!a->local || !b->local || rts_eq(a->local, b->local));
}

/* What follows when a package is no longer the one that the paste showed before. */
static void note_change(rts_reconciler *r, const rts_version *before, const rts_observation *seen)
{
    if (is_root(r, seen->name))
        r->single[RTS_SUBJECT_HIP] = r->single[RTS_SUBJECT_CUDA] = r->single[RTS_SUBJECT_COMPILED_FOR] = NULL;
    /* Without an installer in between, these may be two environments, and the error may be either's. */
    if (!seen->package->just_installed && !r->install_command)
        return;
    rts_clear_symptoms(r, RTS_CLEARED_BY_INSTALL);
    if (before)
        rts_note_root_change(r, before, seen);
}

static void add_package(rts_reconciler *r, const rts_observation *seen)
{
    static const char *const install_errors[] = {"unsatisfied", "offered", "http-error", "wrong-python",
                                                 "wrong-platform"};
    rts_ctx *ctx = r->ctx;
    const rts_seen_package *now = seen->package;
    const rts_installed_package *old = rts_machine_package(r->machine, seen->name);
    bool root = is_root(r, seen->name), same = old && is_same_release(old->wheel->version, now->version);
    const rts_version *before = old ? old->wheel->version : root ? r->removed_root : NULL;
    if (old && seen->strength > old->strength && !(same && now->version->local && !before->local))
        return;
    if (same && !now->version->local &&
        (now->label_unknown || (root && before->local && !now->just_installed && !rts_label_is_rocm(before))))
        return;
    if (!old && r->machine->packages.n >= RTS_MAX_MEMBERS)
        return;
    if (before
            ? !is_same_release(before, now->version) || (now->just_installed && before->local && !now->version->local)
            : now->just_installed && rts_is_build_package(ctx, seen->name) && rts_machine_lacks(r->machine, seen->name))
        note_change(r, before, seen);
    if (root)
        r->removed_root = NULL;
    for (size_t i = 0; root && now->just_installed && rts_label_is_rocm(now->version) && i < RTS_COUNT(install_errors);
         i++)
        withdraw_symptom(r, install_errors[i], seen->strength);

    rts_installed_package *package = RTS_NEW(ctx, rts_installed_package);
    *package = (rts_installed_package){
        .wheel = rts_wheel_new(ctx, seen->name, now->version),
        .evidence = seen->evidence,
        .strength = same && old->strength < seen->strength ? old->strength : seen->strength,
        .label_unknown = now->label_unknown,
        .from_default_index = now->from_default_index || (same && !now->version->local && old->from_default_index)};
    package->from_default_index |=
        rts_map_get(&r->default_downloads, rts_s(rts_wheel_pin(ctx, package->wheel))) != NULL;
    package->wheel->url = now->url ? now->url : same ? old->wheel->url : NULL;
    if (!package->wheel->rocm && now->version->local)
        package->wheel->rocm = rts_rocm_of_url(ctx, package->wheel->url);
    uninstall(r->machine, seen->name);
    RTS_PUSH(ctx, r->machine->packages, package);
}

static void remove_package(rts_reconciler *r, const rts_observation *seen)
{
    const rts_installed_package *old = rts_machine_package(r->machine, seen->name);
    if (is_root(r, seen->name))
        r->removed_root = seen->package->version;
    if (old && !rts_version_compare(old->wheel->version, seen->package->version))
        uninstall(r->machine, seen->name);
    /* Removing an extension that was built for CUDA is the cure for its errors. */
    if (rts_package_role(r->ctx, seen->name) == RTS_ROLE_EXTENSION)
        rts_clear_symptoms(r, RTS_CLEARED_BY_INSTALL);
}

static bool would_show(const rts_seen_listing *listing, const char *name)
{
    bool shown = listing->complete;
    for (size_t i = 0; !shown && i < listing->shown.n; i++)
        shown = rts_glob(listing->shown.at[i], name);
    return shown;
}

/* What the listing would have shown, and did not, is gone. */
static void end_listing(rts_reconciler *r, const rts_seen_listing *listing)
{
    rts_machine *machine = r->machine;
    for (size_t i = machine->packages.n; listing->names.n && i--;) {
        const char *name = machine->packages.at[i]->wheel->name;
        if (would_show(listing, name) && !rts_strings_has(&listing->names, name))
            uninstall(machine, name);
    }
    machine->packages_complete |= listing->complete;
    for (size_t i = 0; i < listing->shown.n && machine->shown.n < RTS_MAX_MEMBERS; i++)
        rts_strings_add(r->ctx, &machine->shown, listing->shown.at[i]);
}

void rts_apply_package(rts_reconciler *r, const rts_observation *seen)
{
    if (seen->subject == RTS_SUBJECT_LISTING)
        end_listing(r, seen->listing);
    else if (seen->subject == RTS_SUBJECT_REMOVAL)
        remove_package(r, seen);
    else
        add_package(r, seen);
}

bool rts_package_is_gap(const rts_reconciler *r, const rts_observation *mention)
{
    const rts_machine *machine = r->machine;
    /* Beside anything that is seen to be installed, a requirement is only a wish. */
    if (rts_machine_package(machine, mention->name) || rts_machine_lacks(machine, mention->name) ||
        (mention->rank >= RTS_RANK_DOUBTFUL && machine->packages.n))
        return false;
    return !is_root(r, mention->name) || !r->removed_root;
}
