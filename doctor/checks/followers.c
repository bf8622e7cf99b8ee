/* Faults of the packages that must fit a root: its companions, their device wheels, and extensions. */
#include "resolver/rules/followers.h"
#include "doctor/checks/checks.h"
#include "resolver/rules/treatment.h"

static void quote_pair(rts_exam *e, rts_fault *fault, const rts_installed_package *root,
                       const rts_installed_package *follower)
{
    rts_quote_package(e, fault, root);
    rts_quote_package(e, fault, follower);
    rts_explain_listed(e, fault);
}

static bool is_rocm_root(const rts_exam *e, const rts_installed_package *root)
{
    return root == e->torch ? e->is_rocm == RTS_YES : rts_label_is_rocm(root ? root->wheel->version : NULL);
}

static bool is_served_by_default_index(const rts_exam *e, const rts_package_info *info)
{
    rts_treatment_kind kind = rts_treatment_of(e->ctx, &(rts_requirement){.name = info->name}, RTS_BACKEND_ROCM,
                                               e->machine->python.os, &e->targets)
                                  .kind;
    return rts_eq(info->from, "default") && (info->match || kind <= RTS_TREAT_FROM_SET);
}

/* With torch unknown: whether nothing could run CUDA's code. */
static bool has_only_amd(const rts_exam *e)
{
    return e->is_rocm == RTS_UNKNOWN && e->targets.n && !rts_has_other_gpu(e->machine) &&
           !rts_has_symptom(e, "zluda zluda-named");
}

static bool is_for_other_backend(const rts_exam *e, const rts_installed_package *package)
{
    const rts_package_info *info = rts_package_named(e->ctx, package->wheel->name);
    const rts_version *version = package->wheel->version;
    const rts_installed_package *root = rts_root_of(e, package->wheel->name);
    /* A CUDA torch's libraries lie unused beside a ROCm one, but JAX loads every plugin that it finds. */
    if (info->role == RTS_ROLE_CUDA)
        return root != e->torch && is_rocm_root(e, root);
    if (info->match == RTS_MATCH_REQUIRED || info->provides)
        return false;
    /* Every ROCm build of a package that pins the root has a label. */
    if (info->match == RTS_MATCH_PINS_ROOT && !version->local && !package->label_unknown && e->is_rocm != RTS_NO &&
        rts_shows_amd(e) && rts_has_symptom(e, "vllm-no-platform") && !rts_has_symptom(e, "vllm-no-amdsmi"))
        return true;
    /* An extension's ROCm build may have no label, and its CPU build may be the right one. */
    if (info->role == RTS_ROLE_EXTENSION)
        return e->is_rocm == RTS_YES ? rts_label_backend(version) == RTS_BACKEND_CUDA || package->links_cuda ||
                                           (package->from_default_index && !is_served_by_default_index(e, info))
                                     : rts_label_backend(version) == RTS_BACKEND_CUDA && has_only_amd(e);
    /* A companion from a ROCm index always has a label, if its root has. A person may have left it out, but
     * hardly that of a companion which then fails to load. */
    bool unlabelled = !version->local && (!package->label_unknown || rts_has_symptom(e, "nms")) && root &&
                      root->wheel->version->local;
    return info->role == RTS_ROLE_COMPANION && is_rocm_root(e, root) &&
           (rts_label_is_other(version) || package->links_cuda || package->from_default_index ||
            (unlabelled && info->match == RTS_MATCH_BUILD));
}

/* For a package that is published apart from its root. Only on this machine can the repair cover it, because the
 * version that fits must be looked up. */
static void offer_reinstall(rts_exam *e, rts_fault *fault, const char *name, bool has_other_version)
{
    bool can_repair = has_other_version && !e->machine->origin;
    fault->cure = can_repair ? fault->cure : RTS_CURE_NONE;
    fault->package = can_repair ? name : NULL;
    if (!has_other_version)
        fault->finding->hint = rts_fmt(
            e->ctx, "do without it, or build it for this ROCm; `rocm-torch-select explain %s` says what exists", name);
    else if (rts_package_named(e->ctx, name)->match != RTS_MATCH_RUNTIME)
        fault->finding->hint =
            rts_fmt(e->ctx, "run `rocm-torch-select install %s`, which finds a build that fits", name);
}

void rts_check_non_rocm_followers(rts_exam *e)
{
    for (size_t i = 0; i < e->machine->packages.n; i++) {
        const rts_installed_package *each = e->machine->packages.at[i];
        const char *name = each->wheel->name;
        const rts_package_info *info = rts_package_named(e->ctx, name);
        if (!is_for_other_backend(e, each))
            continue;
        rts_fault *fault =
            rts_add_fault(e, rts_eq(rts_json_str(info->record, "mismatch"), "warn") ? RTS_WARNING : RTS_ERROR, NULL,
                          "%s %s was not built for ROCm", name, each->wheel->version->text);
        if (info->role == RTS_ROLE_CUDA) {
            fault->cure = RTS_CURE_NONE;
            fault->finding->hint = rts_fmt(e->ctx, "run `pip uninstall %s`; AMD's plugin takes its place", name);
        } else if (!info->match) {
            fault->cure = RTS_CURE_NONE;
            fault->finding->hint =
                rts_fmt(e->ctx, "run `pip uninstall %s`, and install a ROCm build of it if there is one", name);
        } else if (info->match != RTS_MATCH_BUILD) {
            offer_reinstall(e, fault, name, true);
            RTS_PUSH(e->ctx, e->paired, name);
        }
        quote_pair(e, fault, rts_root_of(e, name), each);
    }
}

static void check_pair(rts_exam *e, const rts_installed_package *root, const rts_installed_package *companion)
{
    const rts_wheel *ours = root->wheel, *theirs = companion->wheel;
    rts_tristate pins = rts_companion_pins(e->ctx, theirs, ours->version, &e->machine->python);
    /* PyTorch's nightlies of one date go together, whatever their numbers. */
    bool same_night = ours->version->is_dev && theirs->version->is_dev && ours->version->dev == theirs->version->dev;
    /* What was compiled against its torch fits it, whatever the numbers, unless it is seen to fail. */
    rts_strings signs = rts_json_strings(e->ctx, e->check, "explains");
    bool compiled_for_it = rts_is_own_build(companion) && !rts_has_open_symptom(e, rts_join(e->ctx, &signs, " "));
    if (pins == RTS_YES ||
        (pins == RTS_UNKNOWN && (same_night || compiled_for_it || !rts_pair_is_broken(e->ctx, ours, theirs))))
        return;
    rts_strings wanted = rts_json_strings(e->ctx, rts_pairing_of(e->ctx, ours->version, ours->rocm), theirs->name);
    quote_pair(e,
               rts_add_fault(e, RTS_ERROR, NULL, "%s %s was built for another %s than %s%s%s", theirs->name,
                             rts_version_public(e->ctx, theirs->version), ours->name,
                             rts_version_public(e->ctx, ours->version), wanted.n ? ", which goes with " : "",
                             wanted.n ? wanted.at[0] : ""),
               root, companion);
}

/* By catalog/compatibility.json, as in selection. */
static void check_fit(rts_exam *e, const rts_installed_package *package)
{
    const rts_wheel *wheel = package->wheel;
    rts_fit fit = rts_follower_fit(e->ctx, wheel, &e->build, &e->targets);
    rts_strings signs = rts_json_strings(e->ctx, e->check, "explains");
    bool fails = rts_has_open_symptom(e, rts_join(e->ctx, &signs, " ")),
         by_label = rts_json_true(fit.record, "unlabelled"),
         /* The catalog knows the published files. A library that the user compiled has what they chose. */
        is_own_build = rts_package_named(e->ctx, wheel->name)->match == RTS_MATCH_RUNTIME &&
                       (wheel->version->is_dev || wheel->version->local);
    if (fit.fits != RTS_NO || is_own_build || (by_label && package->label_unknown && !fails))
        return;
    const char *versions = rts_follower_versions(e->ctx, wheel->name, &e->build);
    rts_fault *fault = rts_add_fault(e, fit.is_soft && !fails ? RTS_WARNING : RTS_ERROR, NULL, "%s", fit.reason);
    fault->finding->code = fit.code;
    offer_reinstall(e, fault, wheel->name,
                    rts_package_role(e->ctx, wheel->name) == RTS_ROLE_ROOT ||
                        (versions && (by_label || !rts_specifier_text_allows(e->ctx, versions, wheel->version))));
    quote_pair(e, fault, e->torch, package);
}

/* A fourth number marks a repair of one package alone. */
static void check_same_version(rts_exam *e, const rts_installed_package *root, const rts_installed_package *follower)
{
    const rts_version *ours = root->wheel->version, *theirs = follower->wheel->version;
    if (rts_version_same_series(ours, theirs) && rts_version_part(ours, 2) == rts_version_part(theirs, 2))
        return;
    rts_fault *fault =
        rts_add_fault(e, RTS_WARNING, NULL, "%s %s and %s %s must be of one version", follower->wheel->name,
                      theirs->text, root->wheel->name, rts_version_public(e->ctx, ours));
    offer_reinstall(e, fault, follower->wheel->name, true);
    quote_pair(e, fault, root, follower);
}

/* Fits to their root the packages that the check's `when` names, or without one all that are left. */
void rts_check_pairs(rts_exam *e)
{
    const rts_json *when = rts_json_get(e->check, "when");
    for (size_t i = 0; i < e->machine->packages.n; i++) {
        const rts_installed_package *each = e->machine->packages.at[i], *root = rts_root_of(e, each->wheel->name);
        const char *name = each->wheel->name;
        rts_match match = rts_package_named(e->ctx, name)->match;
        if (!root || rts_strings_has(&e->paired, name) || (when && !rts_json_matches(when, "package", name)))
            continue;
        RTS_PUSH(e->ctx, e->paired, name);
        if (match == RTS_MATCH_BUILD)
            check_pair(e, root, each);
        else if (match == RTS_MATCH_VERSION)
            check_same_version(e, root, each);
        else if (is_rocm_root(e, root) && each != e->torch)
            check_fit(e, each);
    }
}

/* The package whose build differs from this one's, or NULL. One environment has one ROCm, so even two roots must agree.
 */
static const rts_installed_package *of_other_build(const rts_exam *e, const rts_installed_package *package)
{
    const rts_wheel *wheel = package->wheel;
    rts_role role = rts_package_role(e->ctx, wheel->name);
    const rts_package_info *holder =
        role == RTS_ROLE_DEVICE ? rts_device_wheel_parent(e->ctx, wheel->name, NULL) : NULL;
    const rts_installed_package *parent = holder ? rts_machine_package(e->machine, holder->name) : NULL,
                                *root = role == RTS_ROLE_ROOT ? e->torch
                                                              : rts_root_of(e, holder ? holder->name : wheel->name);
    if (role == RTS_ROLE_TRITON || !root || !rts_label_is_rocm(root->wheel->version) ||
        !rts_label_is_rocm(wheel->version))
        return NULL;
    if (!rts_same_build(wheel, root->wheel) ||
        rts_label_is_dated_sdk(wheel->version) != rts_label_is_dated_sdk(root->wheel->version))
        return root;
    return parent && rts_version_compare_public(parent->wheel->version, wheel->version) ? parent : NULL;
}

void rts_check_mixed_builds(rts_exam *e)
{
    rts_fault *fault = NULL;
    for (size_t i = 0; i < e->packages.n; i++) {
        const rts_installed_package *each = e->packages.at[i], *other = of_other_build(e, each);
        if (other && !fault)
            fault = rts_add_fault(e, RTS_ERROR, NULL, "%s %s and %s %s come from different builds", other->wheel->name,
                                  other->wheel->version->text, each->wheel->name, each->wheel->version->text);
        if (other)
            quote_pair(e, fault, other, each);
    }
}
