/* Published file names and labels. e2e/test_packaging.py holds the PEPs themselves to `packaging`. */
#include "core/model/wheel.h"
#include "tests/unit/unit.h"

static const char *rocm_of(rts_ctx *ctx, const char *version)
{
    const rts_version *rocm = rts_label_rocm(ctx, rts_version_parse(ctx, rts_s(version)));
    return rocm ? rocm->text : NULL;
}

static void labels_name_their_rocm(rts_ctx *ctx)
{
    static const char *const rows[][2] = {
        {"2.7.1+rocm6.2.4", "6.2.4"},
        {"2.7.0.dev20250212+rocm6.3", "6.3"},
        {"2.9.1+rocm7.10.0rc0", "7.10.0rc0"},
        {"2.9.1+rocm7.10.0a20251124", "7.10.0a20251124"},
        {"2.12.0+rocm10.1.0a20260811.bkc.20260813", "10.1.0a20260811+bkc.20260813"},
        {"2.9.1+devrocm7.14.0.dev0-efed3c", "7.14.0.dev0+efed3c"},
        {"3.8.0+git4cff872c.rocm10.0.0", "10.0.0"},
        {"2.9.1+rocm7.2.0.lw.git7e1940d4", "7.2.0"},
        {"3.7.0+amd.rocm7.2.0.git89002410", "7.2.0"},
        {"2.9.1+rocmsdk20260116", "(null)"},
        {"2.8.0a0+gitfc14c65", "(null)"},
        {"2.9.1+cu128", "(null)"},
    };
    for (size_t i = 0; i < RTS_COUNT(rows); i++)
        assert_text(rocm_of(ctx, rows[i][0]), rows[i][1]);
    assert_text(rts_rocm_of_url(ctx, "https://repo.radeon.com/rocm/windows/rocm-rel-6.4.4/torch.whl")->text, "6.4.4");
}

static void odd_file_names_are_refused(rts_ctx *ctx)
{
    static const char *const names[] = {"../torch-1.0-py3-none-any.whl",
                                        "-r-1.0-py3-none-any.whl",
                                        "torch-1.0-py3-none-any.whl\n",
                                        "torch-1.0+a\\b-py3-none-any.whl",
                                        "torch- 1.0-py3-none-any.whl",
                                        "torch-1.0-py3-none-\x1b.whl",
                                        "torch-1.0.zip",
                                        "torch.tar.gz"};
    for (size_t i = 0; i < RTS_COUNT(names); i++)
        assert_null(rts_wheel_from_filename(ctx, names[i]));
    assert_text(
        rts_wheel_from_filename(ctx, "amd_torch_device_gfx12_0-2.12.0+rocm7.14.0-cp312-cp312-win_amd64.whl")->name,
        "amd-torch-device-gfx12-0");
}

static void metadata_ends_at_the_description(rts_ctx *ctx)
{
    const rts_metadata *metadata =
        rts_metadata_parse(ctx, rts_s("Name: A_b\r\nLicense: x\r\n  Requires-Dist: folded\r\nversion: 1.0\r\n"
                                      "Requires-Dist: c\r\n (>=2)\r\n\r\nRequires-Dist: prose\r\n"));
    assert_text(metadata->name, "a-b");
    assert_int_equal(metadata->requires.n, 1);
    assert_text(rts_requirement_text(ctx, metadata->requires.at[0]), "c>=2");
}

static void only_kernel_files_name_targets(rts_ctx *ctx)
{
    static const char *const paths[] = {
        "torch/.kpack/torch_gfx942:xnack+.kpack", "torch/lib/rocblas/library/TensileLibrary_lazy_gfx90a-xnack-.dat",
        "torch/lib/rocblas/library/TensileLibrary_lazy_gfx11-generic.dat", "torch/share/miopen/db/gfx900_64.db",
        "torch/lib/hipblaslt/library/TensileLibrary_lazy_gfx1201.dat"};
    rts_contents contents = {.hollow = true};
    rts_contents_add_path(ctx, &contents, rts_s("torch-2.0.dist-info/RECORD"));
    assert_true(contents.hollow);
    for (size_t i = 0; i < RTS_COUNT(paths); i++)
        rts_contents_add_path(ctx, &contents, rts_s(paths[i]));
    assert_text(rts_join(ctx, &contents.kernels, " "), "gfx942 gfx90a gfx11-generic");
    assert_true(rts_gfx_serves(ctx, "gfx11-generic", "gfx1151") && rts_gfx_serves(ctx, "gfx10_3_generic", "gfx1031"));
    assert_false(rts_gfx_serves(ctx, "gfx9-generic", "gfx90a") || rts_gfx_serves(ctx, "gfx12-generic", "gfx1250"));
}

static void overrides_count_in_decimal(rts_ctx *ctx)
{
    assert_text(rts_gfx_of_override(ctx, "9.0.10"), "gfx90a");
    assert_text(rts_gfx_as_override(ctx, "gfx90a"), "9.0.10");
    assert_null(rts_gfx_of_override(ctx, "11.0"));
}

const unit_case packaging_cases[] = {
    CASE(labels_name_their_rocm),         CASE(odd_file_names_are_refused), CASE(metadata_ends_at_the_description),
    CASE(only_kernel_files_name_targets), CASE(overrides_count_in_decimal), {NULL, NULL},
};
