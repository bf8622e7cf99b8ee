/* Finds the files of the releases that an installer chose for an application, each on the index that it came from. */
#include "api/commands/pipeline.h"
#include "core/base/url.h"

/* False if the release cannot lie in a folder of wheels, where an installer finds a file by its name. */
static bool adopt_url(rts_job *job, const rts_chosen_release *release)
{
    rts_ctx *ctx = job->ctx;
    rts_wheel *wheel = release->wheel;
    rts_str fragment = rts_s(wheel->url);
    const char *url = rts_dup(ctx, rts_str_cut(&fragment, '#'));
    const rts_wheel *file = wheel->url ? rts_wheel_from_filename(ctx, rts_url_filename(ctx, rts_s(url))) : NULL;
    if (!file || !rts_eq(file->name, wheel->name) || rts_str_has(fragment, "subdirectory=") ||
        !rts_net_direct_address(job->net, url, false)) {
        wheel->url = release->is_direct ? wheel->url : NULL;
        return !release->is_direct;
    }
    *wheel = *file;
    wheel->url = url;
    wheel->sha256 = rts_str_seek(&fragment, "sha256=") ? rts_dup(ctx, rts_str_cut(&fragment, '&')) : NULL;
    return true;
}

static bool is_same_index(rts_ctx *ctx, const char *a, const char *b)
{
    const char *first = rts_dup(ctx, rts_str_strip(rts_s(rts_url_without_login(ctx, a, NULL)), "/"));
    return rts_str_is(rts_str_strip(rts_s(rts_url_without_login(ctx, b, NULL)), "/"), first);
}

/* A package that the installer took from one index is looked up there alone: another may have a stranger's. */
static bool find_on_index(rts_job *job, const char *index, rts_download_request *all)
{
    rts_ctx *ctx = job->ctx;
    rts_download_request one = {.plan = &(rts_plan){.python = all->plan->python}};
    rts_download_list found = {0};
    for (size_t i = 0; i < all->indexes.n; i++)
        if (is_same_index(ctx, all->indexes.at[i].url, index))
            RTS_PUSH(ctx, one.indexes, all->indexes.at[i]);
    if (!one.indexes.n)
        RTS_PUSH(ctx, one.indexes, (rts_user_index){index, false});
    for (size_t i = 0; i < all->application.n; i++)
        if (!all->application.at[i]->url && rts_eq(all->application.at[i]->base, index))
            RTS_PUSH(ctx, one.application, all->application.at[i]);
    if (!rts_resolve_dependencies(job->net, &one, &found))
        return false;
    for (size_t i = 0; i < all->application.n; i++)
        if (rts_wheels_get(&one.application, all->application.at[i]->name))
            all->application.at[i] = rts_wheels_get(&found.files, all->application.at[i]->name);
    return true;
}

bool rts_job_add_releases(rts_job *job, const rts_decision *decision, rts_download_request *request)
{
    rts_ctx *ctx = job->ctx;
    const rts_survey *survey = decision->survey;
    const rts_installer_kind *kind = job->request->kind;
    if (survey && survey->releases.n && kind->locate && !kind->locate(&job->installer, decision->terms, survey))
        return false;
    for (size_t i = 0; survey && i < survey->releases.n; i++) {
        const rts_chosen_release *release = &survey->releases.at[i];
        /* An installer does not show the login in a URL. */
        for (size_t j = 0; release->is_direct && j < decision->needs.n; j++)
            if (rts_eq(decision->needs.at[j].requirement->name, release->wheel->name) &&
                decision->needs.at[j].requirement->url)
                release->wheel->url = decision->needs.at[j].requirement->url;
        if (!adopt_url(job, release))
            rts_finding_add(ctx, RTS_WARNING, "requirement-left-out",
                            "build it into the folder with `pip wheel --no-deps`, and add it to requirements.txt",
                            "%s is left out, because it is neither a wheel nor an sdist: %s", release->wheel->name,
                            release->wheel->url);
        else if (!rts_plan_member(request->plan, release->wheel->name))
            RTS_PUSH(ctx, request->application, release->wheel);
    }
    for (size_t i = 0; i < request->application.n; i++) {
        const rts_wheel *each = request->application.at[i];
        if (!each->url && each->base && rts_url_is_remote(each->base) && !find_on_index(job, each->base, request))
            return false;
    }
    return true;
}
