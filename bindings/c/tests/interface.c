/* Every function of the interface, as a C program sees it. */
#undef NDEBUG
#include <assert.h>
#include <string.h>

#include <wavelift.h>

static const char LIBRARY[] = "define i32 @answer() { ret i32 42 }";
static const char KERNEL[] = "declare i32 @answer()\n"
                             "define amdgpu_kernel void @ask(ptr addrspace(1) %out) {\n"
                             "  %answer = call i32 @answer()\n"
                             "  store i32 %answer, ptr addrspace(1) %out\n"
                             "  ret void\n"
                             "}";

static WaveliftOutput *compile(const WaveliftCompiler *compiler, const char *text, WaveliftError **error) {
    return wavelift_compile(compiler, "ask.ll", text, strlen(text), error);
}

static WaveliftCompiler *linked_compiler(const char *cpu) {
    WaveliftCompiler *compiler = wavelift_compiler_new(cpu, "", NULL);
    wavelift_compiler_link(compiler, "library.ll", LIBRARY, strlen(LIBRARY));
    return compiler;
}

static void expect(WaveliftError *error, WaveliftErrorKind kind, size_t line, const char *words) {
    assert(wavelift_error_kind(error) == kind);
    assert(wavelift_error_line(error) == line);
    assert(strstr(wavelift_error_message(error), words));
    wavelift_error_free(error);
}

static void refusals_say_why_and_where(void) {
    WaveliftError *error = NULL;
    assert(!wavelift_compiler_new("gfx1", NULL, NULL));
    assert(!wavelift_compiler_new("gfx1", NULL, &error));
    expect(error, WAVELIFT_ERROR_KIND_OPTIONS, 0, "gfx1100");

    WaveliftCompiler *compiler = wavelift_compiler_new("gfx950", NULL, NULL);
    assert(!compile(compiler, "\n\nnonsense", &error));
    expect(error, WAVELIFT_ERROR_KIND_INPUT, 3, "ask.ll");
    wavelift_compiler_free(compiler);

    wavelift_compiler_free(NULL);
    wavelift_output_free(NULL);
    wavelift_error_free(NULL);
}

static void a_kernel_runs_or_faults(const char *cpu) {
    WaveliftCompiler *compiler = linked_compiler(cpu);
    WaveliftOutput *output = compile(compiler, KERNEL, NULL);
    wavelift_compiler_free(compiler);
    assert(!strcmp(wavelift_output_kernel(output, 0)->name, "ask"));
    assert(!wavelift_output_kernel(output, 1));

    const void *program = wavelift_output_data(output);
    size_t size = wavelift_output_size(output);
    int32_t answer = 0;
    WaveliftArg arg = {WAVELIFT_ARG_BUFFER, &answer, sizeof answer};
    WaveliftLaunch launch = {"ask", {1}, {1}, &arg, 1};
    assert(wavelift_run(program, size, &launch, NULL) && answer == 42);

    WaveliftError *error = NULL;
    arg.size = 0;
    assert(!wavelift_run(program, size, &launch, &error));
    expect(error, WAVELIFT_ERROR_KIND_FAULT, 0, "out-of-bounds");
    arg.kind = 99;
    assert(!wavelift_run(program, size, &launch, &error));
    expect(error, WAVELIFT_ERROR_KIND_OPTIONS, 0, "99");
    wavelift_output_free(output);
}

static void only_changed_bytes_are_written_back(void) {
    static const char text[] = "define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c) {\n"
                               "  %n = load i32, ptr addrspace(1) %c\n"
                               "  store i32 %n, ptr addrspace(1) %a\n"
                               "  ret void\n"
                               "}";
    static const int32_t read_only = 7;
    int32_t twice = 0;
    WaveliftArg args[] = {
        {WAVELIFT_ARG_BUFFER, &twice, 4},
        {WAVELIFT_ARG_BUFFER, &twice, 4},
        {WAVELIFT_ARG_BUFFER, (void *)&read_only, 4},
    };
    WaveliftLaunch launch = {"k", {1}, {1}, args, 3};
    assert(wavelift_run(text, strlen(text), &launch, NULL) && twice == 7);
}

static void assembly_is_a_string(void) {
    WaveliftCompiler *compiler = linked_compiler("gfx1100");
    wavelift_compiler_set_assembly(compiler, true);
    wavelift_compiler_set_debug_info(compiler, true);
    WaveliftOutput *output = compile(compiler, KERNEL, NULL);
    const char *text = wavelift_output_data(output);
    assert(strlen(text) == wavelift_output_size(output));
    assert(strstr(text, "s_endpgm") && strstr(text, ".loc"));
    assert(wavelift_output_kernel(output, 0)->occupancy == 16);
    wavelift_output_free(output);
    wavelift_compiler_free(compiler);
}

static void the_launch_and_fusion_are_options(void) {
    static const char text[] = "define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x) {\n"
                               "  %square = fmul float %x, %x\n"
                               "  %sum = fadd float %square, %x\n"
                               "  store float %sum, ptr addrspace(1) %out\n"
                               "  ret void\n"
                               "}";
    WaveliftCompiler *compiler = wavelift_compiler_new("gfx942", NULL, NULL);
    wavelift_compiler_set_assembly(compiler, true);
    wavelift_compiler_set_fp_fusion(compiler, true);
    wavelift_compiler_set_dynamic_lds(compiler, 65536);
    WaveliftOutput *output = compile(compiler, text, NULL);
    assert(strstr(wavelift_output_data(output), "v_fma"));
    assert(wavelift_output_kernel(output, 0)->occupancy == 4);
    wavelift_output_free(output);
    wavelift_compiler_free(compiler);
}

static void optimisation_can_be_switched_off(void) {
    static const char text[] = "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {\n"
                               "  %zero = xor i32 %x, %x\n"
                               "  store i32 %zero, ptr addrspace(1) %out\n"
                               "  ret void\n"
                               "}";
    WaveliftCompiler *compiler = wavelift_compiler_new("gfx942", NULL, NULL);
    wavelift_compiler_set_assembly(compiler, true);
    for (int optimise = 0; optimise < 2; optimise++) {
        wavelift_compiler_set_optimise(compiler, optimise);
        WaveliftOutput *output = compile(compiler, text, NULL);
        bool is_folded = strstr(wavelift_output_data(output), "_xor_") == NULL;
        assert(is_folded == optimise);
        wavelift_output_free(output);
    }
    wavelift_compiler_free(compiler);
}

int main(void) {
    optimisation_can_be_switched_off();
    refusals_say_why_and_where();
    a_kernel_runs_or_faults("gfx950");
    a_kernel_runs_or_faults("cypress");
    a_kernel_runs_or_faults("sm_90");
    only_changed_bytes_are_written_back();
    assembly_is_a_string();
    the_launch_and_fusion_are_options();
    return 0;
}
