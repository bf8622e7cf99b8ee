/* The JSON object. Keys are only ever added. */
#include "core/model/report.h"
#include "plugins/formats/diagnosis.h"
#include "plugins/formats/formats.h"
#include "plugins/formats/inspection.h"
#include "plugins/formats/packages.h"

static void put_variables(rts_json_writer *w, const char *key, const rts_facts *variables)
{
    rts_json_open(w, key, '{');
    for (size_t i = 0; i < variables->n; i++)
        rts_json_put_str(w, variables->at[i].name, variables->at[i].value);
    rts_json_close(w, '}');
}

static void put_plan(rts_json_writer *w, const rts_plan *plan)
{
    rts_ctx *ctx = w->out.ctx;
    rts_json_open(w, "plan", '{');
    rts_json_put_str(w, "backend", rts_backend_name(plan->backend));
    rts_json_put_str(w, "channel", plan->channel);
    rts_json_put_str(w, "index_url", plan->index_url);
    rts_json_put_str(w, "rocm", plan->rocm ? plan->rocm->text : NULL);
    rts_json_put_bool(w, "verified", plan->verified);
    put_variables(w, "env", &plan->env);
    put_variables(w, "install_env", &plan->install_env);
    rts_json_put_str(w, "layout", rts_layout_name(plan->layout));
    rts_json_put_str(w, "family", plan->family);
    rts_json_put_strings(w, "targets", &plan->targets);
    rts_json_put_str(w, "python", plan->libtorch ? NULL : rts_python_name(ctx, &plan->python));
    rts_json_put_str(w, "platform", rts_os_name(plan->python.os));
    rts_json_put_bool(w, "kernels_confirmed", plan->kernels_confirmed);
    rts_json_put_int(w, "size", rts_plan_size(plan));
    rts_json_open(w, "packages", '[');
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_member *member = plan->members.at[i];
        const rts_wheel *wheel = member->wheel;
        rts_json_open(w, NULL, '{');
        rts_json_put_str(w, "name", wheel->name);
        rts_json_put_str(w, "version", wheel->version->text);
        rts_json_put_strings(w, "extras", &member->extras);
        rts_json_put_str(w, "url", wheel->url);
        rts_json_put_str(w, "index_url", member->index_url ? member->index_url : plan->index_url);
        rts_json_put_str(w, "replaces", member->replaces ? member->replaces->url : NULL);
        rts_json_put_int(w, "size", wheel->size);
        rts_json_put_str(w, "sha256", wheel->sha256);
        rts_json_close(w, '}');
    }
    rts_json_close(w, ']');
    rts_json_close(w, '}');
}

static void put_rejections(rts_json_writer *w, const rts_rejections *rejections)
{
    rts_json_open(w, "rejected", '[');
    for (size_t i = 0; i < rejections->n; i++) {
        rts_json_open(w, NULL, '{');
        rts_json_put_str(w, "code", rejections->at[i].code);
        rts_json_put_str(w, "reason", rejections->at[i].reason);
        rts_json_put_str(w, "package", rejections->at[i].root);
        /* The key of the versions is named for the first root that there was. */
        rts_json_put_strings(w, "torch", &rejections->at[i].builds);
        rts_json_close(w, '}');
    }
    rts_json_close(w, ']');
}

static void put_offers(rts_json_writer *w, const rts_offers *offers)
{
    rts_json_open(w, "sets", '[');
    for (size_t i = 0; i < offers->n; i++) {
        const rts_plan *plan = offers->at[i].plan;
        rts_json_open(w, NULL, '{');
        rts_json_put_str(w, "channel", plan->channel);
        rts_json_put_str(w, "index_url", plan->index_url);
        rts_json_put_str(w, "rocm", plan->rocm ? plan->rocm->text : NULL);
        for (size_t j = 0; j < plan->members.n; j++)
            if (!plan->members.at[j]->depth && plan->members.at[j]->direct)
                rts_json_put_str(w, plan->members.at[j]->wheel->name, plan->members.at[j]->wheel->version->text);
        rts_json_put_strings(w, "pythons", &offers->at[i].pythons);
        rts_json_close(w, '}');
    }
    rts_json_close(w, ']');
}

void rts_render_json(rts_buf *out, const rts_result *result)
{
    rts_json_writer w = {.out = *out};
    if (result->command == RTS_REPORT && result->document) {
        rts_put(out, result->document);
        return;
    }
    rts_json_open(&w, NULL, '{');
    rts_json_put_int(&w, "schema", 1);
    rts_gpus_write(&w, result->machine);
    if (result->plan && !result->status)
        put_plan(&w, result->plan);
    else
        rts_json_put_str(&w, "plan", NULL);
    rts_put_findings_json(&w, &result->findings);
    if (result->rejections.n)
        put_rejections(&w, &result->rejections);
    if (result->command == RTS_LIST_SETS)
        put_offers(&w, &result->offers);
    if (result->command == RTS_INSTALL || result->command == RTS_DOWNLOAD || result->command == RTS_DOCTOR ||
        result->actions.n) {
        rts_json_put_bool(&w, "changed", result->changed);
        rts_json_put_strings(&w, "actions", &result->actions);
    }
    if (result->command == RTS_DOCTOR) {
        rts_json_put_strings(&w, "repair", &result->repair);
        rts_json_put_str(&w, "ask", result->ask);
        rts_put_cases_json(&w, result);
    }
    if (result->command == RTS_INSPECT)
        rts_put_inspection_json(&w, result);
    if (result->command == RTS_EXPLAIN && !result->status)
        rts_put_manual_json(&w, result->document);
    if (result->command == RTS_EXPLAIN && rts_is_explained_package(out->ctx, result->document))
        rts_put_package_manual_json(&w, result->document);
    rts_json_close(&w, '}');
    *out = w.out;
}
